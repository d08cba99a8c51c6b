"""What the engine does as it loads, beyond copying defaults."""

import pytest

import ueindex
from corpus import CORPUS, needs_corpus
from projects import rows
from ueindex.classes import engine
from ueindex.session import objects
from ueindex.values.old_defaults import OLD_DEFAULTS
from ueparse.builder import Enum, Guid, Instanced, Map, Name, Ref, Struct, Text, Variable

BASE = "/Game/BP_Base.BP_Base_C"
FROM_BLUEPRINT = {"CreationMethod": Enum("EComponentCreationMethod::SimpleConstructionScript")}


def source(project, text):
    project.write("Source/Game/Weapon.h", text)
    project.write("Game.uproject", '{"Modules": [{"Name": "Game"}]}')


def place(project, class_path, components, engine="5.4", level="L", **more):
    with project.package(f"/Game/{level}", engine, ".umap") as builder:
        builder.add_map().add_actor(class_path, level, components=components, **more)


def test_the_engines_old_names_give_todays(project):
    old = {"LightingModel": Enum("EMaterialLightingModel::MLM_Unlit")}
    project.asset("/Game/Old", "Material", properties=old, engine="4.13")
    project.asset("/Game/Sharp", "Material", properties={"bEnableSeparateTranslucency": False})
    project.asset("/Game/SM", "StaticMesh", properties={"Materials": [Ref("/Game/Old.Old")] * 3})

    assert project.rows("SELECT name, ShadingModel, TranslucencyPass FROM Material ORDER BY 1") == [
        ("Old", "MSM_Unlit", "MTP_AfterDOF"),
        ("Sharp", "MSM_DefaultLit", "MTP_BeforeDOF"),
    ]
    assert project.rows("SELECT StaticMaterials FROM StaticMesh") == [(3,)]
    assert project.rows("SELECT name FROM Material WHERE NOT bEnableSeparateTranslucency") == [
        ("Sharp",)
    ]


def test_input_mappings_answer_to_their_new_name(project):
    project.asset("/Game/Old", "InputMappingContext", properties={"Mappings": [{"Slot": 1}]})
    new = {"DefaultKeyMappings": {"Mappings": [{"Slot": 2}]}}
    project.asset("/Game/New", "InputMappingContext", properties=new)

    found = project.open().find("Type=InputMappingContext DefaultKeyMappings.Mappings[*].Slot>0")
    assert len(found) == 2
    with pytest.raises(ueindex.UeindexError, match=r"mean DefaultKeyMappings\.Mappings\[\*\]"):
        project.open().find("Type=InputMappingContext New DefaultKeyMappings.Mappings[*].Solt=2")


def test_a_conversion_that_we_cannot_work_out_is_unknown(project):
    radius = {"WholeSceneDynamicShadowRadius": 5.0}
    place(project, "DirectionalLight", {"LightComponent0": ("DirectionalLightComponent", radius)})
    key = "DynamicShadowDistanceStationaryLight"

    ((value, why),) = project.rows(f"SELECT {key}, {key}_source FROM DirectionalLightComponent")

    assert value is None
    assert "WholeSceneDynamicShadowRadius" in why


def test_a_name_that_we_cannot_place_takes_the_engines_defaults_away(project):
    project.asset("/Game/A", "Material", properties={"bSomethingElse": True, "TwoSided": True})
    project.asset("/Game/B", "Material")

    found = project.rows("SELECT TwoSided, BlendMode, BlendMode_source FROM Material ORDER BY name")

    assert [row[:2] for row in found] == [(True, None), (False, "BLEND_Opaque")]
    assert "bSomethingElse" in found[0][2]


def test_such_a_name_in_a_template_takes_them_from_its_copies_too(project):
    project.blueprint("BP_Base", components={"Box": ("BoxComponent", {"bSomethingElse": True})})
    project.blueprint("BP_Heir", BASE)
    place(project, BASE, {"Box": ("BoxComponent", FROM_BLUEPRINT)})

    assert project.rows("SELECT bVisible FROM BoxComponent") == [(None,), (None,)]
    project.blueprint("BP_Plain", components={"Box": ("BoxComponent", {})})
    found = project.rows("SELECT Box.bVisible FROM Blueprint ORDER BY name")
    assert found == [(None,), (None,), (True,)]


def test_a_tag_gives_an_enums_present_value(project):
    project.asset("/Game/T", "Texture2D", {"CompressionSettings": "TC_ReflectionCapture"})

    assert project.rows("SELECT CompressionSettings FROM Texture") == [
        ("TC_EncodedReflectionCapture",)
    ]


def test_a_field_that_a_row_struct_gained_has_its_cpp_default(project):
    source(project, "USTRUCT() struct FRow : FTableRowBase { UPROPERTY() float Base = 10; };")
    with project.package("/Game/DT") as builder:
        builder.add_data_table("/Script/Game.Row", {"a": {"Base": 99.0}, "b": {}})

    assert project.rows("SELECT Base FROM DT ORDER BY name") == [(99,), (10,)]


@pytest.mark.slow
def test_an_old_package_and_its_heirs_keep_the_old_default(project, tmp_path):
    sun = {"Sun": ("DirectionalLightComponent", {})}
    for name, release in (("BP_Base", "4.27"), ("BP_New", "5.4")):
        with project.package(f"/Game/{name}", release) as builder:
            builder.add_blueprint(components=sun)
    project.blueprint("BP_Heir", BASE)
    place(project, BASE, {"Sun": ("DirectionalLightComponent", FROM_BLUEPRINT)})
    of_class = 'SELECT name, "Sun.DynamicShadowCascades" FROM Blueprint ORDER BY 1'
    of_component = "SELECT package, DynamicShadowCascades FROM DirectionalLightComponent ORDER BY 1"
    export = ueindex.open(project.open().export(tmp_path / "out", properties=True))

    assert project.rows(of_class) == [("BP_Base", 3), ("BP_Heir", 3), ("BP_New", 4)]
    assert project.rows(of_component) == [("/Game/BP_Base", 3), ("/Game/BP_New", 4), ("/Game/L", 3)]
    assert rows(export.sql(of_component)) == project.rows(of_component)


def test_each_old_default_replaces_one_of_todays():
    for name, (owner, value, _) in OLD_DEFAULTS.items():
        assert engine.default_of(owner, name) not in (None, value), name


@needs_corpus
def test_a_real_packages_custom_version_decides():
    query = "SELECT DISTINCT PixelDepthOffsetMode FROM Material"

    assert rows(ueindex.open(CORPUS / "gas-documentation").sql(query)) == [("PDOM_Legacy",)]


def test_a_redirect_reaches_derived_and_instanced_structs(project):
    source(
        project,
        """USTRUCT() struct FStats { UPROPERTY() float Base = 10; };
           USTRUCT() struct FGunStats : public FStats {};
           UCLASS() class UWeapon : public UDataAsset { UPROPERTY() FGunStats Stats; };""",
    )
    redirect = '+PropertyRedirects=(OldName="/Script/Game.Stats.Damage",NewName="Base")'
    project.write("Config/DefaultEngine.ini", f"[CoreRedirects]\n{redirect}")
    stored = {
        "Stats": Struct("GunStats", {"Damage": 99.0}),
        "Extra": Instanced("/Script/Game.Stats", {"Damage": 7.0}),
    }
    project.asset("/Game/DA", "/Script/Game.Weapon", properties=stored)

    assert project.rows("SELECT Stats.Base, Extra.Base FROM Weapon") == [(99, 7)]


def test_a_subclasss_constructor_outweighs_a_default_declared_above_it(project):
    source(
        project,
        """UCLASS() class UWeapon : public UDataAsset { UPROPERTY() float Damage = Roll(); };
           UCLASS() class URocket : public UWeapon { URocket() { Damage = 99; } };""",
    )
    project.configure("[defaults.Weapon]\nDamage = 10")
    for name in ("Rocket", "Weapon"):
        project.asset(f"/Game/{name}", f"/Script/Game.{name}")

    assert project.rows("SELECT Damage FROM Weapon ORDER BY name") == [(99,), (10,)]


def test_a_saved_tag_yields_to_what_is_inherited_today(project):
    source(project, "UCLASS() class UWeapon : public UObject { UPROPERTY() float Damage = 99; };")
    project.asset("/Game/A", "/Script/Game.Weapon", {"Damage": "10.0"})
    project.asset("/Game/B", "/Script/Game.Weapon", {"Damage": "10.0"}, properties={"Damage": 10.0})

    assert project.rows("SELECT Damage FROM Weapon ORDER BY name") == [(99,), (10,)]


def test_a_saved_tag_is_not_believed_over_code_that_we_cannot_follow(project):
    source(project, "UCLASS() class UWeapon : public UObject { UPROPERTY() int Damage = 9 * 11; };")
    project.asset("/Game/A", "/Script/Game.Weapon", {"Damage": "10"})
    project.asset("/Game/B", "/Script/Game.Weapon", {"Damage": "10"}, properties={"Damage": 10})
    query = "SELECT Damage FROM Weapon ORDER BY name"

    assert project.rows(query) == [(None,), (10,)]
    project.configure("[defaults.Weapon]\nDamage = 99")
    assert project.rows(query) == [(99,), (10,)]


def test_what_post_load_assigns_is_unknown_even_where_it_is_stored(project):
    source(
        project,
        """UCLASS() class UWeapon : public UDataAsset {
               UPROPERTY() float Damage = 1; UPROPERTY() float Range = 2;
               void PostLoad() override { Super::PostLoad(); Damage *= 2; } };""",
    )
    project.asset("/Game/A", "/Script/Game.Weapon", properties={"Damage": 5.0, "Range": 6.0})
    query = "SELECT Damage, Range, Damage_source FROM Weapon"

    ((damage, range_, why),) = project.rows(query)
    project.configure("[defaults.Weapon]\nDamage = 1")

    assert (damage, range_) == (None, 6)
    assert "Weapon.h:3" in why
    assert project.rows(query) == [(5, 6, "property")]


def test_a_components_code_counts_when_its_owner_is_asked(project):
    source(
        project,
        """UCLASS() class UHealth : public UActorComponent { UPROPERTY() float Regen;
               UPROPERTY() float Max; void PostLoad() override { Regen *= 2; } };
           UCLASS() class AHero : public AActor {
               AHero() { auto* H = CreateDefaultSubobject<UHealth>("H"); H->Max = 50; } };
           UCLASS() class AGhost : public AHero {
               AGhost(const FObjectInitializer& O) : Super(O.DoNotCreateDefaultSubobject("H")) {}
           };""",
    )
    project.blueprint("A", components={"H": ("/Script/Game.Health", {"Regen": 2.0})})
    project.blueprint("B", "/Script/Game.Ghost")

    assert project.rows("SELECT H.Regen, H.Max FROM Blueprint ORDER BY name") == [
        (None, 0),
        (None, None),
    ]


def test_a_blueprints_own_ini_section_beats_what_it_stores(project):
    source(
        project, "UCLASS(Config=Game) class AGun : public AActor { UPROPERTY(Config) int Ammo; };"
    )
    project.write("Config/DefaultGame.ini", f"[/Script/Game.Gun]\nAmmo=1\n[{BASE}]\nAmmo=2")
    project.blueprint("BP_Base", "/Script/Game.Gun", defaults={"Ammo": 3})
    project.blueprint("BP_Heir", BASE, native_parent="/Script/Game.Gun")
    project.blueprint("BP_Other", "/Script/Game.Gun")
    project.blueprint("BP_Rebel", BASE, native_parent="/Script/Game.Gun", defaults={"Ammo": 4})
    place(project, BASE, {}, properties={"Ammo": 5})
    place(project, BASE, {}, level="M")

    assert project.rows("SELECT Ammo FROM Blueprint ORDER BY name") == [(2,), (2,), (1,), (4,)]
    assert project.rows("SELECT Ammo FROM Gun WHERE map NOTNULL ORDER BY map") == [(5,), (2,)]


@pytest.mark.slow
def test_a_placed_actor_has_the_components_that_its_class_has_today(project):
    shade = ("StaticMeshComponent", {"StaticMesh": Ref("/Game/SM.SM"), "CastShadow": False})
    project.blueprint("BP_Base", components={"Root": ("SceneComponent", {}), "Shade": shade})
    saved = dict.fromkeys(("Root", "Gone"), ("SceneComponent", FROM_BLUEPRINT))
    place(project, BASE, saved)

    assert project.rows("SELECT name, mesh FROM components WHERE map NOTNULL ORDER BY 1") == [
        ("Root", None),
        ("Shade", "/Game/SM"),
    ]
    assert project.rows("SELECT CastShadow FROM StaticMeshComponent WHERE map NOTNULL") == [
        (False,)
    ]


def test_a_removed_or_replaced_component_keeps_nothing_that_it_stored(project):
    project.blueprint("BP_Base", components={"Lamp": ("SpotLightComponent", {"Intensity": 9.0})})
    saved = ("PointLightComponent", {**FROM_BLUEPRINT, "Intensity": 3.0})
    place(project, BASE, dict.fromkeys(("Lamp", "Gone"), saved))

    for view in ("LightComponent", "SpotLightComponent"):
        assert project.rows(f"SELECT class, Intensity FROM {view} WHERE map NOTNULL") == [
            ("SpotLightComponent", 9)
        ]
    assert project.rows("SELECT Lamp.Intensity FROM Actor") == [(9,)]
    with pytest.raises(ueindex.UeindexError, match=r"No Actor has .* Gone\.Intensity"):
        project.rows("SELECT Gone.Intensity FROM Actor")


def with_guids(project, name, parent, guids, **options):
    """Write a Blueprint whose components and overrides have the GUIDs of these digits."""
    with project.package(f"/Game/{name}") as builder:
        builder.add_blueprint(parent, **options)
        for stored in map(builder.properties, range(1, builder.add_object("Last", "Object"))):
            if variable := stored.get("InternalVariableName"):
                stored["VariableGuid"] = Guid(guids[variable] * 32)
            for key in (record["ComponentKey"] for record in stored.get("Records", ())):
                key["AssociatedGuid"] = Guid(guids[key["SCSVariableName"]] * 32)


def test_an_override_follows_its_component_and_ends_with_it(project, tmp_path):
    dim, bright = (("PointLightComponent", {"Intensity": each}) for each in (1.0, 900.0))
    today, then = {"Torch": "1", "Again": "4"}, {"Lamp": "1", "Gone": "2", "Again": "3"}
    with_guids(project, "BP_Base", "Actor", today, components=dict.fromkeys(today, dim))
    with_guids(project, "BP_Heir", BASE, then, inherited_components=dict.fromkeys(then, bright))
    place(project, "/Game/BP_Heir.BP_Heir_C", {})
    project.open().export(tmp_path / "export", properties=True)
    answers = {
        "SELECT Torch.Intensity, Again.Intensity FROM Blueprint WHERE name = 'BP_Heir'": [(900, 1)],
        "SELECT Torch.Intensity, Again.Intensity FROM Actor": [(900, 1)],
        "SELECT name FROM components WHERE package = '/Game/BP_Heir'": [("Torch",)],
        "SELECT name, Intensity FROM LightComponent WHERE package <> '/Game/BP_Base' ORDER BY 1": [
            *[("Again", 1), ("Torch", 900), ("Torch", 900)]
        ],
    }

    for index in (project.open(), ueindex.open(tmp_path / "export")):
        assert {query: rows(index.sql(query)) for query in answers} == answers


def test_an_override_stays_if_its_parent_cannot_be_read(project):
    project.blueprint("BP_Heir", BASE, inherited_components={"Lamp": ("PointLightComponent", {})})

    assert project.rows("SELECT name FROM components") == [("Lamp",)]
    project.blueprint("BP_Base")
    assert project.rows("SELECT name FROM components") == []


def test_the_engine_renames_some_components_and_the_class_of_some_objects(project):
    old = {"PointLightComponent0": ("PointLightComponent", {"Intensity": 7.0})}
    project.blueprint("BP_Base", "PointLight", native_components=old)
    place(project, "PointLight", old)
    place(project, "/Script/Landscape.LandscapeProxy", {}, level="Land")

    assert project.rows("SELECT LightComponent0.Intensity FROM Blueprint") == [(7,)]
    assert project.rows("SELECT LightComponent0.Intensity FROM PointLight") == [(7,)]
    assert project.rows("SELECT name FROM LightComponent") == [("LightComponent0",)] * 2
    assert project.rows("SELECT name FROM LandscapeStreamingProxy") == [("Land",)]


def test_a_redirect_renames_a_placed_actors_component(project):
    project.write(
        "Config/DefaultEngine.ini",
        '[CoreRedirects]\n+ClassRedirects=(OldName=Door,ValueChanges=(("Box","Hull")))',
    )
    place(project, "/Script/Game.Door", {"Box": ("BoxComponent", {"bVisible": False})})

    assert project.rows("SELECT Hull.bVisible FROM Actor") == [(False,)]


def test_an_animations_notifies_prove_their_classes(project):
    with project.package("/Game/Run") as builder:
        asset = builder.add_asset("AnimSequence")
        step, roll = (
            builder.add_object(n, f"/Script/Game.{n}", outer=asset) for n in ("Step", "Roll")
        )
        builder.properties(asset)["Notifies"] = [
            {"Notify": Ref(step)},
            {"NotifyStateClass": Ref(roll)},
        ]

    assert project.rows("SELECT class FROM AnimNotify") == [("Step",)]
    assert project.rows("SELECT class FROM AnimNotifyState") == [("Roll",)]
    assert len(project.open().find("IsA=AnimNotify")) == 1


def test_a_blueprint_of_a_plain_class_is_no_widget_blueprint(project):
    project.configure('[[rule]]\nid = "r"\nclass = "WidgetBlueprint"\nrequire = "true"')
    project.blueprint("BP", class_path="/Script/Bought.TestBlueprint")
    assert list(project.open().check(select="r").each()) == []

    project.blueprint("WBP", "UserWidget", class_path="/Script/Bought.MyWidgetBlueprint")
    assert [each.package for each in project.open().check(select="r").each()] == ["/Game/WBP"]


def test_a_component_that_the_cpp_gained_is_in_blueprints_and_actors(project, tmp_path):
    source(
        project,
        """UCLASS() class ATorch : public AActor { ATorch() {
               auto* Glow = CreateDefaultSubobject<UPointLightComponent>(TEXT("Glow"));
               Glow->Intensity = 900; } };""",
    )
    resaved = {"Glow": ("PointLightComponent", {"Intensity": 5.0})}
    project.blueprint("BP_Base", "/Script/Game.Torch")
    project.blueprint("BP_New", "/Script/Game.Torch", native_components=resaved)
    place(project, BASE, {})
    project.open().export(tmp_path / "export", properties=True)
    expected = [("/Game/BP_Base", 900), ("/Game/BP_New", 5), ("/Game/L", 900)]

    for index in (project.open(), ueindex.open(tmp_path / "export")):
        found = rows(index.sql("SELECT package, Intensity FROM LightComponent ORDER BY 1"))
        assert found == expected
        assert rows(index.sql("SELECT name FROM components")) == [("Glow",)] * 3


@pytest.mark.parametrize("reads_by_name", [False, True])
@pytest.mark.slow
def test_a_renamed_variable_is_found_by_its_guid(project, monkeypatch, reads_by_name):
    if reads_by_name:
        monkeypatch.setattr(objects, "_READ_WHOLE_UP_TO", 0)
    guid = "AB" * 16
    for name, variable in (("BP_Base", "Bonus"), ("BP_Copy", "Perk")):
        with project.package(f"/Game/{name}") as builder:
            builder.add_blueprint().variable(variable, guid=guid)
    project.blueprint("BP_Heir", BASE, defaults={"Perk": Variable(guid, 2.0)})
    project.blueprint("BP_Young", "/Game/BP_Heir.BP_Heir_C")
    for level, class_path in (("L", BASE), ("M", "/Game/BP_Copy.BP_Copy_C")):
        place(project, class_path, {}, level=level, properties={"Perk": Variable(guid, 3.0)})

    assert project.rows("SELECT Bonus FROM Blueprint ORDER BY name") == [(0,), (None,), (2,), (2,)]
    assert project.rows("SELECT package FROM properties WHERE path = 'Bonus' ORDER BY 1") == [
        ("/Game/BP_Heir",),
        ("/Game/L",),
    ]
    assert project.rows("SELECT Bonus FROM BP_Base_C") == [(3,)]
    assert project.rows("SELECT package FROM properties WHERE path = 'Perk'") == [("/Game/M",)]


def test_a_child_actor_takes_its_template(project):
    name = "Holder_GEN_VARIABLE_PointLight_CAT"
    with project.package("/Game/BP_Base") as builder:
        builder.add_blueprint(components={"Holder": ("ChildActorComponent", {})})
        holder = 5  # after the Blueprint, its class, its default object and its script
        child = builder.add_object(name, "PointLight", {"InitialLifeSpan": 9.0}, outer=holder)
        builder.properties(holder)["ChildActorTemplate"] = Ref(child)
    with project.package("/Game/L", suffix=".umap") as builder:
        level = builder.add_map()
        parts = {"Holder": ("ChildActorComponent", FROM_BLUEPRINT)}
        spawner = builder.properties(level.add_actor(BASE, "A", components=parts))["RootComponent"]
        saved = {"ParentComponent": spawner, "InitialLifeSpan": 1.0}
        level.add_actor("PointLight", f"{name}_7", properties=saved)

    assert project.rows("SELECT InitialLifeSpan FROM PointLight WHERE map NOTNULL") == [(9,)]


def test_two_enums_of_one_name_are_told_apart_by_the_import(project):
    for folder, names in (("A", ("Ice", "Fire")), ("B", ("Ice", "Stone"))):
        shown = Map({Name(f"NewEnumerator{n}"): Text(name) for n, name in enumerate(names)})
        enum = f"/Game/{folder}/E_Kind"
        project.asset(enum, "UserDefinedEnum", properties={"DisplayNameMap": shown})
    kind = {"Kind": Enum("E_Kind::NewEnumerator1")}
    for name, imports in (("A", "A"), ("B", "B"), ("Both", "AB")):
        hard = [f"/Game/{folder}/E_Kind" for folder in imports]
        project.asset(f"/Game/DA_{name}", "DataAsset", properties=kind, hard=hard)

    found = project.rows("SELECT Kind, Kind_source FROM DataAsset ORDER BY name")

    assert [kind for kind, _ in found] == ["Fire", "Stone", None]
    assert "Several enums are named E_Kind" in found[2][1]


def test_a_reference_to_an_inner_object_names_it(project):
    with project.package("/Game/DA") as builder:
        owner = builder.add_asset("DataAsset", properties={"Effect": Ref(2)})
        builder.add_object("Burn_0", "/Script/Game.Effect", outer=owner)

    assert project.rows("SELECT Effect FROM DataAsset") == [("/Game/DA.DA:Burn_0",)]
