"""Highlighting for production. What is kept of it is counts, and a masked sample where an admin opted in."""

import random
import re
from collections.abc import Collection, Sequence
from typing import Any

from django.utils import timezone

from accounts.errors import Refused
from accounts.models import Project
from catalog.highlights import highlights, live_versions, masked, served_here
from catalog.models import ModelVersion
from engine.errors import BadInput
from engine.learning.families import family_key
from engine.monitoring.weekly import score_bin
from monitoring import tickets
from monitoring.counts import Counts, save_soon, week_of
from monitoring.models import KeptText, Policy

_CONTACTS = {
    "[email]": re.compile(r"(?<![\w.+'-])[\w.+'-]++@[\w-]++(?:\.[\w-]++)+"),
    "[link]": re.compile(r"(?i)\b(?:https?://|www\.)\S*[^\s.,;:!?)]"),
    "[number]": re.compile(r"\+?\(?\d(?:[ ().-]{0,2}\d){6,}"),
}


def to_keep(texts: Sequence[str], project_id: int) -> list[str]:
    """Without names, and without the addresses and long numbers that would give a person away as surely."""
    for stand_in, pattern in _CONTACTS.items():
        texts = [pattern.sub(stand_in, text) for text in texts]
    return masked(texts, project_id)


def models_for(project: Project, questions: Collection[str] = ()) -> list[ModelVersion]:
    """The live models of the questions named, or of all. An answer from none would read as a clean text."""
    live = [version for version in live_versions(project.pk) if served_here(version)]
    if not live and any(not version.of_text for version in live_versions(project.pk)):
        raise Refused("This project's live models read rows of features, not text. Send those to predict.")
    if not live:
        raise Refused("This project has no live model that Evenhand serves. Promote one first.")
    by_name = {version.question.name.casefold(): version for version in live}
    wanted = dict.fromkeys(name.strip().casefold() for name in questions)
    if wanted.keys() - by_name.keys():
        names = ", ".join(version.question.name for version in live)
        raise BadInput(f"One of those questions has no live model that highlights. These do: {names}.")
    return [by_name[name] for name in wanted] or live


def serve(
    project: Project, texts: Sequence[str], *, company: str = "", questions: Collection[str] = ()
) -> dict[str, Any]:
    versions = models_for(project, questions)
    week, counts, results = week_of(timezone.now()), Counts(), []
    sentences: list[str] = []
    for text, answers in zip(texts, highlights(versions, texts), strict=True):
        flags = []
        for version, found in answers:
            key, sentence = (version.question_id, week, str(version.number)), text[found.start : found.end]
            counts.tallies[*key, company].update(sentences=1, flagged=found.flagged)
            counts.scores[*key, score_bin(found.score)]["sentences"] += 1
            if version is versions[0]:
                sentences.append(sentence)
            if found.flagged:
                flags.append(
                    {
                        "id": tickets.issue(version, company, sentence),
                        **_described(version),
                        "answer": version.question.answers[found.answer],
                        "start": found.start,
                        "end": found.end,
                        "text": sentence,
                        "score": found.score,
                        "words": [vars(word) for word in found.words],
                    }
                )
        results.append({"highlights": flags})
    counts.samples = sample(project, sentences, versions)
    save_soon(counts)
    return {"results": results, "models": [_described(version) for version in versions]}


def sample(project: Project, sentences: Sequence[str], versions: Sequence[ModelVersion]) -> list[KeptText]:
    share = Policy.of(project).sample_percent / 100
    drawn = [sentence for sentence in sentences if random.random() < share]
    return [
        KeptText(question=version.question, kind=KeptText.Kind.SAMPLE, family=family_key(text), text=text)
        for text in (to_keep(drawn, project.pk) if drawn else ())
        for version in versions
    ]


def _described(version: ModelVersion) -> dict[str, Any]:
    return {"question": version.question.name, "model_version": version.number}
