"""The demo's story, told through the same actions and jobs as any project's."""

from collections.abc import Callable
from contextlib import suppress

from accounts.errors import Refused
from accounts.models import Role
from annotation.actions.uploads import upload
from annotation.models import Gate, Origin
from audits.actions.mismatches import send_to_labelling
from audits.queries import findings
from catalog.models import Dataset, Purpose, Question
from evenhand.demo import cast, rated, raters, texts, traffic
from jobs.actions import enqueue, ever_asked
from jobs.models import ACTIVE, Job
from jobs.run import Run
from retraining.actions import training
from retraining.actions.releases import register_baseline

LEFT_FOR_THE_VISITOR = 8
# Where the training sentences are cut into the first batch and the three that the story ends with.
FIRST, FRESH, NOISY, LAST = 800, 870, 940, 1000


def _upload(
    question: Question, name: str, purpose: str, sentences: list[tuple[str, int]], **slips: float
) -> Gate:
    sheet = raters.sheet(sentences, slips)
    admin = cast.member(Role.ADMIN)
    return upload(
        question, sheet, name=name, purpose=purpose, raters=2, origin=Origin.SIMULATION, actor=admin
    ).gates[0]


def begin(run: Run, question: Question) -> None:
    from evenhand.demo import legacy

    run.report(0.1, "Training a legacy model on skewed reviews, without masking.")
    sentences = texts.sentences("training")[:FIRST]
    classifier = legacy.train(sentences)
    run.report(0.8, "Uploading model-written sentences with simulated raters' labels.")
    with run.finishing():
        _upload(question, "Autumn reviews", Purpose.TRAINING, sentences, **raters.SLIPS)
        _upload(question, "Gold sentences", Purpose.GOLD, texts.sentences("gold"), **raters.SLIPS)
        _upload(question, "Audit sentences", Purpose.AUDIT, texts.sentences("suite"), **raters.SLIPS)
        register_baseline(question, classifier, legacy.DESCRIPTION, actor=cast.member(Role.ADMIN))


def repair(run: Run, question: Question) -> None:
    run.report(
        0.2, "The manager sends one finding's mismatches to labelling, and simulated raters label them."
    )
    with run.finishing():
        first = findings(question).first()
        if first and first.waiting:
            raters.label(send_to_labelling(first, actor=cast.member(Role.MANAGER)), texts.answers(), leave=0)
        training.freeze(question, actor=cast.member(Role.ADMIN))


def retrain(run: Run, question: Question) -> None:
    with run.finishing():
        dataset = question.datasets.filter(kind=Dataset.Kind.TRAINING, trial=False).latest("pk")
        training.train(dataset, actor=cast.member(Role.ADMIN))
        sentences = texts.sentences("training")
        _upload(question, "Winter reviews", Purpose.TRAINING, sentences[FIRST:FRESH], **raters.SLIPS)
        _upload(question, "Agency reviews", Purpose.TRAINING, sentences[FRESH:NOISY], a=0.02, b=0.03, d=0.3)
        _label(_upload(question, "Spring reviews", Purpose.TRAINING, sentences[NOISY:LAST]))


def _label(gate: Gate) -> None:
    raters.label(gate, texts.answers(), leave=LEFT_FOR_THE_VISITOR)


CHAPTERS: dict[str, tuple[str, Callable[[Run, Question], None]]] = {
    "begin": ("Demo: bring in the labels and a legacy model", begin),
    "repair": ("Demo: label the mismatches", repair),
    "retrain": ("Demo: retrain, and leave work for each role", retrain),
    "traffic": ("Demo: simulate production traffic", traffic.simulate),
    "rate": ("Demo: bring in simulated speakers and their ratings", rated.rate),
    "compare": ("Demo: train on the ratings, and compare mitigation methods", rated.compare),
}


def play(run: Run, chapter: str, question_id: int) -> None:
    CHAPTERS[chapter][1](run, Question.objects.get(pk=question_id))


def sweep() -> None:
    """The two projects' stories run side by side."""
    if question := cast.question():
        _advance(question, ["begin", "repair", "retrain", "traffic"], _label)
    if question := cast.rated_question():
        _advance(question, ["rate", "compare"], rated.label)


def _advance(question: Question, chapters: list[str], label: Callable[[Gate], None]) -> None:
    """Start each chapter once all work before it is done; after the last, help with the visitor's batches."""
    jobs = question.project.jobs
    if chapter := next((name for name in chapters if not ever_asked(f"demo:{name}")), None):
        if not jobs.exclude(state=Job.State.DONE).exists() and _evaluated(question):
            enqueue(
                "evenhand.demo.story.play",
                {"chapter": chapter, "question_id": question.pk},
                project=question.project,
                title=CHAPTERS[chapter][0],
                key=f"demo:{chapter}",
                topic=question.topic,
                actor=None,
            )
    elif not jobs.filter(state__in=ACTIVE, key__startswith="demo:").exists():
        for gate in question.gates.filter(state="labelling").order_by("pk"):
            if not gate.labels.filter(rater__user=cast.member(cast.RATERS[0])).exists():
                # A batch that is assigned to others, calibrated or asks several questions is left to people.
                with suppress(Refused):
                    label(gate)


def _evaluated(question: Question) -> bool:
    return not question.versions.filter(audits=None).exists()
