import csv
import io
import json
import sys

import pytest

from evenhand.management.commands.agreement import Command

HEADER = "item,rater,label\n"
AGREED = HEADER + "".join(f"{n},{who},{'low' if n % 2 else 'high'}\n" for n in range(60) for who in "abc")
SPLIT = HEADER + "1,a,low\n1,b,high\n2,a,low\n2,b,low\n"


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    """Runs the command on `content`, and gives its exit status, output and errors."""
    monkeypatch.chdir(tmp_path)

    def run(content, *options, file="labels.csv"):
        (tmp_path / "labels.csv").write_text(content, encoding="utf-8")
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content.encode())))
        status = 0
        try:
            Command().run_from_argv(["evenhand", "agreement", file, *options])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


def test_an_open_gate_exits_0_with_a_readable_report(run):
    status, out, err = run(AGREED)
    assert (status, err) == (0, "")
    assert out.startswith("The gate is open.")
    assert "a and b" in out


def test_a_shut_gate_exits_1_and_json_stands_alone(run):
    status, out, err = run("A title\n" + SPLIT, "--json", file="-")
    result = json.loads(out)
    assert (status, result["gate"], result["items"]) == (1, "shut", 2)
    assert {"reason", "kappa", "interval", "alpha", "pairs"} <= set(result)
    assert "Row 1" in err


def test_an_undefined_kappa_is_named_and_never_a_number(run):
    assert json.loads(run(HEADER + "1,a,x\n1,b,x\n", "--json")[1])["kappa"] is None
    assert "undefined" in run(HEADER + "1,a,x\n2,b,x\n3,c,x\n")[1]


def test_raters_and_order_are_matched_in_any_case(run):
    table = "Ana,Ben\nlow,mid\nhigh,high\nlow,low\nmid,high\n"
    out = run(table, "--raters", "ana, ben", "--order", "Low,Mid,High", "--json")[1]
    assert json.loads(out)["kappa"] == pytest.approx(9 / 13)


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (SPLIT, ["--order", "low,mid"], 'Row 3: the answer "high" is not in --order'),
        (SPLIT, ["--order", "low,LOW"], "two or more different names"),
        (SPLIT, ["--raters", "x,y"], "no column for"),
        (SPLIT, ["--consensus", "labels.csv"], "overwrite"),
        (SPLIT, ["--consensus", "missing/out.csv"], "Cannot write"),
        ("text,label\na,x\n", [], "who gave"),
        ("text\na\n", [], "no labels"),
        ("", [], "no rows"),
    ],
)
def test_bad_input_exits_2_with_only_a_message(run, content, options, message):
    status, out, err = run(content, "--json", *options)
    assert (status, out) == (2, "")
    assert message in err


def test_a_missing_file_exits_2(run):
    status, _, err = run("", file="absent.csv")
    assert status == 2
    assert "Cannot read absent.csv" in err


def test_the_consensus_file_holds_no_formulas(run, tmp_path):
    run("text,rater,label\n=1+1,a,@x\n=1+1,b,@x\nplain,a,-1\nplain,b,-1\n", "--consensus", "out.csv")
    header, *rows = csv.reader((tmp_path / "out.csv").read_text().splitlines())
    assert header == ["item", "label", "confidence"]
    assert [row[:2] for row in rows] == [["'=1+1", "'@x"], ["plain", "-1"]]
    assert all(0.5 < float(row[2]) <= 1 for row in rows)


def test_a_terminal_without_accents_still_gets_the_report(run, monkeypatch):
    terminal = io.TextIOWrapper(io.BytesIO(), encoding="ascii", write_through=True)
    monkeypatch.setattr(sys, "stdout", terminal)
    assert run(AGREED.replace(",a,", ",Zoë,"))[0] == 0
    assert b"Zo?" in terminal.buffer.getvalue()


def test_a_consensus_comes_with_reliability_and_an_unused_level_with_a_warning(run):
    rows = AGREED + "".join(f"{n},d,high\n" for n in range(60))
    _, out, err = run(rows, "--order", "low,mid,high", "--consensus", "out.csv", "--json")
    assert json.loads(out)["reliability"][-1] == {
        "rater": "d",
        "labels": 60,
        "shared": 60,
        "agreement": 0.5,
        "lean": 1,
    }
    assert 'skewed: "mid" has 0%' in err
