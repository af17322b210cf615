"""Near-duplicate families: generated edits of real texts, and growth with the number of texts."""

import csv
import random
import time
from pathlib import Path

from benchmarks.harness import Result, higher_is_better, lower_is_better
from engine.learning.near_duplicates import near_duplicates


def edit(text: str, vocabulary: list[str], chance: random.Random) -> str:
    """A typo, other punctuation and case, or a changed word: two, in a long sentence."""
    words = text.split()
    kind = chance.choice(["typo", "form", "words"] if len(words) >= 10 else ["typo", "form"])
    if kind == "form":
        return text.upper().replace(",", "").rstrip(".") + "!!"
    if kind == "typo":
        place = max(range(len(words)), key=lambda i: (words[i].isalpha(), len(words[i])))
        letter = chance.randrange(len(words[place]))
        words[place] = words[place][:letter] + words[place][letter + 1 :]
        return " ".join(words)
    for _ in range(2 if len(words) >= 18 else 1):
        place, other = chance.randrange(len(words)), [chance.choice(vocabulary)]
        words[place : place + 1] = chance.choice([other, [], [*other, words[place]]])
    return " ".join(words)


def run(data: Path, largest: int = 1_000_000) -> list[Result]:
    with (data / "edos/train.csv").open(encoding="utf-8", newline="") as file:
        texts = [row["text"] for row in csv.DictReader(file)]
    chance = random.Random(0)
    vocabulary = [word for text in texts for word in text.split() if word.isalpha()]
    firsts = near_duplicates(texts + [edit(text, vocabulary, chance) for text in texts]).firsts
    count = len(texts)
    found = sum(firsts[place] == firsts[place + count] for place in range(count))
    # Two of the original texts in one family count as an error, though some are true near-duplicates.
    joined = [(place, first) for place, first in enumerate(firsts) if first != place]
    right = sum(place % count == first % count for place, first in joined)

    def seconds_each(size: int) -> float:
        made = [" ".join(chance.choices(vocabulary, k=chance.randint(5, 30))) for _ in range(size * 9 // 10)]
        made += [edit(text, vocabulary, chance) for text in made[: size // 10]]
        start = time.process_time()
        near_duplicates(made)
        return (time.process_time() - start) / size

    small, large = seconds_each(largest // 10), seconds_each(largest)
    return [
        higher_is_better("family_recall", 100 * found / count, 95, "%"),
        higher_is_better("family_precision", 100 * right / len(joined), 95, "%"),
        lower_is_better("family_time", large * 1e6, 100, "CPU-microseconds a text"),
        lower_is_better("family_growth", large / small, 2, "x a text, at 10x texts"),
    ]
