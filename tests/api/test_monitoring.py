from tests.production import Caller, answers
from tests.program import Program


def test_usage_is_read_back_without_very_small_companies(cast):
    sent = [*answers(0.75, 200, name="a", company="acme"), *answers(1, 2, name="t", company="tiny")]
    assert Caller(cast, "events").post("events", feedback=sent).status_code == 200
    reader, usage = Program(cast, cast.reviewer, "read"), f"questions/{cast.question.pk}/usage"
    [acme], [everyone] = reader.all(usage, by="company"), reader.all(usage)
    assert (acme["name"], acme["acceptance"]["value"], acme["prevalence"]) == ("acme", 0.75, None)
    assert everyone["acceptance"]["trials"] == 202


def test_an_alert_is_listed_and_closed_once(cast):
    manager, alert = Program(cast, cast.manager), cast.question.alerts.create(kind="drift", model="1")
    assert [each["id"] for each in manager.all("alerts", state="open")] == [alert.pk]
    assert manager.post(f"alerts/{alert.pk}/close", reason="A new customer.")["closed_by"] == "Manager"
    manager.post(f"alerts/{alert.pk}/close", 409, reason="Again.")
    assert manager.all("alerts", state="open") == []


def test_reported_texts_are_sent_to_labelling(cast):
    manager, gather = Program(cast, cast.manager), f"questions/{cast.question.pk}/gather-reports"
    manager.post(gather, 409)
    Caller(cast).post("feedback", outcome="missed", question="Personality", text="She is too shy.")
    assert manager.post(gather, 201)["progress"]["needed"] == 2
