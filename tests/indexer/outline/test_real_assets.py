"""Outlines of real packages, against what independent readers found and their own values."""

import re
from itertools import chain, groupby

import pytest

import ueindex
from corpus import SHARED, expected, needs_corpus
from outlines import Mutants, real_file
from ueindex import Index
from ueindex.diff.outlines import outline_changes
from ueindex.outline.text import as_text

pytestmark = needs_corpus


def is_used_elsewhere(kind, value):
    """References and ids hold an asset together, and other lines repeat these names."""
    is_link = isinstance(value, str) and re.fullmatch(r"/<own>\..*|[0-9A-F]{32}", value)
    return is_link or kind[1].rpartition(".")[2] in ("member", "Name", "ParameterName", "Texture")


@pytest.mark.slow
def test_each_text_has_the_expected_words_in_order():
    missing = []
    for project, facts in groupby(expected("structures"), lambda fact: fact["project"]):
        index = ueindex.open(SHARED / project)
        for package, of_package in groupby(facts, lambda fact: fact["package"]):
            text = index.show(package)
            assert "not stored as expected" not in text, package
            for fact in of_package:
                rest = text
                for token in fact["tokens"]:
                    _, found, rest = rest.partition(token)
                    missing += [] if found else [(package, token)]

    assert missing == []


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("AB_Als_Head", "ApplyMeshSpaceAdditive  Alpha=GetParent.ViewState.HeadBlendAmount"),
        ("AB_Als_Grounded", "-> Standing: automatic  [blend 0]"),
        ("UE4ASP_HeroTPP_AnimBlueprint", "-> Jog: Speed > 10  [blend 0.2 (default)]"),
        ("BP_VrmCharacterBase", "Timeline_0.PlayFromStart()"),
        (
            "UI_DamageNumber",
            "section  SectionRange=[0, 60000]  FloatCurve keys=[0: 1, 30000: 1, 60000: 0]",
        ),
        ("MI_UE4Man_Body_Red", "BodyColor = (1, 0, 0, 1)"),
        ("ALS_HUD", "Visibility=bind(Get_DebugPanel_Visibility_0())"),
        ("BB_Enemy", "HasLineOfSight: Bool"),
        ("ST_Enemy", "SearchRadius=bind(Parameters.EnemySettings.PatrolRadius)"),
        ("NS_Dash", "SpawnRate  Spawn Probability=1  SpawnGroup=0  SpawnRate=500"),
        ("F_Als_Socket", "RelativeLocation  Vector   (0, 0, 0)"),
        (
            "A_Slider_Pass_Notch_Cue",
            "WavePlayer  SoundWaveAssetPtr=/UXTools/Slider/Audio/A_Slider_Pass_Notch",
        ),
        ("MS_Als_Background", "Pitch Shift=RandomFloat.Value"),
    ],
)
def test_each_kind_reads_in_its_own_way(name, line):
    assert f" {line}" in Index.show_file(real_file(name))


@pytest.mark.parametrize(
    "name",
    [
        *("BP_DamageVolume", "BP_Chasing", "AB_Als_Head", "UI_DamageNumber", "M_Als_Tiles"),
        *("MI_UE4Man_Body_Red", "BT_Enemy", "BB_Enemy", "ST_Wander", "FootstepDataTable"),
        *(
            "BP_E_MontageEndReason",
            "IMC_Als_Default",
            "A_Slider_Pass_Notch_Cue",
            "RoomB",
            "T_TankMote",
        ),
    ],
)
@pytest.mark.slow
def test_every_stored_value_but_noise_shows_and_is_all_that_a_diff_names(name):
    mutants, seen = Mutants(real_file(name)), set()
    before = as_text(mutants.outline, whole=True)

    for kind, value, outline in chain(mutants.of_values(seen), mutants.of_nodes(seen)):
        changes = outline_changes(mutants.outline, outline)
        told = [each for each in changes if each.old is not None or each.new is not None]
        assert as_text(outline, whole=True) != before, kind
        assert told, kind
        if not is_used_elsewhere(kind, value):
            assert len({(each.object, each.id) for each in told}) == 1, kind
        if type(value) is float:
            assert all(
                f"{value + 3:.10g}"[:6] in each.new or "checksum" in each.new for each in told[-1:]
            ), kind
    assert len(seen) > 3
