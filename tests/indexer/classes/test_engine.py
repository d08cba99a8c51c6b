from ueindex.classes import engine


def test_every_class_leads_to_object():
    assert {engine.lineage(known.name)[-1] for known in engine.classes()} == {"Object"}
    assert engine.lineage("pointlight")[1:] == ["Light", "Actor", "Object"]


def test_every_property_belongs_to_a_known_class():
    assert set(engine.properties()) <= set(engine.by_name())


def test_an_enum_is_found_through_ancestors_and_components():
    compression = engine.enum_of(engine.lineage("Texture2D"), "compressionsettings")
    mobility = engine.enum_of(engine.lineage("PointLight"), "LightComponent0.Mobility")

    assert compression.name == "TextureCompressionSettings"
    assert "TC_Normalmap" in compression.values
    assert {"Static", "Stationary", "Movable"} <= set(mobility.values)
    assert engine.enum_of(engine.lineage("Texture2D"), "SRGB") is None
    assert engine.enum_of(engine.lineage("StaticMesh"), "LODGroup") is None
