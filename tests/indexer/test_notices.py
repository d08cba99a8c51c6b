"""Unreadable and colliding files are mentioned where they bear on the answer, and only there."""

import pytest

from projects import Project

POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n"
UNSEEN, COLLIDE = "Could not see inside 1", "Files collide"
QUESTIONS = {
    "refs": (lambda index: index.refs("M_A"), []),
    "refs through it": (lambda index: index.refs("M_A", depth=2), [UNSEEN]),
    "reverse refs": (lambda index: index.refs("T_A", reverse=True), [UNSEEN, COLLIDE]),
    "why": (lambda index: index.why("M_A", "T_A"), []),
    "size": (lambda index: index.size("T_A"), []),
    "find elsewhere": (lambda index: index.find("path=/Game/Props"), []),
    "find by name": (lambda index: index.find("T_Away"), [UNSEEN]),
    "find by class": (lambda index: index.find("type=Material"), [UNSEEN]),
    "find the twins": (lambda index: index.find("T_Twin"), [COLLIDE]),
    "sql on files": (lambda index: index.sql("SELECT file, problem FROM packages"), []),
    "sql inside": (lambda index: index.sql("SELECT engine FROM packages"), [UNSEEN, COLLIDE]),
    "check": (lambda index: index.check(), []),
}


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("notices") / "Game")
    project.asset("/Game/Props/T_A")
    project.asset("/Game/Props/M_A", "Material", hard=["/Game/Props/T_A", "/Game/T_Away"])
    project.write("Content/T_Away.uasset", POINTER)
    twin = project.asset("/Game/T_Twin")
    twin.with_suffix(".umap").write_bytes(twin.read_bytes())
    return project


@pytest.mark.parametrize("name", QUESTIONS)
def test_a_notice_bears_on_the_answer(game, name):
    question, expected = QUESTIONS[name]
    game.notices.messages.clear()

    question(game.open())

    said = "\n".join(game.notices.messages)
    assert [words for words in (UNSEEN, COLLIDE) if words in said] == expected


def test_refs_of_one_class_tells_what_it_could_not_judge(game):
    found = game.open().refs("M_A", class_name="texture").rows

    assert found["package"].to_pylist() == ["/Game/Props/T_A"]
    assert "Left out 1 package whose class is not known, such as /Game/T_Away." in (
        game.notices.messages
    )
