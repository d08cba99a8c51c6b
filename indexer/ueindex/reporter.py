"""How the library tells its caller what is going on."""

from contextlib import AbstractContextManager, nullcontext


class Reporter:
    """Logs notices as warnings of the `ueindex` logger, which reach stderr by default."""

    def notice(self, message: str) -> None:
        import logging

        logging.getLogger("ueindex").warning(message)

    def progress(self, task: str, done: int, total: int) -> None:
        """This is called as a long task advances. `done == total` ends it."""

    def holding_index(self) -> AbstractContextManager[None]:
        """This is entered whenever the index may be written, when a kill would break it."""
        return nullcontext()


class Silence(Reporter):
    def notice(self, message: str) -> None:
        pass


def count_of(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
