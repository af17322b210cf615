"""What monitoring made of the usage and feedback that were sent."""

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.permissions import Permission
from api.base import Strict
from api.resources.base import ByQuestion, Reason, Resource, name_of
from api.resources.batches import BatchResource, BatchSerializer
from catalog.models import Question
from monitoring.actions import alerts, texts
from monitoring.models import Alert, Policy
from monitoring.queries import traffic


class Rate(serializers.Serializer):
    value = serializers.FloatField()
    trials = serializers.IntegerField()
    interval = serializers.ListField(child=serializers.FloatField())
    limits = serializers.ListField(
        child=serializers.FloatField(), allow_null=True, help_text="Where an ordinary company's would lie."
    )


class Usage(serializers.Serializer):
    name = serializers.CharField(help_text="The company's id, the model's version, or the question's id.")
    acceptance = Rate(allow_null=True, help_text="Of the flags that were answered. Null if too few.")
    prevalence = Rate(allow_null=True, help_text="Of the sentences that were read. Null if too few.")
    missed = serializers.IntegerField()


class UsageBy(Strict):
    by = serializers.ChoiceField(["question", "model", "company"], default="question")


class UsageView(Resource):
    serializer_class = Usage

    @extend_schema(parameters=[UsageBy], responses=Usage(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """Acceptance and prevalence over the last 13 weeks. Very small companies are left out."""
        question, by = self.load(Question, pk, Permission.READ), self.query(UsageBy)["by"]
        tallies = question.tallies.exclude(company="") if by == "company" else question.tallies.all()
        lines = traffic.lines(tallies, by, Policy.of(self.project))
        return self.paged([line for line in lines if by != "company" or line.acceptance or line.prevalence])


class AlertSerializer(serializers.ModelSerializer):
    kind = serializers.CharField(help_text="acceptance, prevalence, drift or review.")
    model_version = serializers.CharField(source="model")
    closed_by = name_of("closed_by")

    class Meta:
        model = Alert
        fields = [
            *("id", "question", "kind", "company", "model_version", "headline", "job", "created_at"),
            *("closed_at", "closed_by", "reason", "normal"),
        ]


class AlertSearch(ByQuestion):
    state = serializers.ChoiceField(["open", "closed"], required=False)


class AlertsView(Resource):
    serializer_class = AlertSerializer

    @extend_schema(parameters=[AlertSearch], responses=AlertSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Monitoring's alerts, newest first."""
        self.require(Permission.READ)
        wanted = self.query(AlertSearch)
        if state := wanted.pop("state", None):
            wanted["closed_at__isnull"] = state == "open"
        found = Alert.objects.filter(question__project=self.project, **wanted)
        return self.paged(found.select_related("closed_by").order_by("-pk"))


class AlertClosing(Reason):
    normal = serializers.BooleanField(
        default=False, help_text="Take today's level as the baseline. Otherwise it alerts again."
    )


class CloseAlertView(Resource):
    serializer_class = AlertSerializer

    @extend_schema(request=AlertClosing)
    def post(self, request: Request, pk: int) -> Response:
        """Close an alert, with what you found."""
        alert = self.load(Alert, pk, Permission.DECIDE)
        alerts.close(alert, **self.valid(AlertClosing), actor=request.user)
        alert.refresh_from_db()
        return self.show(alert)


class GatherView(BatchResource):
    @extend_schema(request=None, responses={201: BatchSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Send the texts that users reported to labelling now, however few they are."""
        question = self.load(Question, pk, Permission.STEER)
        return self.show_batch(texts.gather_reports(question, actor=request.user), 201)


urlpatterns = [
    path("questions/<int:pk>/usage/", UsageView.as_view(), name="api-usage"),
    path("questions/<int:pk>/gather-reports/", GatherView.as_view(), name="api-gather-reports"),
    path("alerts/", AlertsView.as_view(), name="api-alerts"),
    path("alerts/<int:pk>/close/", CloseAlertView.as_view(), name="api-close-alert"),
]
