import html
import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from accounts.actions.projects import grant
from annotation.actions import batches, queue
from annotation.models import Label, Rater, Ruling
from annotation.queries import browsing
from catalog.actions import reword_question
from catalog.models import Item
from tests.cast import signed_in, two_raters


def listed(cast, user=None, **search):
    """The texts on every page of a search."""
    client, url, texts = signed_in(user or cast.reviewer), f"/questions/{cast.question.pk}/texts/", []
    page = client.get(url, search).text
    while True:
        texts += map(html.unescape, re.findall(r'<a id="text-\d+"[^>]*>([^<]*)', page))
        if not (more := re.search(r'hx-get="(\?[^"]+)"', page)):
            return texts
        page = client.get(url + html.unescape(more[1]), headers={"HX-Request": "true"}).text


@pytest.fixture
def mixed(cast):
    cast.project.min_items = 3
    cast.project.kappa_threshold = 0.3
    cast.project.save()
    answers = {"María is shy": "Yes Yes", "100% on time": "No No", "Shy or late": "Yes No", "Late": "No No"}
    gate = cast.upload(
        [(t, t, r, a) for t, given in answers.items() for r, a in zip("ab", given.split(), strict=True)]
    )
    Ruling.objects.create(gate=gate, item=Item.objects.get(text="Shy or late"), answer=1, lead=cast.lead)
    cast.upload([("Guessed", "Yes")], ("text", "label"), origin="model")
    cast.upload_texts(["Waiting"])
    return cast


@pytest.mark.parametrize("window", [2, 1000])
def test_each_filter_finds_its_texts_however_few_a_request_reads(mixed, monkeypatch, window):
    for name in ("WINDOW", "NARROW_WINDOW"):
        monkeypatch.setattr(browsing, name, window)
    b, gate = Rater.objects.get(name="b").pk, mixed.question.gates.get(state="shut").pk
    for search, texts in [
        ({"text": "SHY"}, ["María is shy", "Shy or late"]),
        ({"text": "late shy"}, ["Shy or late"]),
        ({"text": "MARÍA"}, ["María is shy"]),
        ({"text": "%"}, ["100% on time"]),
        ({"answer": 1}, ["María is shy", "Shy or late", "Guessed"]),
        ({"answer": 0, "text": "late"}, ["Shy or late", "Late"]),
        ({"answer": 1, "rater": b}, ["María is shy"]),
        ({"disagreement": "on"}, ["Shy or late"]),
        ({"state": "labelling"}, ["Waiting"]),
        ({"state": "shut"}, ["Guessed"]),
        ({"state": "open", "answer": 1}, ["María is shy", "Shy or late"]),
        ({"state": "ruled"}, ["Shy or late"]),
        ({"state": "unasked"}, []),
        ({"gate": gate}, ["Guessed"]),
    ]:
        assert listed(mixed, **search) == texts, search


def test_pages_hold_every_text_once(cast):
    cast.upload(two_raters([[70, 0], [0, 55]]))
    assert listed(cast) == [f"Sample t {n}" for n in range(125)]
    assert listed(cast, answer=0) == [f"Sample t {n}" for n in range(70)]


def test_a_changed_answer_counts_as_changed_and_both_stay_in_the_history(mixed):
    old = Label.objects.get(item__text="Shy or late", rater__name="b")
    Label.objects.create(
        gate=old.gate, item=old.item, rater=old.rater, answer=1, origin="import", spans=[[0, 3]]
    )
    assert listed(mixed, disagreement="on") == []
    assert listed(mixed, answer=0, text="shy") == []
    reword_question(
        mixed.question, name="Character", prompt="?", answers=["Fine", "Personal"], actor=mixed.admin
    )
    page = re.sub(r"\s+", " ", signed_in(mixed.reviewer).get(f"/texts/{old.item_id}/").text)
    for event in (
        "b answered <strong>Fine",
        "b changed their answer to <strong>Personal",
        "Lead ruled",
        "<mark>Shy<",
    ):
        assert event in page


def test_a_reader_who_may_label_a_text_sees_nothing_of_its_labels_or_purpose(cast):
    first = cast.upload([("1", "Shy", "a", "Yes"), ("1", "Shy", "b", "No")], purpose="gold")
    second = batches.fresh_round(first, guideline="Clearer.", raters=2, actor=cast.admin)
    item = Item.objects.get()
    queue.submit(second, item.pk, 1, actor=cast.ann)
    cast.question, asked = cast.ask("Other"), cast.question
    cast.upload([("2", "shy!", "twin", "Yes")])
    grant(cast.project, cast.manager, ["linguist"])
    assert (listed(cast, answer=1), listed(cast, cast.manager, answer=1)) == (["shy!"], [])
    cast.question = asked
    for search in ({"answer": 1}, {"disagreement": "on"}, {"state": "labelled"}, {"gate": second.pk}):
        assert (listed(cast, **search), listed(cast, cast.manager, **search)) == (["Shy"], [])
    for url, secrets in (
        (f"/questions/{asked.pk}/texts/", ["Yes 1"]),
        (f"/texts/{item.pk}/", ["Ann", "Gold"]),
    ):
        for secret in secrets:
            assert secret in signed_in(cast.reviewer).get(url).text
            assert secret not in signed_in(cast.manager).get(url).text


def test_templates_are_out_of_sight_unless_their_absence_would_tell_a_rater(cast):
    cast.upload_texts(["Sam is shy."], purpose="audit")
    grant(cast.project, cast.manager, ["linguist"])
    assert (listed(cast), listed(cast, cast.manager)) == ([], ["Sam is shy."])
    assert signed_in(cast.reviewer).get(f"/texts/{Item.objects.get().pk}/").status_code == 404


@pytest.mark.parametrize("query", ["answer=7", "rater=x", "after=-1", "items=" + "9" * 30, "text=%00"])
def test_a_bad_search_says_so(cast, query):
    assert (
        'role="alert"' in signed_in(cast.reviewer).get(f"/questions/{cast.question.pk}/texts/?{query}").text
    )


def test_query_counts_do_not_grow_with_the_data(cast):
    grant(cast.project, cast.admin, ["linguist"])
    client, base = signed_in(cast.admin), f"/questions/{cast.question.pk}"

    def counts(prefix, size):
        for number in range(size):
            gate = cast.upload(two_raters([[4 * size, 1], [0, 2]], f"{prefix}{number} "))
            cast.upload_texts([f"Waiting {prefix} {number}"])
        searches = ("", "text=sample", "answer=1", "disagreement=on", "state=shut")
        pages = [f"{base}/upload/", f"{base}/build/", f"/texts/{gate.batch.items.first().pk}/"]
        found = []
        for url in [*pages, *(f"{base}/texts/?{search}" for search in searches), ""]:
            with CaptureQueriesContext(connection) as queries:
                response = client.get(url) if url else client.post(f"{base}/export/")
                assert (response.status_code, bool(b"".join(response))) == (200, True)
            found.append(len(queries))
        return found

    assert counts("few", 1) == counts("many", 5)
