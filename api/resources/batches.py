"""Batches and their agreement. As on the pages, a batch that asks several questions has an id for each."""

from collections.abc import Sequence
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.errors import Refused
from accounts.permissions import Permission
from annotation.actions.gate import watch
from annotation.models import Batch, Gate
from annotation.queries import agreement, counts, disputes, history, lone, work
from annotation.queries.sight import Sight
from api.resources.base import ByQuestion, Resource


class Progress(serializers.Serializer):
    needed = serializers.IntegerField(default=0, help_text="Labels asked of linguists.")
    given = serializers.IntegerField(default=0)
    skipped = serializers.IntegerField(default=0)
    unfilled = serializers.IntegerField(default=0, help_text="Missing when it was closed.")


class BatchSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="gate.pk")
    question = serializers.IntegerField(source="gate.question_id")
    name = serializers.CharField(help_text="A number, for a lead who reads no evidence.")
    purpose = serializers.CharField(
        allow_null=True, help_text="training, gold or audit. Null for anyone who may label it."
    )
    state = serializers.CharField(source="gate.state", help_text="labelling, open, shut or withdrawn.")
    raters = serializers.IntegerField(source="gate.batch.raters_needed")
    priority = serializers.IntegerField(source="gate.batch.priority")
    masked = serializers.BooleanField(source="gate.batch.masked")
    progress = Progress()
    created_at = serializers.DateTimeField(source="gate.batch.created_at")


class BatchResource(Resource):
    serializer_class: type[serializers.Serializer] = BatchSerializer

    def described(self, gates: Sequence[Gate]) -> list[dict[str, Any]]:
        progress = counts.progress({gate.batch_id for gate in gates})
        reads, own = Permission.READ in self.held, Sight(self.project, self.request.user).own_batches
        return [
            {
                "gate": gate,
                "name": work.title(gate.batch, self.held),
                "purpose": gate.batch.purpose if reads and gate.batch_id not in own else None,
                "progress": progress[gate.batch_id],
            }
            for gate in gates
        ]

    def show_batch(self, gate: Gate, status: int = 200) -> Response:
        """As it stands after an action."""
        return self.show(self.described([Gate.objects.get(pk=gate.pk)])[0], status)


class BatchSearch(ByQuestion):
    state = serializers.ChoiceField(Gate.State.choices, required=False)


class BatchesView(BatchResource):
    @extend_schema(parameters=[BatchSearch], responses=BatchSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The project's batches, newest first."""
        self.require_either(Permission.READ, Permission.ORGANISE)
        gates = Gate.objects.filter(question__project=self.project).select_related("batch")
        page = self.described(self.paginate_queryset(self.narrowed(gates, BatchSearch)))
        return self.get_paginated_response(BatchSerializer(page, many=True).data)


class SpotCheck(serializers.Serializer):
    size = serializers.IntegerField(help_text="The texts in it, with those of earlier ones.")
    obstacle = serializers.CharField(help_text="Why it cannot start, if it cannot.")


class ReviewSample(serializers.Serializer):
    reviewer = serializers.CharField(source="rater.name")
    open = serializers.IntegerField()
    answered = serializers.IntegerField()
    kappa = serializers.FloatField(source="agreement.kappa", allow_null=True)


class Judged(serializers.Serializer):
    reason = serializers.CharField(help_text="Why the gate is open or shut.")
    may_grow = serializers.BooleanField(help_text="It lacks texts, so an import or a new batch may join it.")
    may_resume = serializers.BooleanField()
    spot_check = SpotCheck(allow_null=True, help_text="The next that it can have.")
    next_round = serializers.IntegerField(source="next_round.pk", allow_null=True)
    disputes = serializers.IntegerField(help_text="Texts that wait for a ruling.")
    reviews = ReviewSample(many=True)
    record = serializers.DictField(help_text="Its raters, its closings and each check of its gate.")


class BatchDetail(BatchSerializer):
    items = serializers.IntegerField()
    assignees = serializers.ListField(
        child=serializers.IntegerField(), help_text="With none, every linguist."
    )
    judged = Judged(allow_null=True, help_text="Null unless its gate is open or shut.")


def _judged(gate: Gate) -> dict[str, Any] | None:
    if gate.state not in (Gate.State.OPEN, Gate.State.SHUT) or not (latest := gate.latest):
        return None
    opened = gate.state == Gate.State.OPEN
    return {
        "reason": latest.agreement["reason"],
        "may_grow": history.may_grow(gate),
        "may_resume": history.may_resume(gate),
        "spot_check": lone.offer(gate),
        "next_round": gate.next_round,
        "disputes": disputes.count(gate) if opened else 0,
        "reviews": agreement.reviews(gate) if opened else [],
        "record": history.provenance(gate),
    }


class BatchView(BatchResource):
    serializer_class = BatchDetail

    def get(self, request: Request, pk: int) -> Response:
        """A batch, with its gate's decision and the ways on. It gives no kappa before the last label."""
        gate = self.load(Gate, pk, Permission.READ)
        batch: Batch = gate.batch
        more = {
            "items": batch.size,
            "assignees": batch.assignees.order_by("pk").values_list("pk", flat=True),
            "judged": _judged(gate),
        }
        return self.show(self.described([gate])[0] | more)


class Pair(serializers.Serializer):
    raters = serializers.ListField(child=serializers.IntegerField())
    items = serializers.IntegerField()
    kappa = serializers.FloatField(allow_null=True)
    raw = serializers.FloatField()


class Without(serializers.Serializer):
    rater = serializers.IntegerField()
    labels = serializers.IntegerField()
    kappa = serializers.FloatField(allow_null=True)
    items = serializers.IntegerField()
    opens = serializers.BooleanField()


class Stretch(serializers.Serializer):
    first = serializers.IntegerField()
    last = serializers.IntegerField()
    kappa = serializers.FloatField(allow_null=True)
    interval = serializers.ListField(child=serializers.FloatField(), allow_null=True)


class ScaleUse(serializers.Serializer):
    counts = serializers.DictField(child=serializers.IntegerField(), help_text="Labels, by level.")
    warning = serializers.CharField(help_text="Empty unless the scale's use is badly skewed.")
    merge = serializers.ListField(child=serializers.CharField(), help_text="Two levels that could be merged.")


class Agreement(serializers.Serializer):
    state = serializers.CharField(help_text="The batch's. While it is labelling, the figures are so far.")
    reason = serializers.CharField()
    kappa = serializers.FloatField(allow_null=True, help_text="Null if it is undefined: see `reason`.")
    interval = serializers.ListField(child=serializers.FloatField(), allow_null=True)
    alpha = serializers.FloatField(allow_null=True)
    raw = serializers.FloatField(allow_null=True)
    items = serializers.IntegerField(help_text="Those with two or more raters.")
    labels = serializers.IntegerField()
    threshold = serializers.FloatField()
    min_items = serializers.IntegerField()
    pairs = Pair(many=True)
    without = Without(many=True, help_text="The gate with each rater set aside.")
    suspects = serializers.ListField(child=serializers.IntegerField())
    raters = serializers.DictField(
        child=serializers.CharField(), help_text="Names by id. In a spot check, 0 is the import."
    )
    confusion = serializers.ListField(
        child=serializers.ListField(child=serializers.IntegerField()),
        help_text="Counts of pairs of answers, in the question's order.",
    )
    drift = Stretch(many=True, help_text="Kappa through the batch, in order of labelling.")
    warning = serializers.CharField(help_text="Why it is unlikely to pass, if it is.")
    scale = ScaleUse(allow_null=True, help_text="Null unless the answers are levels on a scale.")


class AgreementView(Resource):
    serializer_class = Agreement

    def get(self, request: Request, pk: int) -> Response:
        """Kappa and its evidence. A look before the last label is logged, and makes closing early harder."""
        gate = self.load(Gate, pk, Permission.VIEW)
        self.require_either(Permission.READ, Permission.ADJUDICATE)
        if gate.batch_id in work.blind_to(request.user, self.project):
            raise Refused("Agreement is hidden from this batch's raters until their work in it is done.")
        found, live = agreement.figures(gate), gate.state == Gate.State.LABELLING
        figures = found["agreement"]
        if live and figures["kappa"] is not None:
            watch(gate, actor=request.user)
        names = agreement.names(gate)
        more = {
            "state": gate.state,
            "raters": {row["rater"]: names[row["rater"]] for row in figures["without"]},
            "warning": agreement.warning(gate) if live else "",
            "scale": agreement.scale_use(gate),
        }
        return self.show(found | figures | more)
