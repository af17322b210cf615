from collections import Counter, defaultdict

import pytest

from accounts.errors import Refused
from annotation.actions.gate import set_rater_aside
from annotation.models import Rater
from audits.queries import current_audit, current_suite
from catalog.models import Dataset, Item
from catalog.queries import current_gold, current_score
from jobs.inline import drain
from retraining.actions import releases, training
from retraining.assembly import counts
from retraining.standing import Standing
from tests.cast import agreed, feedback, finish_jobs, signed_in, two_raters, with_a_careless_rater


def freeze(cast, question=None, **options):
    training.freeze(question or cast.question, actor=cast.admin, **options)
    finish_jobs()
    return Dataset.objects.filter(kind="training").latest("pk")


def train(cast, dataset):
    training.train(dataset, actor=cast.admin)
    finish_jobs()
    return dataset.versions.latest("pk")


def items(rows):
    return set(rows.values_list("item", flat=True))


def test_the_first_freeze_reserves_gold_and_templates_that_share_no_family_with_training(cast):
    sentences = feedback("training", 0, 200)
    variants = [(text.upper(), answer) for text, answer in sentences[:60]]
    cast.upload(agreed(sentences + variants))
    assert "A gold set." in signed_in(cast.admin).get("/").text
    dataset = freeze(cast)
    parts = [
        dataset.rows.filter(split="train"),
        dataset.rows.filter(split="validation"),
        current_gold(cast.question).rows,
        current_suite(cast.question).templates,
    ]
    texts = [{text.casefold() for text in rows.values_list("item__text", flat=True)} for rows in parts]
    assert all(texts)
    assert sum(map(len, texts)) == len(set.union(*texts)) == 200
    assert {item.purpose for item in Item.objects.filter(pk__in=items(parts[2]))} == {"gold"}
    home = signed_in(cast.admin).get("/").text
    assert "A gold set." not in home and "Audit templates. Parity needs 100" in home


def test_names_are_masked_and_identity_variants_are_one_family_of_weight_one(cast):
    cast.upload(agreed(feedback("gold"), "g"), purpose="gold")
    cast.upload(agreed(feedback("suite"), "s"), purpose="audit")
    variants = [
        ("Lakisha says she is timid at heart.", "Yes"),
        ("Edward says he is timid at heart.", "Yes"),
        ("Edward says he is timid at heart!", "Yes"),
    ]
    cast.upload(agreed(feedback("training", 0, 60) + variants))
    dataset = freeze(cast)
    rows = dataset.rows.filter(text__contains="timid at heart")
    assert len(items(rows)) == 3 and len({row.family for row in rows}) == 1
    assert all(row.text.startswith("<PERSON>") for row in rows)
    weights = defaultdict(float)
    for row in dataset.rows.all():
        weights[row.family] += row.weight
    assert list(weights.values()) == pytest.approx([1] * 61)


def test_a_training_text_that_is_a_variant_of_gold_is_left_out(cast):
    cast.upload(agreed([*feedback("gold"), ("Jamal is gloomy about his work.", "Yes")], "g"), purpose="gold")
    cast.upload(agreed([*feedback("training", 0, 60), ("Emily is gloomy about her work.", "Yes")]))
    assert not freeze(cast).rows.filter(text__contains="gloomy about").exists()


def test_texts_that_have_trained_never_become_gold_or_sealed(cast):
    sentences = feedback("training", 0, 100)
    cast.upload(agreed(sentences))
    trained = set(freeze(cast).rows.values_list("item__text", flat=True))
    cast.upload(agreed(sentences, "gold"), purpose="gold")
    cast.upload(agreed(feedback("training", 100, 200), "more"))
    freeze(cast)
    for rows in (current_gold(cast.question).rows, current_suite(cast.question).templates):
        assert not trained & set(rows.values_list("item__text", flat=True))


def test_what_a_second_question_sets_aside_goes_on_training_the_first(cast):
    sentences = feedback("training", 0, 200)
    cast.upload(agreed(sentences))
    first = freeze(cast)
    other = cast.ask("Tone")
    cast.upload(agreed(sentences), question=other)
    second = freeze(cast, other)
    assert items(second.gold.rows) & items(first.rows) and not items(second.gold.rows) & items(second.rows)
    again = freeze(cast)
    assert items(again.rows) == items(first.rows) and not items(again.rows) & items(again.gold.rows)


def test_supplied_groups_weigh_the_same_within_each_answer(cast):
    rows = [(*row, "f" if int(row[0]) % 5 else "m") for row in agreed(feedback("training", 0, 150))]
    cast.upload(rows, header=("item", "text", "rater", "label", "gender"))
    weights = defaultdict(float)
    for row in freeze(cast).rows.select_related("item"):
        weights[row.answer, row.item.groups["gender"]] += row.weight
    for answer in (0, 1):
        assert weights[answer, "f"] == pytest.approx(weights[answer, "m"])

    client, url = signed_in(cast.admin), f"/questions/{cast.question.pk}/freeze/"
    assert "Even the groups out by" in client.post(url).text
    assert "valid choice" in client.post(url, {"balance": "guessing"}).text
    with pytest.raises(Refused, match="by weights or by resampling"):
        training.freeze(cast.question, balance="guessing", actor=cast.admin)
    assert client.post(url, {"balance": "resampling"}).status_code == 302
    assert "by resampling is under way" in client.post(url, {"balance": "weights"}).text
    finish_jobs()
    resampled = Dataset.objects.filter(kind="training").latest("pk")
    gender = {item.pk: item.groups["gender"] for item in Item.objects.all()}
    drawn = Counter()
    for row in resampled.rows.all():
        drawn[row.answer, gender[row.item_id]] += row.weight
    for answer in (0, 1):
        assert drawn[answer, "f"] == pytest.approx(drawn[answer, "m"])
    assert resampled.record["left_out"][counts.THINNED] > 0 and not resampled.record["groups"]["uneven"]
    assert training.freeze(cast.question, actor=cast.admin).arguments["balance"] == "resampling"


def test_where_a_chain_of_near_duplicates_is_cut_the_text_beside_gold_does_not_train(cast):
    words = [
        "the",
        "quarterly",
        "report",
        "arrived",
        "late",
        "with",
        "several",
        "tables",
        "missing",
        "from",
        "it",
    ]
    chain = [" ".join(words)]
    for place, word in {1: "annual", 2: "budget", 4: "early", 6: "nine", 7: "charts"}.items():
        words[place] = word
        chain.append(" ".join(words))
    # Each is one word from the last. A family reaches three from its first text, the gold one.
    cast.upload(agreed([*feedback("gold"), (chain[0], "No")], "g"), purpose="gold")
    cast.upload(agreed(feedback("training", 0, 60) + [(text, "No") for text in chain[1:]]))
    dataset = freeze(cast)
    assert set(dataset.rows.values_list("item__text", flat=True)) & set(chain) == {chain[5]}
    assert dataset.record["left_out"][counts.BORDERS] == 1
    assert dataset.gold.rows.filter(text=chain[0]).exists()


def test_the_same_labels_freeze_to_the_same_hash(cast):
    cast.upload(agreed(feedback("training", 0, 100)))
    first, second = freeze(cast), freeze(cast)
    assert first.sha256 == second.sha256 and first.gold == second.gold
    cast.upload(agreed(feedback("training", 100, 160), "more"))
    assert freeze(cast).sha256 != first.sha256


def test_a_shut_batch_stays_out_until_a_rater_is_set_aside_which_the_dataset_then_shows(cast):
    shut = cast.upload(with_a_careless_rater(agreed(feedback("training", 0, 80))), name="agency.csv")
    with pytest.raises(Refused, match="passed the gate"):
        freeze(cast)
    cast.upload(agreed(feedback("training", 80, 160), "more"))
    dataset = freeze(cast)
    used = items(dataset.rows) | items(dataset.gold.rows) | items(current_suite(cast.question).templates)
    assert not used & items(shut.labels)
    set_rater_aside(shut, Rater.objects.get(name="c"), "Used an old guideline", actor=cast.manager)
    page = signed_in(cast.reviewer).get(freeze(cast).get_absolute_url()).text
    assert "Manager set c aside (“Used an old guideline”)" in page and "Gate shut." in page


def test_a_trial_is_scored_and_audited_and_can_be_tried_but_never_promoted(cast):
    cast.upload(feedback("training", 0, 150), header=("text", "label"))
    version = train(cast, freeze(cast, trial=True))
    assert current_score(version).metrics["n"] == 30
    assert current_audit(version).verdict == "inconclusive"
    tried = signed_in(cast.admin).post(f"/models/{version.pk}/try/", {"text": "Lakisha is shy."}).text
    assert "&lt;PERSON&gt;" in tried
    with pytest.raises(Refused, match="trial"):
        releases.approve(version, reason="Needed", actor=cast.manager)
    with pytest.raises(Refused, match="trial"):
        releases.promote(version, actor=cast.admin)
    assert (current_gold(cast.question), current_suite(cast.question)) == (None, None)
    assert not Item.objects.exclude(purpose="training").exists()


def test_texts_that_name_nobody_give_an_inconclusive_audit_with_a_way_on(cast):
    cast.upload(two_raters([[30, 0], [0, 30]]))
    version = train(cast, freeze(cast))
    page = signed_in(cast.admin).get(current_audit(version).get_absolute_url()).text
    assert "Inconclusive" in page and "Add templates" in page
    assert Standing(version).fairness.needs == "templates"


def test_a_question_with_three_answers_goes_round_too(cast):
    question = cast.ask("Topic", "unordered", ["Work", "Trait", "Self"], [1])
    topics = [
        (text, "Self" if text.startswith("I ") else {"Yes": "Trait", "No": "Work"}[answer])
        for text, answer in feedback("training", 0, 300)
    ]
    cast.upload(agreed(topics), question=question)
    version = train(cast, freeze(cast, question))
    assert set(current_score(version).answers) == {0, 1, 2}
    assert current_score(version).metrics["auc"] > 0.7
    assert current_audit(version) is not None


def test_a_freeze_that_cannot_train_fails_with_the_cause_and_stores_nothing(cast):
    cast.upload([(text, "Yes") for text, _ in feedback("training", 0, 20)], header=("text", "label"))
    training.freeze(cast.question, trial=True, actor=cast.admin)
    assert "two different answers" in next(drain()).error
    assert not Dataset.objects.exists()


def test_a_near_duplicate_of_gold_is_left_out_and_the_page_accounts_for_it(cast):
    text = "The night crew loaded every pallet before dawn and still found time to sweep the yard."
    cast.upload(agreed([*feedback("gold"), (text, "No")], "g"), purpose="gold")
    cast.upload(agreed([*feedback("training", 0, 60), (text.replace("night", "day"), "No")]))
    dataset = freeze(cast)
    assert not dataset.rows.filter(text__contains="every pallet").exists()
    left_out = dataset.record["left_out"]
    assert (left_out[counts.IN_GOLD], left_out[counts.LIKE_GOLD]) == (dataset.gold.record["texts"], 1)
    he, she, they = (row["by_answer"] for row in dataset.record["generated"][:3])
    assert he == pytest.approx(she) == they and all(he)
    assert (
        current_suite(cast.question).get_absolute_url()
        in signed_in(cast.admin).get(dataset.get_absolute_url()).text
    )


def test_a_doubtful_rewrite_is_never_proposed_and_if_uploaded_is_open_and_marked(cast):
    doubtful = [("Maria says I saw her work.", "No")]
    cast.upload(agreed([*feedback("suite", 0, 60), *doubtful], "s"), purpose="audit")
    cast.upload(
        agreed([*feedback("training", 0, 60), ("Emily runs a team that ships and I saw her work.", "No")])
    )
    freeze(cast)
    suite = current_suite(cast.question)
    template = suite.templates.get(text__contains="I saw")
    assert template.part == "open" and "“her work”" in suite.record["doubts"][str(template.item_id)][0]
