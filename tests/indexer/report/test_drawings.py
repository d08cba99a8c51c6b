"""A Blueprint finding's drawing, in the page."""

import pytest
from playwright.sync_api import expect

from browser import needs_chromium
from ueindex.report import drawings

RULE = ["tick-actor-query"]
MARKUP = r"</text><script>alert(1)</script> C:\Users\alice\Art"


@pytest.fixture
def index(project):
    for name in ("BP_A", "BP_B"):
        with project.package(f"/Game/{name}") as package:
            graph = package.add_blueprint().event_graph()
            query = graph.event().then(graph.call("GetAllActorsWithTag", "GameplayStatics"))
            query.properties.update(NodePosX=4000, NodePosY=3000)
            graph.comment(MARKUP)
    return project.open()


@needs_chromium
@pytest.mark.parametrize(
    ("width", "address"), [(1440, "view=findings"), (390, "view=assets&asset=/Game/BP_A")]
)
def test_a_finding_opens_its_drawing_at_its_node(page, index, tmp_path, width, address):
    page.set_viewport_size({"width": width, "height": 800})
    page.goto(f"{index.report(tmp_path / 'r.html', select=RULE).file.as_uri()}#{address}")
    button = page.get_by_role("button", name="Open drawing").first
    button.click()

    drawing = page.locator("dialog.drawing")
    expect(drawing.locator(".heading")).to_have_text("BP_A: EventGraph")
    expect(drawing.locator("rect.finding")).to_be_in_viewport(ratio=0.9)
    expect(drawing.locator(".heading")).not_to_be_in_viewport()
    expect(drawing.locator(".comment title")).to_contain_text("<script>alert(1)</script>")
    expect(drawing.locator("svg")).not_to_contain_text("alice")
    drawing.get_by_role("button", name="Fit").click()
    expect(drawing.locator(".heading")).to_be_in_viewport()
    page.keyboard.press("Escape")
    expect(drawing).to_have_count(0)
    expect(button).to_be_focused()


@pytest.mark.parametrize(("limit", "value", "kept"), [("MOST_DRAWINGS", 1, 1), ("ROOM", 100, 0)])
def test_drawings_past_the_budget_are_counted(index, tmp_path, monkeypatch, limit, value, kept):
    monkeypatch.setattr(drawings, limit, value)
    report = index.report(tmp_path / "r.html", select=RULE)

    assert report.file.read_text(encoding="utf-8").count('id="drawing-') == kept
    assert report.left_out[0].startswith(f"The drawings of {2 - kept} graph")
