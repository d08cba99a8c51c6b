import pytest

from ueindex.classes import engine


def test_every_class_leads_to_object():
    assert {engine.lineage(name)[-1] for name in engine.class_names()} == {"Object"}
    assert engine.lineage("pointlight")[1:] == ["Light", "Actor", "Object"]


def test_every_property_belongs_to_a_known_class():
    assert all(map(engine.find_class, engine.classes_with_properties()))


def test_an_enum_is_found_through_ancestors_and_components():
    compression = engine.enum_of(engine.lineage("Texture2D"), "compressionsettings")
    mobility = engine.enum_of(engine.lineage("PointLight"), "LightComponent0.Mobility")

    assert compression.name == "TextureCompressionSettings"
    assert "TC_Normalmap" in compression.values
    assert {"Static", "Stationary", "Movable"} <= set(mobility.values)
    assert engine.enum_of(engine.lineage("Texture2D"), "SRGB") is None
    assert engine.enum_of(engine.lineage("StaticMesh"), "LODGroup") is None


@pytest.mark.parametrize(
    ("owner", "path", "default"),
    [
        ("Texture2D", "MaxTextureSize", "0"),
        ("Texture2D", "NeverStream", None),
        ("Actor", "bReplicates", "False"),
        ("Character", "bReplicates", "True"),
        ("PCGWorldActor", "bReplicates", None),
        ("SceneComponent", "Mobility", "Movable"),
        ("PointLight", "LightComponent0.Mobility", "Stationary"),
        ("PointLight", "LightComponent0.CastShadows", "True"),
        ("PointLight", "LightComponent0", None),
    ],
)
def test_a_default_is_the_nearest_and_passes_only_known_constructors(owner, path, default):
    assert engine.default_of(owner, path) == default
