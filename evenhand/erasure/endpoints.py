from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.permissions import Permission
from api.resources.base import Resource
from api.resources.jobs import JobSerializer, started
from evenhand.erasure.actions import erase
from recordings.queries import recorded


class EraseRecordingView(Resource):
    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Erase its file, transcripts and features for good. The job then rewrites the database's files."""
        return started(
            erase(self.project, [self.load(recorded(), pk, Permission.ADMINISTER).pk], actor=request.user)
        )
