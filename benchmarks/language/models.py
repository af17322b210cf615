"""The models' rate beside Presidio with sentence-transformers; EDOS; a retrain; the starter pack."""

import csv
import json
import random
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.harness import Result, higher_is_better, lower_is_better, seconds, tell
from benchmarks.language import presidio
from engine import starter
from engine.formats import read_sheet
from engine.highlighting import Flagger, highlight
from engine.language import names, templates
from engine.language.masking import model_input
from engine.learning import trial
from engine.learning.classifier import Examples, fit
from engine.starter import models

FEEDBACK = Path(__file__).with_name("feedback.tsv")
NEW_LABELS = 200
# The peer at its fastest: in batches, on every core, people only, and loaded before the clock starts.
PROGRAM = """
import json, os, sys, time
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
import numpy, torch
from presidio_analyzer import AnalyzerEngine, BatchAnalyzerEngine
from presidio_analyzer.nlp_engine import SpacyNlpEngine
from sentence_transformers import SentenceTransformer

torch.set_num_threads(os.cpu_count())
engine = SpacyNlpEngine(models=[{"lang_code": "en", "model_name": sys.argv[1]}])
analyzer = BatchAnalyzerEngine(AnalyzerEngine(nlp_engine=engine))
encoder = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
head = numpy.ones((384, 3))
def score(texts):
    found = analyzer.analyze_iterator(texts, language="en", batch_size=256, entities=["PERSON"])
    masked = []
    for text, people in zip(texts, found):
        for person in sorted(people, key=lambda person: -person.start):
            text = text[: person.start] + "<PERSON>" + text[person.end :]
        masked.append(text)
    return encoder.encode(masked, batch_size=64, show_progress_bar=False) @ head
texts = json.load(sys.stdin)
score(["Ask Maria."] * 8)
start = time.perf_counter(), time.process_time()
score(texts)
json.dump([time.perf_counter() - start[0], time.process_time() - start[1]], sys.stdout)
"""


def run(data: Path) -> Iterator[Result]:
    flaggers = models.flaggers(tell)
    yield from starter_accuracy(flaggers)
    yield from rates(flaggers)
    if (data / "edos").is_dir():
        yield from edos(data / "edos")
    else:
        tell(f"There is no edos folder in {data}, so EDOS is not measured.")


def starter_accuracy(flaggers: Sequence[Flagger]) -> Iterator[Result]:
    """On model-labelled feedback by a writer who wrote none of the training sentences."""
    rows = list(
        csv.DictReader(
            FEEDBACK.read_text(encoding="utf-8").splitlines(), dialect="excel-tab", quoting=csv.QUOTE_NONE
        )
    )
    for flagger in flaggers:
        asked = [row for row in rows if row["question"] == flagger.question]
        found = highlight([row["text"] for row in asked], [flagger])
        right = sum(bool(flags) == (row["label"] == "Yes") for row, flags in zip(asked, found, strict=True))
        yield higher_is_better(f"starter_{flagger.question}", right / len(asked), 0.9, "accuracy")


def rates(flaggers: Sequence[Flagger]) -> Iterator[Result]:
    """Distinct sentences with names, masked and scored for three questions. Ours also explains flags."""
    chance = random.Random(0)
    suites = {text for question in starter.QUESTIONS for text, _ in starter.sentences(question, "suite")}
    texts = [templates.parse(text).render(*names.any_person(chance)) for text in sorted(suites)]
    highlight(["Ask Maria.", "Will said that Hope is bossy."], flaggers)
    start = time.process_time()
    ours = seconds(lambda: highlight(texts, flaggers)), time.process_time() - start

    python = presidio.with_transformers()
    command = [str(python), "-c", PROGRAM, str(presidio.spacy_pipeline())]
    theirs = json.loads(subprocess.check_output(command, input=json.dumps(texts), text=True))
    count = len(texts)
    yield higher_is_better("mask_and_score", count / ours[0], count / theirs[0], "sentences/s", 2)
    yield higher_is_better("mask_and_score_cpu", count / ours[1], count / theirs[1], "sentences/CPU-s", 2)


def edos(folder: Path) -> Iterator[Result]:
    """`evenhand train` on the official splits; then a retrain, with 200 of the dev texts as new labels."""
    train, dev, test = (
        trial.labelled(read_sheet((folder / name).read_bytes(), name))
        for name in ("train.csv", "dev.csv", "test.csv")
    )
    tell("Encoding EDOS takes a minute or two.")
    with tempfile.TemporaryDirectory() as scratch:
        cache = Path(scratch, "encodings.sqlite3")
        result = trial.run(train, test, log=lambda share, message: None, cache=cache)
        yield higher_is_better("edos_macro_f1", result.by_answer[1].macro_f1 or 0, 0.78, "macro-F1")

        # A training job starts from a frozen dataset, whose rows are masked already.
        rows = [*train, *dev[:NEW_LABELS]]
        answers = [result.answers.index(answer) for _, answer in rows]
        examples = Examples(model_input([text for text, _ in rows]), answers, [1.0] * len(rows))
        held = int(trial.VALIDATION_SHARE * len(rows))
        parts = examples.take(range(held, len(rows))), examples.take(range(held))
        took = seconds(lambda: fit(*parts, classes=2, seed=0, log=lambda share, message: None, cache=cache))
    yield lower_is_better("retrain_200_new_labels", took, 30, "s")
