"""Stored models as `engine.highlighting` takes them. Import this where it is used: it loads ML libraries."""

from accounts.errors import Refused
from catalog import predict
from catalog.models import ModelVersion
from engine.highlighting import Flagger
from engine.language.masking import model_input


def flagger(version: ModelVersion) -> Flagger:
    """It gives each sentence the score that `predict` gives it."""
    if version.outside:
        raise Refused(f"{version} for {version.question} runs outside Evenhand, so it cannot highlight.")
    question, classifier = version.question, predict._load(version.file, version.sha256)
    return Flagger(question.name, classifier, question.flagged, model_input if version.masks else list)
