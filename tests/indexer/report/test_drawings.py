"""A Blueprint finding's drawing, in the page."""

import pytest
from playwright.sync_api import expect

from browser import needs_chromium

pytestmark = [needs_chromium, pytest.mark.slow]

FINDINGS = "view=findings&rule=tick-actor-query"


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_a_drawing_singles_out_its_finding_in_the_middle(any_page, show):
    drawing = any_page.locator("#drawing")
    own = drawing.locator("rect.finding[style*=drop-shadow]")
    show(FINDINGS)
    any_page.get_by_role("link", name="Open drawing").click()

    expect(drawing.locator("h2")).to_have_text("BP_A › EventGraph")  # noqa: RUF001
    expect(drawing.locator("> p")).to_contain_text("GetAllActorsWithTag is reachable from Tick")
    assert centre(own) == pytest.approx(centre(drawing.locator(".canvas")), abs=10)
    expect(own).to_have_attribute("stroke", "#ff5c5c")
    baselined = drawing.locator("rect.finding:not([style*=drop-shadow])")
    expect(baselined).to_have_attribute("stroke", "#9aa1ad")
    expect(baselined).to_have_css("opacity", "0.35")
    expect(drawing.locator("text.note", has_text="(baselined)")).to_have_count(1)
    expect(drawing.locator(".comment title")).to_contain_text("<script>alert(1)</script>")
    expect(drawing.locator("svg")).not_to_contain_text("alice")
    expect(drawing.locator(".heading")).not_to_be_in_viewport()
    drawing.get_by_role("button", name="Fit").click()
    expect(drawing.locator("svg > rect")).to_be_in_viewport(ratio=0.99)


@pytest.mark.parametrize("address", [f"{FINDINGS}&show=baselined", "asset=/Game/Logic/BP_A"])
def test_a_drawing_is_in_the_address_and_closes_on_back(page, show, address):
    drawing = page.locator("#drawing")
    link = page.locator(".message", has_text="baselined").get_by_role("link", name="Open drawing")
    show(address)
    before = page.url
    for close in (page.go_back, lambda: page.keyboard.press("Escape")):
        link.click()
        expect(drawing.locator("> p")).to_contain_text("baselined")
        opened = page.url
        close()
        expect(drawing).to_be_hidden()
        expect(page).to_have_url(before)
        expect(link).to_be_focused()

    show(opened.partition("#")[2])
    expect(drawing.locator("rect.finding[style*=drop-shadow]")).to_be_in_viewport()
    drawing.get_by_role("button", name="Close").click()
    expect(link).to_be_visible()
    assert "drawing=" not in page.url


def test_a_link_to_a_drawing_that_is_gone_says_so(page, show):
    show("drawing=<b>x")
    expect(page.locator("#drawing")).to_have_text("<b>xCloseThis report has no such drawing.")
