"""Finding one's way in the page, by mouse, keyboard and Back, on a desktop and a phone."""

import re

import pytest
from playwright.sync_api import expect

from browser import needs_chromium
from projects import LFS_POINTER, Project
from ueindex.report import assets

pytestmark = needs_chromium

PHONE = {"width": 390, "height": 664}
LONG_NAME = "T_Castle_Courtyard_Wall_Damaged_02_N"
MAP = "/Game/Maps/Campaign/ChapterOne/Interiors/L_Keep"
ACTOR = f"__ExternalActors__/{MAP.removeprefix('/Game/')}/0/AB/QZ7HASH"


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("game"))
    rocks = [f"/Game/Rocks/SM_Rock_{number}" for number in range(60)]
    for rock in rocks:
        project.asset(rock, "StaticMesh", {"Padding": "x" * 4000}, hard=["/Game/Gone"])
    tags = {"Dimensions": "2048x2048", "SRGB": "False", "LODGroup": "TEXTUREGROUP_WorldNormalMap"}
    project.asset(f"/Game/Rocks/{LONG_NAME}", tags=tags | {"Padding": "x" * 60_000})
    project.asset("/Game/Tiny/S_Unknown", "SoundWave", {"Duration": "-1.000000"})
    project.asset("/Game/Tiny/S_Endless", "SoundCue", {"Duration": "10000.000000"})
    project.asset(MAP, "World", {f"Tag{n}": "x" for n in range(40)}, hard=rocks)
    with project.package(f"/Game/{ACTOR}") as builder:
        actor = f"{MAP}.L_Keep:PersistentLevel.Actor_7"
        builder.add_asset("StaticMeshActor", {"ActorLabel": "Gate"}, actor)
    project.write("Content/T_Pointer.uasset", LFS_POINTER)
    return project.open()


@pytest.fixture(scope="module")
def url(game, tmp_path_factory):
    return game.report(tmp_path_factory.mktemp("report") / "game.html").file.as_uri()


@pytest.fixture(params=["desktop", "phone"])
def any_page(request, page):
    if request.param == "phone":
        page.set_viewport_size(PHONE)
    return page


def is_cut(locator):
    return locator.evaluate(
        "e => e.scrollWidth > e.clientWidth + 1 || e.scrollHeight > e.clientHeight + 1"
    )


def scroll_to(pane, top):
    pane.evaluate(f"e => e.scrollTo(0, {top})")
    expect(pane).to_have_js_property("scrollTop", top)


def test_the_smallest_folder_can_be_told_and_a_part_keeps_its_class(any_page, url):
    page = any_page
    page.goto(url)
    expect(page.locator(".footnote")).to_contain_text("External actors count under their map")
    small = page.locator(".tile[title^=Tiny] .part").first
    expect(small).to_have_attribute("title", re.compile("^Tiny, "))
    page.locator("#folder-list").get_by_role("link", name="Tiny").click()
    expect(page.locator(".crumbs [aria-current]")).to_have_text("Tiny")
    page.go_back()
    page.locator(".tile[title^=Rocks] .part[title*=Texture2D]").click()
    expect(page.locator(".crumbs [aria-current]")).to_have_text("Rocks")
    expect(page.locator(".heavy .name")).to_have_text([LONG_NAME])
    assert not is_cut(page.locator(".heavy .name"))


def test_see_which_shows_them_however_far_the_page_is_scrolled(any_page, url):
    page = any_page
    page.goto(url)
    for _ in range(2):  # the second time, the address does not change
        page.locator(".notes").scroll_into_view_if_needed()
        page.get_by_role("link", name="See which").click()
        expect(page.get_by_role("link", name="Content/T_Pointer.uasset")).to_be_in_viewport()


def test_back_returns_to_the_place_in_lists_and_in_a_panel(any_page, url):
    page = any_page
    page.goto(f"{url}#view=findings")
    page.get_by_role("button", name="57 left").click()
    scroll_to(page.locator("main"), 1500)
    page.locator("#tab-assets").click()
    scroll_to(page.locator("#scroller"), 1200)
    expect(page.locator("#item-24")).to_be_visible()
    page.locator("#tab-overview").click()
    expect(page.locator(".treemap")).to_be_visible()
    page.go_back()
    expect(page.locator("#scroller")).to_have_js_property("scrollTop", 1200)
    page.go_back()
    expect(page.locator("main")).to_have_js_property("scrollTop", 1500)

    page.goto(f"{url}#asset={MAP}")
    expect(page.locator("#details h3")).to_have_text(["References 61", "Referencers 0", "Tags 40"])
    page.get_by_role("button", name="53 left").click()
    rock = page.locator(".reference", has_text="SM_Rock_50")
    rock.click()
    expect(page.locator("#details h2")).to_have_text("SM_Rock_50")
    page.go_back()
    expect(rock).to_be_in_viewport()


def test_search_takes_what_people_paste(page, url):
    searches = {
        "/Script/Engine.StaticMesh'/Game/Rocks/SM_Rock_1.SM_Rock_1'": ["SM_Rock_1"],
        "StaticMesh'\"/Game/Rocks/SM_Rock_2.SM_Rock_2\"'": ["SM_Rock_2"],
        "/Game/Rocks/SM_Rock_3.SM_Rock_3_C /Game/Rocks/SM_Rock_4.SM_Rock_4": [
            "SM_Rock_3",
            "SM_Rock_4",
        ],
        f"StaticMeshActor'{MAP}.L_Keep:PersistentLevel.Actor_7'": ["Gate"],
        "sm_rock_5.uasset": ["SM_Rock_5"],
        r'"C:\My Game\Content\Rocks\SM_Rock_1.uasset"': ["SM_Rock_1"],
        "//depot/My Game/Content/Rocks/SM_Rock_2.uasset#3": ["SM_Rock_2"],
        "L_Keep.umap": ["L_Keep"],
        f"Content/{ACTOR}.uasset": ["Gate"],
        "z7h": [],
        "2048x2048": [LONG_NAME],
    }
    page.goto(f"{url}#view=assets&sort=name")
    for search, names in searches.items():
        page.get_by_role("searchbox").fill(search)
        expect(page.locator(".line .name")).to_have_text(names)
    page.get_by_role("searchbox").fill("tiny")
    expect(page.locator(".line .of-details")).to_have_text(["looping", ""])
    page.goto(f"{url}#view=findings&q=Content/Rocks/SM_Rock_1.uasset")
    expect(page.locator(".subject .name")).to_have_text(["SM_Rock_1"])


def test_an_actor_shows_its_map(any_page, url):
    for layout in ("table", "sheet"):
        any_page.goto(f"{url}#view=assets&q=gate&layout={layout}")
        name = any_page.locator(f"[data-layout={layout}]").get_by_text("in L_Keep")
        expect(name).to_be_in_viewport(ratio=1)
        assert not is_cut(name)


def test_keys_scroll_as_soon_as_a_page_or_a_panel_opens(page, url):
    for address, pane, key in [
        ("view=overview", "main", "PageDown"),
        ("view=assets", "#scroller", "PageDown"),
        (f"view=assets&asset={MAP}", "#panel", "ArrowDown"),
    ]:
        page.goto(f"{url}#{address}")
        page.reload()
        expect(page.locator(f"{pane} a").first).to_be_visible()
        page.keyboard.press(key)
        expect(page.locator(pane)).not_to_have_js_property("scrollTop", 0)


def test_an_arrow_on_the_closed_folder_list_enters_no_folder(page, url):
    page.goto(f"{url}#view=assets")
    folders = page.get_by_role("combobox", name="Folder")
    folders.press("ArrowDown")
    expect(page.locator("#choose-folder:open")).to_be_visible()
    assert page.evaluate("location.hash") == "#view=assets"


def test_a_tile_fits_whole_with_every_tested_value(any_page, game, tmp_path):
    query = "Dimensions>1024 SRGB=False LODGroup:Normal"
    any_page.goto(game.report(tmp_path / "a.html", query=query, check=False).file.as_uri())
    values = any_page.locator(".frame .value")
    expect(values).to_have_text(
        ["Dimensions 2048x2048", "SRGB false", "LODGroup TEXTUREGROUP_WorldNormalMap"]
    )
    for link in any_page.locator(".headings a").all():
        expect(link).to_be_in_viewport(ratio=1)
    any_page.locator(".frame").scroll_into_view_if_needed()
    expect(any_page.locator(".frame")).to_be_in_viewport(ratio=0.99)
    assert not any(map(is_cut, [any_page.locator(".frame"), *values.all()]))


def test_a_phone_shows_whole_names_and_reaches_the_last_of_100_000(
    page, game, tmp_path, monkeypatch
):
    def repeated(session, listing=assets.listing):
        one = listing(session)
        return one | {"rows": {name: column * 100_000 for name, column in one["rows"].items()}}

    monkeypatch.setattr(assets, "listing", repeated)
    url = game.report(tmp_path / "a.html", query=LONG_NAME, check=False).file.as_uri()
    page.set_viewport_size(PHONE)
    page.goto(f"{url}#layout=table")
    assert not is_cut(page.locator("#item-0 .name"))
    page.get_by_role("link", name="Contact sheet").click()
    expect(page.locator(".frame").first).to_be_visible()
    page.locator("#scroller").evaluate("e => e.scrollTo(0, e.scrollHeight)")
    expect(page.locator("#item-99999")).to_be_in_viewport(ratio=0.99)
    for key, item in (("Home", 0), ("End", 99999), ("ArrowUp", 99997)):
        page.keyboard.press(key)
        expect(page.locator(f"#item-{item}[aria-selected=true]")).to_be_in_viewport(ratio=0.99)
