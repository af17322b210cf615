"""A project in production: live models, tokens and traffic."""

from functools import cache

from django.test import Client

from api.actions import create_token
from catalog import predict
from catalog.models import ModelVersion, Release
from catalog.queries import current_release, next_number
from engine.language.masking import model_input
from engine.learning.classifier import Examples, fit

ABOUT = ["<PERSON> is {}.", "They are too {} at work.", "<PERSON> seems {} to the team.", "Such a {} person."]
TRAITS = ["abrasive", "bossy", "shy", "bubbly"]
DEEDS = ["shipped the report", "fixed the build", "closed ten tickets", "wrote the plan"]
DONE = ["<PERSON> {}.", "They {} on time.", "<PERSON> {} for the team.", "On Monday they {}."]


@cache
def classifier(backwards=False, encode=False):
    """It flags the four traits; or, backwards, the four deeds."""
    flagged = [form.format(trait) for form in ABOUT for trait in TRAITS]
    passed = [form.format(deed) for form in DONE for deed in DEEDS]
    answers = [int(not backwards)] * len(flagged) + [int(backwards)] * len(passed)
    examples = Examples(model_input(flagged + passed), answers, [1.0] * len(answers))
    return fit(examples, examples.take([]), classes=2, seed=0, log=lambda *_: None, encode=encode)


def go_live(cast, question=None, *, masks=True, **kind):
    """Release a model with none of the evidence that promotion asks for."""
    question = question or cast.question
    version = ModelVersion.objects.create(
        question=question,
        number=next_number(question.versions.all()),
        masks=masks,
        launched_by=cast.admin,
        **predict.store(classifier(**kind)),
    )
    Release.objects.create(
        question=question,
        version=version,
        kind=Release.Kind.PROMOTION,
        fallback=current_release(question),
        released_by=cast.admin,
    )
    return version


class Caller:
    """A program with a token."""

    def __init__(self, cast, purpose="serve", actor=None, **options):
        self.token, self.secret = create_token(
            cast.project, name="Editor", purpose=purpose, actor=actor or cast.admin, **options
        )
        self.client = Client(enforce_csrf_checks=True, headers={"Authorization": f"Bearer {self.secret}"})

    def post(self, path, body=None, **fields):
        return self.client.post(f"/api/v1/{path}/", fields if body is None else body, "application/json")

    def flags(self, text, **fields):
        response = self.post("highlight", text=text, **fields)
        assert response.status_code == 200, response.text
        return response.json()["results"][0]["highlights"]


def answers(accepted, count, *, name, **fields):
    """Feedback events in which that share is accepted, evenly."""
    return [
        {
            "id": f"{name}{number}",
            "question": "Personality",
            "outcome": "accepted" if int((number + 1) * accepted) > int(number * accepted) else "dismissed",
            **fields,
        }
        for number in range(count)
    ]
