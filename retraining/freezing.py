"""The Freeze button. Where texts came with groups, it first asks how to even them out."""

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from accounts.pages import Request, bind, form_page, load
from accounts.permissions import Permission
from catalog.models import Question
from jobs.models import Job
from retraining.actions import training


class BalanceForm(forms.Form):
    balance = forms.ChoiceField(
        label="Even the groups out by",
        choices=[
            ("weights", "Weights: keep every text, and let small groups’ texts count for more"),
            ("resampling", "Resampling: repeat small groups’ texts, and leave some of large groups’ out"),
        ],
        widget=forms.RadioSelect,
        help_text="Weights lose nothing. Automatic retrains follow your latest choice.",
    )


@require_POST
def freeze(request: Request, pk: int, trial: bool) -> HttpResponse:
    question = load(request, Question, pk, Permission.ADMINISTER)

    def start(balance: str | None = None) -> Job:
        return training.freeze(question, trial=trial, balance=balance, actor=request.user)

    if "balance" in request.POST:
        form = bind(request, BalanceForm)
    elif training.has_groups(question):
        form = BalanceForm(label_suffix="", initial={"balance": training.last_balance(question)})
    else:
        return redirect(start())
    return form_page(
        request,
        form,
        start,
        question=question,
        title="Freeze a trial" if trial else "Freeze a dataset",
        lead="These texts came with group columns. Under each answer, every group will count the same.",
        button="Freeze",
    )
