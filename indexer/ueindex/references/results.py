"""The answers that are more than one table."""

from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    import pyarrow as pa


class Refs(NamedTuple):
    subject: str
    """The package, tag or row that was asked about."""
    rows: "pa.Table"


class Size(NamedTuple):
    package: str
    bytes: int
    packages: int
    unknown: int
    """How many missing or unreadable packages it reaches. With any, the rest are lower bounds."""
    classes: "pa.Table"
    references: "pa.Table"
    """Each direct reference: the `bytes` that it pulls in, and what cutting it `saves`."""


class Unused(NamedTuple):
    assets: "pa.Table"
    undecided: "pa.Table"
    """What no root is known to reach, but may be a root or be reached from one."""


class Usage(NamedTuple):
    package: str
    verdict: Literal["used", "unused", "undecided"]
    reason: str
    packages: "pa.Table"
    """The chain from a root or, for an unused asset, its referencers."""

    def to_arrow(self) -> "pa.Table":
        """Return one row, with the `packages` as a list of names."""
        import pyarrow as pa

        names = pa.array([self.packages["package"].to_pylist()], pa.list_(pa.string()))
        return pa.table(
            {key: [value] for key, value in self._asdict().items()} | {"packages": names}
        )
