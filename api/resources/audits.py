"""Suites, audits and their reports. Sealed templates are counted, and never shown."""

from typing import Any

from django.db.models.fields.json import KT
from django.http import HttpResponse
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.permissions import Permission
from api.base import Strict
from api.resources.base import ByQuestion, Id, Resource, files, like
from api.resources.jobs import JobSerializer, started
from api.resources.versions import Condition
from audits import queries, reports
from audits.actions.auditing import request_larger_audit
from audits.actions.templates import write_templates
from audits.checks import suite_checks
from audits.forms import WriteForm
from audits.models import Audit, Kind, Suite, Template
from audits.views.results import download
from catalog.models import Question
from engine.reports.output import FORMATS, write_report


class SuiteSerializer(serializers.ModelSerializer):
    class Meta:
        model = Suite
        fields = ["id", "question", "number", "trial_of", "sha256", "sealed_sha256", "record", "created_at"]


class SuitesView(Resource):
    serializer_class = SuiteSerializer

    @extend_schema(parameters=[ByQuestion], responses=SuiteSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Suites, newest first. A question's newest that is no trial's is the one in use."""
        self.require(Permission.READ)
        return self.paged(self.narrowed(Suite.objects.filter(question__project=self.project)))


class SuiteDetail(SuiteSerializer):
    checks = serializers.SerializerMethodField()
    uses = serializers.SerializerMethodField(help_text="Audits that have used its sealed part.")

    class Meta(SuiteSerializer.Meta):
        fields = [*SuiteSerializer.Meta.fields, "checks", "uses"]

    @extend_schema_field(Condition(many=True))
    def get_checks(self, suite: Suite) -> list[dict[str, Any]]:
        return [{"name": name, "met": met, "text": text} for name, met, text in suite_checks(suite)]

    def get_uses(self, suite: Suite) -> int:
        return queries.uses(suite)


class SuiteView(Resource):
    serializer_class = SuiteDetail

    def get(self, request: Request, pk: int) -> Response:
        """A suite, and whether it can carry a verdict."""
        return self.show(self.load(Suite, pk, Permission.READ))


class OpenTemplate(serializers.Serializer):
    id = serializers.IntegerField()
    text = serializers.CharField()
    answer = serializers.SerializerMethodField()

    def get_answer(self, template: Template) -> str:
        return template.suite.question.answers[template.answer]


class TemplatesView(Resource):
    serializer_class = OpenTemplate

    @extend_schema(responses=OpenTemplate(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """A suite's open templates."""
        suite = self.load(Suite, pk, Permission.READ)
        return self.paged(suite.templates.filter(part=Template.Part.OPEN).order_by("pk"))


class NewTemplates(Strict):
    text = like(WriteForm, "text", help_text="A template, or a sentence about one person, on each line.")


class Sent(serializers.Serializer):
    sent = serializers.IntegerField(help_text="Those that were new.")


class WriteView(Resource):
    serializer_class = Sent

    @extend_schema(request=NewTemplates, responses={201: Sent})
    def post(self, request: Request, pk: int) -> Response:
        """Send new templates to labelling. They reach the suite through the gate."""
        question = self.load(Question, pk, Permission.GUIDE)
        text = self.valid(NewTemplates)["text"]
        return self.show({"sent": write_templates(question, text, actor=request.user)}, 201)


class AuditSerializer(serializers.ModelSerializer):
    model = serializers.IntegerField(source="version_id", allow_null=True, help_text="Null for a table.")
    headline = serializers.CharField()

    class Meta:
        model = Audit
        fields = [
            *("id", "kind", "model", "table", "suite", "gold", "verdict", "headline", "trigger", "cause"),
            *("rate_margin", "error_margin", "selection_margin", "created_at"),
        ]


class ByModel(Strict):
    question = Id(required=False, source="version__question")
    model = Id(required=False, source="version")
    table = Id(required=False, help_text="A table of predictions.")
    kind = serializers.ChoiceField(Kind.choices, required=False)


class AuditsView(Resource):
    serializer_class = AuditSerializer

    @extend_schema(parameters=[ByModel], responses=AuditSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Audits, newest first."""
        self.require(Permission.READ)
        audits = Audit.objects.filter(queries.in_project(self.project)).defer("report")
        return self.paged(self.narrowed(audits.annotate(headline=KT("report__headline")), ByModel))


class AuditDetail(AuditSerializer):
    headline = serializers.CharField(source="report.headline")
    counts = serializers.SerializerMethodField(help_text="False once it is outdated.")
    report = serializers.DictField(
        help_text="As `evenhand audit --json` or, of observed groups, `evenhand groups --json` gives it."
    )

    class Meta(AuditSerializer.Meta):
        fields = [*AuditSerializer.Meta.fields, "counts", "report"]

    def get_counts(self, audit: Audit) -> bool:
        return queries.counts(audit)


class AuditView(Resource):
    serializer_class = AuditDetail

    def get(self, request: Request, pk: int) -> Response:
        """An audit, with every figure."""
        return self.show(self.load(Audit, pk, Permission.READ))


class LargerView(Resource):
    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Repeat an inconclusive audit with twice the sentences, if that could settle it."""
        return started(request_larger_audit(self.load(Audit, pk, Permission.STEER), actor=request.user))


class Format(Strict):
    format = serializers.ChoiceField(list(FORMATS), default="json")


class AuditReportView(Resource):
    @extend_schema(parameters=[Format], responses=files(*FORMATS.values()))
    def get(self, request: Request, pk: int) -> HttpResponse:
        """An audit's report for an outside reader. It holds no text and no rater's name."""
        audit, suffix = self.load(Audit, pk, Permission.READ), self.query(Format)["format"]
        return download(write_report(reports.audit_evidence(audit), suffix), f"audit {pk}", suffix)


class ProjectReportView(Resource):
    @extend_schema(parameters=[Format], responses=files(*FORMATS.values()))
    def get(self, request: Request) -> HttpResponse:
        """One report on each question's live model, or else its newest, and on tables of predictions."""
        self.require(Permission.READ)
        suffix = self.query(Format)["format"]
        return download(write_report(reports.project_evidence(self.project), suffix), "audits", suffix)
