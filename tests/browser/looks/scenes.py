"""States that no address leads to, and rows that the demo lacks."""

from unittest.mock import patch

from django.urls import reverse
from playwright.sync_api import expect

from accounts.actions import links
from accounts.actions.projects import grant
from accounts.models import Role
from audits.actions.observed import upload_table
from audits.models import Audit, Finding
from engine.recordings import extract
from evenhand.demo import cast as players
from recordings.actions import adding, assessing
from retraining.actions import training
from tests import rated
from tests.browser.looks import walks
from tests.cast import Cast, csv_file, finish_jobs, two_raters
from tests.planted import frozen, promoted
from tests.recorded import rated_recordings, sent, spoken, tone

PREDICTIONS = csv_file(
    [(n % 2, n % 2 * (n % 3 > 0), "FMM"[n % 3]) for n in range(600)], ("label", "model", "sex")
)


def _dialogs(inspector, state, *keys):
    for key in keys:
        inspector.page.keyboard.press(key)
        expect(inspector.page.get_by_role("dialog")).to_be_visible()
        inspector.check(f"{state} dialog")
        inspector.page.keyboard.press("Escape")


def desks(inspector, questions):
    """The desk of each question's project, with its dialogs, and its rulings."""
    for question in questions:
        inspector.open(reverse("desk", args=[question.project_id]))
        expect(inspector.page.locator("#item")).to_be_visible()
        inspector.check("desk")
        _dialogs(inspector, "desk", "?")
    _dialogs(inspector, "desk", "f")


def typing(inspector, question):
    """Pages that answer to what one types or ticks."""
    page = inspector.page
    for route, pk, answer in (
        ("try-it", question.project_id, "#tried .reading"),
        ("write-templates", question.pk, "#preview dd"),
    ):
        inspector.open(reverse(route, args=[pk]))
        page.locator("textarea").fill("Maria is too abrasive. She sent the report on time.")
        expect(page.locator(answer).first).to_be_visible()
        inspector.check(f"{route} typed")
    inspector.send(reverse("erase", args=[question.project_id]), "found", words="doggedness\nMaria")
    inspector.open(reverse("browse", args=[question.pk]))
    page.locator(".texts input").first.check()
    inspector.check("browse ticked")


def files(inspector, question):
    """Each preview of a file, and a file that is refused."""
    upload = reverse("upload", args=[question.pk])
    table = csv_file([(n % 3, ["town", "farm"][n % 2], n % 20) for n in range(40)], ("hours", "home", "mark"))
    for state, content in (
        ("labels", csv_file(two_raters([[20, 2], [2, 20]]))),
        ("table", table),
        ("refused", b"\x00\x01\x02"),
    ):
        fields = {"purpose": "training", "raters": 2, "origin": "import", "preview": ""}
        assert inspector.send(upload, state, file=sent("reviews.csv", content), **fields).status_code == 200
    predictions = reverse("upload-predictions", args=[question.project_id])
    assert "Columns of" in inspector.send(predictions, "columns", file=sent("model.csv", PREDICTIONS)).text


def secrets(inspector, project, admin):
    """What is shown once, and the pages of someone who is not signed in."""
    for route, fields in (
        ("tokens", {"name": "Editor", "purpose": "serve", "per_minute": 60}),
        ("people", {"roles": "lead"}),
    ):
        assert "data-copy" in inspector.send(reverse(route, args=[project.pk]), "made", **fields).text
    invitation = links.invite(project, [Role.LINGUIST], "Dana", actor=admin)
    inspector.visit(reverse("people", args=[project.pk]))
    inspector.become(None)
    for url in (
        invitation,
        links.recover(admin),
        reverse("link", args=["spent"]),
        reverse("login"),
        "/nowhere/",
    ):
        inspector.visit(url)


def api_reference(inspector, token):
    """An endpoint opened, and tried."""
    page = inspector.page
    inspector.open(reverse("api-docs"))
    page.get_by_label("Token").fill(token)
    page.get_by_role("button", name="Audits, newest first").first.click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table .response .response-col_status")).to_have_text("200")
    inspector.check("api-docs tried")


def predictions(inspector, project, admin):
    columns = {"truth": "label", "prediction": "model", "sources": {"sex": "perceived"}, "cuts": {}}
    upload_table(project, PREDICTIONS, name="Screening", **columns, actor=admin)
    finish_jobs()
    inspector.visit(reverse("prediction-tables", args=[project.pk]))
    inspector.visit(Audit.objects.get(table__project=project).get_absolute_url())
    inspector.visit(Finding.objects.get(table__project=project).get_absolute_url())


def with_recordings(user):
    """A project whose model of recordings is live and has assessed one, with more for `user` to rate."""
    cast = Cast()
    grant(cast.project, user, Role.values)
    with (
        patch.object(adding, "installed", lambda: False),
        patch.object(extract, "extract", lambda path, progress: spoken("so um I led it " * 8, pauses=20)),
    ):
        question = rated_recordings(cast)
        training.train(frozen(cast, question), actor=cast.admin)
        promoted(cast, question)
        assessing.assess(question, sent("new.wav", tone(900)), actor=user)
        finish_jobs()
    rated.queued(cast, question, [rated.recording(cast, number, seconds=2) for number in range(3)])
    return question


def recordings(inspector, question):
    project = question.project
    for route in "recordings", "try-it":
        inspector.visit(reverse(route, args=[project.pk]))
    for route in "question", "browse", "assess", "try-row", "monitoring":
        inspector.visit(reverse(route, args=[question.pk]))
    walks.pages_of(inspector, "recordings", project.items.earliest("pk"))
    walks.pages_of(inspector, "assessments", question.assessments.get())
    inspector.open(reverse("try-row", args=[question.pk]))
    inspector.page.get_by_role("button", name="Ask the model").click()
    expect(inspector.page.locator(".pushes").first).to_be_visible()
    inspector.check("try-row answered")


def each_role(inspector, project):
    """The demo's banner and tour, each role's home, and a page that most may not open."""
    for role in Role.values:
        inspector.become(players.member(role))
        for url in reverse("home"), reverse("people", args=[project.pk]):
            inspector.visit(url)
    inspector.client.post(reverse("demo-tour", args=[1]))
    inspector.visit(reverse("home"))
