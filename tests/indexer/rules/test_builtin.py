"""Each built-in rule fires on one fixture and passes its neighbours."""

import pytest

from corpus import ENGINE_PROJECTS, needs_corpus
from projects import Project
from ueindex.rules.config.loading import RuleBook
from ueparse.builder import Enum, Name, Ref, Struct
from ueparse.versions import ENGINES

TEXTURE = {
    "Dimensions": "512x512",
    "SRGB": "True",
    "CompressionSettings": "TC_Default",
    "Format": "DXT1",
}
NORMAL = {"SRGB": "False", "CompressionSettings": "TC_Normalmap"}
HUGE, ODD = {"Dimensions": "16384x512"}, {"Dimensions": "500x512"}
MESH = {"Triangles": 100, "LODs": 1, "UVChannels": 1, "CollisionPrims": 1}
SOUND = {"SampleRate": 48000, "ImportedSampleRate": 0, "NumChannels": 2}
LONG = "T_" + "x" * 140
FIRES = {
    "missing-reference": {"T_Needy"},
    "missing-soft-reference": {"T_Hopeful"},
    "missing-class": {"DA_Gun"},
    "redirector": {"Moved"},
    "hard-cycle": {"T_Hen", "T_Egg"},
    "developers-reference": {"T_Shipped"},
    "newer-engine": {"T_Future"},
    "case-collision": {"T_Twin"},
    "path-length": {LONG},
    "texture-size": {"T_Huge"},
    "texture-power-of-two": {"T_Odd"},
    "texture-normal-map": {"T_Wrong_N"},
    "texture-mask-srgb": {"T_Wrong_ORM"},
    "texture-memory": {"T_Raw"},
    "duplicate-texture": {"T_Rock", "T_RockCopy"},
    "orphaned-override": {"MI_Orphan"},
    "material-switch-sets": {"M_Uber"},
    "movable-light-shadows": {"L_Torch", "BP_Lamp"},
    "mesh-triangles": {"SM_Dense"},
    "mesh-lods": {"SM_Flat"},
    "mesh-collision": {"SM_Ghost"},
    "mesh-uvs": {"SM_Bare"},
    "audio-sample-rate": {"A_High"},
    "audio-channels": {"A_Three"},
    "naming-epic": {"t_lower", "BPI_Use", "BP_HealthComponent", "PP_Blur", "Door"},
    "naming-community": {"t_lower", "BI_Use", "AC_Health", "PPM_Blur", "Door"},
    "name-characters": {"T_With Space"},
    "name-placeholder": {"T_Lost"},
}


def add_media(project):
    rock = {"AssetImportData": f'[{{"RelativeFilename": "a.png", "FileMD5": "{"a" * 32}"}}]'}
    for name, tags in {
        "T_Huge": HUGE,
        "T_Capped": HUGE | {"MaxTextureSize": 4096},
        "T_Biased": HUGE | {"LODBias": 1},
        "T_Virtual": HUGE | {"VirtualTextureStreaming": "True"},
        "T_Odd": ODD,
        "T_Icon": ODD | {"LODGroup": "TEXTUREGROUP_UI"},
        "T_Raw": {"Dimensions": "4096x4096", "Format": "B8G8R8A8"},
        "T_Rock": rock,
        "T_RockCopy": rock,
        "T_RockSmall": rock | {"MaxTextureSize": 64},
        "T_Wrong_N": {},
        "T_Right_N": NORMAL,
        "T_Wrong_ORM": {},
        "T_Right_ORM": {"SRGB": "False"},
    }.items():
        project.asset(f"/Game/{name}", tags=TEXTURE | tags)
    padded = {"PowerOfTwoMode": Enum("PadToPowerOfTwo")}
    project.asset("/Game/T_Padded", tags=TEXTURE | ODD, properties=padded, engine="4.27")
    for name, tags in {
        "SM_Fine": {},
        "SM_Dense": {"Triangles": 200_000, "LODs": 4},
        "SM_Flat": {"Triangles": 6000},
        "SM_Nanite": {"Triangles": 200_000, "NaniteEnabled": "True"},
        "SM_Ghost": {"CollisionPrims": 0},
        "SM_Complex": {"CollisionPrims": 0, "CollisionComplexity": "CTF_UseComplexAsSimple"},
        "SM_Bare": {"UVChannels": 0},
    }.items():
        project.asset(f"/Game/{name}", "StaticMesh", MESH | tags)
    for name, tags in {
        "Fine": {},
        "High": {"SampleRate": 96000},
        "Three": {"NumChannels": 3},
    }.items():
        project.asset(f"/Game/A_{name}", "SoundWave", SOUND | tags)
    project.asset("/Game/MS_Wind", "/Script/MetasoundEngine.MetaSoundSource")


def add_materials(project):
    def switches(package, parent, names, bits):
        elements = [
            Struct(
                "StaticSwitchParameter",
                {"ParameterName": Name(name), "Value": bool(bits >> n & 1), "bOverride": True},
            )
            for n, name in enumerate(names)
        ]
        stored = {
            "Parent": Ref(f"/Game/{parent}.{parent}"),
            "StaticParameters": Struct("Set", {"StaticSwitchParameters": elements}),
        }
        project.asset(f"/Game/{package}", "MaterialInstanceConstant", properties=stored)

    for master, count in (("Uber", 17), ("Lean", 16)):
        with project.package(f"/Game/M_{master}") as builder:
            material = builder.add_asset("Material")
            for name in "ABCDE":
                node = "MaterialExpressionStaticSwitchParameter"
                builder.add_object(name, node, {"ParameterName": Name(name)}, outer=material)
        for bits in range(count):
            switches(f"MI_{master}{bits}", f"M_{master}", "ABCDE", bits)
    switches("MI_Orphan", "M_Lean", ["Gone"], 1)


def add_lights(project):
    movable = {"Mobility": Enum("EComponentMobility::Movable")}
    for name, stored in {
        "L_Torch": movable,
        "L_Glow": movable | {"CastShadows": False},
        "L_Off": movable | {"bAffectsWorld": False},
        "L_Stationary": {},
    }.items():
        with project.package(f"/Game/{name}", suffix=".umap") as builder:
            light = {"LightComponent0": ("PointLightComponent", stored)}
            builder.add_map().add_actor("PointLight", "Light", components=light)
    with project.package("/Game/BP_Lamp") as builder:  # a component is movable by default
        builder.add_blueprint(components={"Bulb": ("SpotLightComponent", {})})


def add_references(project):
    project.write(
        "Plugins/Off/Off.uplugin", '{"EnabledByDefault": 0, "Modules": [{"Name": "Off"}]}'
    )
    project.asset("/Game/DA_Gun", "/Script/Off.Gun")

    def texture(name, **more):
        return project.asset(f"/Game/{name}", tags=TEXTURE, **more)

    texture("T_Needy", hard=["/Game/Gone"], soft=["/Game/Gone"])
    texture("T_Hopeful", soft=["/Game/Gone"])
    texture("T_Fine", hard=["/Game/T_Hen", "/Engine/Thing", "/Game/L_Main_BuiltData"])
    texture("T_Hen", hard=["/Game/T_Egg"], soft=["/Game/T_Fine"])
    texture("T_Egg", hard=["/Game/T_Hen"])
    texture("T_Shipped", hard=["/Game/Developers/Me/T_Test"])
    texture("Developers/Me/T_Test")
    texture("Developers/Me/T_Other", hard=["/Game/Developers/Me/T_Test"])
    texture("T_Future", engine="5.5")
    twin = texture("T_Twin")
    twin.with_suffix(".umap").write_bytes(twin.read_bytes())
    for name in (
        LONG,
        "t_lower",
        "T_With Space",
        "NewFolder1/T_Lost",
        "Temple/T_A",
        "L10N/en-US/T_A",
    ):
        texture(name)
    redirect = {"DestinationObject": "Texture2D'/Game/T_Fine.T_Fine'"}
    project.asset("/Game/Moved", "/Script/CoreUObject.ObjectRedirector", redirect)


def add_names(project):
    for name, parent, kind in [
        *((name, "Actor", "Normal") for name in ("BP_Door", "Door")),
        *((name, "/Script/CoreUObject.Interface", "Interface") for name in ("BI_Use", "BPI_Use")),
        *((name, "SceneComponent", "Normal") for name in ("AC_Health", "BP_HealthComponent")),
    ]:
        with project.package(f"/Game/{name}") as builder:
            builder.add_blueprint(parent, blueprint_type=kind)
    for name in ("PP_Blur", "PPM_Blur"):
        project.asset(f"/Game/{name}", "Material", {"MaterialDomain": "MD_PostProcess"})
    project.asset("/Game/M_Old", "Material")
    project.asset("/Game/L_Main", "World")
    project.asset("/Game/Odd", "/Script/Plugin.Oddity")
    with project.package("/Game/__ExternalActors__/L_Main/A/B-/0123") as builder:
        builder.add_external_actor("/Game/L_Main", "StaticMeshActor", "Actor_1")


@pytest.fixture(scope="module")
def everything(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("builtin") / "Game")
    for add in (add_media, add_materials, add_lights, add_references, add_names):
        add(project)
    return project, project.open().check(select=list(FIRES))


@pytest.mark.parametrize("name", FIRES)
def test_a_rule_fires_and_passes(everything, found, name):
    assert found(everything[1], name) == dict.fromkeys(FIRES[name], "failed")


def test_every_rule_has_a_reason_and_a_fixture(everything):
    rules = RuleBook(everything[0].open().project).rules

    assert [rule.id for rule in rules if not rule.spec.reason] == []
    assert {rule.id for rule in rules if rule.group not in ("blueprints", "gameplay")} == set(FIRES)


def test_a_light_of_unknown_ancestry_does_not_pass(project, found):
    for name in ("FlickerLight", "Health"):
        with project.package(f"/Game/BP_{name}") as builder:
            builder.add_blueprint(components={"Part": (f"/Script/Game.{name}Component", {})})

    assert found(project.open().check(select="lights")) == {"BP_FlickerLight": "unknown"}


def test_a_released_baseline_accepts_a_large_texture(project):
    project.asset("/Game/T_Huge", tags=TEXTURE | HUGE)
    project.write("ueindex-baseline.txt", "texture-size\t/Game/T_Huge\n")

    result = project.open().check(select="texture-size")

    assert (result.passed, result.counts.baselined) == (True, 1)


def test_only_a_few_rules_run_with_no_config(everything):
    assert {rule.id: rule.severity for rule in everything[0].open().check().rules} == {
        **dict.fromkeys(["missing-reference", "newer-engine", "case-collision"], "error"),
        **dict.fromkeys(["missing-soft-reference", "redirector"], "warning"),
        "missing-class": "error",
    }


def test_the_config_turns_rules_on_and_off_and_replaces_them(project, rule):
    project.asset("/Game/T_A", tags=TEXTURE)
    project.configure(
        '[check]\nenable = ["audio", "mesh-uvs"]\n'
        'disable = ["audio-channels", "meshes", "packages"]\n'
        'severity = { audio-sample-rate = "error", audio = "note", references = "note" }\n'
        + rule("redirector", require="true")
    )

    assert {rule.id: rule.severity for rule in project.open().check().rules} == {
        "audio-sample-rate": "error",
        "mesh-uvs": "warning",
        **dict.fromkeys(["missing-reference", "missing-soft-reference", "redirector"], "note"),
        "missing-class": "note",
    }
    assert project.notices.messages == []  # to have no sounds is no fault


def test_an_exception_can_name_what_is_referred_to(project):
    project.asset("/Game/T_A", hard=["/Game/Market/T_Bought", "/Game/Gone"])
    project.configure(
        '[[exception]]\nrules = "references"\ntargets = "/Game/Market"\nreason = "Not in git"'
    )

    assert [each.key for each in project.open().check().each()] == ["/Game/Gone"]


def test_a_soft_reference_that_only_the_editor_follows_is_a_note(project):
    with project.package("/Game/T_A") as builder:
        builder.add_asset("Texture2D")
        builder.add_soft_reference("/Game/Preview", in_game=False)
    (finding,) = project.open().check().each()
    assert (finding.rule, finding.severity) == ("missing-soft-reference", "note")
    assert project.open().check(fail_on="warning").passed
    assert not project.open().check(fail_on="note").passed

    project.write("ueindex-baseline.txt", "missing-soft-reference\t/Game/T_A\t/Game/Preview\n")

    assert project.open().check(fail_on="note").passed


def test_an_old_materials_soft_references_are_the_editors(project):
    for name, kind in (("MI_Old", "MaterialInstanceConstant"), ("DT_Old", "DataTable")):
        project.asset(f"/Game/{name}", kind, soft=["/Game/Gone"], engine="4.27")

    found = {each.package: each.severity for each in project.open().check().each()}

    assert found == {"/Game/MI_Old": "note", "/Game/DT_Old": "warning"}


def test_an_old_meshs_collision_is_read_from_its_body_setup(project, found):
    for name, stored in {
        "SM_Floor": {"CollisionTraceFlag": Enum("CTF_UseComplexAsSimple")},
        "SM_Ghost": {},
    }.items():
        with project.package(f"/Game/{name}", "4.12") as builder:
            mesh = builder.add_asset("StaticMesh", {"CollisionPrims": 0})
            builder.add_object("BodySetup_0", "BodySetup", stored, outer=mesh)

    assert found(project.open().check(select="mesh-collision")) == {"SM_Ghost": "failed"}


def test_the_engines_own_cycles_are_let_off(project, found):
    for first, second, classes in [
        ("Master", "Music", ("SoundClass", "SoundClass")),
        ("Main", "Reverb", ("SoundSubmix", "SoundSubmix")),
        ("Mixed", "Odd", ("SoundClass", "Texture2D")),
        ("L_A", "L_B", ("World", "World")),
    ]:
        project.asset(f"/Game/{first}", classes[0], hard=[f"/Game/{second}"])
        project.asset(f"/Game/{second}", classes[1], hard=[f"/Game/{first}"])

    assert set(found(project.open().check(select="hard-cycle"))) == {"Mixed", "Odd", "L_A", "L_B"}


def test_the_prefixes_of_epics_templates_pass(project):
    for name, kind in {
        "SKM_Manny": "SkeletalMesh",
        "SK_Mannequin": "Skeleton",
        "PA_Mannequin": "PhysicsAsset",
        "NS_Fire": "/Script/Niagara.NiagaraSystem",
    }.items():
        project.asset(f"/Game/{name}", kind)

    assert list(project.open().check(select=["naming-epic", "naming-community"]).each()) == []


def test_editor_tools_are_told_by_their_ancestry(project):
    modules = '[{"Name": "Tools", "Type": "Editor"}, {"Name": "MapEditor", "Type": "Runtime"}]'
    project.write("Game.uproject", f'{{"Modules": {modules}}}')
    for name, parent in {
        "Door": "Actor",
        "InGame": "/Script/MapEditor.Brush2",
        "Placed": "/Script/Blutility.EditorUtilityActor",
        "Modifier": "/Script/AnimationModifiers.AnimationModifier",
        "Own": "/Script/Tools.Baker",
    }.items():
        with project.package(f"/Game/{name}") as builder:
            builder.add_blueprint(parent)

    tools = project.rows("SELECT name FROM blueprints WHERE is_editor_tool ORDER BY 1")

    assert tools == [("Modifier",), ("Own",), ("Placed",)]


def test_an_engine_built_from_source_is_judged_by_its_format(project, found):
    for engine in ("4.27", "5.2", "5.3", "5.4", "5.7"):
        with project.package(f"/Game/T_{engine.replace('.', '_')}", engine) as builder:
            builder.add_asset("Texture2D")
            builder.engine = "0.0"
            builder.has = lambda gate: False
    project.write("Game.uproject", '{"EngineAssociation": "{0123-ABCD}"}')
    assert project.open().check().passed
    assert len([m for m in project.notices.messages if "newer-engine" in m]) == 1

    project.configure('[check]\nengine = "5.2"')

    assert set(found(project.open().check())) == {"T_5_4", "T_5_7"}


def test_the_formats_of_newer_engine_agree_with_the_reader(everything):
    (definition,) = everything[0].open().rules("newer-engine")["definition"].to_pylist()
    formats = definition.partition("max(first) FROM ")[2].partition("WHERE")[0]
    releases = {}
    for name, versions in ENGINES.items():
        releases.setdefault((versions.ue4, versions.ue5), list(map(int, name.split("."))))
    asked = ", ".join(f"({ue4}, {ue5}, {first})" for (ue4, ue5), first in releases.items())

    wrong = everything[0].rows(
        f"""SELECT release FROM (VALUES {asked}) v(a, b, release), {formats}
            WHERE ue4 <= a AND ue5 <= b GROUP BY 1
            HAVING max(first) > release OR release >= [4, 11] AND max(first) <> release"""
    )

    assert wrong == []


@needs_corpus
@pytest.mark.parametrize("name", ENGINE_PROJECTS)
def test_each_engines_project_passes(corpus, name):
    result = corpus(name).check()

    assert (result.exit_code, result.packages, list(result.each())) == (0, 9, [])


@needs_corpus
@pytest.mark.parametrize(("name", "missing"), [("gas-documentation", 10), ("als-refactored", 3)])
def test_real_projects_fail_for_their_missing_assets_alone(corpus, name, missing):
    result = corpus(name).check()

    errors = [each for each in result.each() if each.severity == "error"]
    assert (result.exit_code, {each.rule for each in errors}) == (1, {"missing-reference"})
    assert len({each.key for each in errors}) == missing


@needs_corpus
def test_lfs_pointers_make_the_check_incomplete(corpus):
    result = corpus("elementus").check()

    assert (result.exit_code, result.unreadable) == (2, 109)


@needs_corpus
@pytest.mark.slow
def test_names_that_the_engine_chose_are_not_judged(corpus):
    index = corpus("als-refactored")
    query = "SELECT package FROM assets WHERE map IS NOT NULL OR class = 'ObjectRedirector'"
    generated = set(index.sql(query)["package"].to_pylist())

    findings = list(index.check(select=["naming-epic", "naming-community", "names"]).each())

    assert len(generated) == 216 + 13 + 1  # actors, their folders and a redirector
    assert findings
    assert [f for f in findings if f.package in generated or "_C is" in f.message] == []
