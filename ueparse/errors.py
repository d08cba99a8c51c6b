"""The one exception that a bad package raises."""

from enum import StrEnum

RESTORE = "Restore the file from source control, or save it again in the editor"


class Status(StrEnum):
    """Whether a file could be read and, if not, why."""

    OK = "ok"
    LFS_POINTER = "lfs_pointer"
    COOKED = "cooked"
    UNSUPPORTED = "unsupported"
    DAMAGED = "damaged"
    UNREADABLE = "unreadable"


class AssetError(Exception):
    """A package that cannot be read: where, why, and what to do about it."""

    def __init__(
        self,
        path: str,
        section: str,
        offset: int,
        problem: str,
        remedy: str = RESTORE,
        status: Status = Status.DAMAGED,
    ) -> None:
        super().__init__(path, section, offset, problem, remedy, status)  # survives pickling
        self.path, self.section, self.offset = path, section, offset
        self.problem, self.remedy, self.status = problem, remedy, status

    @classmethod
    def unreadable(cls, path: str, error: OSError) -> "AssetError":
        problem = f"Cannot read the file ({error.strerror or error})"
        remedy = "Check that it exists, that you may read it and that no program has locked it"
        return cls(path, "", 0, problem, remedy, Status.UNREADABLE)

    @classmethod
    def changed(cls, path: str) -> "AssetError":
        problem = "The file changed while it was being read"
        return cls(path, "", 0, problem, "Try again", Status.UNREADABLE)

    @property
    def explanation(self) -> str:
        """The message without the file's name."""
        place = f"{self.section} at {self.offset:#x}: " if self.section else ""
        return f"{place}{self.problem}. {self.remedy}."

    def __str__(self) -> str:
        return f"{self.path}: {self.explanation}"
