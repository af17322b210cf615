"""Turning a finding's mismatches into a batch that can pass the gate."""

import math
from collections import Counter
from collections.abc import Iterable

from accounts.errors import Refused
from accounts.events import record
from accounts.locks import locked
from accounts.models import User
from annotation.actions.batches import queue_items, start_batch
from annotation.actions.making_way import long_write
from annotation.models import Gate
from annotation.queries import counts
from annotation.queries.answers import settled
from audits.actions.findings import undecided
from audits.models import Finding, Mismatch
from catalog.bulk import chunks
from catalog.items import item_key, store_items
from catalog.models import Item, Purpose, Question

# Room above the gate's smallest sample, so that the batch is not shut for want of an item or two.
HEADROOM = 1.2
# Similar texts are sought among this many of the newest.
MOST_COMPARED = 50_000


def labels_to_read(finding: Finding) -> int:
    return counts.asked(finding.version.question) if finding.version else 0


@long_write(labels_to_read)
def send_to_labelling(finding: Finding, *, raters: int = 2, actor: User) -> Gate:
    """Each mismatch becomes a training item in its template's family, to be labelled blind."""
    project = locked(finding.project)
    finding = undecided(finding, actor)
    version, suite, cases = finding.version, finding.audit.suite, finding.mismatches
    if version is None or suite is None:
        raise Refused("An audit of observed groups has no mismatches. Ask for more ratings instead.")
    question = version.question
    if not cases:
        raise Refused(
            "No open template shows this gap, so there is nothing to send. Upload more audit templates."
        )
    templates = suite.templates.select_related("item").in_bulk([case["key"] for case in cases])
    drafts = {}
    for case in cases:
        text = next(variant["text"] for variant in case["variants"] if variant["answer"] != case["answer"])
        family = templates[case["key"]].item.family
        drafts[case["key"]] = Item(project=project, key=item_key("mismatch", text), text=text, family=family)
    items = store_items(project, drafts)
    Mismatch.objects.bulk_create(
        Mismatch(finding=finding, template_id=key, item_id=item) for key, item in items.items()
    )

    expected = Counter(case["answer"] in question.flagged for case in cases)
    size = max(len(items), math.ceil(project.min_items * HEADROOM))
    similar = similar_items(question, (draft.text for draft in drafts.values()), ungated=version.trial)
    extra = top_up([(item, flag) for item, flag in similar if item not in items.values()], expected, size)

    name = f"Mismatches from the {str(finding).lower()}"
    finding.gate = start_batch(
        question, name=name, purpose=Purpose.TRAINING, raters=raters, actor=actor, on_show=True
    )
    queue_items(finding.gate.batch, {*items.values(), *extra})
    finding.save()
    record(
        actor,
        "finding.sent",
        finding,
        f"Sent {len(items)} mismatches to labelling, with {len(extra)} similar texts.",
    )
    return finding.gate


def similar_items(question: Question, texts: Iterable[str], *, ungated: bool) -> list[tuple[int, bool]]:
    """Training items, each with whether it was flagged, by the share of their words found in `texts`."""
    words = {word for text in texts for word in text.casefold().split()}
    answers = settled(question, ungated=ungated).answers
    ranked = []
    for ids in chunks(sorted(answers)[-MOST_COMPARED:]):
        for pk, text in Item.objects.filter(pk__in=ids, purpose=Purpose.TRAINING).values_list("pk", "text"):
            own = set(text.casefold().split())
            ranked.append((-len(own & words) / (len(own) + 3), pk))
    return [(pk, answers[pk] in question.flagged) for _, pk in sorted(ranked)]


def top_up(similar: list[tuple[int, bool]], have: Counter[bool], size: int) -> list[int]:
    """Enough items to reach `size` with neither side under half the other: kappa needs both answers."""
    queues = {side: [item for item, flag in reversed(similar) if flag == side] for side in (True, False)}
    have, chosen = have.copy(), []
    while sides := sorted((side for side in queues if queues[side]), key=have.__getitem__):
        scarcer = sides[0]
        if have.total() >= size and 2 * have[scarcer] >= have[not scarcer]:
            break
        chosen.append(queues[scarcer].pop())
        have[scarcer] += 1
    return chosen
