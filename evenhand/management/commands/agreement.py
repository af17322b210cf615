"""`evenhand agreement FILE`: the kappa gate on a file, with no workspace."""

import csv
import sys
from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from engine.agreement import Agreement, Rating, consensus, measure
from engine.agreement.voting import Reliability, reliability
from engine.errors import BadInput
from engine.formats import Sheet, as_text, fold, read_sheet
from engine.reports.figures import fixed, percent
from evenhand.management.files import NOT_PASSED, FileCommand, aligned, listed, printable, read

PAIRS_SHOWN = 45


class Command(FileCommand):
    help = "Measure how far the raters in a file agree. Exits 0 if the gate opens, 1 if not, 2 on bad input."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "file",
            metavar="FILE",
            help="item,rater,label rows, a column per rater, or another tool's export; - is standard input",
        )
        parser.add_argument("--raters", metavar="COL,...", help="the columns, when each rater has one")
        parser.add_argument(
            "--order", metavar="A,B,...", help="every answer of an ordered scale, for quadratic weights"
        )
        parser.add_argument(
            "--consensus", metavar="OUT.csv", help="write item,label,confidence, estimated by Dawid-Skene"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        raters, order = listed(options["raters"], "--raters"), listed(options["order"], "--order")
        sheet = read_sheet(read(options["file"]), options["file"], raters=raters)
        if any(vote.origin == "model" for vote in sheet.votes):
            self.tell("Warning: A model is not a rater, so its labels were left out.")
        if len(sheet.parts) > 1:
            self.tell(
                f"Warning: This pools {len(sheet.parts):,} batches, which each have a gate of their own."
            )
        for warning in sheet.warnings:
            self.tell(f"Warning: {warning}")
        ratings = _ratings(sheet, order)
        result = measure(ratings, order=order or None)
        if options["consensus"] is not None:
            _write_consensus(Path(options["consensus"]), Path(options["file"]), sheet, ratings)
        raters_record = [] if options["consensus"] is None else reliability(ratings, order or None)
        if order and (skewed := _skew(ratings, order)):
            self.tell(f"Warning: {printable(skewed)}")
        if options["json"]:
            more = {"reliability": [asdict(each) for each in raters_record]} if raters_record else {}
            self.show_json(asdict(result) | more)
        else:
            self.show([*_report(result, ordered=bool(order)), *_reliability(raters_record)])
        if result.gate == "shut":
            sys.exit(NOT_PASSED)


def _ratings(sheet: Sheet, order: Sequence[str]) -> list[Rating]:
    # Of an item that was labelled in several rounds, the last round counts.
    last = {vote.item: vote.part for vote in sheet.votes if vote.origin != "model"}
    votes = [vote for vote in sheet.votes if vote.origin != "model" and vote.part == last[vote.item]]
    if not votes:
        raise BadInput(
            "The file has no labels. Use the columns item,rater,label, or name each rater's column "
            "with --raters."
        )
    levels = {fold(level): level for level in order}
    answers = {answer: levels.get(fold(answer)) if order else answer for answer in {v.answer for v in votes}}
    for vote in votes:
        if not vote.rater:
            raise BadInput(
                f'{vote.where}: the file does not say who gave this label. Add a "rater" column, '
                "or name each rater's column with --raters."
            )
        if answers[vote.answer] is None:
            raise BadInput(
                f'{vote.where}: the answer "{printable(vote.answer)}" is not in --order '
                f"({', '.join(order)}). Add it there, or correct the file."
            )
    return [(vote.item, vote.rater, answers[vote.answer]) for vote in votes]


def _write_consensus(path: Path, source: Path, sheet: Sheet, ratings: list[Rating]) -> None:
    if str(path) == "-":
        raise BadInput("--consensus needs the name of a file, because the report goes to standard output.")
    found = {each.item: each for each in consensus(ratings)}
    try:
        if path.exists() and source.exists() and path.samefile(source):
            raise BadInput("--consensus would overwrite the labels. Give it another file.")
        with path.open("w", encoding="utf-8", newline="") as stream:
            writer = csv.writer(stream)
            writer.writerow(["item", "label", "confidence"])
            for number, entry in enumerate(sheet.items):
                if each := found.get(number):
                    name = entry.id or entry.text or entry.where
                    writer.writerow([as_text(name), as_text(str(each.answer)), f"{each.confidence:.4f}"])
    except OSError as error:
        raise BadInput(f"Cannot write {path}: {error.strerror}.") from None


def _report(result: Agreement, *, ordered: bool) -> Iterator[str]:
    yield f"The gate is {result.gate}. {result.reason}"
    if result.suspects:
        yield f"Pulling kappa down, worst first: {printable(', '.join(result.suspects))}."
    yield from aligned(
        ["Kappa, quadratic weights" if ordered else "Kappa", fixed(result.kappa)],
        ["95% interval", " to ".join(map(fixed, result.interval or [None]))],
        ["Krippendorff's alpha", fixed(result.alpha)],
        ["Raw agreement", percent(result.raw)],
        ["Items with two or more raters", f"{result.items:,}"],
        ["Labels", f"{result.labels:,}"],
    )
    if len(result.without) < 3:
        return
    yield from aligned(
        ["Without", "Their labels", "Items left", "Kappa", "Gate"],
        *(
            [
                row.rater,
                f"{row.labels:,}",
                f"{row.items:,}",
                fixed(row.kappa),
                "open" if row.opens else "shut",
            ]
            for row in result.without
        ),
    )
    busiest = set(sorted(result.pairs, key=lambda pair: -pair.items)[:PAIRS_SHOWN])
    if busiest:
        yield from aligned(
            ["Pair", "Items", "Kappa", "Raw"],
            *(
                [" and ".join(pair.raters), f"{pair.items:,}", fixed(pair.kappa), f"{pair.raw:.1%}"]
                for pair in result.pairs
                if pair in busiest
            ),
        )
    if len(result.pairs) > PAIRS_SHOWN:
        yield f"These {PAIRS_SHOWN} pairs share the most items. --json lists all {len(result.pairs):,}."


def _skew(ratings: list[Rating], order: Sequence[str]) -> str:
    # It loads scipy, which a file with no order need not wait for.
    from engine.groups import skew

    return skew(np.array([order.index(str(answer)) for *_, answer in ratings]), order).warning


def _reliability(raters: Sequence[Reliability]) -> Iterator[str]:
    if raters:
        yield from aligned(
            ["Rater", "Labels", "Agrees with the others"],
            *(
                [
                    each.rater,
                    f"{each.labels:,}",
                    "none shared" if each.agreement is None else f"{each.agreement:.1%}",
                ]
                for each in raters
            ),
        )
