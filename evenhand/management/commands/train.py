from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from django.core.management.base import CommandParser

from engine.errors import BadInput
from engine.formats import read_sheet
from evenhand.figures import fixed
from evenhand.management.files import FileCommand, aligned, printable, read

if TYPE_CHECKING:
    from engine.learning.trial import Trial


class Command(FileCommand):
    help = "Train a trial model on one file of text,label rows and score it on another. Nothing is stored."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", metavar="FILE", help="the training texts, or - for standard input")
        parser.add_argument("--test", metavar="FILE", required=True, help="texts that training never sees")

    def handle(self, *args: Any, file: str, test: str, **options: Any) -> None:
        from engine.learning import trial

        if file == test == "-":
            raise BadInput("Only one of the two files can be standard input.")
        result = trial.run(self._rows(file), self._rows(test), log=lambda share, message: self.tell(message))
        if result.overlap:
            self.tell(f"Test texts that are also in training: {result.overlap:,}. They flatter the figures.")
        if options["json"]:
            self.show_json(_summary(result))
        else:
            self.show(_table(result))

    def _rows(self, file: str) -> list[tuple[str, str]]:
        from engine.learning.trial import labelled

        content = read(file)
        try:
            sheet = read_sheet(content, file)
            rows = labelled(sheet)
        except BadInput as error:
            raise BadInput(f"{file}: {error}") from None
        for warning in sheet.warnings:
            self.tell(f"{file}: {warning}")
        if unlabelled := len(sheet.items) - len(rows):
            self.tell(f"{file}: Texts left out because they have no label: {unlabelled:,}.")
        return rows


def _summary(trial: Trial) -> dict[str, Any]:
    overall = trial.by_answer[-1]
    return {
        "macro_f1": overall.macro_f1,
        "auc": trial.auc,
        "accuracy": overall.accuracy,
        "undefined": {name: why for name, why in overall.undefined.items() if name == "macro_f1"}
        | ({"auc": overall.undefined["macro_f1"]} if trial.auc is None else {}),
        "threshold": trial.model.threshold,
        "flagged": trial.answers[1] if trial.model.threshold is not None else None,
        "test_texts": overall.n,
        "overlap": trial.overlap,
        "answers": {
            answer: {"texts": its.tp + its.fn, "precision": its.precision, "recall": its.recall, "f1": its.f1}
            for answer, its in zip(trial.answers, trial.by_answer, strict=True)
        },
        "model": asdict(trial.model.recipe),
    }


def _table(trial: Trial) -> Iterator[str]:
    summary, recipe = _summary(trial), trial.model.recipe
    yield (
        f"Trained on {recipe.training_texts + recipe.validation_texts:,} texts, "
        f"and tested on {summary['test_texts']:,}."
    )
    yield ""
    for name, key in (("Macro-F1", "macro_f1"), ("AUC", "auc"), ("Accuracy", "accuracy")):
        yield f"{name:<11}{fixed(summary[key], 3)}  {summary['undefined'].get(key, '')}".rstrip()
    if summary["flagged"]:
        yield f"{'Threshold':<11}{summary['threshold']:.3f}  for the answer {printable(summary['flagged'])}"
    yield from aligned(
        ["Answer", "Texts", "Precision", "Recall", "F1"],
        *(
            [answer, f"{its['texts']:,}", *(fixed(its[key], 3) for key in ("precision", "recall", "f1"))]
            for answer, its in summary["answers"].items()
        ),
    )
