"""An imported ResScanner config reports the assets that the plugin would."""

import json

import pytest

from projects import Project
from ueindex import ConfigError

TEXTURE = "Class'/Script/Engine.Texture2D'"
PROPS = [{"path": "/Game/Props"}]
ALL = {"T_Crate_N", "T_Crate_D", "T_Good_N", "T_Wall_N", "T_Light", "SM_Crate"}


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("resscanner") / "Game")
    plain = {"CompressionSettings": "TC_Default", "SRGB": "True", "Dimensions": "64x32"}
    for name in ("Props/T_Crate_N", "Props/T_Crate_D", "Props/OldTown/T_Wall_N", "PropsKit/T_Kit"):
        project.asset(f"/Game/{name}", tags=plain, properties={"AdjustHue": 0.1})
    good = {"CompressionSettings": "TC_Normalmap", "SRGB": "False", "Dimensions": "8x8"}
    project.asset("/Game/Props/T_Good_N", tags=good, properties={"AdjustHue": 0.5})
    project.asset("/Game/Props/T_Light", "TextureLightProfile", good, properties={"AdjustHue": 1.0})
    project.asset("/Game/Props/SM_Crate", "StaticMesh")
    return project


def hits(game, rules, **top):
    """For each rule, the assets that it reports; and what was not converted."""
    rules = [{"scanFilters": PROPS, **rule} for rule in rules]
    source = game.write("scan.json", json.dumps({"scannerRules": rules, **top}).encode("utf-16"))
    toml, problems = game.open().import_rules(source)
    game.configure(toml)
    findings = list(game.open().check().each())
    assert {each.outcome for each in findings} <= {"failed"}
    ids = [name for name in game.open().rules()["id"].to_pylist() if name.startswith("rs-")]
    return [{f.package.rpartition("/")[2] for f in findings if f.rule == i} for i in ids], problems


def texts(*items, mode="Wildcard", logic="Necessary", reverse=False, section="nameMatchRules"):
    rules = [{"ruleText": i.lstrip("!"), "bReverseCheck": i.startswith("!")} for i in items]
    group = {"matchMode": mode, "matchLogic": logic, "rules": rules}
    return {section: {"rules": [group], "bReverseCheck": reverse}}


def value(name, text, match="Equal"):
    group = {"rules": [{"matchRule": match, "propertyName": name, "matchValue": text}]}
    return {"scanAssetType": TEXTURE, "propertyMatchRules": {"matchRules": [group]}}


def test_matching_keeps_its_meaning(game):
    normals = texts("_N", "_Normal", mode="EndWith", logic="Optional")
    normals |= value("CompressionSettings", "TC_Normalmap", "NotEqual")
    plain = {"T_Crate_N", "T_Crate_D", "T_Wall_N"}
    cases = [
        (normals | {"ignoreFilters": {"filters": [{"path": "/Game/Props/Old"}]}}, {"T_Crate_N"}),
        (texts("t_*", "*_n", logic="Optional"), {"T_Crate_D", "T_Light"}),
        (texts("T_*", "!*Crate*"), {"T_Good_N", "T_Wall_N", "T_Light"}),
        (texts("T_", mode="StartWith", reverse=True), {"SM_Crate"}),
        (texts("S_", mode="StartWith"), set()),
        (texts("T_Crate_?"), {"T_Crate_N", "T_Crate_D"}),
        (texts("it's 100%"), set()),
        (texts(), ALL),
        (texts(logic="Optional"), set()),
        (texts("/Game/Props/Old", mode="WithIn", section="pathMatchRules"), {"T_Wall_N"}),
        (texts("/Game/*.SM_Crate", section="pathMatchRules"), {"SM_Crate"}),
        (
            texts("*Crate*") | {"pathMatchRules": {"bReverseCheck": True}},
            {n for n in ALL if "Cr" in n},
        ),
        (value("SRGB", "True"), plain),
        (value("SRGB", "true"), set()),
        (value("SRGB", "True") | {"scanAssetType": "None"}, plain),
        (value("Dimensions", "64x32"), plain),
        (value("srgb", "True", "NotEqual"), set()),
        (value("CompressionSettings", "tc_default"), set()),
        (value("AdjustHue", "0.100000"), plain),
        (value("SRGB", "False") | {"recursiveClasses": False}, {"T_Good_N"}),
        (texts("SM_*") | {"ignoreFilters": {"assets": ["/Game/Props/SM_Crate.SM_Crate"]}}, set()),
        (
            texts("SM_*") | {"ignoreFilters": {"assets": ["/game/props/sm_crate.sm_crate"]}},
            {"SM_Crate"},
        ),
        (texts("*") | {"bEnableRule": False}, set()),
        (texts("*") | {"scanFilters": []}, set()),
        ({"ruleName": "No {condition}"}, set()),
        ({"NAMEMATCHRULES": {"rules": [{"rules": ["SM_*"]}]}}, {"SM_Crate"}),
    ]

    assert hits(game, [rule for rule, _ in cases]) == ([wanted for _, wanted in cases], [])


@pytest.mark.parametrize(
    ("top", "running"),
    [
        ({"scanRulesType": "Prioritys", "prioritys": ["LOW"], "ruleBlockListIds": [1]}, [0, 1, 0]),
        ({"scanRulesType": "WhiteList", "ruleWhileListIds": []}, [1, 1, 1]),
        (
            {"scanRulesType": "BlockList", "ruleBlockListIds": [0], "ruleWhileListIds": [1]},
            [0, 1, 1],
        ),
        ({"bRuleWhiteList": True, "ruleWhileListIds": [0, 1], "ruleBlockListIds": [1]}, [1, 0, 0]),
        ({"globalIgnoreFilters": [{"filters": [{"path": "/Game/Pr"}]}]}, [0, 0, 0]),
    ],
)
def test_the_top_level_picks_the_rules(game, top, running):
    rules = [texts("SM_*") | {"priority": p} for p in ("GENERAL", "LOW", "IMPORTENT")]

    assert list(map(len, hits(game, rules, **top)[0])) == running


def test_the_global_set_has_its_own_ways(game):
    top = {"bByGlobalScanFilters": True, "bBlockRuleFilter": True}
    top["globalScanFilters"] = {
        "filters": [{"path": "/Game/PropsKit"}],
        "assets": ["/Game/Props/SM_Crate.SM_Crate"],
    }
    textures = texts("*") | {"scanAssetType": TEXTURE}
    rules = [texts("*"), textures, textures | {"recursiveClasses": False}]
    rules += [
        textures | {"scanFilters": [], "bGlobalAssetMustMatchFilter": b} for b in (True, False)
    ]

    assert hits(game, rules, **top)[0] == [
        set(),
        {"T_Kit"},
        {"T_Kit", "SM_Crate"},
        set(),
        {"T_Kit"},
    ]


def test_what_cannot_be_converted_is_named(game):
    rules = [
        texts("*") | {"ruleName": "Two\nlines", "customRules": ["Class'/Script/Game.Operator'"]},
        texts("SM_*") | {"bEnablePostProcessor": True, "postProcessors": ["Fixer"], "novel": 1},
        {
            "commiterMatchRules": {"bCheckCommiter": True, "bUseHostName": True},
            "bEnableRule": False,
        },
    ]
    top = {"bUseRulesTable": True, "importRulesTable": "/Game/DT.DT"}

    found, problems = hits(game, rules, gitChecker={"bGitCheck": True}, **top)

    assert found == [set(), {"SM_Crate"}, set()]
    names = ["/Game/DT.DT", "--since HEAD~", "Game.Operator", "Fixer", "bUseHostName", "[1].novel"]
    assert [name in problem for name, problem in zip(names, problems, strict=True)] == [True] * 6
    assert (game.root / "ueindex.toml").read_text().count("# Not converted") == 6


@pytest.mark.parametrize(("more", "count"), [({}, len(ALL)), (texts("SM_*"), 1)])
def test_those_allowed_get_no_hits(game, more, count):
    rule = {"commiterMatchRules": {"bCheckCommiter": True, "allowCommiters": ["Lead"]}}
    source = game.write(
        "scan.json", json.dumps({"scannerRules": [rule | more | {"scanFilters": PROPS}]})
    )
    game.configure(game.open().import_rules(source)[0])

    assert game.open().check(author="lead").passed
    assert game.open().check(author="Intern").counts.failed == count
    assert game.open().check().counts.unknown == count


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{"scannerRules": [', "Correct the JSON"),
        ('{"FileVersion": 3}', "no ResScanner config"),
        ('{"scannerRules": [{"priority": "IMPORTANT"}]}', "Did you mean IMPORTENT"),
        (
            '{"scannerRules": [{"bEnableRule": "no"}]}',
            r"scannerRules\[0\].bEnableRule must be true",
        ),
    ],
)
def test_a_bad_file_is_refused(game, text, words):
    with pytest.raises(ConfigError, match=words):
        game.open().import_rules(game.write("bad.json", text))
