"""The masker against its limits and beside Presidio, on sentences that it was never tuned on."""

import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from statistics import mean

from benchmarks.harness import Result, higher_is_better, lower_is_better, tell
from benchmarks.language import presidio
from engine.language import pipeline, recall
from engine.language.masking import Span, find_names
from engine.language.recall import Recall, Tally

SENTENCES = Path(__file__).parent / "sentences"
HELD_OUT = SENTENCES / "held_out.txt"
SECOND = SENTENCES / "held_out_second.txt"
ROUNDS = 10


def run(data: Path) -> Iterator[Result]:
    web = _unseen_half(list(_web_text(data / "uner_ewt/en_ewt-ud-dev.iob2")))
    # Both maskers load before their clocks start.
    pipeline.load()
    find_names(["Ask Maria."])
    # Drawn sentences repeat their frames, which our caches exploit. Web text does not, so it sets the rate.
    texts = [text for _, text, _ in web]
    start = time.process_time()
    ours = find_names(texts)
    seconds = time.process_time() - start
    theirs, their_seconds = presidio.find_names(texts)
    yield higher_is_better("mask_rate", len(web) / seconds, len(web) / their_seconds, "sentences/CPU-s", 2)
    yield higher_is_better("mask_web_recall", _web_recall(web, ours), _web_recall(web, theirs), "%")
    yield lower_is_better("mask_web_other_words", _taken(web, ours, ""), _taken(web, theirs, ""), "%")
    in_reviews = _taken(web, ours, "reviews")
    yield lower_is_better("mask_web_reviews_other_words", in_reviews, 0.2, "% (limit)")
    yield lower_is_better("mask_web_reviews_presidio", in_reviews, _taken(web, theirs, "reviews"), "%")

    for path, prefix in ((HELD_OUT, "mask"), (SECOND, "mask_second")):
        cases = recall.draw_cases(path, rounds=ROUNDS)
        texts = [case.text for case in cases]
        found = recall.score(cases, find_names(texts))
        yield from _against_limits(found, prefix)
        yield from _beside_presidio(found, recall.score(cases, presidio.find_names(texts)[0]), prefix)


def _against_limits(found: Recall, prefix: str) -> Iterator[Result]:
    ordinary = [_percent([each]) for each in found.ordinary.values()]
    yield higher_is_better(f"{prefix}_ordinary_recall", _percent(found.ordinary.values()), 99, "% (limit)")
    yield lower_is_better(
        f"{prefix}_ordinary_group_gap", max(ordinary) - min(ordinary), 1.5, "points (limit)"
    )
    yield higher_is_better(f"{prefix}_hard_recall", _hard(found), 97, "% (limit)")
    yield higher_is_better(
        f"{prefix}_hard_worst_group", min(_percent([t]) for t in found.hard.values()), 93, "% (limit)"
    )
    for kind, each in found.kinds.items():
        yield higher_is_better(f"{prefix}_hard {kind}", _percent([each]), 93, "% (limit)")
    yield higher_is_better(f"{prefix}_traps_kept", _percent([found.traps_kept]), 96, "% (limit)")
    yield lower_is_better(f"{prefix}_other_words", 100 - _percent([found.words_kept]), 0.2, "% (limit)")
    tell(
        f"Held out: {found.traps_kept.total} trap words, and {found.words_kept.total} words of plain reviews."
    )


def _beside_presidio(ours: Recall, theirs: Recall, prefix: str) -> Iterator[Result]:
    yield higher_is_better(f"{prefix}_hard_recall_presidio", _hard(ours), _hard(theirs), "%")
    yield higher_is_better(
        f"{prefix}_traps_kept_presidio", _percent([ours.traps_kept]), _percent([theirs.traps_kept]), "%"
    )
    for level, mine, other in (
        ("ordinary", ours.ordinary, theirs.ordinary),
        ("hard", ours.hard, theirs.hard),
    ):
        for group in mine:
            yield higher_is_better(
                f"{prefix}_{level} {group}", _percent([mine[group]]), _percent([other[group]]), "%"
            )


def _hard(found: Recall) -> float:
    """Each kind counts equally, or the drawn names would swamp the few written ones."""
    return mean(_percent([each]) for each in found.kinds.values())


def _percent(tallies: Iterable[Tally]) -> float:
    right, total = map(sum, zip(*((each.right, each.total) for each in tallies), strict=True))
    return 100 * right / total


WebSentence = tuple[str, str, list[Span]]


def _web_text(path: Path) -> Iterator[WebSentence]:
    """Universal NER's sentences: id, text and people."""
    for block in path.read_text(encoding="utf-8").strip().split("\n\n"):
        lines = block.splitlines()
        notes = dict(line[2:].split(" = ", 1) for line in lines if line.startswith("# ") and " = " in line)
        people: list[Span] = []
        end = 0
        for _, word, tag, *_ in (line.split("\t") for line in lines if not line.startswith("#")):
            if (start := notes["text"].find(word, end)) >= 0:
                end = start + len(word)
                if tag.endswith("PER"):
                    people.append((people.pop()[0] if tag == "I-PER" and people else start, end))
        yield notes["sent_id"], notes["text"], people


def _unseen_half(web: Sequence[WebSentence]) -> list[WebSentence]:
    """Every second document. The masker's errors were studied on the others."""
    documents = [list(each) for _, each in groupby(web, lambda sentence: sentence[0].rpartition("-")[0])]
    return [sentence for document in documents[1::2] for sentence in document]


def _web_recall(web: Sequence[WebSentence], found: Sequence[list[Span]]) -> float:
    return 100 * mean(
        {at for at in range(*person) if text[at].isalpha()} <= recall.places(spans)
        for (_, text, people), spans in zip(web, found, strict=True)
        for person in people
    )


def _taken(web: Sequence[WebSentence], found: Sequence[list[Span]], genre: str) -> float:
    return 100 * mean(
        not kept
        for (name, text, people), spans in zip(web, found, strict=True)
        if name.startswith(genre)
        for kept in recall.other_words_kept(text, people, spans)
    )
