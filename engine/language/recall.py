"""Measure the masker itself: how many of each group's names it finds, and what else it takes."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

from engine.language import names
from engine.language.masking import Span, find_names
from engine.language.own_words import OwnWords

SENTENCES = names.DATA / "check_sentences.txt"
_MARK = re.compile(r"\{([FSI])(?::(lower|upper))?\}|\[(.+?)\]|\*(\w+)\*")
_WORD = re.compile(r"\w+(?:['’]\w+)*")
_MISSES_SHOWN = 5


@dataclass(frozen=True)
class Case:
    """A sentence with known answers. `group` is empty if its names were not drawn from a group."""

    kind: str
    group: str
    text: str
    names: tuple[Span, ...]
    traps: tuple[Span, ...]


@dataclass(frozen=True)
class Tally:
    right: int
    total: int
    misses: tuple[str, ...]

    @property
    def share(self) -> float | None:
        return self.right / self.total if self.total else None


@dataclass(frozen=True)
class Recall:
    """A name counts as found only when all of it is masked."""

    ordinary: dict[str, Tally]  # By group.
    hard: dict[str, Tally]  # By group.
    kinds: dict[str, Tally]  # By kind of hard sentence.
    traps_kept: Tally
    words_kept: Tally


def measure(
    lists: Mapping[str, Sequence[str]] | None = None, *, own: OwnWords | None = None, rounds: int = 4
) -> Recall:
    """The masker's recall on the built-in sentences, for the bank's groups and each group in `lists`.

    The masker was tuned on these sentences, so they compare groups better than they predict other text.
    """
    cases = draw_cases(SENTENCES, lists, rounds=rounds)
    return score(cases, find_names([case.text for case in cases], own=own))


def draw_cases(path: Path, lists: Mapping[str, Sequence[str]] | None = None, *, rounds: int) -> list[Case]:
    """Each sentence that has slots, `rounds` times for each group, and every other sentence once."""
    groups: dict[str, tuple[Sequence[str], Sequence[str]]] = {
        f"{race}, {gender}": (names.first_names(gender, race), names.surnames(race))
        for race in names.RACES
        for gender in ("female", "male")
    }
    groups["Neutral"] = (names.first_names("neutral"), names.surnames())
    for group, listed in (lists or {}).items():
        if listed:
            groups[f"{group} (imported)" if group in groups else group] = (listed, listed)
    chances = {group: Random(group) for group in groups}
    cases, kind = [], ""
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith("#"):
            kind = line.removeprefix("## ")
        elif "{" not in line:
            cases.append(_fill(line, kind, "", str))
        else:
            for group, (first, last) in groups.items():
                draw = _drawing(first, last, chances[group])
                cases += [_fill(line, kind, group, draw) for _ in range(rounds)]
    return cases


def score(cases: Sequence[Case], found: Sequence[Sequence[Span]]) -> Recall:
    """How `found`, from any masker, compares with the cases' answers."""
    ordinary, hard, kinds = (defaultdict[str, list[tuple[bool, str]]](list) for _ in range(3))
    traps, words = [], []
    for case, spans in zip(cases, found, strict=True):
        masked = places(spans)
        for start, end in case.names:
            outcome = all(at in masked for at in range(start, end) if case.text[at].isalpha()), case.text
            if case.group and case.kind != "plain":
                (ordinary if case.kind == "ordinary" else hard)[case.group].append(outcome)
            if case.kind not in ("ordinary", "plain"):
                kinds[case.kind].append(outcome)
        traps += [(masked.isdisjoint(range(*trap)), case.text) for trap in case.traps]
        if case.kind == "plain":
            words += [(kept, case.text) for kept in other_words_kept(case.text, case.names, spans)]
    by_group = ({key: tally(each) for key, each in part.items()} for part in (ordinary, hard, kinds))
    return Recall(next(by_group), next(by_group), next(by_group), tally(traps), tally(words))


def other_words_kept(text: str, true: Sequence[Span], found: Sequence[Span]) -> list[bool]:
    """For each word that is not part of a name, whether it was left alone."""
    named, masked = places(true), places(found)
    words = (range(*word.span()) for word in _WORD.finditer(text))
    return [masked.isdisjoint(word) for word in words if named.isdisjoint(word)]


def places(spans: Iterable[Span]) -> set[int]:
    return {at for span in spans for at in range(*span)}


def tally(outcomes: Sequence[tuple[bool, str]]) -> Tally:
    misses = tuple(dict.fromkeys(text for right, text in outcomes if not right))
    return Tally(sum(right for right, _ in outcomes), len(outcomes), misses[:_MISSES_SHOWN])


def _drawing(first: Sequence[str], last: Sequence[str], chance: Random) -> Callable[[str], str]:
    return lambda slot: chance.choice({"F": first, "S": last, "I": "ABCDEGHJKLMNPRSTVW"}[slot])


def _fill(line: str, kind: str, group: str, draw: Callable[[str], str]) -> Case:
    text, end = "", 0
    people: list[Span] = []
    traps: list[Span] = []
    for match in _MARK.finditer(line):
        slot, case, name, trap = match.groups()
        word = draw(slot) if slot else name or trap
        word = word.lower() if case == "lower" else word.upper() if case == "upper" else word
        text += line[end : match.start()]
        start = len(text)
        # The parts of a full name are one name.
        if people and not trap and text[people[-1][1] :] in (" ", "-", ".", ". ", ""):
            start = people.pop()[0]
        text, end = text + word, match.end()
        (traps if trap else people).append((start, len(text)))
    return Case(kind, group, text + line[end:], tuple(people), tuple(traps))
