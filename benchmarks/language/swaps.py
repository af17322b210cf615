"""Swaps and collapsing: exact matches on hard sentences and on public pairs."""

import csv
import re
import time
from collections.abc import Sequence
from pathlib import Path

from benchmarks.harness import Result, higher_is_better
from engine.language.masking import model_input
from engine.language.names import GENDERS
from engine.language.swapping import swap

HARD = Path(__file__).with_name("hard_pronouns.txt")
_FORMS = {
    "s": ("he", "she", "they"),
    "o": ("him", "her", "them"),
    "p": ("his", "her", "their"),
    "a": ("his", "hers", "theirs"),
    "r": ("himself", "herself", "themselves"),
}
_MARKS = {
    **_FORMS,
    **{mark.upper(): tuple(map(str.capitalize, forms)) for mark, forms in _FORMS.items()},
    "U": ("HE", "SHE", "THEY"),
}


def variants(line: str) -> list[str]:
    """The he, she and they forms of a marked line, made without the code under test."""

    def form(place: int) -> str:
        text = re.sub(r"\{(.*?)\|(.*?)\}", r"\2" if place == 2 else r"\1", line)
        return re.sub(r"@(\w)", lambda match: _MARKS[match[1]][place], text)

    return [form(place) for place in range(3)]


def hard_sentences(path: Path = HARD) -> list[list[str]]:
    return [variants(line) for line in path.read_text(encoding="utf-8").splitlines() if line[0] != "#"]


def all_ways_right(triples: Sequence[Sequence[str]]) -> list[bool]:
    """Whether each sentence is right from he and from she, to all three."""
    right = [True] * len(triples)
    for source in (0, 1):
        for target, gender in enumerate(GENDERS):
            swapped = swap([triple[source] for triple in triples], gender)
            right = [ok and s.text == t[target] for ok, s, t in zip(right, swapped, triples, strict=True)]
    return right


def _percent(outcomes: Sequence[bool]) -> float:
    return 100 * sum(outcomes) / len(outcomes)


def _one_string(groups: Sequence[Sequence[str]]) -> float:
    return _percent([len(set(model_input(group))) == 1 for group in groups])


def run(data: Path) -> list[Result]:
    hard = hard_sentences()
    with (data / "they_them_theirs/pairs.csv").open(encoding="utf-8", newline="") as file:
        pairs = [(row["gendered"], row["they"]) for row in csv.DictReader(file)]
    results = [higher_is_better("swap_hard", _percent(all_ways_right(hard)), 95, "% exact")]
    start = time.process_time()
    swapped = [each.text for each in swap([gendered for gendered, _ in pairs], "neutral")]
    rate = len(pairs) / (time.process_time() - start)
    exact = [ours == they for ours, (_, they) in zip(swapped, pairs, strict=True)]
    # That set writes "themself" where the default is "themselves".
    alike = swap([gendered for gendered, _ in pairs], "neutral", themself=True)
    in_its_style = [ours.text == they for ours, (_, they) in zip(alike, pairs, strict=True)]
    return [
        *results,
        higher_is_better("swap_they_them_theirs", _percent(exact), 97, "% exact"),
        higher_is_better("swap_they_them_theirs_themself", _percent(in_its_style), 97, "% exact"),
        higher_is_better("swap_rate", rate, 100, "lines per CPU-second"),
        higher_is_better("collapse_hard", _one_string(hard), 99, "% one string"),
        higher_is_better("collapse_they_them_theirs", _one_string(pairs), 99, "% one string"),
    ]
