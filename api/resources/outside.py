"""Models that run elsewhere."""

from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.permissions import Permission
from api.base import Strict
from api.resources.base import MOST_FILE_BYTES, Id, Ids, Resource, files, like, pick, pick_each
from api.resources.versions import ModelSerializer
from audits.actions import outside
from audits.forms import OutsideModelForm, SecretForm
from audits.views.results import download
from catalog.models import ModelVersion, Question
from catalog.queries import gated_datasets
from engine.formats import MAX_BYTES


class OutsideModel(Strict):
    description = like(OutsideModelForm, "description")
    url = like(OutsideModelForm, "url", default="", help_text="Leave it out to upload a file of scores.")
    secret = like(OutsideModelForm, "secret", default="")
    masks = serializers.BooleanField(default=False, help_text="Only if it gets masked text in production.")
    threshold = like(OutsideModelForm, "threshold", default=0.5, help_text="For a question with two answers.")
    dataset = Id(required=False, help_text="The exported dataset that alone trained it. Sign-off needs one.")
    imports = Ids(help_text="The batches that trained it. They stay out of gold and the sealed templates.")
    in_production = serializers.BooleanField(default=False, help_text="It becomes live, marked unapproved.")


class RegisterView(Resource):
    serializer_class = ModelSerializer

    @extend_schema(request=OutsideModel, responses={201: ModelSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Register an outside model. It is scored on gold and audited, like one trained here."""
        question, given = self.load(Question, pk, Permission.ADMINISTER), self.valid(OutsideModel)
        if "dataset" in given:
            given["dataset"] = pick(gated_datasets(question), given["dataset"], "dataset")
        given["imports"] = [
            gate.batch for gate in pick_each(question.gates.all(), given["imports"], "imports")
        ]
        return self.show(outside.register(question, **given, actor=request.user), 201)


class Secret(Strict):
    secret = like(SecretForm, "secret")


class SecretView(Resource):
    @extend_schema(request=Secret, responses={204: None})
    def put(self, request: Request, pk: int) -> Response:
        """Change the token that is sent to a model's endpoint."""
        version = self.load(ModelVersion, pk, Permission.ADMINISTER)
        outside.change_secret(version, self.valid(Secret)["secret"], actor=request.user)
        return Response(status=204)


class TextsView(Resource):
    @extend_schema(request=None, responses=files("text/csv"))
    def post(self, request: Request, pk: int) -> HttpResponse:
        """The texts for a file of predictions to score, without answers. Sealed text leaves: it is logged."""
        version = self.load(ModelVersion, pk, Permission.ADMINISTER)
        return download(outside.export_variants(version, actor=request.user), f"texts for {version}", "csv")


class Scores(Strict):
    file = serializers.FileField(max_length=255, help_text="The file of texts, with its scores filled in.")


class ScoresView(Resource):
    parser_classes = [MultiPartParser]
    most_bytes = MOST_FILE_BYTES

    @extend_schema(request=Scores, responses={204: None})
    def post(self, request: Request, pk: int) -> Response:
        """Upload a file of predictions. Its gold score and audit follow."""
        version = self.load(ModelVersion, pk, Permission.ADMINISTER)
        outside.upload_scores(version, self.valid(Scores)["file"].read(MAX_BYTES + 1), actor=request.user)
        return Response(status=204)
