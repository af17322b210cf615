"""Warnings about a file, gathered while it is read."""


class Notes:
    def __init__(self) -> None:
        self._warnings: dict[str, list[str]] = {}

    def warn(self, message: str, where: str = "") -> None:
        """Say `message` once, however many places it applies to."""
        self._warnings.setdefault(message, []).append(where)

    def warnings(self) -> list[str]:
        return [_placed(*each) for each in self._warnings.items()]


def _placed(message: str, places: list[str]) -> str:
    if not places[0]:
        return message
    more = f" and {len(places) - 1:,} more" if len(places) > 1 else ""
    return f"{places[0]}{more}: {message[0].lower()}{message[1:]}"
