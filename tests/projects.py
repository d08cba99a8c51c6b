"""Small projects, built for one test."""

from contextlib import contextmanager

import ueindex
from ueparse.builder import PackageBuilder


class Notices(ueindex.Reporter):
    """Collects what would go to stderr. `"words" in notices` looks through all of it."""

    def __init__(self):
        self.messages = []

    def notice(self, message):
        self.messages.append(message)

    def __contains__(self, words):
        return any(words in message for message in self.messages)

    def __repr__(self):
        return repr(self.messages)


class Project:
    def __init__(self, root, notices=None):
        self.root, self.notices = root, Notices() if notices is None else notices
        (root / "Content").mkdir(parents=True)
        (root / "Game.uproject").write_text('{"FileVersion": 3, "EngineAssociation": "5.4"}')

    def file(self, package, suffix=".uasset"):
        """Where `/Game/A/B` or a plugin's `/Name/A/B` is stored."""
        mount, _, inner = package[1:].partition("/")
        home = self.root if mount == "Game" else self.root / "Plugins" / mount
        if mount != "Game":
            self.write(f"Plugins/{mount}/{mount}.uplugin", '{"CanContainContent": true}')
        return home / "Content" / f"{inner}{suffix}"

    @contextmanager
    def package(self, package, engine="5.4", suffix=".uasset"):
        """Yields a builder, and writes its package afterwards."""
        builder = PackageBuilder(package, engine)
        yield builder
        builder.write(self.file(package, suffix))

    def asset(self, package, class_name="Texture2D", tags=None, *, hard=(), soft=(), **more):
        suffix = ".umap" if class_name == "World" else ".uasset"
        with self.package(package, more.pop("engine", "5.4"), suffix) as builder:
            builder.add_asset(class_name, tags, **more)
            for target in hard:
                builder.add_hard_reference(target)
            for target in soft:
                builder.add_soft_reference(target)
        return self.file(package, suffix)

    def blueprint(self, name, parent="Actor", **options):
        with self.package(f"/Game/{name}") as builder:
            builder.add_blueprint(parent, **options)

    def write(self, relative, content):
        path = self.root / relative
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def configure(self, toml):
        return self.write("ueindex.toml", toml)

    def open(self, **options):
        return ueindex.open(self.root, reporter=self.notices, **options)

    def rows(self, query):
        return rows(self.open().sql(query))


def rows(table):
    """An Arrow table as a list of tuples."""
    return list(zip(*(column.to_pylist() for column in table.columns), strict=True))


LFS_POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 12345\n"
