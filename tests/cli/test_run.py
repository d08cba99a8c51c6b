import json
import re
import subprocess
import sys

import pytest

from corpus import REPOSITORY
from ueindex_cli.app import run


@pytest.fixture
def turret(sample, capsys):
    def command(*arguments):
        code = run(["run", "BP_Turret", *arguments, "--project", str(sample)])
        return code, *capsys.readouterr()

    return command


def test_json_has_outputs_by_pin_and_marks_what_is_unknown(turret):
    code, out, _ = turret(
        "DamageAt", "--input", "distance=1500", "--set", "Damage=50", "-f", "json"
    )
    assert (code, json.loads(out)["outputs"]) == (0, {"Damage": 25})

    fired = json.loads(turret("Fire", "--format", "json")[1])
    assert fired["changed"] == {"Ammo": 2}
    assert "--call GetDistanceTo=JSON" in fired["calls"][1]["inputs"]["BaseDamage"]["$unknown"]


def test_a_trace_and_a_drawing_show_the_path_taken(turret, tmp_path):
    _, out, _ = turret("Fire", "--set", "Ammo=0", "--trace", "--svg", str(tmp_path / "a.svg"))

    assert out.splitlines()[2:] == [
        "  ~ Greater_IntInt(A: 0, B: 0) -> ReturnValue: false",
        "  Branch(Condition: false)",
    ]
    drawing = (tmp_path / "a.svg").read_text(encoding="utf-8")
    assert (drawing.count('class="exec taken"'), drawing.count('class="node idle"')) == (1, 5)


def test_a_stop_is_exit_2_after_what_happened_until_then(turret):
    code, out, error = turret("Tick")

    assert (code, out) == (2, "Calls\n  GetAllActorsOfClass -> OutActors: unknown\n")
    assert re.search("node ForEachLoop .* --call GetAllActorsOfClass=JSON", error)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["Fyre"], "Did you mean Fire?"),
        (["DamageAt", "--input", "Distanse=1"], "Did you mean Distance?"),
        (["DamageAt", "--input", "Distance=far"], 'Distance takes a number, not "far"'),
        (["DamageAt", "--input", "Distance"], "takes NAME=JSON"),
        (["DamageAt", "--input", "Distance={X:1}"], "is not JSON"),
        (["Fire", "--set", "Amo=1"], "Did you mean Ammo?"),
        (["Fire", "--set", "Colour=1"], "no variable named Colour"),
        (["Fire", "--set", "Ammo=1.5"], "Ammo takes a whole number"),
        (["Fire", "--set", "Ammo=3000000000"], "fits in 32 bits"),
    ],
)
def test_a_mistake_is_exit_2(turret, arguments, words):
    code, out, error = turret(*arguments)

    assert (code, out) == (2, "")
    assert words in error


@pytest.mark.slow
def test_the_manuals_tests_pass(sample):
    page = (REPOSITORY / "docs/run.md").read_text(encoding="utf-8")
    (sample / "test_turret.py").write_text(re.search("```python\n(.*?)```", page, re.DOTALL)[1])
    done = subprocess.run(
        [sys.executable, "-m", "pytest"], cwd=sample, capture_output=True, text=True
    )

    assert "5 passed" in done.stdout
