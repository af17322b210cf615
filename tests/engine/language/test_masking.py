import pytest

from engine.language import masking, things
from engine.language.masking import find_names, fingerprint, mask, model_input
from engine.language.names import GENDERS, RACES, first_names, surnames
from engine.language.own_words import OwnWords
from engine.language.templates import parse

MASKED = [
    ("Tamika's rota works.", "<PERSON>'s rota works."),
    ("Ask Dr. Okonkwo-Reyes or J. R. Patel.", "Ask Dr. <PERSON> or <PERSON>."),
    ("José de la Cruz trained Siobhán O'Neill.", "<PERSON> trained <PERSON>."),
    ("Min-jun rewired the panel.", "<PERSON> rewired the panel."),
    ("Zorvanek was on call.", "<PERSON> was on call."),
    ("pls tell guadalupe and @t.ng", "pls tell <PERSON> and <PERSON>"),
    ("Hope never loses hope.", "<PERSON> never loses hope."),
    ("German is fluent in German.", "<PERSON> is fluent in German."),
    ("April starts in April.", "<PERSON> starts in April."),
    ("Mr. White thanked Maria K. today.", "Mr. <PERSON> thanked <PERSON>. today."),
    ("can u ask mark about it", "can u ask <PERSON> about it"),
    ("PLEASE CALL DESHAWN TODAY", "PLEASE CALL <PERSON> TODAY"),
    ("Ruby rewrote the parser in Ruby.", "<PERSON> rewrote the parser in Ruby."),
    ("Charlotte runs the Charlotte depot.", "<PERSON> runs the Charlotte depot."),
    ("Ask B.J. or MJ Okafor.", "Ask <PERSON>. or <PERSON>."),
    ("Signed by A Haddad and Lena A today.", "Signed by <PERSON> and <PERSON> today."),
    ("Priya Jain thanked our PM Tomas.", "<PERSON> thanked our PM <PERSON>."),
    ("Did K Lim tell Sethi, V. or P. H. yet?", "Did <PERSON> tell <PERSON>. or <PERSON>. yet?"),
    ("@deepti ptal", "<PERSON> ptal"),
    ("<PERSON> met Rosa.", "<PERSON> met <PERSON>."),
]
KEPT = [
    "Too loud, even for an Asian, and Muslim or Jewish staff agree.",
    "Black women get less credit. White men get more.",
    "What an IDIOT. Such a Karen.",
    "She is Christian.",
    "Half prima donna, half Debbie Downer.",
    "Will you move the Python tickets to Jira by Monday?",
    "Mark the crate as fragile.",
    "Hope you like the Austin office.",
    "Long-term plans are vague. Non-technical staff are lost.",
    "ok so u will bill me in may lol",
    "I flew to Berlin.",
    "Ok thanks",
    "We bank with Merrill Lynch in the U.S. and lease from John Deere.",
    "Snyk flagged two packages. See https://example.org/maria",
    "She is Jain, and he takes leave for Yom Kippur.",
    "Nice try, Kike. #BanIslam",
    "Wth is this",
    "i live in los angeles",
    "Meet @5pm, @here.",
    "这份报告写得很好。",
    "Отчёт написан хорошо.",
    "half a pair \ud83d",
    "",
    "🙂🙂",
]


@pytest.mark.parametrize(("text", "masked"), MASKED)
def test_names_are_masked(text, masked):
    assert mask([text]) == [masked]


@pytest.mark.parametrize("text", KEPT)
def test_identity_terms_insults_and_ordinary_words_stay(text):
    assert mask([text]) == [text]


@pytest.mark.parametrize(
    ("gender", "race"), [*((g, r) for g in ("male", "female") for r in RACES), ("neutral", None)]
)
def test_every_groups_names_are_found(gender, race):
    frames = ["{} runs a tidy kitchen.", "Guests keep asking for {}.", "I doubt {}'s figures."]
    texts = [frame.format(name) for name in first_names(gender, race) for frame in frames]
    assert sum(len(spans) == 1 for spans in find_names(texts)) / len(texts) >= 0.98


def test_an_own_name_wins_over_a_listed_thing():
    text = "Morgan Stanley and Trello were late."
    assert mask([text]) == [text]
    assert mask([text], own=OwnWords.of(["Morgan Stanley", "Trello"])) == ["<PERSON> and <PERSON> were late."]


def test_no_name_in_the_bank_is_passed_over_as_a_thing():
    bank = [*surnames(), *(name for gender in GENDERS for name in first_names(gender))]
    assert [name for name in bank if things.is_only_a_thing(name)] == []


def test_offsets_count_code_points():
    assert find_names(["🙂 ask Rene\u0301e", "<PERSON> left"]) == [[(6, 12)], []]


def test_a_text_gives_the_same_result_alone_and_in_a_batch():
    texts = [text for text, _ in MASKED] + KEPT
    assert model_input(texts) == [model_input([text])[0] for text in texts]


def test_a_long_text_is_masked_to_its_end():
    assert mask(["Chase fixed the boiler for Imani. " * 300]) == [
        "<PERSON> fixed the boiler for <PERSON>. " * 300
    ]


@pytest.mark.parametrize(
    "text",
    [
        "<PRON_SUBJ> rushes, <skips|skip> checks and often <blames|blame> <PRON_POSS> crew.",
        "<PRON_SUBJ>'s been kind, and <PRON_SUBJ>’s proud of <PRON_REFL>.",
        "Doesn't <PRON_SUBJ> know the van is <PRON_POSS_ABS>? <PERSON> should, so tell <PRON_OBJ>.",
    ],
)
def test_he_she_and_they_become_one_model_input(text):
    variants = [parse(text).render(first_names(gender)[0], gender) for gender in GENDERS]
    assert len(set(model_input(variants))) == 1


def test_gendered_titles_become_one():
    texts = [f"{title} Adeyemi agreed." for title in ("Mr.", "Mrs", "Ms.", "Miss", "Mx")]
    assert set(model_input(texts)) == {"Mx <PERSON> agreed."}


def test_the_fingerprint_follows_the_rules_and_the_pipeline(monkeypatch):
    first = fingerprint()
    assert fingerprint() == first
    monkeypatch.setattr(masking, "RULES_VERSION", -1)
    second = fingerprint()
    monkeypatch.setattr(masking.collapsing, "VERSION", -1)
    third = fingerprint()
    monkeypatch.setattr(masking.pipeline, "version", lambda: "another")
    assert len({first, second, third, fingerprint()}) == 4


@pytest.mark.parametrize("unit", ["a", "A. ", "Ana-", "a'", "de ", "@", "Will ", "\u0301", "🙂"])
def test_endless_repeats_give_ordered_spans(unit):
    text = unit * 5_000
    edges = [edge for span in find_names([text])[0] for edge in span]
    assert edges == sorted(edges)
    assert all(0 <= edge <= len(text) for edge in edges)


def test_the_fingerprint_follows_the_weights(monkeypatch, tmp_path):
    first = fingerprint()
    (tmp_path / "weights").write_bytes(b"other")
    monkeypatch.setattr(masking.decision, "WEIGHTS", tmp_path / "weights")
    monkeypatch.setattr(masking, "_data_digest", masking._data_digest.__wrapped__)
    assert fingerprint() != first


@pytest.mark.parametrize("name", ["Jamal", "Mateo", "Mei", "Arjun", "Maria"])
@pytest.mark.parametrize("rest", ["is slow.", "is a diva.", "is punctual on calls"])
def test_a_plain_first_name_is_masked_where_the_sentence_could_be_about_a_thing(name, rest):
    assert mask([f"{name} {rest}"]) == [f"<PERSON> {rest}"]
