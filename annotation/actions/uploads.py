"""Storing an uploaded file, whole or not at all."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from django.db import transaction

from accounts.errors import Refused
from accounts.events import record
from accounts.locks import locked
from accounts.models import Project, User
from accounts.permissions import Permission, require
from annotation.actions import batches
from annotation.actions.gate import check, reopen
from annotation.models import Batch, Gate, Label, Origin, Rater, Ruling
from annotation.queries.history import may_grow
from catalog.items import draft_item, store_items
from catalog.models import Item, Question
from engine.errors import BadInput
from engine.formats import Sheet, Vote, fold

# Fewer identical labels than this can be chance, and are too few to open a gate.
FEWEST_COPIED = 20
ALREADY_HERE = "were already here"
IN_A_SHUT_BATCH = (
    "repeat texts of a batch whose gate is shut, and can only be labelled again in a fresh round"
)


@dataclass
class Uploaded:
    gates: list[Gate] = field(default_factory=list)
    items: int = 0
    labels: int = 0
    skipped: Counter[str] = field(default_factory=Counter)

    @property
    def summary(self) -> str:
        added = f"Added {self.items:,} texts and {self.labels:,} labels."
        return " ".join([added, *(f"{count:,} {why}." for why, count in self.skipped.items())])


def upload(
    question: Question,
    sheet: Sheet,
    *,
    name: str,
    purpose: str,
    raters: int,
    origin: str = Origin.IMPORT,
    into: Gate | None = None,
    actor: User,
) -> Uploaded:
    """Add a file's texts to new batches, or to the batch `into`.

    Labelled texts go straight to the gate, and the others to `raters` linguists each. Evidence only
    accumulates: a text that has been asked about stays in its batch, which another rater's labels may join
    while it is shut. So leaving rows out of a file and uploading it again opens nothing.
    """
    require(actor, Permission.ADMINISTER, question.project)
    if any(not entry.text for entry in sheet.items):
        raise BadInput("The file has no column of texts. Name that column `text` and upload it again.")
    answers = _answer_indexes(question, [*sheet.votes, *sheet.rulings])
    drafts = [draft_item(question.project, entry, purpose) for entry in sheet.items]
    voted = {vote.item for vote in sheet.votes}

    with transaction.atomic():
        locked(question.project)
        if into and not may_grow(into := locked(into)):
            raise Refused("Texts can only be added to a batch that is shut for want of them.")
        result = Uploaded()
        homes, new = _place(question, drafts, result.skipped)
        for row, home in homes.items():
            if row not in voted or home is None:
                result.skipped[ALREADY_HERE] += 1
        ids = store_items(question.project, {row: drafts[row] for row in [*new, *homes]}, adopt=new)
        gates = {row: home for row, home in homes.items() if home and row in voted}

        labelled, unlabelled = [row for row in new if row in voted], [row for row in new if row not in voted]
        for rows, add, suffix in (
            (labelled, batches.add_items, ""),
            (unlabelled, batches.queue_items, " (unlabelled rows)" if labelled else ""),
        ):
            if rows:
                gate = into or batches.start_batch(
                    question, name=name + suffix, purpose=purpose, raters=raters, actor=actor
                )
                add(gate.batch, [ids[row] for row in rows])
                gates |= dict.fromkeys(rows, gate)

        labels = _new_labels(question.project, sheet.votes, gates, ids, answers, origin)
        _refuse_copies(labels)
        Label.objects.bulk_create(labels)
        Ruling.objects.bulk_create(
            Ruling(gate=gates[ruling.item], item_id=ids[ruling.item], answer=answers[ruling.answer])
            for ruling in sheet.rulings
            if ruling.item in gates and ruling.item not in homes
        )
        changed = {gates[row] for row in new} | {label.gate for label in labels}
        if not changed:
            reason = IN_A_SHUT_BATCH if result.skipped[IN_A_SHUT_BATCH] else ALREADY_HERE
            raise Refused(f"Nothing was added: the file's rows {reason}.")
        result.gates = sorted(changed, key=lambda gate: gate.pk)
        result.items, result.labels = len(new), len(labels)
        record(actor, "file.uploaded", result.gates[0], f"Uploaded {name} to {question}. {result.summary}")
        for gate in result.gates:
            reopen(gate)
            check(gate, actor=actor)
            gate.refresh_from_db()
    return result


def _answer_indexes(question: Question, votes: Sequence[Vote]) -> dict[str, int]:
    """The index of each answer, as the file spells it."""
    known = {fold(answer): index for index, answer in enumerate(question.answers)}
    indexes: dict[str, int] = {}
    for vote in votes:
        if vote.answer not in indexes:
            if fold(vote.answer) not in known:
                expected = ", ".join(f"“{answer}”" for _, answer in question.choices)
                used = Counter(each.answer[:100] for each in votes).most_common(8)
                raise BadInput(
                    f"{vote.where}: “{vote.answer[:100]}” is not an answer to {question}, whose answers are "
                    f"{expected}. The file uses {', '.join(f'“{answer}”' for answer, _ in used)}. "
                    "Correct the file, or reword the question's answers to match it."
                )
            indexes[vote.answer] = known[fold(vote.answer)]
    return indexes


def _place(
    question: Question, drafts: Sequence[Item], skipped: Counter[str]
) -> tuple[dict[int, Gate | None], list[int]]:
    """The rows already asked about, each with its batch if that can take more labels; and the new rows."""
    gates = {gate.batch_id: gate for gate in question.gates.select_for_update(no_key=True).order_by("pk")}
    repeated = set(Batch.objects.filter(previous__in=gates).values_list("previous", flat=True))
    shut = {batch for batch, gate in gates.items() if gate.state == Gate.State.SHUT}
    # Where raters were never compared there is no result to get round.
    failed = {batch for batch in shut if gates[batch].attempts.filter(agreement__items__gt=0).exists()}
    asked: dict[str, Gate | None] = {}
    barred: dict[str, str] = {}
    members = Batch.items.through.objects.filter(batch__in=gates).order_by("batch")
    for batch, key, family in members.values_list("batch", "item__key", "item__family"):
        asked[key] = gates[batch] if batch in shut and batch not in repeated else None
        # Batches come in order, so a family's latest round decides.
        if batch in failed:
            barred[family] = IN_A_SHUT_BATCH
        elif family in barred and gates[batch].state == Gate.State.OPEN:
            barred[family] = ALREADY_HERE

    homes, new = {}, []
    for row, draft in enumerate(drafts):
        if draft.key in asked:
            homes[row] = asked[draft.key]
        elif draft.family in barred:
            skipped[barred[draft.family]] += 1
        else:
            new.append(row)
    return homes, new


def _new_labels(
    project: Project,
    votes: Sequence[Vote],
    gates: dict[int, Gate],
    ids: dict[int, int],
    answers: dict[str, int],
    origin: str,
) -> list[Label]:
    """The file's labels, less those whose rater has answered before: a second thought is not blind."""
    votes = [vote for vote in votes if vote.item in gates]
    known = {fold(rater.name): rater for rater in project.raters.filter(origin=origin, user=None)}
    raters = {}
    for name in sorted({vote.rater for vote in votes}):
        shown = name or "Unnamed"
        raters[name] = known.get(fold(shown)) or project.raters.create(name=shown, origin=origin)
    given = set(Label.objects.filter(gate__in=set(gates.values())).values_list("item", "rater"))
    return [
        Label(
            gate=gates[vote.item],
            item_id=ids[vote.item],
            rater_id=raters[vote.rater].pk,
            answer=answers[vote.answer],
            origin=origin,
        )
        for vote in votes
        if (ids[vote.item], raters[vote.rater].pk) not in given
    ]


def _refuse_copies(labels: Sequence[Label]) -> None:
    """Raters who come again under other names would agree with themselves, and so open the gate."""
    arriving: dict[int, set[tuple[int, int]]] = defaultdict(set)
    for label in labels:
        if label.origin != Origin.MODEL:
            arriving[label.rater_id].add((label.item_id, label.answer))
    givers: dict[tuple[int, int], set[int]] = defaultdict(set)
    stored = Label.objects.filter(gate__in={label.gate_id for label in labels}).exclude(origin=Origin.MODEL)
    for item, answer, rater in stored.values_list("item", "answer", "rater"):
        givers[item, answer].add(rater)
    originals = {
        rater: min(same)
        for rater, given in arriving.items()
        if (same := set.intersection(*(givers[label] for label in given)))
    }
    if sum(len(arriving[rater]) for rater in originals) >= FEWEST_COPIED:
        copy, original = (Rater.objects.get(pk=pk) for pk in next(iter(originals.items())))
        raise Refused(
            f"Nothing was added: every label of {copy} repeats one of {original}, so they look like one "
            "rater under two names. If they are two people, start a fresh round from the batch's page."
        )
