"""Models: their evidence, sign-off, promotion and rollback."""

from dataclasses import asdict
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.evidence import digest
from accounts.permissions import Permission
from api.base import Strict
from api.resources.base import ByQuestion, Resource, like, name_of
from api.resources.jobs import JobSerializer, started
from audits.queries import awaits_scores
from catalog.models import ModelVersion, Release, SignOff
from retraining import cards
from retraining.actions import evaluation, releases
from retraining.forms import SignOffForm
from retraining.standing import Standing


class ModelSerializer(serializers.ModelSerializer):
    launched_by = name_of("launched_by")
    trial = serializers.BooleanField()
    needs_group = serializers.BooleanField(help_text="At prediction time.")
    address = serializers.CharField(source="connection", allow_null=True, help_text="Without its query.")

    class Meta:
        model = ModelVersion
        fields = [
            *("id", "question", "number", "kind", "description", "dataset", "trial", "address"),
            *("item_kind", "method", "comparison", "groupings", "needs_group"),
            *("masks", "threshold", "sha256", "launched_by", "created_at"),
        ]


class ModelsView(Resource):
    serializer_class = ModelSerializer

    @extend_schema(parameters=[ByQuestion], responses=ModelSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The project's models, newest first."""
        self.require(Permission.READ)
        versions = ModelVersion.objects.filter(question__project=self.project)
        return self.paged(self.narrowed(versions.select_related("launched_by", "dataset", "connection")))


class Score(serializers.Serializer):
    gold = serializers.IntegerField(source="gold_id")
    metrics = serializers.DictField(
        help_text="precision, recall, f1, macro_f1, auc, mae, counts and curves. `undefined` explains nulls."
    )


class Change(serializers.Serializer):
    estimate = serializers.FloatField(allow_null=True)
    interval = serializers.ListField(child=serializers.FloatField(), allow_null=True)
    outcome = serializers.CharField(help_text="better, same, worse or undefined.")
    reason = serializers.CharField()


class Condition(serializers.Serializer):
    name = serializers.CharField()
    met = serializers.BooleanField()
    text = serializers.CharField()


class StandingSerializer(serializers.Serializer):
    is_live = serializers.BooleanField()
    score = Score(allow_null=True, help_text="On the current gold set.")
    audit = serializers.IntegerField(source="audit.pk", allow_null=True, help_text="The one that counts.")
    verdict = serializers.CharField(source="audit.verdict", allow_null=True)
    compared_with = serializers.IntegerField(source="live.pk", allow_null=True, help_text="The live model.")
    change = Change(allow_null=True, help_text="In macro-F1, from that model or the commonest answer.")
    conditions = Condition(many=True)
    exception = serializers.CharField(help_text="Why it may be approved without parity, if it may.")
    objections = serializers.ListField(child=serializers.CharField(), help_text="What bars approval.")
    blockers = serializers.ListField(child=serializers.CharField(), help_text="What bars promotion.")
    evidence = serializers.SerializerMethodField(help_text="A hash of all this, to send with an approval.")

    def get_evidence(self, standing: Standing) -> str:
        return digest(standing.binding)


class ModelDetail(ModelSerializer):
    awaits_scores = serializers.BooleanField(
        help_text="It is a file of predictions that lacks today's texts."
    )
    standing = StandingSerializer()

    class Meta(ModelSerializer.Meta):
        fields = [*ModelSerializer.Meta.fields, "awaits_scores", "standing"]

    def to_representation(self, version: Any) -> Any:
        version.awaits_scores, version.standing = awaits_scores(version), Standing(version)
        return super().to_representation(version)


class ModelView(Resource):
    serializer_class = ModelDetail

    def get(self, request: Request, pk: int) -> Response:
        """A model, with its gold score, its audit, and where it stands against the conditions to go live."""
        return self.show(self.load(ModelVersion, pk, Permission.READ))


class Workings(serializers.Serializer):
    recipe = serializers.DictField(help_text="How it was trained, calibrated and thresholded.")
    terms = serializers.DictField(child=serializers.IntegerField(), help_text="Features of each kind.")
    base_rates = serializers.DictField(child=serializers.FloatField())
    unlearnt = serializers.ListField(child=serializers.CharField(), help_text="Answers that it never gives.")


class Card(serializers.Serializer):
    model = ModelDetail()
    training = serializers.DictField(allow_null=True, help_text="Its dataset's record.")
    workings = Workings(allow_null=True, help_text="Null for an outside model, and for one with a `method`.")
    unreadable = serializers.CharField(allow_null=True, help_text="Why its file cannot be read, if so.")


class CardView(Resource):
    serializer_class = Card

    def get(self, request: Request, pk: int) -> Response:
        """The figures on a model's card."""
        version = self.load(ModelVersion, pk, Permission.READ)
        found = {} if version.outside else cards.workings(version)
        card = {
            "model": version,
            "training": version.dataset and version.dataset.record,
            "unreadable": found.get("unreadable"),
        }
        if model := found.get("model"):
            card["workings"] = found | {
                "recipe": asdict(model.recipe),
                "base_rates": dict(found["base_rates"]),
            }
        return self.show(card)


class EvaluateView(Resource):
    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Audit a model again, and score it on gold if it lacks a score. Gives the audit's job."""
        version = self.load(ModelVersion, pk, Permission.STEER)
        return started(evaluation.evaluate_again(version, actor=request.user))


class SignOffSerializer(serializers.ModelSerializer):
    manager = name_of("manager")

    class Meta:
        model = SignOff
        fields = ["id", "approved", "manager", "reason", "review_on", "own_run", "binding", "created_at"]


class Decision(Strict):
    decision = serializers.ChoiceField(["approve", "send_back"])
    evidence = like(SignOffForm, "seen", required=False, help_text="To approve: the model's, as you read it.")
    reason = like(SignOffForm, "reason", default="", help_text="To send back, or to approve without parity.")
    review_on = serializers.DateField(required=False, help_text="To approve without parity.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if attrs["decision"] == "approve" and "evidence" not in attrs:
            raise serializers.ValidationError({"evidence": "Read the model, and send its standing.evidence."})
        return attrs


class SignOffsView(Resource):
    serializer_class = SignOffSerializer

    @extend_schema(responses=SignOffSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """Managers' decisions on a model, newest first."""
        version = self.load(ModelVersion, pk, Permission.READ)
        return self.paged(version.sign_offs.select_related("manager").order_by("-pk"))

    @extend_schema(request=Decision, responses={201: SignOffSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Approve a model, or send it back. An approval is refused if the evidence has since changed."""
        version, given = self.load(ModelVersion, pk, Permission.DECIDE), self.valid(Decision)
        if given.pop("decision") == "send_back":
            return self.show(releases.send_back(version, given["reason"], actor=request.user), 201)
        seen = given.pop("evidence")
        return self.show(releases.approve(version, seen=seen, **given, actor=request.user), 201)


class ReleaseSerializer(serializers.ModelSerializer):
    model = serializers.IntegerField(source="version_id", allow_null=True, help_text="Live from then on.")
    released_by = name_of("released_by")

    class Meta:
        model = Release
        fields = ["id", "question", "kind", "model", "sign_off", "released_by", "created_at"]


class ReleasesView(Resource):
    serializer_class = ReleaseSerializer

    @extend_schema(parameters=[ByQuestion], responses=ReleaseSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Promotions and rollbacks, newest first."""
        self.require(Permission.READ)
        rows = Release.objects.filter(question__project=self.project).select_related("released_by")
        return self.paged(self.narrowed(rows))


class PromoteView(Resource):
    serializer_class = ReleaseSerializer

    @extend_schema(request=None, responses={201: ReleaseSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Make a signed-off model live."""
        version = self.load(ModelVersion, pk, Permission.ADMINISTER)
        return self.show(releases.promote(version, actor=request.user), 201)


class RollBackView(Resource):
    serializer_class = ReleaseSerializer

    @extend_schema(request=None, responses={201: ReleaseSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Replace this live model with what was live before it, if anything was."""
        version = self.load(ModelVersion, pk, Permission.ADMINISTER)
        return self.show(releases.roll_back(version, actor=request.user), 201)
