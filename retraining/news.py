"""What changes under a dataset, besides its labels."""

from annotation.models import Label
from annotation.queries.groups import regrouped_since
from catalog.features import extraction_lane
from catalog.models import Dataset, Extraction, Item, Question, Recording
from jobs.models import Job
from jobs.queries import active_jobs


def extracting(question: Question) -> Job | None:
    """The job that has yet to measure some of the question's rated recordings."""
    lane = extraction_lane(question.project_id)
    if job := next((job for job in active_jobs(question.project) if job.lane == lane), None):
        rated = Label.objects.filter(gate__question=question).values("item")
        if Recording.objects.filter(item__in=rated, extractions=None, problem="").exists():
            return job
    return None


def news_for(dataset: Dataset) -> str:
    if regrouped_since(dataset):
        return f"The project's groups have changed since {str(dataset).lower()} was frozen."
    if dataset.item_kind == Item.Kind.RECORDING:
        labelled = Label.objects.filter(gate__question=dataset.question, gate__state="open").values("item")
        if Extraction.objects.filter(
            created_at__gt=dataset.created_at, recording__item__in=labelled
        ).exists():
            return f"Features have been extracted or corrected since {str(dataset).lower()} was frozen."
    return ""
