"""Expand frames.txt and fillers.txt into sentences."""

import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from random import Random

from engine.language import things

HERE = Path(__file__).parent
STARTER = HERE.parents[1] / "starter"
_PIECE = re.compile(r"\\.|<\w+>|\{\w\}|\[\d-\d\]|[(|)]|[^\\<{\[(|)]+|.")

# A choice among sequences, whose parts are text or further choices.
Choice = list[list["str | Choice"]]


def parse(source: str) -> Choice:
    open_choices: list[Choice] = [[[]]]
    for piece in _PIECE.findall(source):
        if piece == "(":
            open_choices.append([[]])
        elif piece == "|":
            open_choices[-1].append([])
        elif piece == ")":
            closed = open_choices.pop()
            open_choices[-1][-1].append(closed)
        elif piece[0] == "[" and len(piece) > 1:
            open_choices[-1][-1].append([[str(digit)] for digit in range(int(piece[1]), int(piece[3]) + 1)])
        else:
            open_choices[-1][-1].append("\n" if piece == r"\n" else piece.removeprefix("\\"))
    (whole,) = open_choices
    return whole


def _lines(name: str) -> list[str]:
    text = (HERE / name).read_text(encoding="utf-8").replace("\n    ", "")
    return [line for line in text.splitlines() if not line.startswith("#")]


@cache
def fillers() -> dict[str, Choice]:
    pairs = (line.split(" = ", 1) for line in _lines("fillers.txt"))
    listed: dict[str, Choice] = {
        f"<{kind}>": [[entry] for entry in entries] for kind, entries in things.by_kind().items()
    }
    return listed | {f"<{name}>": parse(source) for name, source in pairs}


@cache
def frames() -> list[Choice]:
    """Each frame, as many times as its weight."""
    pairs = (line.split(" ", 1) for line in _lines("frames.txt"))
    return [frame for weight, source in pairs for frame in [parse(source)] * int(weight)]


@cache
def words_of(*names: str) -> list[str]:
    """Every choice of some fillers that are plain lists."""
    return [str(parts[0]) for name in names for parts in fillers()[f"<{name}>"]]


@cache
def prose() -> list[str]:
    """The starter pack's training sentences, which vary more than frames can. They hold no written name."""
    files = sorted(STARTER.glob("*/training.tsv"))
    return [row.split("\t")[1] for file in files for row in file.read_text(encoding="utf-8").splitlines()[1:]]


def vocabulary() -> set[str]:
    return set(re.findall("[a-z]+", " ".join(_lines("frames.txt") + _lines("fillers.txt") + prose()).lower()))


def expand(choice: Choice, chance: Random, draw: Callable[[str], str | None]) -> str:
    """`draw` has the first say on each <filler> and {X}."""
    text = ""
    for part in chance.choice(choice):
        if not isinstance(part, str):
            text += expand(part, chance, draw)
        elif len(part) > 2 and part[0] in "<{":
            text += draw(part) or expand(fillers()[part], chance, draw)
        else:
            text += part
    return text
