"""What packages prove of a class whose source is absent."""

from corpus import needs_corpus
from projects import rows


def test_a_component_tree_makes_the_parent_an_actor(project):
    with project.package("/Game/BP_Door") as builder:
        builder.add_blueprint("/Script/Game.Door", components={"Root": ("SceneComponent", {})})
    with project.package("/Game/BP_Odd") as builder:
        builder.add_blueprint("/Script/Game.Odd")
    query = "SELECT is_a('{0}', 'Actor'), is_a('{0}', 'Pawn'), is_a('{0}', 'Texture')"

    assert project.rows(query.format("Door")) == [(True, None, False)]
    assert project.rows(query.format("Odd")) == [(None, None, None)]


def test_an_asset_is_no_light_and_has_the_tags_of_its_kind(project):
    project.asset("/Game/Bang", "/Script/Audio.Event", {"Length": 2})
    query = "SELECT is_a(class, 'Light'), is_a(class, 'Texture2D'), is_a(class, 'SoundBase')"

    assert project.rows(f"{query} FROM assets") == [(False, False, None)]


@needs_corpus
def test_real_blueprints_tell_actors_from_the_rest(corpus):
    query = "SELECT name, is_child_of(package, 'Actor') FROM Blueprint"
    verdicts = dict(rows(corpus("gas-documentation").sql(query)))

    assert None not in verdicts.values()
    assert (verdicts["BP_HeroCharacter"], verdicts["GA_FireGun"]) == (True, False)
