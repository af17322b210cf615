"""From traffic to an alert, and from each trigger to its audit."""

from datetime import timedelta

import pytest
from django.utils import timezone

from accounts.errors import Refused
from audits.models import Audit, Suite, Template
from engine import starter
from jobs.models import Job
from jobs.runner import claim, perform
from monitoring import inbox
from monitoring.actions import alerts, triggers
from monitoring.models import Alert
from monitoring.sweep import sweep
from tests.cast import signed_in
from tests.production import Caller, answers, go_live


@pytest.fixture
def feed(cast):
    cast.live = go_live(cast, masks=False)
    return Caller(cast, "events")


def send(feed, name, accepted, count, days_ago=0, **fields):
    start = timezone.now() - timedelta(days=days_ago, hours=1)
    events = answers(accepted, count, name=name, **fields)
    timed = [{**event, "at": start + timedelta(seconds=n / 10)} for n, event in enumerate(events)]
    assert feed.post("events", feedback=timed).status_code == 200


def fall(feed):
    send(feed, "usual", 0.6, 800, days_ago=20)
    send(feed, "fallen", 0.3, 250, days_ago=10)


def add_suite(cast):
    suite = Suite.objects.create(question=cast.question, number=1, sealed_sha256="1" * 64, record={})
    item = cast.project.items.create(key="k")
    for number, (text, answer) in enumerate(starter.sentences("personality", "suite")[:4]):
        Template.objects.create(
            suite=suite, item=item, family=number, part="sealed", text=text, answer=answer
        )


def audit_jobs():
    return Job.objects.filter(key__startswith="audit:")


def test_a_fall_during_downtime_raises_one_alert_and_one_audit_that_records_it(cast, feed):
    fall(feed)
    sweep()
    alert = Alert.objects.get()
    assert "no suite" in signed_in(cast.manager).get(alert.get_absolute_url()).text
    add_suite(cast)
    send(feed, "still", 0.3, 250)
    sweep()
    sweep()
    perform(claim(audit_jobs().get().pk))
    sweep()
    audit = Audit.objects.get()
    assert (audit.trigger, audit.cause, audit_jobs().count()) == ("alert", Alert.objects.get().headline, 1)
    assert audit.get_absolute_url() in signed_in(cast.reviewer).get(alert.get_absolute_url()).text
    assert [notice.url for notice in inbox.question_notices(cast.question)] == [alert.get_absolute_url()]


def test_events_that_their_sender_sorted_by_outcome_raise_nothing(feed):
    feed.post("events", feedback=answers(1, 180, name="yes") + answers(0, 120, name="no"))
    sweep()
    assert not Alert.objects.exists()


@pytest.mark.parametrize(("normal", "alerts_after"), [(0, 2), (1, 1)])
def test_a_fall_that_goes_on_alerts_again_unless_it_is_the_new_normal(cast, feed, normal, alerts_after):
    fall(feed)
    sweep()
    url, form = Alert.objects.get().get_absolute_url(), {"reason": "A new editor.", "normal": normal}
    assert signed_in(cast.admin).post(url, form).status_code == 403
    assert "A new editor." in signed_in(cast.manager).post(url, form, follow=True).text
    with pytest.raises(Refused, match="already closed"):
        alerts.close(Alert.objects.get(), "Again.", actor=cast.manager)
    send(feed, "still", 0.3, 400)
    sweep()
    assert Alert.objects.count() == alerts_after


def test_a_jump_in_prevalence_and_in_scores_alerts_once_for_its_week(cast, feed, monkeypatch):
    def week(back, flagged, name=""):
        scores = [0.9] * flagged + [0.1] * (300 - flagged)
        at = timezone.now() - timedelta(weeks=back)
        event = {"id": f"{back}{name}", "question": "Personality", "at": at, "scores": scores}
        feed.post("events", usage=[{**event, "sentences": 3_000, "flagged": 10 * flagged}])

    monkeypatch.setattr(alerts, "WEEKLY_CHECKS_APART", timedelta(0))
    add_suite(cast)
    for back in range(6, 1, -1):
        week(back, 30)
    sweep()
    assert not Alert.objects.exists()
    week(1, 150)
    sweep()
    assert {alert.kind: alert.job for alert in Alert.objects.all()} == dict.fromkeys(
        ["prevalence", "drift"], audit_jobs().get()
    )
    for alert in Alert.objects.all():
        assert "<svg" in signed_in(cast.manager).get(alert.get_absolute_url()).text
        alerts.close(alert, "Seen.", actor=cast.manager)
    week(1, 150, "late")
    sweep()
    assert Alert.objects.count() == 2


def test_the_annual_audit_is_on_show_starts_once_and_catches_up(cast, feed, monkeypatch):
    add_suite(cast)
    sweep()
    due = timezone.localdate() + timedelta(days=365)
    page = signed_in(cast.reviewer).get(f"/projects/{cast.project.pk}/monitoring/").text
    assert f"due {due.day} {due:%B %Y}" in page and not audit_jobs().exists()
    monkeypatch.setattr(triggers, "YEAR", timedelta(days=-30))
    sweep()
    assert audit_jobs().get().arguments["trigger"] == "annual"
    audit_jobs().update(state="failed")
    sweep()
    assert audit_jobs().count() == 1
    assert "was due" in next(inbox.question_notices(cast.question)).text


def test_an_alert_on_a_companys_few_answers_gives_no_rate(cast, feed):
    for company in ("one", "two", "three", "Acme"):
        send(feed, company, 0.8, 400, days_ago=9, company=company)
    send(feed, "fall", 0, 40, company="Acme")
    sweep()
    alert = cast.question.alerts.get(company="Acme")
    assert alert.headline == "Acceptance at Acme fell. It has too few recent answers to show a rate."


def test_a_small_companys_rates_are_withheld_everywhere(cast, feed):
    send(feed, "big", 0.6, 123, company="<b>Big")
    send(feed, "tiny", 0.25, 40, company="Tiny")
    client, url = signed_in(cast.reviewer), f"/questions/{cast.question.pk}/monitoring/"
    page = client.get(url).text
    assert "&lt;b&gt;Big" in page and "59%" in page and "about 120" in page
    assert "Tiny" not in page and "1 very small company is withheld" in page
    own = client.get(url, {"company": "Tiny"}).text
    assert "withheld" in own and "25" not in own.partition("<h1>")[2].partition("On new gold")[0]


def test_the_dashboard_reads_no_event(cast, feed, django_assert_max_num_queries):
    fall(feed)
    client = signed_in(cast.manager)
    with django_assert_max_num_queries(40) as queries:
        page = client.get(f"/questions/{cast.question.pk}/monitoring/")
    assert "Outside" in page.text
    assert not any("monitoring_feedback" in query["sql"] or "_receipt" in query["sql"] for query in queries)
