"""What the page shows, in a real browser."""

import re

import pytest
from playwright.sync_api import expect

import ueindex
from browser import is_cut, needs_chromium
from cooking import cook, cooked
from corpus import CORPUS, expected, needs_corpus
from projects import LFS_POINTER, Notices
from ueindex.report import findings, gathering

from .game import MARKUP, SMALL_TEXTURES, TESTED, add_queries_in_tick

pytestmark = [needs_chromium, pytest.mark.slow]

MANNEQUIN = "/Game/AnimStarterPack/UE4_Mannequin/Mesh/SK_Mannequin"


@pytest.fixture(scope="module")
def gas(tmp_path_factory):
    index = ueindex.open(CORPUS / "gas-documentation", reporter=Notices())
    return index.report(tmp_path_factory.mktemp("report") / "gas.html", check=False)


@pytest.fixture(scope="module")
def queried(game, tmp_path_factory):
    query = "Dimensions>=2048 SRGB=False LODGroup:Normal Format=BC5 UsedBy:Wall"
    return game.report(tmp_path_factory.mktemp("report") / "query.html", query=query, check=False)


@pytest.fixture
def show_new(show, tmp_path):
    def write_and_show(index, address="", **options):
        show(address, index.report(tmp_path / "report.html", **options))

    return write_and_show


def names(page):
    return page.locator(".surface .name")


def section(page, title):
    return page.locator("#details section", has=page.locator("h3", has_text=re.compile(title)))


@needs_corpus
def test_search_sort_and_go_back(page, show, gas):
    show("", gas)
    page.get_by_role("link", name="Assets 249").click()
    expect(names(page).first).to_have_text("T_SmokeBall_Single_03")
    assert names(page).count() < 30

    page.get_by_role("searchbox").press_sequentially("SKELETALMESH sk_ -fpgun")
    expect(names(page)).to_have_text(["SK_Mannequin"])
    page.get_by_role("searchbox").fill("skeletalmesh sk_")
    expect(names(page)).to_have_text(["SK_Mannequin", "SK_FPGun"])
    page.get_by_role("link", name="Sort by Name").click()
    expect(names(page)).to_have_text(["SK_FPGun", "SK_Mannequin"])

    page.reload()
    expect(names(page)).to_have_text(["SK_FPGun", "SK_Mannequin"])
    expect(page.get_by_role("searchbox")).to_have_value("skeletalmesh sk_")
    page.go_back()
    expect(names(page)).to_have_text(["SK_Mannequin", "SK_FPGun"])


@needs_corpus
def test_the_treemap_is_to_scale_and_drills_down_to_an_asset(page, show, gas):
    def size(folder):
        return sum(f.stat().st_size for f in (CORPUS / "gas-documentation" / folder).rglob("*.u*"))

    def area(locator):
        box = locator.bounding_box()
        return (box["width"] + 4) * (box["height"] + 4)

    show("", gas)
    tile = page.locator(".tile", has_text="AnimStarterPack")
    share = area(tile) / area(page.locator(".treemap"))
    assert share == pytest.approx(size("Content/AnimStarterPack") / size("Content"), rel=0.01)
    for name in ("AnimStarterPack", "UE4_Mannequin", "Mesh", "SK_Mannequin"):
        page.locator(f".tile[title^='{name}\\a']").click(position={"x": 10, "y": 10})
    expect(page.locator("#details h2")).to_have_text("SK_Mannequin")

    show("by=class", gas)
    page.locator(".tile[title^='SkeletalMesh'] > .caption").click()
    expect(page.locator(".heavy .name")).to_have_text(["SK_Mannequin", "SK_FPGun"])
    expect(page.locator(".engine")).to_have_text(["4.221", "4.81"])


@needs_corpus
def test_an_asset_opens_with_its_tags_and_references_and_copies(page, show, gas):
    lines = [line for line in expected("packages") if line["project"] == "gas-documentation"]
    users = [line for line in lines if MANNEQUIN in line["hard"] or MANNEQUIN in line["soft"]]
    show("view=assets&q=SK_Mannequin", gas)
    names(page).first.click()
    expect(page.locator("dt:text-is('Triangles') + dd")).to_have_text("41052")
    expect(page.locator(".summary img")).to_have_js_property("naturalWidth", 256)
    expect(section(page, "^Referencers").locator("h3 span")).to_have_text(str(len(users)))

    page.get_by_role("button", name="Copy reference").click()
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied == f"/Script/Engine.SkeletalMesh'{MANNEQUIN}.SK_Mannequin'"

    section(page, "^References").get_by_role("link", name="M_UE4Man_Body").click()
    expect(section(page, "^References").locator(".reference").first).to_contain_text("missing")
    expect(section(page, "^Referencers")).to_contain_text("SK_Mannequin")


@needs_corpus
def test_the_keyboard_reaches_the_last_asset_and_keeps_its_place(page, show, gas):
    show("view=assets&layout=sheet&sort=size", gas)
    expect(page.locator(".frame").first).to_be_visible()
    for key in ("/", "ArrowDown", "End", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#details h2")).to_have_text("T_SmokeBall_Single_03")
    page.keyboard.press("Escape")
    page.wait_for_url(lambda url: "asset=" not in url)
    for key in ("ArrowLeft", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#details h2")).to_have_text("T_TilingNoise03-2")


def test_the_theme_follows_the_system_and_the_button(page, show):
    page.emulate_media(color_scheme="dark")
    show("view=nonsense&sort=constructor&folder=/Nowhere&asset=/Game/None")
    page.get_by_role("button", name="Close").click()
    expect(page.locator("body")).to_have_css("background-color", "rgb(18, 20, 23)")
    page.get_by_role("button", name="Light theme").click()
    expect(page.locator("body")).to_have_css("background-color", "rgb(243, 244, 246)")
    page.reload()
    expect(page.get_by_role("button", name="Dark theme")).to_be_visible()
    expect(page.locator("body")).to_have_css("background-color", "rgb(243, 244, 246)")


@needs_corpus
def test_external_actors_show_by_label_under_their_map(page, show_new, corpus):
    level = "/ALS/ALSExtras/Levels/L_Als_Playground"
    show_new(
        corpus("als-refactored"),
        f"view=assets&folder={level}&q=aicharacter2",
        thumbnails=0,
        check=False,
    )
    page.get_by_text("B_Als_AICharacter2", exact=True).click()
    expect(page.get_by_label("Reference", exact=True)).to_have_value(
        "/ALS/ALSExtras/AI/B_Als_AICharacter.B_Als_AICharacter_C"
        f"'{level}.L_Als_Playground:PersistentLevel.BP_Als_AICharacter2_7'"
    )
    expect(section(page, "^Referencers")).to_contain_text("L_Als_Playground")


def test_markup_in_names_tags_and_rules_stays_text(page, show):
    show("view=assets&sort=name&folder=/Game/Markup")
    expect(names(page)).to_have_text([rf"{MARKUP}\u202e", "L", "T_&lt;b&gt;"])
    names(page).last.click()
    expect(page.locator("dt", has_text="script")).to_have_text(MARKUP)
    expect(page.locator("dd", has_text="script")).to_have_text(MARKUP)
    expect(page.get_by_label("Reference", exact=True)).to_have_value(re.compile("</script><img"))
    expect(page.locator(".message p").first).to_contain_text(MARKUP)
    expect(page.locator(".reason")).to_have_text(MARKUP)
    assert page.locator("img").count() == 0


def test_new_findings_stand_apart_from_baselined_ones(page, show):
    subjects, headings = page.locator(".subject .name"), page.locator(".group h2")

    show("view=findings&folder=/Game/Rules")
    expect(subjects).to_have_text(["M_Broken", "T_New"])
    expect(page.locator(".group").last).to_contain_text(re.compile("Memory is short.*4096"))
    page.get_by_role("link", name="By folder").click()
    expect(headings).to_have_text(["/Game/Rules/Other", "/Game/Rules/New"])
    page.get_by_role("link", name="By severity").click()
    expect(headings).to_have_text(["Errors", "Warnings"])
    page.get_by_label("Severity").select_option("warning")
    expect(subjects).to_have_text(["T_New"])
    page.get_by_role("link", name="Baselined 2").click()
    expect(subjects).to_have_text(["T_Old"])


def test_a_rules_dot_has_the_severity_of_its_findings(page, show):
    show("view=findings")
    expect(page.locator("#rule-missing-soft-reference .swatch")).to_have_class("swatch note")
    expect(page.locator("#rule-small .swatch")).to_have_class("swatch warning")


def test_a_blueprint_finding_shows_its_chain(page, show, game):
    (finding,) = [f for f in game.check(select=["tick-actor-query"]).each() if f.graph]
    show("view=findings&rule=tick-actor-query")
    assert len(finding.chain) > 1
    expect(page.locator(".chain li")).to_have_text(finding.chain)


def test_both_layouts_show_every_tested_value_and_the_end_of_a_path(any_page, show, queried):
    page, texts = any_page, [f"{name} {value}" for name, value in TESTED.items()]
    values = page.locator(".surface .quiet.value")
    show("", queried)
    expect(values).to_have_text([*texts[:4], re.compile("^UsedBy ….*/MI_Castle_Wall_Damaged$")])
    for link in page.locator(".headings a").all():
        expect(link).to_be_in_viewport(ratio=1)
    page.locator(".frame").scroll_into_view_if_needed()
    expect(page.locator(".frame")).to_be_in_viewport(ratio=0.99)
    assert not any(map(is_cut, [page.locator(".frame"), *values.all()]))

    page.get_by_role("link", name="Table").click()
    expect(values).to_have_text(texts)
    assert not any(map(is_cut, [page.locator(".line"), *values.locator(".path").all()[:4]]))
    expect(values.last.locator(".path")).to_have_css("direction", "rtl")


def test_a_query_admits_what_it_could_not_judge_and_what_it_left_out(page, show_new, project):
    project.configure(f'{SMALL_TEXTURES}[[rule]]\nid = "total"\nquery = "SELECT NULL AS package"')
    project.asset("/Game/T_Big", tags={"Dimensions": "4096x4096"})
    hard = ["/Game/T_Big", "/Game/Gone"]
    project.asset("/Game/T_Medium", tags={"Dimensions": "1024x1024"}, hard=hard)
    project.asset("/Game/T_Unknown")
    project.write("Content/T_Pointer.uasset", LFS_POINTER)
    rules = ["small", "total", "missing-reference", "redirector"]
    show_new(project.open(), query="Dimensions>2048", select=rules)
    expect(page.locator(".frame")).to_have_text([re.compile("T_Big.*Dimensions 4096x4096")])
    expect(page.locator("#banners")).to_contain_text(
        re.compile("1 package could not be read.*matches 1 of 4 packages.*1 lacks Dimensions")
    )
    expect(page.locator("#banners")).to_contain_text("1 finding of the whole project")
    page.get_by_role("link", name="Findings 2").click()
    expect(page.locator(".subject .name")).to_have_text(["/Game/T_Pointer", "T_Big"])
    expect(page.locator("#rules")).to_contain_text(
        re.compile("Found outside the query.*missing-reference1 finding.*total.*Nothing in what")
    )
    page.get_by_role("link", name="T_Big").click()
    expect(section(page, "^Referencers")).to_contain_text(re.compile("T_Medium.*not in this"))


def test_what_was_not_read_or_checked_is_no_clean_bill(page, show_new, project):
    project.asset("/Game/T_Fine")
    project.write("Content/T_Pointer.uasset", LFS_POINTER)
    show_new(project.open(), "view=findings", check=False)
    expect(page.locator("main")).to_contain_text("nothing was checked")
    page.get_by_role("link", name="See which").click()
    expect(page.locator(".figure", has_text="Findings")).to_contain_text("Not checked")
    page.get_by_role("link", name="Content/T_Pointer.uasset").click()
    expect(page.locator("#details")).to_contain_text(re.compile("nothing in it was checked.*LFS"))


def test_a_cause_shows_once_with_a_count_and_a_few_examples(page, show):
    show("view=findings&rule=missing-reference")
    expect(page.get_by_text("Needs /Game/Gone")).to_have_count(1)
    expect(page.locator(".shared .amount")).to_have_text("60 findings")
    expect(page.locator(".subject .name")).to_have_text(
        ["SM_Rock_0", "SM_Rock_1", "SM_Rock_10", *(f"M_{number}" for number in range(8))]
    )
    page.get_by_role("button", name="57 left").click()
    expect(page.locator(".shared .subject")).to_have_count(60)


def test_counts_stay_true_past_the_limit_on_findings(page, show_new, project, monkeypatch):
    monkeypatch.setattr(findings, "MOST_FINDINGS", 2)
    for folder, count in (("A", 1), ("B", 2), ("Z", 4)):
        for number in range(count):
            project.asset(f"/Game/{folder}/M_{number}", "Material", hard=["/Game/Gone"])
    show_new(project.open(), "view=findings", select=["missing-reference", "redirector"])
    expect(page.locator("#rules")).to_contain_text("Nothing foundredirector")
    expect(page.locator("#rule-missing-reference .amount")).to_have_text("7")
    expect(page.locator(".shared")).to_contain_text(re.compile("7 findings.*not listed.*: 5 f"))
    page.get_by_role("link", name="By folder").click()
    expect(page.locator(".group > header")).to_have_text(
        ["/Game/Z4 findings", "/Game/B2 findings", "/Game/A1 finding"]
    )
    for folder in ("Game", "Z"):
        page.get_by_role("combobox", name="Folder").select_option(label=folder)
    expect(page.get_by_role("status")).to_contain_text("4 new findings, of which 4 did not fit")
    expect(page.locator("#rule-missing-reference .amount")).to_have_text("4")
    page.get_by_role("searchbox").fill("M_3")
    expect(page.get_by_role("status")).to_contain_text("The search cannot see 4")
    page.goto(f"{page.url}&asset=/Game/Z/M_3")
    expect(section(page, "^Findings 1")).to_contain_text("not listed, for size: 1 finding")


def test_excluded_packages_do_not_look_clean(page, show_new, project):
    project.configure(
        f'[check]\nexclude = ["/Game/Vendor"]\n{SMALL_TEXTURES}exclude = ["/Game/Sky"]'
    )
    for folder in ("Vendor", "Sky"):
        project.asset(f"/Game/{folder}/T_{folder}", tags={"Dimensions": "4096x4096"})
    show_new(project.open())
    assert "kept 1 package from the check" in project.notices
    page.locator(".figure", has_text="1 package not checked").click()
    expect(page.locator(".empty")).to_have_text(
        "No new findings in the packages that were checked."
    )
    page.get_by_role("link", name="List them").click()
    expect(page.locator(".line")).to_have_text([re.compile("T_Vendor.*not checked")])
    names(page).click()
    expect(page.locator("#details")).to_contain_text("Not checked by any rule")
    page.goto(page.url.replace("Vendor", "Sky"))
    expect(page.locator("#details")).to_contain_text("Not checked by small")


def test_the_page_says_what_did_not_fit(page, show_new, project, monkeypatch):
    monkeypatch.setattr(gathering, "DATA_BYTES", 0)
    project.asset("/Game/T_A", tags={"SRGB": "True"}, engine="4.27")
    add_queries_in_tick(project, 1)
    show_new(project.open(), "asset=/game/t_a", thumbnails=0, select=["tick-actor-query"])
    expect(section(page, "^Tags")).to_contain_text("did not fit")
    expect(section(page, "^References")).to_contain_text("did not fit")
    expect(page.locator(".summary")).to_contain_text("Left out for size")
    expect(page.get_by_label("Reference", exact=True)).to_have_value("Texture2D'/Game/T_A.T_A'")
    expect(page.locator(".notes")).to_contain_text(
        re.compile("References did not fit.*drawings of 1 graph.*tags of 2 .*did not reach 2 ")
    )
    page.get_by_role("button", name="Close").click()
    page.locator("#tab-findings").click()
    expect(page.locator(".message")).to_contain_text("Its drawing did not fit in this report.")


def test_two_files_of_one_package_open_apart(page, show):
    show("view=assets&sort=class&q=twin")
    for position, file in enumerate(["Content/Twin.uasset", "Content/Twin.umap"]):
        names(page).nth(position).click()
        expect(page.locator("dt:text-is('File') + dd")).to_have_text(file)
        page.get_by_role("button", name="Close").click()


def test_sizes_can_be_estimated_or_cooked(page, show_new, project, tmp_path):
    rock = {"Dimensions": "1000x1000", "Format": "G8", "MipGenSettings": "TMGS_NoMipmaps"}
    project.asset("/Game/T_Rock", tags=rock)
    show_new(project.open(), estimate=True, check=False)
    expect(page.locator(".figures")).to_contain_text("Estimated size978 KiB")

    cells = cooked("/Game/L", 10, "World"), cooked("/Game/L/_Generated_/Cell", 200, "World")
    project.asset("/Game/L", "World")
    packages = *cells, cooked("/game/t_rock", 43_000), cooked("/Engine/T", 500_000)
    show_new(project.open(build=cook(tmp_path / "AssetRegistry.bin", *packages)), check=False)
    expect(page.locator(".figures")).to_contain_text("Cooked size42.2 KiB")
