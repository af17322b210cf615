"""Getting a model scored on gold and audited."""

from accounts.models import User
from audits.actions.auditing import ensure_audited, request_audit
from audits.queries import awaits_scores
from catalog.models import ModelVersion
from catalog.predict import preprocessing
from catalog.queries import current_score, gold_for
from jobs.actions import enqueue, ever_asked
from jobs.models import Job


def _ensure_scored(version: ModelVersion, actor: User | None) -> None:
    gold = gold_for(version)
    if gold is None or awaits_scores(version):
        return
    key = f"score:{version.pk}:{gold.pk}:{preprocessing(version)}"
    if (actor or not ever_asked(key)) and current_score(version) is None:
        enqueue(
            "retraining.handlers.score",
            {"version_id": version.pk, "gold_id": gold.pk},
            project=version.project,
            title=f"Score {str(version).lower()} of {version.question} on gold",
            key=key,
            topic=version.question.topic,
            actor=actor,
        )


def ensure_evaluated(version: ModelVersion) -> None:
    """Start whichever of the two is missing and has not been tried."""
    _ensure_scored(version, None)
    ensure_audited(version)


def evaluate_again(version: ModelVersion, *, actor: User) -> Job:
    job = request_audit(version, actor=actor)
    _ensure_scored(version, actor)
    return job
