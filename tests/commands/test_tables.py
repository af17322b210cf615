import json

import pytest
from django.core.management import load_command_class

HEADER = "Term report\nscore;guess;hours;room;sex;age\n"
ROWS = [
    f"{n % 20};{'high' if n % 20 >= 10 and n % 3 else 'low'};{n % 20 + n % 3};{'ab'[n % 7 < 3]};"
    f"{'FMM'[n % 3]};{20 + n % 31}\n"
    for n in range(180)
]
TABLE = HEADER + "".join(ROWS)
USUAL = ["--label", "score", "--order", "low,high", "--cut", "score=10"]


@pytest.fixture
def run(capsys, tmp_path):
    def run(command, *options, content=TABLE):
        (tmp_path / "table.csv").write_text(content, encoding="utf-8")
        status, arguments = 0, ["evenhand", command, str(tmp_path / "table.csv"), *options]
        try:
            load_command_class("evenhand", command).run_from_argv(arguments)
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


def test_mitigate_crosses_binned_groups_and_keeps_them_out_of_the_features(run):
    options = [*USUAL, "--group", "Sex,age", "--cut", "age=35", "--ignore", "guess", "--splits", "2"]
    status, out, err = run("mitigate", *options, "--methods", "ordinal_logit", "--json")
    result = json.loads(out)
    assert (status, result["features"], "Fitted 4 of 4" in err) == (0, ["hours", "room"], True)
    method = result["methods"][1]
    assert {"name", "bound", "bound_met", "overall", "groups", "worst_group_mae", "change"} <= set(method)
    assert "F, under 35" in method["groups"]
    assert list(method["attributes"]["sex"]) == ["F", "M"]
    assert "Overall F1" in run("mitigate", *options, "--methods", "ordinal_logit")[1]


@pytest.mark.parametrize(
    ("options", "content", "message"),
    [
        ([*USUAL[:4], "--group", "sex"], TABLE, "--cut score=N"),
        ([*USUAL, "--group", "gender"], TABLE, 'no column "gender"'),
        ([*USUAL, "--group", "score"], TABLE, "two purposes"),
        ([*USUAL, "--group", "sex", "--merge", "sex:all=F,M"], TABLE, "needs two groups"),
        ([*USUAL, "--group", "sex", "--merge", "sex:other=X"], TABLE, "does not have"),
        ([*USUAL, "--group", "sex", "--splits", "1"], TABLE, "splits"),
        ([*USUAL, "--group", "sex"], TABLE + "3;low;1,5,0;a;F;30\n", 'Row 183: "hours" holds numbers'),
        ([*USUAL, "--group", "sex"], HEADER, "no rows"),
        (
            [*USUAL, "--group", "sex"],
            TABLE + "Total;;1890;;;6300\n",
            "Row 183: this looks like a row of totals",
        ),
        ([*USUAL, "--group", "Sexe"], TABLE, 'The columns are "sex", '),
    ],
    ids=range(10),
)
def test_bad_input_exits_2_and_names_the_cause(run, options, content, message):
    status, out, err = run("mitigate", *options, content=content)
    assert (status, out) == (2, "")
    assert message in err


def test_groups_audits_a_table_of_predictions(run):
    status, out, _ = run("groups", *USUAL, "--group", "sex", "--prediction", "guess")
    assert status == 1
    assert out.startswith(
        'Disparity. By sex, the model is right less often for "F" (50%) than for "M" (100%).'
    )


def test_groups_without_predictions_shows_the_labels(run):
    status, out, _ = run("groups", *USUAL, "--group", "sex", "--json")
    assert (status, json.loads(out)["distributions"][0]["counts"]) == (0, {"F": [30, 30], "M": [60, 60]})


def test_groups_writes_a_report_of_its_audit_and_never_over_the_table(run, tmp_path):
    options = [*USUAL, "--group", "sex", "--prediction", "guess", "--report"]
    assert run("groups", *options, str(tmp_path / "report.html"))[0] == 1
    assert "By sex: disparity" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert run("groups", *options, str(tmp_path / "table.csv"))[0] == 2
