import errno
import logging
from datetime import timedelta
from unittest.mock import Mock

import pytest
from django.apps import apps
from django.core.files.storage import default_storage
from django.db import OperationalError
from django.utils import timezone

from accounts.actions.projects import create_project
from catalog.models import ModelVersion, Release
from catalog.predict import _load, predict
from monitoring.actions import serving
from monitoring.actions.choices import set_policy
from monitoring.models import KeptText, Tally
from retraining.actions.releases import roll_back
from tests.production import Caller, go_live

REVIEW = "  🙂 Maria fixed the build.\r\nShe is too abrasive at work. "


@pytest.fixture
def api(cast):
    cast.live = go_live(cast)
    return Caller(cast)


def everything_stored():
    return str([list(model.objects.values()) for model in apps.get_models()])


def test_a_flag_has_offsets_in_the_text_as_sent_and_its_driving_words(api):
    (flag,) = api.flags(REVIEW)
    assert REVIEW[flag["start"] : flag["end"]] == flag["text"] == "She is too abrasive at work."
    assert (flag["question"], flag["model_version"], flag["answer"]) == ("Personality", 1, "Yes")
    assert "abrasive" in [REVIEW[word["start"] : word["end"]] for word in flag["words"]]


def test_every_model_gives_the_score_of_predict_alone_and_in_a_batch(cast):
    versions = [go_live(cast, encode=True), go_live(cast, cast.ask("Plain"), masks=False)]
    texts = ["Jamal is bossy.", "She is too shy at work.", "Mei wrote the plan.", "Will seems bubbly."]
    api = Caller(cast)
    results = api.post("highlight", texts=texts).json()["results"]
    for version in versions:
        expected = predict(version, texts)
        assert 0 < sum(expected.answers) < len(texts)
        for text, result, scores, answer in zip(
            texts, results, expected.scores, expected.answers, strict=True
        ):
            for flags in (result["highlights"], api.flags(text)):
                own = [flag["score"] for flag in flags if flag["question"] == version.question.name]
                assert own == [scores[1]] * answer


def test_a_promotion_and_a_rollback_hold_from_the_next_request(cast, api):
    def flagged():
        return [(flag["model_version"], flag["text"][-6:]) for flag in api.flags(REVIEW)]

    assert flagged() == [(1, " work.")]
    second = go_live(cast, backwards=True)
    assert flagged() == [(2, "build.")]
    roll_back(second, actor=cast.admin)
    assert flagged() == [(1, " work.")]
    roll_back(cast.live, actor=cast.admin)
    assert api.post("highlight", text=REVIEW).json()["error"]["code"] == "refused"


def test_an_outside_model_is_not_served(cast, api):
    other = cast.ask("Tone")
    outside = ModelVersion.objects.create(question=other, number=1, kind="scores", launched_by=cast.admin)
    Release.objects.create(question=other, version=outside, kind="baseline", released_by=cast.admin)
    assert api.post("highlight", text="Hi.").json()["models"] == [
        {"question": "Personality", "model_version": 1}
    ]
    assert api.post("highlight", text="Hi.", questions=["Tone"]).status_code == 400


def test_only_counts_are_kept_of_a_served_text(api, caplog):
    caplog.set_level(logging.DEBUG)
    (flag,) = api.flags(REVIEW, company="acme")
    api.post("feedback", id=flag["id"], outcome="dismissed", text=flag["text"])
    assert list(Tally.objects.values_list("company", "sentences", "flagged", "dismissed")) == [
        ("acme", 2, 1, 1)
    ]
    assert not any(word in everything_stored() + caplog.text for word in ("Maria", "abrasive", api.secret))


def test_a_failure_logs_its_place_and_not_the_text(api, caplog, monkeypatch):
    monkeypatch.setattr(serving, "highlights", lambda versions, texts: {}[texts[0]])
    assert api.post("highlight", text=REVIEW).json()["error"]["code"] == "server_error"
    assert "KeyError" in caplog.text and "Maria" not in caplog.text


def test_a_lost_model_file_is_a_503(cast, api):
    default_storage.delete(cast.live.file)
    _load.cache_clear()
    assert api.post("highlight", text=REVIEW).status_code == 503


def test_a_sample_is_kept_masked_only_while_an_admin_wants_one(cast, api):
    set_policy(cast.project, sample_percent=100, actor=cast.admin)
    api.flags("Maria Lopez is bossy, says m.lopez@example.test on +1 (415) 555-0100.")
    assert KeptText.objects.get().text == "<PERSON> is bossy, says [email] on [number]."
    set_policy(cast.project, sample_percent=0, actor=cast.admin)
    api.flags(REVIEW)
    assert not KeptText.objects.exists()


def test_feedback_counts_once_and_a_change_of_mind_replaces_it(api):
    (flag,) = api.flags(REVIEW)
    outcomes = ["accepted", "accepted", "wrongly_flagged", "wrongly_flagged"]
    replies = [api.post("feedback", id=flag["id"], outcome=outcome).json() for outcome in outcomes]
    assert [reply["repeated"] for reply in replies] == [False, True, False, True]
    assert Tally.objects.values_list("accepted", "wrongly_flagged").get() == (0, 1)


def test_of_a_reported_review_only_the_flagged_sentence_is_kept_and_masked(api):
    text = "Ann wrote the plan. Maria is bossy."
    (flag,) = api.flags(text)
    assert api.post("feedback", id=flag["id"], outcome="wrongly_flagged", text="Other.").status_code == 400
    api.post("feedback", id=flag["id"], outcome="wrongly_flagged", text=text)
    for _ in range(2):
        api.post("feedback", outcome="missed", question="personality", text="Jamal is a diva.")
    assert list(KeptText.objects.order_by("pk").values_list("text", "should_flag")) == [
        ("<PERSON> is bossy.", False),
        ("<PERSON> is a diva.", True),
    ]
    assert Tally.objects.get().missed == 1
    assert not any(name in everything_stored() for name in ("Maria", "Jamal"))


def test_a_reported_sentence_is_erased_when_its_last_report_is_taken_back(api):
    ids = [api.flags(text)[0]["id"] for text in ("Maria is bossy.", "Jamal is bossy.")]
    for each, name in zip(ids, ("Maria", "Jamal"), strict=True):
        api.post("feedback", id=each, outcome="wrongly_flagged", text=f"{name} is bossy.")
    left = []
    for each in ids:
        api.post("feedback", id=each, outcome="accepted")
        left.append(list(KeptText.objects.values_list("text", flat=True)))
    assert left == [["<PERSON> is bossy."], []]


def test_a_report_that_arrives_after_its_retraction_keeps_no_text(cast, api):
    events, event = Caller(cast, "events"), {"id": "1", "question": "Personality", "text": "Jo is shy."}
    earlier = (timezone.now() - timedelta(hours=1)).isoformat()
    for each in ({"outcome": "accepted"}, {"outcome": "wrongly_flagged", "at": earlier}):
        assert events.post("events", feedback=[event | each]).status_code == 200
    assert not KeptText.objects.exists()


@pytest.mark.parametrize("failure", [OperationalError("down"), OSError(errno.ENOSPC, "full")])
def test_a_failing_database_or_disk_is_a_503_that_a_client_may_retry(api, monkeypatch, failure):
    monkeypatch.setattr("monitoring.actions.serving.serve", Mock(side_effect=failure))
    reply = api.post("highlight", text=REVIEW)
    assert (reply.status_code, reply.json()["error"]["code"]) == (503, "unavailable")


def test_a_changed_id_or_another_projects_is_refused(cast, api):
    (flag,) = api.flags(REVIEW)
    assert api.post("feedback", id="x" + flag["id"], outcome="accepted").status_code == 400
    cast.project = create_project("Elsewhere", actor=cast.admin)
    assert Caller(cast).post("feedback", id=flag["id"], outcome="accepted").status_code == 400


def test_a_request_takes_as_many_queries_for_many_texts_as_for_one(
    api, django_assert_num_queries, monkeypatch
):
    api.flags(REVIEW)
    monkeypatch.setattr(serving, "save_soon", lambda counts: None)
    with django_assert_num_queries(3):
        api.post("highlight", texts=[REVIEW] * 20)
