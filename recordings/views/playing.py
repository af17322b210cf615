from django.http import HttpResponseBase
from django.views.decorators.http import require_safe

from accounts.pages import Request, load
from accounts.permissions import Permission
from catalog.models import Item
from recordings.streaming import stream

RECORDED = Item.objects.filter(recording__isnull=False).select_related("recording", "project")


@require_safe
def media(request: Request, pk: int) -> HttpResponseBase:
    return stream(request, load(request, RECORDED, pk, Permission.VIEW).recording)
