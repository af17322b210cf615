from django.conf import settings
from django.contrib import messages
from django.forms import model_to_dict
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from accounts.models import Project
from accounts.pages import Request, bind, form_page, load, posted
from accounts.permissions import Permission
from monitoring.actions import choices
from monitoring.delivery import NOTICES
from monitoring.forms import ChannelForm, PolicyForm, RemoveChannelForm
from monitoring.models import Policy


def policy(request: Request, pk: int) -> HttpResponse:
    project = load(request, Project, pk, Permission.ADMINISTER)

    def save(**values: float) -> str:
        choices.set_policy(project, **values, actor=request.user)
        messages.success(request, "Saved.")
        return request.path

    return form_page(
        request,
        bind(request, PolicyForm, initial=model_to_dict(Policy.of(project))),
        save,
        title="Privacy and retraining",
        lead="Served text is not kept, but for what users report and a sample that you may choose.",
        button="Save",
    )


@never_cache
def notices(request: Request, pk: int) -> HttpResponse:
    project = load(request, Project, pk, Permission.ADMINISTER)
    return form_page(
        request,
        bind(request, ChannelForm),
        lambda address: choices.add_channel(project, address, actor=request.user),
        "monitoring/notices.html",
        channels=[(each, each.deliveries.order_by("pk").last()) for each in project.channels.order_by("pk")],
        kinds=NOTICES.values(),
        mails=bool(settings.SMTP_HOST),
        hosts=settings.MODEL_HOSTS,
    )


@require_POST
def remove_channel(request: Request, pk: int) -> HttpResponse:
    project = load(request, Project, pk, Permission.ADMINISTER)
    channel = get_object_or_404(project.channels, pk=posted(request, RemoveChannelForm)["channel"])
    choices.remove_channel(channel, actor=request.user)
    return redirect("notices", pk)
