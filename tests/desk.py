"""A rater at the desk, speaking its protocol as the browser does."""

import re

from django.utils.html import strip_tags

from accounts.actions.projects import set_standards
from annotation.actions import masks
from annotation.models import Masking, Turn
from catalog.models import Item
from tests.cast import signed_in


def nameless():
    """Record that the texts so far hold no names, which spares a test the language model."""
    Masking.objects.bulk_create(Masking(item=item, names=[]) for item in Item.objects.filter(masking=None))


def mask_all():
    masks.store(list(Item.objects.values_list("pk", flat=True)))


def batch_of(cast, count, start=0, **options):
    gate = cast.upload_texts([f"Text {n}" for n in range(start, start + count)], **options)
    nameless()
    return gate


def small_gate(cast, fewest):
    set_standards(cast.project, min_items=fewest, actor=cast.manager)
    cast.project.refresh_from_db()
    cast.question.refresh_from_db()


def parity(item):
    return int(item.text.split()[-1]) % 2


def text_of(card):
    return strip_tags(card["html"]).strip()


def number_in(card):
    return int(re.search(r"\d+", text_of(card))[0])


class Desk:
    def __init__(self, cast, user):
        self.client, self.url = signed_in(user), f"/projects/{cast.project.pk}/label/"
        self.question = cast.question.pk

    def post(self, **body):
        return self.client.post(self.url, body, content_type="application/json")

    def ask(self, **body):
        response = self.post(**body)
        assert response.status_code == 200, response.text
        return response.json()

    @property
    def card(self):
        return next(iter(self.ask()["cards"]), None)

    def reply(self, card, **reply):
        return self.ask(replies=[{"turn": card["turn"], **reply}])["results"][0]

    def answer(self, card, answer, **more):
        return self.reply(card, given=[{"question": self.question, "answer": answer, **more}])

    def work(self, answer=lambda number: number % 2, most=1_000, count=False):
        """Answer texts by the number in each, skipping where `answer` gives None. Returns what came back."""
        seen, received = [], self.ask()
        while received["cards"] and len(seen) < most:
            card = received["cards"][0]
            given = answer(number_in(card))
            reply = (
                {"skip": True} if given is None else {"given": [{"question": self.question, "answer": given}]}
            )
            received = self.ask(replies=[{"turn": card["turn"], **reply}], count=count)
            seen.append({**card, **received["results"][0], "left": received.get("left")})
        return seen


def kind_of(card):
    return Turn.objects.get(pk=card["turn"]).kind
