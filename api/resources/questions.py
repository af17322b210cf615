"""Questions and their guidelines."""

from typing import Any

from django.db.models import OuterRef, QuerySet, Subquery
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.permissions import Permission
from api.base import Strict
from api.resources.base import Resource, answer_index, like, name_of
from catalog import actions
from catalog.forms import ANSWER_LENGTH, GuidelineForm, WordingForm
from catalog.models import Guideline, Question, Release
from catalog.rubrics import LONGEST_CELL, LONGEST_NAME, MOST_DIMENSIONS


def answer_names(help_text: str, required: bool = False) -> serializers.ListField:
    name = serializers.CharField(max_length=ANSWER_LENGTH)
    return serializers.ListField(
        child=name, min_length=1, max_length=actions.MOST_ANSWERS, required=required, help_text=help_text
    )


def consensus_rule(**options: Any) -> serializers.ChoiceField:
    help_text = "How raters' answers become one, where no lead has ruled. A median needs a scale."
    return serializers.ChoiceField(Question.Consensus.choices, help_text=help_text, **options)


class RubricRow(Strict):
    dimension = serializers.CharField(max_length=LONGEST_NAME)
    levels = serializers.ListField(
        child=serializers.CharField(max_length=LONGEST_CELL, allow_blank=True),
        max_length=actions.MOST_ANSWERS,
        help_text="A description for each of the question's `answers`, in that order.",
    )


def questions() -> QuerySet[Question]:
    latest = Release.objects.filter(question=OuterRef("pk")).order_by("-pk").values("version")[:1]
    return Question.objects.annotate(live_model=Subquery(latest))


class QuestionSerializer(serializers.ModelSerializer):
    answers = serializers.ListField(child=serializers.CharField())
    flagged = serializers.SerializerMethodField(help_text="The answers that count as a flag.")
    live_model = serializers.IntegerField(allow_null=True, read_only=True)

    class Meta:
        model = Question
        fields = [
            "id",
            "name",
            "prompt",
            "kind",
            "answers",
            "flagged",
            "consensus",
            "merged_from",
            "live_model",
        ]

    def get_flagged(self, question: Question) -> list[str]:
        return [question.answers[index] for index in question.flagged]


class NewQuestion(Strict):
    name = like(WordingForm, "name")
    prompt = like(WordingForm, "prompt")
    kind = serializers.ChoiceField(Question.Kind.choices, default=Question.Kind.YES_NO.value)
    answers = answer_names("Lowest first on a scale. For yes or no: no, then yes; No and Yes if left out.")
    flagged = answer_names("The answers that count as a flag. The last one, if left out.")
    guideline = like(GuidelineForm, "guideline", default="")
    rubric = RubricRow(many=True, default=list, max_length=MOST_DIMENSIONS)
    consensus = consensus_rule(default=Question.Consensus.MAJORITY.value)


class QuestionsView(Resource):
    serializer_class = QuestionSerializer

    @extend_schema(responses=QuestionSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The project's questions."""
        self.require(Permission.READ)
        return self.paged(questions().filter(project=self.project).order_by("pk"))

    @extend_schema(request=NewQuestion, responses={201: QuestionSerializer})
    def post(self, request: Request) -> Response:
        """Add a question."""
        self.require(Permission.ADMINISTER)
        given = self.valid(NewQuestion)
        yes_no = given["kind"] == Question.Kind.YES_NO
        draft = Question(answers=given.setdefault("answers", ["No", "Yes"] if yes_no else []))
        named = given.get("flagged", draft.answers[-1:])
        given["flagged"] = sorted({answer_index(draft, name, "flagged") for name in named})
        if yes_no and (len(draft.answers) != 2 or given["flagged"] == [0]):
            raise serializers.ValidationError({"answers": "Give two: no, and then yes, which is the flag."})
        return self.show(actions.create_question(self.project, **given, actor=request.user), 201)


class Wording(Strict):
    name = like(WordingForm, "name", required=False)
    prompt = like(WordingForm, "prompt", required=False)
    answers = answer_names("New names, in the same order.")


class QuestionView(Resource):
    serializer_class = QuestionSerializer

    def get(self, request: Request, pk: int) -> Response:
        """A question, and its live model."""
        return self.show(self.load(questions(), pk, Permission.READ))

    @extend_schema(request=Wording)
    def patch(self, request: Request, pk: int) -> Response:
        """Rename a question or its answers. Every label keeps its meaning."""
        question = self.load(questions(), pk, Permission.ADMINISTER)
        wording = {"name": question.name, "prompt": question.prompt, "answers": question.answers}
        actions.reword_question(question, **wording | self.valid(Wording), actor=request.user)
        return self.show(question)


class GuidelineSerializer(serializers.ModelSerializer):
    author = name_of("author")
    rubric = RubricRow(many=True, read_only=True)

    class Meta:
        model = Guideline
        fields = ["version", "text", "rubric", "author", "created_at"]


class NewGuideline(Strict):
    text = like(GuidelineForm, "guideline", required=False)
    rubric = RubricRow(many=True, required=False, max_length=MOST_DIMENSIONS)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if not attrs:
            raise serializers.ValidationError("Give the text, the rubric or both.")
        return attrs


class GuidelinesView(Resource):
    serializer_class = GuidelineSerializer

    @extend_schema(responses=GuidelineSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """Each version of a question's guideline, newest first."""
        question = self.load(Question, pk, Permission.VIEW)
        self.require_either(Permission.READ, Permission.GUIDE)
        return self.paged(question.guidelines.select_related("author").order_by("-version"))

    @extend_schema(request=NewGuideline)
    def post(self, request: Request, pk: int) -> Response:
        """Revise the guideline or its rubric. A part left out stays; the same words make no new version."""
        question = self.load(Question, pk, Permission.GUIDE)
        return self.show(actions.revise_guideline(question, **self.valid(NewGuideline), actor=request.user))
