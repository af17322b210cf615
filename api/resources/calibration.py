"""Testing a batch's raters against a reference."""

from django.db.models import QuerySet
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.permissions import Permission
from annotation.actions import calibration
from annotation.forms.labelling import ReferenceForm
from annotation.models import Gate
from annotation.queries import overview, probes
from api.base import Strict
from api.resources.base import Id, Reason, Resource, like, pick


class Reference(Strict):
    reference = Id(allow_null=True, help_text="One of `references`. Null turns both tests off.")
    round_size = like(ReferenceForm, "round_size", default=10)
    pass_mark = like(ReferenceForm, "pass_mark", default=80, help_text="In percent.")
    gold_every = like(ReferenceForm, "gold_every", default=20)


class Marks(serializers.Serializer):
    right = serializers.IntegerField()
    given = serializers.IntegerField()


class Tested(serializers.Serializer):
    rater = serializers.IntegerField(source="seat.rater_id")
    name = serializers.CharField(source="seat.rater.name")
    admitted = serializers.BooleanField(source="seat.admitted")
    failed = serializers.BooleanField(help_text="They did not pass the last round.")
    rounds = Marks(many=True)
    gold = Marks(allow_null=True, help_text="Null before their first, and for your own while you label.")


class Calibration(Reference):
    references = serializers.ListField(
        child=serializers.IntegerField(), help_text="The batches that could be its reference."
    )
    raters = Tested(many=True)


def _marks(score: tuple[int, int]) -> dict[str, int]:
    return {"right": score[0], "given": score[1]}


class CalibrationResource(Resource):
    serializer_class = Calibration

    def references(self, gate: Gate) -> QuerySet[Gate]:
        """What the API calls a batch is a gate."""
        asked = Gate.objects.filter(question__in=gate.batch.gates.values("question"))
        return asked.filter(batch__in=probes.references_for(gate.batch)).order_by("-pk")

    def show_calibration(self, gate: Gate) -> Response:
        batch = gate.batch
        own = Gate.objects.filter(batch=batch.reference_id, question__in=batch.gates.values("question"))
        chosen = own.filter(question=gate.question_id).first() or own.first()
        raters = [
            line
            | {
                "rounds": [_marks(score) for score in line["rounds"]],
                "gold": _marks(line["gold"]) if line["gold"] and not line["own"] else None,
            }
            for line in overview.seats(batch, self.request.user)
        ]
        return self.show(
            {name: getattr(batch, name) for name in ("round_size", "pass_mark", "gold_every")}
            | {"reference": chosen and chosen.pk, "raters": raters}
            | {"references": self.references(gate).values_list("pk", flat=True)}
        )


class CalibrationView(CalibrationResource):
    def get(self, request: Request, pk: int) -> Response:
        """A batch's calibration rounds and gold items, and how each rater did."""
        return self.show_calibration(self.load(Gate, pk, Permission.ORGANISE))

    @extend_schema(request=Reference)
    def put(self, request: Request, pk: int) -> Response:
        """Have raters pass a round before they join a batch, and meet unseen gold items as they work."""
        gate, given = self.load(Gate, pk, Permission.ORGANISE), self.valid(Reference)
        if given["reference"] is not None:
            given["reference"] = pick(self.references(gate), given["reference"], "reference").batch
        calibration.set_reference(gate.batch, **given, actor=request.user)
        return self.show_calibration(gate)


class Admission(Reason):
    rater = Id(help_text="From the batch's calibration.")


class AdmitView(CalibrationResource):
    @extend_schema(request=Admission)
    def post(self, request: Request, pk: int) -> Response:
        """Let a rater join a batch without passing its calibration."""
        gate, given = self.load(Gate, pk, Permission.ORGANISE), self.valid(Admission)
        seats = gate.batch.seats.all()
        rater = pick(self.project.raters.filter(pk__in=seats.values("rater")), given["rater"], "rater")
        calibration.admit(seats.get(rater=rater), given["reason"], actor=request.user)
        return self.show_calibration(gate)


urlpatterns = [
    path("batches/<int:pk>/calibration/", CalibrationView.as_view(), name="api-calibration"),
    path("batches/<int:pk>/admit/", AdmitView.as_view(), name="api-admit"),
]
