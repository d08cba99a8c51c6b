"""How the library tells its caller what is going on."""


class Reporter:
    """Logs notices as warnings of the `ueindex` logger, which reach stderr by default."""

    def notice(self, message: str) -> None:
        import logging

        logging.getLogger("ueindex").warning(message)

    def progress(self, task: str, done: int, total: int) -> None:
        """Called as a long task advances; `done == total` ends it."""


class Silence(Reporter):
    def notice(self, message: str) -> None:
        pass


def count_of(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
