import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from statsmodels.stats.proportion import proportion_confint

from accounts.errors import Refused
from annotation.actions import masks
from annotation.actions.notes import resolve
from annotation.models import Masking, Note
from catalog.highlights import highlights
from catalog.models import Item, MaskerCheck
from catalog.predict import predict, preprocessing
from catalog.queries import current_score
from engine.language import masking, names
from jobs.models import Job
from monitoring.actions.serving import to_keep
from retraining.actions.words import set_words
from retraining.masking import recall
from tests.cast import agreed, csv_file, feedback, finish_jobs, signed_in
from tests.desk import Desk, text_of
from tests.retraining.test_freeze import freeze, train

TEXT = "Maria seemed too abrasive with the spreadsheet."
PLAIN = "<PERSON> seemed too abrasive with the spreadsheet."
OWN = "Maria seemed too abrasive with <PERSON>."


def add_words(cast, **options):
    """Words that no masker would choose by itself, so that their effect is plain."""
    return set_words(cast.project, names=["the spreadsheet"], keep=["maria"], actor=cast.admin, **options)


def test_a_model_keeps_the_words_that_it_was_made_with(cast):
    cast.upload(agreed(feedback("gold"), "g"), purpose="gold")
    cast.upload(agreed([*feedback("training", 0, 60), (TEXT, "Yes")]))
    # Named templates are reserved for the suite first, and this one has to train.
    cast.upload(agreed(feedback("suite"), "s"), purpose="audit")
    before = freeze(cast)
    add_words(cast)
    after = freeze(cast)
    for dataset, text in ((before, PLAIN), (after, OWN)):
        # Any lighter rows are variants whose name the masker missed.
        assert dataset.rows.filter(item__text=TEXT).latest("weight").text == text
    version = train(cast, after)
    made, hashed, score = predict(version, [TEXT]), preprocessing(version), current_score(version)
    assert made.inputs == [OWN] and hashed == after.preprocessing != before.preprocessing

    set_words(cast.project, names=[], keep=[], actor=cast.admin)
    version.refresh_from_db()
    assert (predict(version, [TEXT]), preprocessing(version), current_score(version)) == (made, hashed, score)
    [[(_, served)]] = highlights([version], [TEXT])
    assert score and served.score == made.scores[0][1]
    client = signed_in(cast.admin)
    assert "have changed since" in client.get(after.get_absolute_url()).text
    tried = client.post(f"/models/{version.pk}/try/", {"text": TEXT}).text
    assert served.words and all(f"<strong>{word.text}</strong>" in tried for word in served.words)


def test_the_desk_and_kept_texts_follow_at_once_and_a_leads_correction_stands(cast):
    cast.upload_texts([TEXT], raters=2)
    finish_jobs()
    desk = Desk(cast, cast.ann)
    assert text_of(desk.card) == "Name seemed too abrasive with the spreadsheet."
    desk.reply(desk.card, skip=True, notes={"masking": "Wrong."})
    add_words(cast)
    assert Desk(cast, cast.ben).card is None
    finish_jobs()
    assert text_of(Desk(cast, cast.ben).card) == "Maria seemed too abrasive with Name."
    assert to_keep([TEXT], cast.project.pk) == [OWN]
    assert (
        "1 masking mistake reported"
        in signed_in(cast.manager).get(f"/projects/{cast.project.pk}/masking/").text
    )

    resolve(Note.objects.get(), names=["abrasive"], actor=cast.lead)
    set_words(cast.project, names=[], keep=[], actor=cast.admin)
    assert Masking.objects.get().names == [[17, 25]]


def test_names_found_while_the_words_changed_are_not_stored(cast, monkeypatch):
    cast.upload_texts([TEXT])
    monkeypatch.setattr(masking, "find_names", lambda texts, own: add_words(cast) and [[]])
    masks.store([Item.objects.get().pk])
    assert not Masking.objects.exists()


def test_lists_are_previewed_unsaved_and_a_bad_or_stale_edit_loses_nothing(cast):
    client, url = signed_in(cast.admin), f"/projects/{cast.project.pk}/masking/"
    sent = {"names": "the spreadsheet", "keep": "Maria\r\nJira", "sentence": TEXT}
    assert "Maria seemed too abrasive with &lt;PERSON&gt;." in client.post(f"{url}preview/", sent).text
    for page in ("preview", "words"):
        assert "both a name to mask" in client.post(f"{url}{page}/", {**sent, "names": "jira"}).text
    assert not cast.project.word_lists.exists()
    assert "Saved as word list 1" in client.post(f"{url}words/", sent, follow=True).text
    with pytest.raises(Refused, match="meanwhile"):
        add_words(cast, seen="")
    assert cast.project.word_lists.get().words == {"names": ["the spreadsheet"], "keep": ["Jira", "Maria"]}


def test_recall_is_measured_once_by_a_job_with_imported_groups_and_kept_words(cast, monkeypatch):
    monkeypatch.setattr(recall, "ROUNDS", 1)
    client, url = signed_in(cast.admin), f"/projects/{cast.project.pk}/"
    listed = names.first_names("neutral")[:40]
    rows = [(name, "north" if place < 20 else "south") for place, name in enumerate(listed)]
    client.post(
        f"{url}dimensions/", {"file": SimpleUploadedFile("region.csv", csv_file(rows, ("name", "group")))}
    )
    set_words(cast.project, names=[], keep=listed[:20], actor=cast.admin)
    assert "Measuring how many" in client.get(f"{url}masking/").text
    finish_jobs()
    page = client.get(f"{url}masking/").text
    assert all(said in page for said in ("The masker finds", "model-written", "Region: south", "Census"))
    assert Job.objects.count() == 1
    found = {row["name"]: row for row in recall.summary(MaskerCheck.objects.get().recall)["ordinary"]["rows"]}
    north, south = found["region: north"], found["region: south"]
    assert north["share"] < 0.2 and south["share"] > 0.8
    assert south["interval"] == pytest.approx(
        proportion_confint(south["right"], south["total"], method="wilson")
    )
    add_words(cast)
    assert "Measuring how many" in client.get(f"{url}masking/").text
