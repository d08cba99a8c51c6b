from contextlib import contextmanager

import pytest


@pytest.fixture
def blueprint(project):
    """`with blueprint("BP_A") as built:` writes /Game/BP_A. A parent is a Blueprint's name."""

    @contextmanager
    def build(name="BP_A", parent="", engine="5.4", **options):
        with project.package(f"/Game/{name}", engine) as package:
            parent = f"/Game/{parent}.{parent}_C" if parent else "Actor"
            yield package.add_blueprint(parent, **options)

    return build


@pytest.fixture
def findings(project):
    return lambda *rules: list(project.open().check(select=rules).each())


@pytest.fixture
def found(findings):
    """The asset and node of each finding, with a question mark where the outcome is unknown."""
    return lambda rule: sorted(
        f"{f.package.removeprefix('/Game/')} {f.node or f.graph}{'?' * (f.outcome == 'unknown')}"
        for f in findings(rule)
    )
