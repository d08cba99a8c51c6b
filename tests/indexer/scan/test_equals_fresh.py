"""After any sequence of file operations, the incremental index equals a fresh one."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from projects import LFS_POINTER, Project
from snapshots import HEADER_TABLES, fresh_snapshot, snapshot

TABLES = (*HEADER_TABLES, "properties", "blueprint_graphs", "blueprint_calls")
packages = st.builds(
    "{}/{}".format,
    st.sampled_from(["/Game", "/Game/Sub", "/Game/Sub/Deep", "/Kit"]),
    st.sampled_from("ABC"),
)
picks = st.integers(0, 99)


class FileOperations(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.project = Project(self.folder / "Game")
        self.anchor = self.project.asset("/Game/Anchor")
        self.index = self.project.open(index=self.folder / "index.duckdb")
        self.history = []

    def teardown(self):
        shutil.rmtree(self.folder)

    def files(self):
        return sorted(set(self.project.root.rglob("*.uasset")) - {self.anchor})

    def pick(self, number):
        return self.files()[number % len(self.files())]

    def place(self, package):
        file = self.project.file(package)
        file.parent.mkdir(parents=True, exist_ok=True)
        return file

    @rule(package=packages, value=st.integers(0, 9), uses=packages)
    def save(self, package, value, uses):
        with self.project.package(package) as builder:
            blueprint = builder.add_blueprint(defaults={"Value": value}, tags={"Value": value})
            graph = blueprint.event_graph()
            graph.event().then(graph.call(f"Function{value}"))
            builder.add_hard_reference(uses)
        file = self.project.file(package)
        self.history.append((file, file.read_bytes(), file.stat()))

    @rule(package=packages, content=st.sampled_from([LFS_POINTER, "", "garbage"]))
    def spoil(self, package, content):
        self.place(package).write_text(content)

    @precondition(lambda self: self.history)
    @rule(number=picks)
    def restore_with_its_old_time(self, number):
        file, content, stat = self.history[number % len(self.history)]
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
        os.utime(file, ns=(stat.st_atime_ns, stat.st_mtime_ns))

    @precondition(files)
    @rule(number=picks)
    def delete(self, number):
        self.pick(number).unlink()

    @precondition(files)
    @rule(number=picks, package=packages)
    def move(self, number, package):
        self.pick(number).replace(self.place(package))

    @precondition(files)
    @rule(number=picks)
    def change_case(self, number):
        file = self.pick(number)
        file.replace(file.with_stem(file.stem.swapcase()))

    @rule(name=st.sampled_from(["Sub", "Moved"]))
    def move_or_delete_a_folder(self, name):
        source, target = (self.project.root / "Content" / part for part in ("Sub", name))
        if source.exists() and target.exists():
            shutil.rmtree(source)
        elif source.exists():
            source.rename(target)

    @rule(name=st.sampled_from(["Kit", "Renamed"]))
    def rename_the_plugin(self, name):
        for descriptor in self.project.root.glob("Plugins/Kit/*.uplugin"):
            descriptor.replace(descriptor.with_stem(name))

    @rule(mount=st.sampled_from(["", "[mounts]\nExtra = 'Plugins'", "[mounts]\nRoot = 'Content'"]))
    def change_the_mounts(self, mount):
        (self.project.root / "Plugins").mkdir(exist_ok=True)
        self.project.configure(mount)

    @invariant()
    def equals_a_fresh_index(self):
        assert snapshot(self.index, TABLES) == fresh_snapshot(self.project.root, TABLES)


TestFileOperations = pytest.mark.slow(FileOperations.TestCase)
TestFileOperations.settings = settings(max_examples=5, stateful_step_count=16)
