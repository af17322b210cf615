import re
from collections.abc import Sequence
from itertools import groupby

from django.db import transaction

from accounts.errors import Refused
from accounts.events import record
from accounts.locks import locked
from accounts.models import Project, User
from accounts.permissions import Permission, require
from catalog.models import Guideline, Question
from catalog.rubrics import Dimension, checked, joined
from engine.formats import fold

MOST_ANSWERS = 9


def _check(question: Question) -> None:
    answers = question.answers
    if not 2 <= len(answers) <= MOST_ANSWERS:
        raise Refused(f"A question needs from 2 to {MOST_ANSWERS} answers, one for each number key.")
    if len({fold(answer) for answer in answers}) < len(answers):
        raise Refused("Two of the answers are the same. Give each a name of its own.")
    if not set() < set(question.flagged) < set(range(len(answers))):
        raise Refused("At least one answer must count as a flag, and at least one must not.")
    if question.consensus not in Question.Consensus.values:
        raise Refused(f"The rules for consensus are: {', '.join(Question.Consensus.values)}.")
    if question.consensus == Question.Consensus.MEDIAN and question.order is None:
        raise Refused("A median needs levels on a scale. Choose the majority or Dawid-Skene.")
    if question.project.questions.filter(name__iexact=question.name).exclude(pk=question.pk).exists():
        raise Refused(f"This project already has a question named {question.name}.")


@transaction.atomic
def create_question(
    project: Project,
    *,
    name: str,
    prompt: str,
    kind: str,
    answers: Sequence[str],
    flagged: Sequence[int],
    guideline: str,
    rubric: Sequence[Dimension] = (),
    consensus: str = Question.Consensus.MAJORITY,
    actor: User,
) -> Question:
    require(actor, Permission.ADMINISTER, project)
    question = Question(
        project=locked(project),
        name=name,
        prompt=prompt,
        kind=kind,
        answers=list(answers),
        flagged=list(flagged),
        consensus=consensus,
    )
    _check(question)
    question.save()
    question.guidelines.create(version=1, text=guideline, rubric=checked(rubric, answers), author=actor)
    record(actor, "question.created", question, f"Created the question {name}.")
    return question


@transaction.atomic
def reword_question(
    question: Question, *, name: str, prompt: str, answers: Sequence[str], actor: User
) -> None:
    """Rename a question and its answers. Every label keeps its meaning."""
    require(actor, Permission.ADMINISTER, question.project)
    locked(question.project)
    before = list(question.answers)
    places = {fold(answer): place for place, answer in enumerate(before)}
    moved = any(places.get(fold(answer), place) != place for place, answer in enumerate(answers))
    if len(answers) != len(before) or moved:
        raise Refused("Moving an answer would change what its labels mean. Rename it, or add a new question.")
    question.name, question.prompt, question.answers = name, prompt, list(answers)
    _check(question)
    question.save(update_fields=["name", "prompt", "answers"])
    renamed = "".join(f" {old} is now {new}." for old, new in zip(before, answers, strict=True) if old != new)
    record(actor, "question.reworded", question, f"Reworded the question {name}.{renamed}")


@transaction.atomic
def choose_consensus(question: Question, rule: str, *, actor: User) -> None:
    """Settle unruled items by another rule from now on. No gate changes, nor anything that is frozen."""
    require(actor, Permission.STEER, question.project)
    stored = locked(question)
    if stored.consensus != rule:
        before, stored.consensus = stored.get_consensus_display(), rule
        _check(stored)
        stored.consensus_changes += 1
        stored.save(update_fields=["consensus", "consensus_changes"])
        summary = f"Changed the consensus of {question} from {before} to {stored.get_consensus_display()}."
        record(actor, "question.consensus", question, summary)
    question.consensus, question.consensus_changes = stored.consensus, stored.consensus_changes


@transaction.atomic
def revise_guideline(
    question: Question, text: str | None = None, *, rubric: Sequence[Dimension] | None = None, actor: User
) -> Guideline:
    """A new version, unless its words are those of the latest. A part that is not given stays as it is."""
    require(actor, Permission.GUIDE, question.project)
    latest = locked(question).guideline
    revised = Guideline(
        question=question,
        version=latest.version + 1,
        text=latest.text if text is None else text,
        rubric=latest.rubric if rubric is None else checked(rubric, question.answers),
        author=actor,
    )
    if revised.words == latest.words:
        return latest
    revised.save()
    part = "rubric" if text is None else "guideline"
    record(
        actor,
        "guideline.revised",
        question,
        f"Revised the {part} of {question} to version {revised.version}.",
    )
    return revised


def add_merged(question: Question, *, name: str, levels: Sequence[str], actor: User) -> Question:
    """The question's next version, for an action that has checked its permission and will carry the labels.

    `levels` names what each present level becomes. Neighbours that are given one name are merged.
    """
    places = merged_places(question, levels)
    members = [[old for old, new in enumerate(places) if new == at] for at in range(places[-1] + 1)]
    partly = [at for at, old in enumerate(members) if set(old) & set(question.flagged)]
    wholly = [at for at, old in enumerate(members) if set(old) <= set(question.flagged)]
    merged = Question(
        project=question.project,
        name=name,
        prompt=question.prompt,
        kind=question.kind,
        answers=[levels[old[0]] for old in members],
        flagged=partly if len(partly) < len(members) else wholly or partly[-1:],
        consensus=question.consensus,
        merged_from=question,
    )
    _check(merged)
    merged.save()
    latest = question.guideline
    renamed = {old: merged.answers[at] for old, at in zip(question.answers, places, strict=True)}
    # A quoted ruling must name a level that still exists.
    ruled = re.compile(rf"(?<=” → )({'|'.join(map(re.escape, renamed))})(?=\.)")
    merged.guidelines.create(
        version=latest.version + 1,
        text=ruled.sub(lambda found: renamed[found[0]], latest.text),
        rubric=[joined(row, members) for row in latest.rubric],
        author=actor,
    )
    return merged


def merged_places(question: Question, levels: Sequence[str]) -> list[int]:
    """Each present level's place on the merged scale."""
    if question.order is None:
        raise Refused("Only the levels of a scale can be merged.")
    names = [fold(level) for level in levels]
    if len(names) != len(question.answers) or not all(names):
        raise Refused(f"Say what each of these becomes: {', '.join(question.answers)}.")
    runs = [name for name, _ in groupby(names)]
    if len(set(runs)) < len(runs):
        raise Refused("Only neighbouring levels can be merged, or the scale would lose its order.")
    if len(runs) == len(names):
        raise Refused("Give two neighbouring levels the same name to merge them.")
    if len(runs) < 2:
        raise Refused("A scale needs at least two levels.")
    return [runs.index(name) for name in names]
