"""Finding one's way in the page, by mouse, keyboard and Back, on a desktop and a phone."""

import re

import pytest
from playwright.sync_api import expect

from browser import is_cut, needs_chromium
from ueindex.report import assets

from .game import ACTOR, LONG_NAME, MAP

pytestmark = [needs_chromium, pytest.mark.slow]


def scroll_to(pane, top):
    pane.evaluate(f"e => e.scrollTo(0, {top})")
    expect(pane).to_have_js_property("scrollTop", top)


def test_the_smallest_folder_can_be_told_and_a_part_keeps_its_class(any_page, show):
    page = any_page
    show()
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


def test_see_which_shows_them_however_far_the_page_is_scrolled(any_page, show):
    page = any_page
    show()
    for _ in range(2):  # the second time, the address does not change
        page.locator(".notes").scroll_into_view_if_needed()
        page.get_by_role("link", name="See which").click()
        expect(page.get_by_role("link", name="Content/T_Pointer.uasset")).to_be_in_viewport()


def test_back_returns_to_the_place_in_lists_and_in_a_panel(any_page, show):
    page = any_page
    show("view=findings")
    page.get_by_role("button", name="57 left").click()
    scroll_to(page.locator("main"), 1500)
    page.locator("#tab-assets").click()
    scroll_to(page.locator("#scroller"), 1200)
    expect(page.locator("#item-23")).to_be_visible()
    page.locator("#tab-overview").click()
    expect(page.locator(".treemap")).to_be_visible()
    page.go_back()
    expect(page.locator("#scroller")).to_have_js_property("scrollTop", 1200)
    page.go_back()
    expect(page.locator("main")).to_have_js_property("scrollTop", 1500)

    show(f"asset={MAP}")
    expect(page.locator("#details h3")).to_have_text(["References 63", "Referencers 0", "Tags 40"])
    page.get_by_role("button", name="55 left").click()
    rock = page.locator(".reference", has_text="SM_Rock_50")
    rock.click()
    expect(page.locator("#details h2")).to_have_text("SM_Rock_50")
    page.go_back()
    expect(rock).to_be_in_viewport()


def test_search_takes_what_people_paste(page, show):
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
        "actor_7": ["Gate"],
        "2048x2048": [LONG_NAME],
    }
    show("view=assets&sort=name")
    for search, names in searches.items():
        page.get_by_role("searchbox").fill(search)
        expect(page.locator(".line .name")).to_have_text(names)
    page.get_by_role("searchbox").fill("tiny")
    expect(page.locator(".line .of-details")).to_have_text(["looping", ""])


def test_findings_are_found_by_all_that_they_show(page, show):
    searches = {
        "Set LODBias to -1": ["S_Endless", "S_Unknown"],  # a cause's heading
        "Memory is short.": ["T_New"],
        "warning: small": ["T_New"],
        "Content/Rocks/SM_Rock_1.uasset": ["SM_Rock_1"],
        "memory": [],  # one word of a reason would find too much
    }
    show("view=findings")
    for search, names in searches.items():
        page.get_by_role("searchbox").fill(search)
        expect(page.locator(".subject .name")).to_have_text(names)


def test_an_actor_shows_its_map_and_opens_it(any_page, show):
    page = any_page
    show("view=assets&q=gate")
    for layout in ("Contact sheet", "Table"):
        page.get_by_role("link", name=layout).click()
        expect(page.locator(".switcher [aria-current]")).to_have_text(layout)
        expect(page.get_by_text("in L_Keep")).to_be_in_viewport(ratio=1)
        assert not is_cut(page.get_by_text("in L_Keep"))
    page.get_by_text("Gate", exact=True).click()
    page.locator(".summary").get_by_role("link", name=MAP).click()
    expect(page.locator("#details h2")).to_have_text("L_Keep")
    page.get_by_role("link", name="List its external actors").click()
    expect(page.locator(".line")).to_have_count(3)


def test_all_content_clears_the_class(page, show):
    for view in ("overview", "assets&engine=5.4&flagged=1"):
        show(f"view={view}&folder=/Game/Rocks&class=StaticMesh")
        page.get_by_role("link", name="All content").click()
        expect(page).to_have_url(re.compile(r"#view=\w+$"))


def test_each_show_more_says_what_it_adds_and_passes_the_focus_on(page, show):
    show("view=findings&rule=missing-reference")
    expect(page.locator("button.more")).to_have_text(
        ["Show more assets with this cause (57 left)", "Show more assets (2 left)"]
    )
    page.locator("button.more").last.press("Enter")
    expect(page.locator(":focus .name")).to_have_text("M_8")


def test_a_rule_chosen_from_far_down_shows_from_its_start(page, show):
    show("view=findings")
    scroll_to(page.locator("main"), 700)
    expect(page.locator("#rule-missing-reference")).to_be_in_viewport()
    page.locator("#rule-missing-reference").click()
    expect(page.locator(".group h2")).to_have_text(["missing-reference"])
    expect(page.locator(".group h2")).to_be_in_viewport()


def test_a_phone_shows_the_chosen_rule_and_offers_every_other(phone, show):
    show("view=findings&rule=small")
    rules = phone.get_by_role("combobox", name="Rule")
    expect(rules).to_be_in_viewport()
    expect(rules).to_have_value("small")
    rules.select_option(label="missing-soft-reference (1)")
    expect(phone.locator(".subject .name")).to_have_text(["M_Preview"])
    expect(phone.locator(".no-findings", has_text="redirector")).to_be_visible()
    assert not is_cut(phone.locator("#rules"))


def test_a_tap_on_a_folder_keeps_the_page_where_it_is(phone, show):
    show()
    scroll_to(phone.locator("main"), 450)
    assert not is_cut(phone.locator("#folder-list"))
    phone.locator("#folder-list").get_by_role("link", name="Rocks").click()
    expect(phone.locator(".crumbs [aria-current]")).to_have_text("Rocks")
    expect(phone.locator(".crumbs")).to_be_in_viewport(ratio=1)
    expect(phone.locator("#folder-list")).to_be_focused()
    assert phone.locator("main").evaluate("e => e.scrollTop") == pytest.approx(450, abs=50)


def test_assets_of_one_name_can_be_told_apart_on_a_phone(phone, show):
    for layout in ("table", "sheet"):
        show(f"view=assets&q=T_Same&layout={layout}")
        folders = phone.locator(".named .path")
        expect(folders).to_have_text(["/Game/Packs/Alpine", "/Game/Packs/Desert"])
        assert not any(map(is_cut, folders.all()))
        phone.get_by_role("searchbox").fill("crate")
        expect(folders).to_have_text(["Crate_UAID_1", "Crate_UAID_2"])


def test_back_returns_the_focus(page, show):
    show()
    for link, leads_to in [
        ("a.figure >> nth=0", "#scroller"),
        (".engine >> nth=0", "#scroller"),
        (".tile[title^=Rocks]", ".crumbs >> text=Rocks"),
        ("#tab-findings", "#rules"),
    ]:
        page.locator(link).press("Enter")
        expect(page.locator(leads_to)).to_be_visible()
        page.keyboard.press("Tab")
        page.go_back()
        expect(page.locator(link)).to_be_focused()


def test_closing_the_panel_leaves_no_step_that_opens_it_again(page, show):
    show("view=findings")
    page.locator("#tab-overview").click()
    page.locator(".heavy", has_text="SM_Rock").first.press("Enter")
    page.locator("a.reference", has_text="L_Keep").click()
    expect(page.locator("#details h2")).to_have_text("L_Keep")
    page.keyboard.press("Escape")
    expect(page).to_have_url(re.compile("#view=overview$"))
    expect(page.locator(".heavy", has_text="SM_Rock").first).to_be_focused()
    page.go_back()
    expect(page.locator("#rules")).to_be_visible()


def test_the_other_layout_shows_the_same_assets(page, show):
    show("view=assets")
    scroll_to(page.locator("#scroller"), 54 * 42)
    expect(page.locator("#item-42")).to_be_in_viewport()
    page.get_by_role("link", name="Contact sheet").click()
    expect(page.locator("#item-42.frame")).to_be_in_viewport()


def test_keys_scroll_as_soon_as_a_page_or_a_panel_opens(page, show):
    for address, pane, key in [
        ("view=overview", "main", "PageDown"),
        ("view=assets", "#scroller", "PageDown"),
        (f"view=assets&asset={MAP}", "#panel", "ArrowDown"),
    ]:
        show(address)
        expect(page.locator(f"{pane} a").first).to_be_visible()
        page.keyboard.press(key)
        expect(page.locator(pane)).not_to_have_js_property("scrollTop", 0)


def test_an_arrow_on_the_closed_folder_list_enters_no_folder(page, show):
    show("view=assets")
    folders = page.get_by_role("combobox", name="Folder")
    folders.press("ArrowDown")
    expect(page.locator("#choose-folder:open")).to_be_visible()
    assert page.evaluate("location.hash") == "#view=assets"


def test_a_phone_shows_whole_names_and_reaches_the_last_of_100_000(
    phone, show, game, tmp_path, monkeypatch
):
    def repeated(session, listing=assets.listing):
        one = listing(session)
        return one | {"rows": {name: column * 100_000 for name, column in one["rows"].items()}}

    monkeypatch.setattr(assets, "listing", repeated)
    page = phone
    show("layout=table", game.report(tmp_path / "a.html", query=LONG_NAME, check=False))
    assert not is_cut(page.locator("#item-0 .name"))
    page.get_by_role("link", name="Contact sheet").click()
    expect(page.locator(".frame").first).to_be_visible()
    page.locator("#scroller").evaluate("e => e.scrollTo(0, e.scrollHeight)")
    expect(page.locator("#item-99999")).to_be_in_viewport(ratio=0.99)
    for key, item in (("Home", 0), ("End", 99999), ("ArrowUp", 99997)):
        page.keyboard.press(key)
        expect(page.locator(f"#item-{item}[aria-selected=true]")).to_be_in_viewport(ratio=0.99)
