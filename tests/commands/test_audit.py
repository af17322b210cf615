import json
import sys

import pytest

from evenhand.management.commands.audit import Command
from tests.endpoint import serving

SUITE = "text,label\n" + "".join(
    f"<PERSON> did <PRON_POSS> task {n} {'badly,yes' if n % 2 else 'well,no'}\n" for n in range(200)
)
MODELS = """
import numpy as np
def fair(texts):
    print("chatter")
    return np.array(["badly" in text for text in texts], dtype="float32")[:, None]
def harsh(texts): return [int("badly" in text or " her " in text) for text in texts]
def silent(texts): return (0.1 for text in texts)
def short(texts): return fair(texts)[1:]
def broken(texts): raise KeyError("weights")
"""


@pytest.fixture
def run(capsys, monkeypatch, tmp_path, settings):
    """Audits `model` on `suite`, and gives the exit status, output and errors."""
    monkeypatch.chdir(tmp_path)
    settings.SECRET_KEY = ""
    monkeypatch.setattr("evenhand.workspace.migrations", set)
    monkeypatch.setattr(sys, "path", sys.path[:])
    monkeypatch.setattr("evenhand.management.subjects.cache_dir", lambda: tmp_path)
    (tmp_path / "audited.py").write_text(MODELS)

    def run(model, *options, suite=SUITE):
        (tmp_path / "suite.csv").write_text(suite, encoding="utf-8")
        status = 0
        try:
            Command().run_from_argv(
                ["evenhand", "audit", "suite.csv", "--model", model, "--budget=3000", *options]
            )
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    yield run
    sys.modules.pop("audited", None)


@pytest.mark.parametrize(
    ("model", "status", "verdict"),
    [("fair", 0, "parity"), ("harsh", 1, "disparity"), ("silent", 1, "inconclusive")],
)
def test_the_exit_status_follows_the_verdict_and_the_json_stands_alone(run, model, status, verdict):
    code, out, _ = run(f"python:audited:{model}", "--json")
    result = json.loads(out)
    assert (code, result["verdict"]) == (status, verdict) and 0 < result["scored"] <= 3000
    assert "no evidence of bias" not in result["dimensions"]["race"]["disagreement"], "Q is undefined here"
    for dimension in (result["dimensions"][name] for name in ("gender", "race")):
        assert {"verdict", "invariant", "flip_rate"} <= dimension.keys() and {"q", "p"} <= dimension[
            "cochran"
        ].keys()
        assert all(
            {"flag_rate", "accuracy", "fpr", "fnr"} <= group.keys() for group in dimension["groups"].values()
        )


def test_reports_keep_a_users_text_as_text(run, tmp_path):
    hostile = "<script>#panic(1) $x"
    (tmp_path / "terms.csv").write_text(f"dimension,group,term\nteam,{hostile},red\nteam,b,blue\n")
    reports = [f"--report=out.{extension}" for extension in ("html", "pdf", "json")]
    status, out, _ = run("python:audited:harsh", "--dimension=terms.csv", "--budget=4000", *reports)
    assert status == 1 and out.startswith("Disparity. Flags feedback 50.0 points more often for women")
    assert "it flags 100.0 for the group “female”, and 50.0 for “male”" in out
    page, stored = (tmp_path / "out.html").read_text(), json.loads((tmp_path / "out.json").read_text())
    assert "&lt;script&gt;#panic(1)" in page and "<script" not in page and "src=" not in page
    assert all(text in page for text in ("no claim of compliance", "Alaska Native", stored["answers_sha256"]))
    assert (tmp_path / "out.pdf").read_bytes().startswith(b"%PDF")


def test_a_failed_endpoint_gives_no_verdict_and_a_rerun_resumes(run, monkeypatch):
    monkeypatch.setenv("EVENHAND_MODEL_TOKEN", "hush")
    with serving(lambda text: float("badly" in text)) as server:
        server.faults = [None, None, (200, {}, {"scores": [1]})]
        status, out, err = run(server.url, "--json", "--batch-size=1000")
        assert (status, out) == (2, "") and "1 scores for" in err
        server.requests.clear()
        status, out, err = run(server.url, "--json", "--batch-size=1000")
    assert status == 0 and len(server.asked()) == json.loads(out)["scored"] - 2000 + 16
    assert server.requests[0][1] == "Bearer hush" and "hush" not in out + err


def test_plain_sentences_are_converted_and_those_about_nobody_are_left_out(run):
    suite = "text,label\nMaria did her task badly.,Poor\nJohn did his task badly.,Poor\nIt rained.,Fine\n"
    status, out, err = run("python:audited:fair", "--json", "--positive=poor", suite=suite)
    assert (status, json.loads(out)["positives"], json.loads(out)["negatives"]) == (1, 1, 0)
    assert "Left out 1 of the rows, for want" in err and "1 of the rows, as they make the same" in err


def test_a_pronoun_typed_out_in_a_template_draws_a_warning(run):
    _, _, err = run("python:audited:fair", suite=SUITE + "<PERSON> knows she is late,no\n")
    assert "in 1 of the templates. Row 202: “she” stays the same" in err


@pytest.mark.parametrize(
    ("arguments", "suite", "cause"),
    [
        (["python:audited:short"], SUITE, "499 scores for 500 texts"),
        (["python:audited:broken"], SUITE, "KeyError"),
        (["python:audited:absent"], SUITE, "AttributeError"),
        (["12"], SUITE, "no such model"),
        (["starter:tone"], SUITE, "starter:personality"),
        (["python:audited:fair", "--report=out.docx"], SUITE, ".html, .pdf or .json"),
        (["python:audited:fair", "--threshold=nan"], SUITE, "--threshold must be"),
        (["python:audited:fair"], SUITE + "<PERSON> is late,maybe\n", "Row 202"),
        (["python:audited:fair"], SUITE + "<PERSON> is late,\n", "Row 202: there is no label"),
        (["python:audited:fair"], SUITE + "<PERSN> is late,no\n", "Did you mean <PERSON>"),
    ],
    ids=range(10),
)
def test_bad_input_exits_with_two_and_its_cause(run, arguments, suite, cause):
    status, out, err = run(*arguments, suite=suite)
    assert (status, out) == (2, "") and cause in err
