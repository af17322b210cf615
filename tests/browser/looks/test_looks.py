"""Every page passes axe in light and dark, and fits a phone. Each class can have a core to itself."""

from functools import cache

import pytest
from django.urls import reverse

from accounts.actions.projects import create_project, grant
from accounts.models import Role
from api.actions import create_token
from catalog.actions import create_question
from catalog.speaker_confidence import QUESTION
from evenhand.demo import cast as players
from tests.browser.looks import scenes, walks
from tests.browser.looks.inspector import Inspector
from tests.cast import finish_jobs, person
from tests.routes import ROWS

pytestmark = pytest.mark.faults

# These only redirect to a provider and back, or play a recording that the desk has dealt.
NOT_PAGES = {"sign-on", "signed-on", "desk-media"}
# It takes a live model of rows or recordings, which the demo lacks.
WITH_RECORDINGS = {"try-row"}


@pytest.fixture
def inspector(live_server, new_page, monkeypatch, request):
    # Playwright keeps an event loop running in this thread, which Django takes for asynchronous code.
    monkeypatch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "true")
    return Inspector(new_page(), live_server.url, request.cls.__name__.removeprefix("Test").lower())


class TestFull:
    def test_the_demo_shows_every_route_without_a_fault(self, inspector, settings):
        settings.DEMO, settings.SWEEPS = True, [*settings.SWEEPS, "evenhand.demo.story.sweep"]
        players.assemble()
        finish_jobs()
        text, rated = players.question(), players.rated_question()
        everyone = person("Everyone", is_owner=True)
        for question in text, rated:
            grant(question.project, everyone, Role.values)
        inspector.become(everyone)
        scenes.desks(inspector, [text, rated])
        scenes.typing(inspector, text)
        scenes.files(inspector, text)
        scenes.secrets(inspector, text.project, everyone)
        scenes.each_role(inspector, text.project)
        inspector.become(everyone)
        walks.unnumbered(inspector)
        # Some make their row, which can be done only once.
        finders = {word: cache(find) for word, find in ROWS.items()}
        walks.every_row(inspector, text, finders)
        assert inspector.faults == []
        assert walks.unseen(inspector, text, finders) == NOT_PAGES | WITH_RECORDINGS


class TestEmpty:
    def test_a_new_project_and_its_first_recordings(self, inspector):
        inspector.become(owner := person("Owner", is_owner=True))
        inspector.visit(reverse("home"))
        project = create_project("Reviews of 2027", actor=owner)
        grant(project, owner, Role.values)
        inspector.visit(reverse("home"))
        walks.pages_of(inspector, "projects", project)
        question = create_question(project, **QUESTION | {"flagged": [2]}, actor=owner)
        inspector.visit(reverse("home"))
        walks.pages_of(inspector, "questions", question)
        scenes.api_reference(inspector, create_token(project, name="Docs", purpose="read", actor=owner)[1])
        scenes.predictions(inspector, project, owner)
        # The first visit asked for its figures.
        inspector.visit(reverse("masking", args=[project.pk]))
        question = scenes.with_recordings(owner)
        scenes.recordings(inspector, question)
        scenes.desks(inspector, [question])
        assert inspector.faults == []
        assert inspector.routes >= WITH_RECORDINGS

    def test_a_fault_is_noticed(self, inspector):
        inspector.open(reverse("login"))
        inspector.page.evaluate("""() => {
            document.querySelector("label").remove();
            Object.assign(document.querySelector("h1").style, {color: "#222", width: "500px"});
        }""")
        inspector.check("spoilt")
        for fault in (
            "1200 px, light: label",
            "1200 px, dark: color-contrast",
            "390 px, light: scrolls sideways",
        ):
            assert fault in "\n".join(inspector.faults)
