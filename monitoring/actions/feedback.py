"""Taking in feedback and usage. Each is safe to send again. They are traffic, so the event log omits them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from django.db import transaction
from django.utils import timezone

from accounts.models import Project, User
from accounts.permissions import Permission, require
from catalog.bulk import chunks
from catalog.highlights import live_versions
from catalog.models import Question
from engine import sentences
from engine.errors import BadInput
from engine.learning.families import family_key
from engine.monitoring.weekly import score_bin
from monitoring import tickets
from monitoring.actions.serving import to_keep
from monitoring.counts import Counts, hold, week_of
from monitoring.models import Feedback, KeptText, Outcome, Receipt, Reporter

REPORTS = (Outcome.WRONGLY_FLAGGED, Outcome.MISSED)
UNNAMED = "unnamed"


@dataclass(frozen=True, kw_only=True)
class Happening:
    question: int
    key: str
    model: str
    company: str = ""
    at: datetime = field(default_factory=timezone.now)


@dataclass(frozen=True, kw_only=True)
class Usage(Happening):
    sentences: int
    flagged: int
    scores: Sequence[float] = ()


@dataclass(frozen=True, kw_only=True)
class Response(Happening):
    """Its `text` is kept, masked, only if the outcome is a report."""

    outcome: str
    text: str = ""


class Questions:
    """A project's questions by name, in any letter case."""

    def __init__(self, project: Project) -> None:
        self.named = {question.name.casefold(): question for question in project.questions.order_by("pk")}
        self.live = {version.question_id: str(version.number) for version in live_versions(project.pk)}

    def find(self, name: str) -> Question:
        if question := self.named.get(name.casefold()):
            return question
        known = ", ".join(question.name for question in self.named.values()) or "none yet"
        raise BadInput(f"This project has no question of that name. It has: {known}.")

    def model(self, question: Question) -> str:
        return self.live.get(question.pk, UNNAMED)


def answer_highlight(
    project: Project, highlight_id: str, outcome: str, *, text: str = "", actor: User
) -> bool:
    """Record what a user made of a highlight, replacing what they said before. Says whether it was news."""
    ticket, reported = tickets.read(project.pk, highlight_id), ""
    if text and outcome in REPORTS:
        # Of a whole review, only the sentence that was flagged is kept.
        candidates = [text, *(text[start:end] for start, end in sentences.split(text))]
        reported = next(filter(ticket.is_for, candidates), "")
        if not reported:
            raise BadInput("The text does not hold the sentence that was highlighted. Send it unchanged.")
    response = Response(
        question=ticket.question,
        key=tickets.seal("highlight", ticket.nonce),
        model=ticket.model,
        company=ticket.company,
        outcome=outcome,
        text=reported,
    )
    return bool(take_in(project, [response], actor=actor))


def report_missed(project: Project, question: str, text: str, *, company: str = "", actor: User) -> bool:
    questions = Questions(project)
    asked = questions.find(question)
    model = questions.model(asked)
    key = tickets.seal("missed", model, company, text.split())
    response = Response(
        question=asked.pk, key=key, model=model, company=company, outcome=Outcome.MISSED, text=text
    )
    return bool(take_in(project, [response], actor=actor))


def take_in(project: Project, events: Sequence[Usage | Response], *, actor: User) -> int:
    """Count events, all or none, and return how many were news. Their questions must be the project's."""
    require(actor, Permission.ADMINISTER, project)
    latest = {(event.question, event.key): event for event in sorted(events, key=lambda event: event.at)}
    usage, responses = defaultdict(list), defaultdict(list)
    for event in latest.values():
        if isinstance(event, Usage):
            usage[event.question].append(event)
        else:
            responses[event.question].append(event)
    kept = _reports(project, [response for some in responses.values() for response in some])
    counts = Counts()
    with transaction.atomic():
        hold([*usage, *responses])
        news = sum(_count_usage(question, some, counts) for question, some in usage.items())
        for question, some in responses.items():
            fresh, changed, outdated = _count_responses(question, some, counts)
            news += len(fresh) + len(changed)
            _take_back(question, changed)
            _keep(question, {key: text for key, text in kept[question].items() if key not in outdated})
        counts.save()
    return news


def _reports(project: Project, responses: Sequence[Response]) -> dict[int, dict[str, KeptText]]:
    """The masked texts, by question and by their feedback's key."""
    reports = [response for response in responses if response.text and response.outcome in REPORTS]
    for version in live_versions(project.pk) if reports else ():
        if not version.of_text and any(report.question == version.question_id for report in reports):
            raise BadInput(f"{version.question} is asked of {version.item_kind}s, so it takes no text.")
    texts = to_keep([report.text for report in reports], project.pk) if reports else []
    kept: dict[int, dict[str, KeptText]] = defaultdict(dict)
    for report, text in zip(reports, texts, strict=True):
        kept[report.question][report.key] = KeptText(
            question_id=report.question,
            kind=KeptText.Kind.REPORT,
            family=family_key(text),
            text=text.strip(),
            should_flag=report.outcome == Outcome.MISSED,
        )
    return kept


def _reporter(question: int, key: str) -> str:
    return tickets.seal("reporter", question, key)


def _keep(question: int, reports: Mapping[str, KeptText]) -> None:
    KeptText.objects.bulk_create(reports.values(), ignore_conflicts=True)
    unbatched = KeptText.objects.filter(question=question, kind=KeptText.Kind.REPORT, item=None)
    for keys in chunks(reports):
        texts = unbatched.filter(family__in={reports[key].family for key in keys})
        ids = dict(texts.order_by("pk").select_for_update().values_list("family", "pk"))
        reporters = [
            Reporter(text_id=ids[reports[key].family], key=_reporter(question, key))
            for key in keys
            if reports[key].family in ids
        ]
        Reporter.objects.bulk_create(reporters, ignore_conflicts=True)


def _take_back(question: int, keys: Sequence[str]) -> None:
    """Erase the texts that nobody reports any more. One that is in a batch stays with its labels."""
    for some in chunks(keys):
        gone = Reporter.objects.filter(key__in=[_reporter(question, key) for key in some])
        unbatched = KeptText.objects.filter(pk__in=gone.values("text"), item=None)
        texts = list(unbatched.order_by("pk").select_for_update().values_list("pk", flat=True))
        gone.delete()
        KeptText.objects.filter(pk__in=texts, reporters=None).delete()


def _count_usage(question: int, events: Sequence[Usage], counts: Counts) -> int:
    receipts, seen = Receipt.objects.filter(question=question), set[str]()
    for keys in chunks(event.key for event in events):
        seen.update(receipts.filter(key__in=keys).values_list("key", flat=True))
    fresh = [event for event in events if event.key not in seen]
    for event in fresh:
        key = (question, week_of(event.at), event.model)
        counts.tallies[*key, event.company].update(sentences=event.sentences, flagged=event.flagged)
        for score in event.scores:
            counts.scores[*key, score_bin(score)]["sentences"] += 1
    Receipt.objects.bulk_create(Receipt(question_id=question, key=event.key) for event in fresh)
    return len(fresh)


def _count_responses(
    question: int, events: Sequence[Response], counts: Counts
) -> tuple[list[str], list[str], set[str]]:
    """The keys of those that are new, of those that change an outcome, and of those that came too late to."""
    stored: dict[str, Feedback] = {}
    for keys in chunks(event.key for event in events):
        stored.update((row.key, row) for row in Feedback.objects.filter(question=question, key__in=keys))
    fresh, changed, outdated = [], [], set()
    for event in events:
        row = stored.get(event.key)
        if row is None:
            fields = {name: getattr(event, name) for name in ("key", "model", "company", "at")}
            fresh.append(row := Feedback(question_id=question, **fields))
        elif row.outcome == event.outcome:
            continue
        elif event.at < row.at:
            outdated.add(event.key)
            continue
        else:
            counts.tallies[question, week_of(row.at), row.model, row.company][row.outcome] -= 1
            changed.append(row)
        row.outcome, row.at = event.outcome, event.at
        counts.tallies[question, week_of(row.at), row.model, row.company][row.outcome] += 1
    Feedback.objects.bulk_create(fresh)
    Feedback.objects.bulk_update(changed, ["outcome", "at"], batch_size=200)
    return [row.key for row in fresh], [row.key for row in changed], outdated
