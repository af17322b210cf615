"""`evenhand train` and `evenhand highlight`."""

import io
import json
from contextlib import ExitStack

import pytest
from django.core.management import call_command, load_command_class

from engine import starter
from engine.language import pipeline
from engine.learning import encoder_files
from engine.starter import models
from evenhand.management.subjects import open_subject
from tests.production import go_live

PLACES = ["in meetings", "with clients", "on calls", "at the launch"]
WORDS = {"fine": ["punctual", "thorough"], "rude": ["bossy", "abrasive"], "gone": ["absent", "offline"]}


def table(labels, places=PLACES[:3]):
    rows = (
        f"Maria is {word} {place},{label}" for label in labels for word in WORDS[label] for place in places
    )
    return "\n".join(["text,label", *rows])


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    """Runs a command, with its own cache, on files given as keywords. Gives status, output and errors."""
    monkeypatch.setenv("EVENHAND_ENCODER", str(encoder_files.fetch()))
    monkeypatch.setenv("EVENHAND_SPACY_MODEL", str(pipeline.fetch()))
    monkeypatch.setenv("EVENHAND_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)

    def run(line, **files):
        for name, content in files.items():
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        status = 0
        try:
            load_command_class("evenhand", line.split()[0]).run_from_argv(["evenhand", *line.split()])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def small_pack(monkeypatch):
    rows = tuple(
        (f"<PERSON> is {word}.", n) for n, label in enumerate(["fine", "rude"]) for word in WORDS[label]
    )
    monkeypatch.setattr(starter, "sentences", lambda question, part: rows)


@pytest.mark.parametrize("labels", [["fine", "rude"], ["fine", "rude", "gone"]])
def test_train_scores_the_test_file_and_stores_nothing(run, tmp_path, labels):
    status, out, _ = run("train a --test b --json", a=table(labels), b=table(labels, PLACES[3:]))
    result = json.loads(out)
    assert (status, result["macro_f1"], result["auc"], result["overlap"]) == (0, 1, 1, 0)
    assert set(result["answers"]) == set(labels)
    assert {path.name for path in tmp_path.iterdir()} == {"a", "b"}


def test_train_reports_wrong_answers_and_warns_of_test_texts_seen_in_training(run):
    seen = "text,label\nJamal is bossy on calls,fine\nJamal is punctual on calls,rude"
    _, out, errors = run("train a --test b", a=table(["fine", "rude"]), b=seen)
    assert "Macro-F1   0.000" in out
    assert "also in training: 2" in errors


def test_train_takes_near_duplicates_for_one_text_in_the_split_and_in_the_overlap(run):
    long = "was thorough in every review that the team held during the last quarter of"
    years = "".join(f"\nMaria {long} {year},fine" for year in range(1980, 2020))
    others = "".join(f"\n{'x' * n} is rude,rude" for n in range(1, 41))
    line, test = "train a --test b --json", f"text,label\nJamal {long} 2031,fine"
    result = json.loads(run(line, a=f"text,label{years}{others}", b=test)[1])
    # As forty families, six would go to validation. As one, none can be spared.
    assert (result["overlap"], result["model"]["validation_texts"]) == (1, 0)


def test_a_one_sided_test_file_has_undefined_figures_with_reasons(run):
    result = json.loads(run("train a --test b --json", a=table(["fine", "rude"]), b=table(["fine"]))[1])
    assert (result["macro_f1"], result["auc"], set(result["undefined"])) == (None, None, {"macro_f1", "auc"})


@pytest.mark.parametrize(
    ("train", "test", "message"),
    [
        (table(["fine"]), table(["fine"]), "two or more"),
        (table(["fine", "rude"]), table(["gone"]), 'training file lacks: "gone"'),
        (table(["fine", "rude"]), "text\nNo label here", 'b: It needs a column named "text"'),
        ("text,rater,label\nHello,x,1\nHello,y,0", table(["fine"]), "a: Row 3: the raters differ"),
    ],
)
def test_train_refuses_bad_files_with_the_cause(run, train, test, message):
    status, out, errors = run("train a --test b", a=train, b=test)
    assert (status, out) == (2, "")
    assert message in errors


def test_highlight_prints_a_line_for_each_line_and_trains_the_starter_models_once(run, small_pack):
    lines = ["Maria is punctual. 🙂 Jamal is bossy.", "", "Maria is thorough."]
    status, out, errors = run("highlight a --model starter", a="\ufeff" + "\r\n".join(lines) + "\r\n")
    printed = [json.loads(line) for line in out.splitlines()]
    assert (status, [each["text"] for each in printed]) == (0, lines)
    assert [len(each["highlights"]) for each in printed] == [3, 0, 0]
    assert {(flag["question"], flag["start"], flag["end"]) for flag in printed[0]["highlights"]} == {
        (question, 19, 36) for question in starter.QUESTIONS
    }
    assert "Training" in errors
    assert run("highlight a --model starter") == (0, out, "")


def test_starter_models_are_trained_again_when_damaged_or_when_the_masker_changes(
    run, small_pack, tmp_path, monkeypatch
):
    told = []
    models.flaggers()
    next((tmp_path / "cache").rglob("insulting-*.npz")).write_bytes(b"damaged")
    models.flaggers(told.append)
    assert len(told) == 1
    monkeypatch.setattr(models.masking, "fingerprint", lambda: "another")
    models.flaggers(told.append)
    assert len(told) == 4


def test_highlight_without_a_workspace_points_to_the_starter_models(run, monkeypatch):
    monkeypatch.setattr("evenhand.workspace.migrations", set)
    status, out, errors = run("highlight a", a="Hello")
    assert (status, out) == (2, "")
    assert "--model starter" in errors


def test_a_workspace_whose_key_is_in_the_environment_has_its_live_models_found(cast, run, settings, tmp_path):
    settings.SECRET_KEY_FILE = tmp_path / "absent"
    version, options = go_live(cast), {"model_label": None, "batch_size": None, "threshold": None}
    printed = io.StringIO()
    (tmp_path / "a").write_text("Maria is bossy.")
    call_command("highlight", "a", stdout=printed)
    assert json.loads(printed.getvalue())["highlights"][0]["question"] == "Personality"
    assert open_subject(str(version.pk), options, None, ExitStack(), print).name == "Model 1 of Personality"


def test_highlight_refuses_a_file_that_is_not_utf8(run):
    status, _, errors = run("highlight a --model starter", a="fine\ncafé".encode("cp1252"))
    assert status == 2
    assert "Line 2" in errors
