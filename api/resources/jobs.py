"""Jobs: all long work, training runs among it."""

from django.db.models import QuerySet
from django.urls import resolve, reverse
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.permissions import Permission
from api.resources.base import ByQuestion, Resource, name_of
from catalog.models import Question
from jobs import actions
from jobs.models import Job

# A job may also lead to a page that is no resource, such as the list of recordings.
KINDS = ("dataset", "comparison", "model", "audit", "batch", "question", "assessment")


class JobResult(serializers.Serializer):
    kind = serializers.CharField(help_text=f"One of: {', '.join(KINDS)}.")
    id = serializers.IntegerField()


class JobSerializer(serializers.ModelSerializer):
    created_by = name_of("created_by")
    result = serializers.SerializerMethodField(help_text="What it made, once it is done.")

    class Meta:
        model = Job
        fields = [
            *("id", "title", "state", "progress", "result", "error", "log"),
            *("created_by", "created_at", "ended_at"),
        ]

    @extend_schema_field(JobResult(allow_null=True))
    def get_result(self, job: Job) -> dict[str, object] | None:
        if not job.result_url:
            return None
        page = resolve(job.result_url)
        return {"kind": page.url_name, "id": page.kwargs["pk"]} if page.url_name in KINDS else None


def started(job: Job) -> Response:
    return Response(JobSerializer(job).data, 202, headers={"Location": reverse("api-job", args=[job.pk])})


class JobSearch(ByQuestion):
    state = serializers.ChoiceField(Job.State.choices, required=False)


class JobsView(Resource):
    serializer_class = JobSerializer

    @extend_schema(parameters=[JobSearch], responses=JobSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The project's jobs, newest first."""
        return self.found(self.project.jobs.all())

    def found(self, jobs: QuerySet[Job]) -> Response:
        self.require(Permission.READ)
        wanted = self.query(JobSearch)
        if "question" in wanted:
            wanted["topic"] = Question(pk=wanted.pop("question")).topic
        return self.paged(jobs.filter(**wanted).select_related("created_by").order_by("-pk"))


class RunsView(JobsView):
    @extend_schema(parameters=[JobSearch], responses=JobSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The jobs that train a model, newest first."""
        return self.found(self.project.jobs.filter(key__startswith="train:"))


class JobView(Resource):
    serializer_class = JobSerializer

    def get(self, request: Request, pk: int) -> Response:
        """A job. Ask again until its state is done, failed or cancelled."""
        return self.show(self.load(Job, pk, Permission.READ))


class CancelView(Resource):
    @extend_schema(request=None, responses=JobSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Stop a job. It leaves nothing half done."""
        actions.cancel(self.load(Job, pk, Permission.ADMINISTER), actor=request.user)
        return Response(JobSerializer(Job.objects.get(pk=pk)).data)


class RetryView(Resource):
    @extend_schema(request=None, responses=JobSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Run a failed or cancelled job again. Any other is left as it is."""
        actions.retry(self.load(Job, pk, Permission.ADMINISTER), actor=request.user)
        return Response(JobSerializer(Job.objects.get(pk=pk)).data)
