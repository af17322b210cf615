"""Storing an uploaded file, whole or not at all."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db import transaction
from django.template.defaultfilters import pluralize

from accounts.errors import Refused
from accounts.events import record
from accounts.locks import locked
from accounts.models import User
from accounts.permissions import Permission, require
from annotation.actions import admitting, batches
from annotation.actions.gate import check, reopen
from annotation.actions.imported import answer_indexes, store_labels
from annotation.actions.making_way import making_way
from annotation.models import Gate, Intake, Origin, Ruling
from annotation.queries.standing import standing
from catalog.bulk import insert
from catalog.items import Draft, draft_item, store_items
from catalog.models import Purpose, Question
from engine.errors import BadInput
from engine.formats import Part, Sheet, Vote

ALREADY_HERE = "were already here"


@dataclass
class Uploaded:
    """`gates` is empty when the texts were only kept for later."""

    gates: list[Gate] = field(default_factory=list)
    noun: str = "text"
    items: int = 0
    labels: int = 0
    skipped: Counter[str] = field(default_factory=Counter)

    @property
    def summary(self) -> str:
        texts, labels = f"{self.items:,} {self.noun}{pluralize(self.items)}", f"label{pluralize(self.labels)}"
        added = f"Added {texts} and {self.labels:,} {labels}."
        return " ".join([added, *(f"{count:,} {why}." for why, count in self.skipped.items() if count)])


@dataclass
class _Placed:
    """A file's rows as one question sees them. A row that it has met may have a gate for its labels."""

    new: list[int] = field(default_factory=list)
    homes: dict[int, Gate | None] = field(default_factory=dict)
    barred: Counter[str] = field(default_factory=Counter)


def upload(question: Question, sheet: Sheet, *, purpose: str, actor: User, **options: Any) -> Uploaded:
    """Add a file's texts or table rows. `options` are those of `admit`."""
    require(actor, Permission.ADMINISTER, question.project)
    if sheet.recordings:
        raise BadInput("This export is of recordings, which it does not hold. Restore a backup to move them.")
    if any(not entry.text and entry.values is None for entry in sheet.items):
        raise BadInput(
            "The file has no column of texts. Say which column holds them, or name it `text`. "
            "For table rows, say which columns are features."
        )
    drafts = [draft_item(entry, _stricter(entry.purpose, purpose)) for entry in sheet.items]
    with making_way(len(drafts) + len(sheet.votes)), transaction.atomic():
        locked(question.project)
        admitting.keep_groups_from_features(question.project, sheet.groups, sheet.features)
        result = admit(question, sheet, drafts, purpose=purpose, actor=actor, **options)
        if not result.gates and not result.items:
            reason = batches.IN_A_SHUT_BATCH if result.skipped[batches.IN_A_SHUT_BATCH] else ALREADY_HERE
            raise Refused(f"Nothing was added: the file's rows {reason}.")
    return result


def admit(
    question: Question,
    sheet: Sheet,
    drafts: Sequence[Draft],
    *,
    name: str,
    purpose: str,
    raters: int,
    origin: str = Origin.IMPORT,
    into: Gate | None = None,
    also: Sequence[Question] = (),
    queue: bool = True,
    actor: User,
) -> Uploaded:
    """Add items, with the sheet's labels, to new batches or to the batch `into`. Lock the project first.

    Labelled items go straight to the gate, and the others to `raters` linguists each, who answer the
    questions in `also` in the same reading. Without `queue` those wait until a batch is built from them.

    Evidence only accumulates: an item that has been asked about stays in its batch, which another rater's
    labels may join while it is shut. So leaving rows out of a file and uploading it again opens nothing.
    """
    project, questions = question.project, batches.asked_together(question, also)
    if not queue and (purpose != Purpose.TRAINING or into or also):
        raise Refused("Only training items can be kept for later. Choose their questions with each batch.")
    if into and (also or len(sheet.parts) > 1):
        raise Refused("Items that join a batch take its questions, and cannot come from several batches.")
    answers = answer_indexes(question, [*sheet.votes, *sheet.rulings])
    voted = {vote.item for vote in sheet.votes}
    admitting.refuse_other_kinds(questions, drafts)
    growing = batches.growing(into) if into else []
    placed = {each: _place(each, drafts) for each in questions}
    own = placed[question]
    wanted = {row for rows in placed.values() for row in rows.new}
    before = project.items.count() if not queue else 0
    ids = store_items(project, {row: drafts[row] for row in sorted({*wanted, *own.homes})}, adopt=wanted)
    admitting.state_sources(project, sheet.sources)
    started: list[Gate] = []

    def start(asked: Sequence[Question], title: str, meant_for: str) -> Gate:
        gate = into or batches.start_batch(
            asked[0], also=asked[1:], name=title[:300], purpose=meant_for, raters=raters, actor=actor
        )
        started.extend(growing or gate.batch.gates.all())
        return gate

    gates: dict[tuple[str, int], Gate] = {}
    for key, members in _labelled_parts(sheet, set(own.new)).items():
        part = sheet.parts.get(key, Part("", ""))
        gate = start([question], part.name or name, _stricter(part.purpose, purpose))
        batches.add_items(gate.batch, [ids[row] for row in members])
        gates |= {(key, row): gate for row in members}
    for (asked, meant_for), rows in _unlabelled(placed, voted, drafts).items() if queue else ():
        gate = start(asked, name + " (unlabelled rows)" * bool(voted), meant_for)
        batches.queue_items(gate.batch, [ids[row] for row in rows])

    def gate_for(vote: Vote) -> Gate | None:
        return gates.get((vote.part, vote.item)) or own.homes.get(vote.item)

    labels = store_labels(
        question,
        [(vote, home) for vote in sheet.votes if (home := gate_for(vote))],
        ids=ids,
        answers=answers,
        origin=origin,
        known=[ids[row] for row, home in own.homes.items() if home and row in voted],
    )
    ruled = [(gates[r.part, r.item], r) for r in sheet.rulings if (r.part, r.item) in gates]
    insert(Ruling, ("gate", "item", "answer"), [(g.pk, ids[r.item], answers[r.answer]) for g, r in ruled])
    labelled, settled = Counter(label.gate for label in labels), Counter(gate.pk for gate, _ in ruled)
    Intake.objects.bulk_create(
        Intake(gate_id=pk, labels=labelled[pk], rulings=settled[pk]) for pk in labelled + settled
    )

    added = len(wanted) if queue else max(project.items.count() - before, len(wanted & voted))
    gained = {label.item for label in labels}
    result = Uploaded(noun=drafts[0].kind, items=added, labels=len(labels), skipped=own.barred)
    result.skipped[ALREADY_HERE] += len(wanted) - added
    result.skipped[ALREADY_HERE] += sum(ids[row] not in gained for row in own.homes if row not in wanted)
    changed = {*started, *(home for home in own.homes.values() if home and home.pk in labelled)}
    result.gates = sorted(changed, key=lambda gate: gate.pk)
    if changed or added:
        subject = result.gates[0] if changed else question
        record(actor, "file.uploaded", subject, f"Uploaded {name} to {question}. {result.summary}")
    for gate in result.gates:
        reopen(gate)
        check(gate, actor=actor)
        gate.refresh_from_db()
    return result


def _stricter(in_the_file: str, chosen: str) -> str:
    """A text that was exported as gold or as a template does not come back for training."""
    return in_the_file if in_the_file in ("gold", "audit") else str(chosen)


def _place(question: Question, drafts: Sequence[Draft]) -> _Placed:
    known, placed = standing(question, (draft.family for draft in drafts)), _Placed()
    seen = set()
    for row, draft in enumerate(drafts):
        if draft.key in known.asked:
            placed.homes[row] = known.asked[draft.key]
        elif draft.family in known.failed:
            placed.barred[batches.IN_A_SHUT_BATCH] += 1
        elif draft.family in known.redeemed or draft.key in seen:
            placed.barred[ALREADY_HERE] += 1
        else:
            placed.new.append(row)
            seen.add(draft.key)
    return placed


def _labelled_parts(sheet: Sheet, new: set[int]) -> dict[str, set[int]]:
    """The new rows that have labels, by the batch that they were exported from, oldest first."""
    parts: dict[str, set[int]] = {key: set() for key in ["", *sheet.parts]}
    for vote in sheet.votes:
        if vote.item in new:
            parts[vote.part].add(vote.item)
    # Padding sorts batches' numbers by their value, whatever the order of the file's rows.
    return {key: parts[key] for key in sorted(parts, key=lambda key: key.zfill(20)) if parts[key]}


def _unlabelled(
    placed: dict[Question, _Placed], voted: set[int], drafts: Sequence[Draft]
) -> dict[tuple[tuple[Question, ...], str], list[int]]:
    """The rows for linguists, by the questions that they lack and their purpose.

    The file's labels answer the first question alone.
    """
    questions = list(placed)
    lacking: dict[int, tuple[int, ...]] = defaultdict(tuple)
    for number, rows in enumerate(placed.values()):
        for row in rows.new:
            if number or row not in voted:
                lacking[row] += (number,)
    groups = defaultdict(list)
    for row, numbers in lacking.items():
        groups[numbers, drafts[row].purpose].append(row)
    return {(tuple(questions[n] for n in numbers), use): rows for (numbers, use), rows in groups.items()}
