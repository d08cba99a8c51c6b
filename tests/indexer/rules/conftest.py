import json

import pytest


@pytest.fixture
def rule():
    """The TOML of one rule. `class_` stands for `class`."""

    def write(id="r", **options):
        lines = [f"{name.rstrip('_')} = {json.dumps(value)}\n" for name, value in options.items()]
        return f'[[rule]]\nid = "{id}"\n' + "".join(lines)

    return write


@pytest.fixture
def found():
    """A result's findings, as outcomes by the last part of the package's name."""

    def outcomes(result, rule=None):
        findings = [each for each in result.each() if rule in (None, each.rule)]
        return {(each.package or "").rpartition("/")[2]: each.outcome for each in findings}

    return outcomes


@pytest.fixture
def textures(project):
    """Small, large, for the UI, and one that tells nothing."""
    for name, size, group in [("Small", 512, "World"), ("Big", 4096, "World"), ("UI", 4096, "UI")]:
        tags = {"Dimensions": f"{size}x{size}", "LODGroup": f"TEXTUREGROUP_{group}", "SRGB": "True"}
        project.asset(f"/Game/Props/T_{name}", tags=tags)
    project.asset("/Game/Old/T_Bare")
    return project
