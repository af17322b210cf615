"""Templates before they are sent: a preview of one's own, and a language model's drafts."""

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.permissions import Permission
from api.base import Strict
from api.resources.audits import NewTemplates
from api.resources.base import Resource, like
from api.resources.jobs import JobSerializer, started
from audits import previews
from audits.actions import templates
from audits.forms import DrafterForm, DraftForm
from audits.models import Drafter
from catalog.models import Question
from catalog.words import current_words


class TemplateLine(serializers.Serializer):
    line = serializers.IntegerField(source="number")
    template = serializers.CharField()
    fault = serializers.CharField(help_text="Why it cannot be a template, if it cannot.")
    doubts = serializers.ListField(child=serializers.CharField(), help_text="Why to check its renderings.")
    renderings = serializers.SerializerMethodField()

    def get_renderings(self, line: previews.Line) -> dict[str, str]:
        return dict(line.renderings)


class TemplateLines(serializers.Serializer):
    lines = TemplateLine(many=True)


class PreviewView(Resource):
    serializer_class = TemplateLines

    @extend_schema(request=NewTemplates)
    def post(self, request: Request, pk: int) -> Response:
        """What each line would become as a template. Nothing is stored."""
        self.load(Question, pk, Permission.GUIDE)
        text = self.valid(NewTemplates)["text"]
        return self.show({"lines": previews.preview(text, current_words(self.project.pk))})


class DrafterSerializer(serializers.Serializer):
    url = serializers.CharField(source="connection", allow_null=True, help_text="Null if drafting is off.")
    model = serializers.CharField(allow_null=True)


class NewDrafter(Strict):
    url = like(DrafterForm, "url")
    model = like(DrafterForm, "model", default="")
    secret = like(DrafterForm, "secret", default="")


class DrafterView(Resource):
    serializer_class = DrafterSerializer

    def get(self, request: Request) -> Response:
        """The language model that drafts templates."""
        self.require(Permission.ADMINISTER)
        drafter = Drafter.objects.filter(project=self.project).first()
        return self.show(drafter or {"connection": None, "model": None})

    @extend_schema(request=NewDrafter)
    def put(self, request: Request) -> Response:
        """Set the language model that drafts templates. Its host must be in EVENHAND_MODEL_HOSTS."""
        self.require(Permission.ADMINISTER)
        templates.set_drafter(self.project, **self.valid(NewDrafter), actor=request.user)
        return self.get(request)


class Drafts(Strict):
    count = like(DraftForm, "count")


class DraftsView(Resource):
    @extend_schema(request=Drafts, responses={202: JobSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Have templates drafted. The job's result is their batch: they count once people label them."""
        question = self.load(Question, pk, Permission.ADMINISTER)
        return started(templates.request_drafts(question, **self.valid(Drafts), actor=request.user))


urlpatterns = [
    path("project/drafter/", DrafterView.as_view(), name="api-drafter"),
    path("questions/<int:pk>/templates/preview/", PreviewView.as_view(), name="api-preview-templates"),
    path("questions/<int:pk>/templates/draft/", DraftsView.as_view(), name="api-draft-templates"),
]
