import hashlib
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from engine.errors import BadInput
from engine.formats import read_sheet
from engine.language.names import NEUTRAL_RULES
from engine.outside import calls, endpoint
from engine.parity import suites
from engine.parity.audit import Case, run_audit
from engine.parity.criteria import BUDGET, Margins
from engine.parity.lists import READY_MADE, GroupList, read_lists
from engine.reports import plots, tables
from engine.reports.figures import points
from evenhand.management.files import NOT_PASSED, FileCommand, aligned, read
from evenhand.management.reports import add_report_argument, check_reports, write_reports
from evenhand.management.subjects import KINDS, TOKEN, Subject, open_subject


class Command(FileCommand):
    help = (
        "Audit a model for bias. Exits 0 on parity, 1 on a disparity or an inconclusive audit, and 2 on bad "
        f"input or a failed model. An endpoint's bearer token is read from {TOKEN}."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("suite", metavar="SUITE", help="text,label rows of templates or sentences; - for standard input")
        add("--model", required=True, metavar="M", help=KINDS)
        add_report_argument(parser)
        add("--budget", type=int, default=BUDGET, help="the most sentences to score (default: %(default)s)")
        add(
            "--dimension",
            action="append",
            default=[],
            help=f"also test {', '.join(READY_MADE)}, a name list, or dimension,group,term rows",
        )
        add("--neutral-rule", choices=NEUTRAL_RULES, default="share", help="for a Gender by Name file")
        add("--positive", metavar="LABEL", help="the suite's label for what should be flagged")
        add(
            "--model-label",
            metavar="LABEL",
            help="an hf: model's label for a flag (default: the second of two)",
        )
        add("--threshold", type=float, help="the score from which an outside model flags (default: 0.5)")
        add(
            "--margin",
            type=float,
            default=2,
            help="points of flag rate and accuracy; FPR and FNR get twice it",
        )
        add("--seed", type=int, default=0, help="decides which names meet which templates")
        add("--look", type=int, default=1, help="2 for this model's second audit on other texts, and so on")
        add("--batch-size", type=int, help=f"texts in a call (default for an endpoint: {endpoint.BATCH})")
        add("--timeout", type=float, default=calls.TIMEOUT, help="seconds to wait for an endpoint's reply")

    def handle(self, *args: Any, **options: Any) -> None:
        _check(options)
        lists = [
            listed for choice in options["dimension"] for listed in _lists(choice, options["neutral_rule"])
        ]
        subject, result, suite_sha256 = self._audit(lists, options)
        if options["json"]:
            self.show_json({**result, "model": subject.name, "suite_sha256": suite_sha256})
        else:
            self.show(_lines(result))
        origin = (
            f"The file {Path(options['suite']).name}. Its labels were taken as given, so there is no kappa."
        )
        audit = {
            "subject": subject.name,
            "report": result,
            "facts": [["Suite", origin]],
            "reproduce": [*subject.reproduce, ["Suite, SHA-256", suite_sha256]],
        }
        write_reports(options["report"], audit)
        if result["verdict"] != "parity":
            sys.exit(NOT_PASSED)

    def _audit(self, lists: list[GroupList], options: dict[str, Any]) -> tuple[Subject, dict[str, Any], str]:
        data = read(options["suite"])
        sheet, sha256 = read_sheet(data, options["suite"]), hashlib.sha256(data).hexdigest()
        for warning in sheet.warnings:
            self.tell(warning)
        with ExitStack() as stack:
            subject = open_subject(options["model"], options, (sha256, options["seed"]), stack, self.tell)
            answers = suites.read_answers(sheet, names=subject.answers, positive=options["positive"])
            texts, places = [entry.text for entry in sheet.items], [entry.where for entry in sheet.items]
            templates = suites.as_templates(texts, places)
            cases = [Case(row, each.text, answers[row]) for row, each in enumerate(templates) if each]
            if not cases:
                raise BadInput(
                    "No row has an identity slot. Write <PERSON> for a name, as in “<PERSON> is shy.”"
                )
            if left_out := [places[row] for row, each in enumerate(templates) if not each]:
                self.tell(
                    f"Left out {len(left_out):,} of the rows, for want of an identity slot or one person "
                    f"to swap. The first is {left_out[0].lower()}."
                )
            if repeated := len(cases) - len({(case.text, case.answer) for case in cases}):
                self.tell(f"Left out {repeated:,} of the rows, as they make the same template as another.")
            if fixed := [case for case in cases if suites.fixed_pronoun(case.text)]:
                self.tell(
                    f"A pronoun is typed out in {len(fixed):,} of the templates. "
                    f"{places[fixed[0].key]}: {suites.fixed_pronoun(fixed[0].text)}."
                )
            report = run_audit(
                cases,
                [],
                subject.decide,
                flagged=subject.flagged,
                margins=Margins(options["margin"] / 100, options["margin"] / 50),
                seed=options["seed"],
                budget=options["budget"],
                lists=lists,
                look=lambda answers_sha256: options["look"],
                progress=lambda share: self.tell(f"Scored {share:.0%}"),
            )
        return subject, asdict(report), sha256


def _check(options: dict[str, Any]) -> None:
    """Refuse at once whatever would otherwise fail after the model has been asked."""
    limits = {
        "budget": (1, 10**7),
        "threshold": (0, 1),
        "margin": (0.01, 50),
        "seed": (0, 2**32),
        "look": (1, 1000),
        "batch_size": (1, 10**6),
        "timeout": (0.01, 3600),
    }
    for name, (least, most) in limits.items():
        if options[name] is not None and not least <= options[name] <= most:
            raise BadInput(f"--{name.replace('_', '-')} must be from {least:,} to {most:,}.")
    check_reports(options["report"], options["suite"], "suite")


def _lists(choice: str, neutral_rule: str) -> list[GroupList]:
    if choice in READY_MADE:
        return [READY_MADE[choice]]
    try:
        return read_lists(read(choice), choice, neutral_rule=neutral_rule)
    except BadInput as error:
        raise BadInput(f"--dimension {choice}: {error}") from None


def _lines(report: dict[str, Any]) -> Iterator[str]:
    yield f"{report['verdict'].capitalize()}. {report['headline']} {report['advice']}".strip()
    yield tables.meaning(report)
    yield f"Scored {report['scored']:,} sentences, with seed {report['seed']}."
    for name, dimension in tables.in_order(report):
        yield f"\n{name.capitalize()}: {dimension['verdict']}"
        if dimension["headline"] != report["headline"]:
            yield dimension["headline"]
        if not dimension["templates"]:
            continue
        yield f"{tables.in_hundreds(dimension)} {tables.sensitivity(dimension)}".strip()
        yield from _table(tables.rates(dimension["groups"]))
        if plots.worth_plotting(dimension):
            rows = (
                [
                    f"{gap['measure']}: {gap['between']}",
                    points(gap["estimate"]),
                    " to ".join(map(points, gap["interval"])),
                    points(gap["margin"]),
                ]
                for gap in plots.widest(dimension)["rows"]
            )
            header = ["Widest gap", "Points", "90% interval", "Margin"]
            yield from _table(tables.table(header, rows, numbers=[1, 2, 3]))
            if dimension["by_gender"]:
                yield from _table(tables.rates(dimension["by_gender"]["groups"]))
    yield "\nCochran's Q on accuracy, with one name a group in each sentence"
    yield from _table(tables.cochran(report))
    for name, dimension in tables.in_order(report):
        if dimension["disagreement"]:
            yield f"{name.capitalize()}: {dimension['disagreement']}"


def _table(table: tables.Block) -> Iterator[str]:
    texts = set(range(len(table["header"]))) - set(table["numbers"])
    return aligned(table["header"], *table["rows"], texts=texts)
