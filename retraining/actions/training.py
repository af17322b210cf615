from accounts.errors import Refused
from accounts.models import User
from accounts.permissions import Permission, require
from annotation.models import Gate, Label
from catalog.models import Dataset, Purpose, Question
from catalog.predict import masker_hash
from jobs.actions import enqueue
from jobs.models import Job


def assembly_lane(question: Question) -> str:
    """A project's freezes take turns: one must not train on a family while another reserves it."""
    return f"assembly:{question.project_id}"


def freeze(question: Question, *, trial: bool = False, actor: User) -> Job:
    """Freeze the gated labels as a dataset; or all labels, as a trial that can never be promoted."""
    require(actor, Permission.ADMINISTER, question.project)
    gates = question.gates.filter(batch__purpose=Purpose.TRAINING)
    if trial and not Label.objects.filter(gate__in=gates).exists():
        raise Refused("There are no labels yet. Upload some, or label some texts.")
    if not trial and not gates.filter(state=Gate.State.OPEN).exists():
        raise Refused(
            "No batch of training texts has passed the gate. Until one does, you can freeze a trial."
        )
    return enqueue(
        "retraining.handlers.freeze",
        {"question_id": question.pk, "trial": trial},
        project=question.project,
        title=f"Freeze a {'trial ' if trial else ''}dataset for {question}",
        key=f"freeze:{question.pk}:{trial}",
        lane=assembly_lane(question),
        topic=question.topic,
        actor=actor,
    )


def train(dataset: Dataset, *, actor: User) -> Job:
    require(actor, Permission.ADMINISTER, dataset.project)
    if dataset.kind != Dataset.Kind.TRAINING:
        raise Refused("A gold set is for scoring. Freeze a dataset to train on.")
    if dataset.preprocessing != masker_hash():
        raise Refused("Name masking has changed since this dataset was frozen. Freeze a new one.")
    return enqueue(
        "retraining.handlers.train",
        {"dataset_id": dataset.pk},
        project=dataset.project,
        title=f"Train a model for {dataset.question} on {str(dataset).lower()}",
        key=f"train:{dataset.pk}",
        topic=dataset.question.topic,
        actor=actor,
    )
