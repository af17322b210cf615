import io
import json
import sys

import pytest

from evenhand.management.commands.mask import Command


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def run(content, *options):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
        status = 0
        try:
            Command().run_from_argv(["evenhand", "mask", "-", *options])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


def test_every_line_comes_back_in_its_place(run):
    saved_on_windows = '\ufeffTamika led, "well".\r\n\r\n  N/A\r\n\r\n'.encode()
    assert run(saved_on_windows) == (0, '<PERSON> led, "well".\n\n  N/A\n\n', "")


def test_an_empty_file_gives_nothing(run):
    assert run(b"") == (0, "", "")


def test_json_gives_offsets_in_the_original(run):
    assert json.loads(run("🙂 Ask Imani.".encode(), "--json")[1]) == [
        {"text": "🙂 Ask Imani.", "masked": "🙂 Ask <PERSON>.", "names": [{"start": 6, "end": 11}]}
    ]


def test_own_lists_are_read_from_files(run, tmp_path):
    (tmp_path / "names").write_text("Spreadsheet\n")
    (tmp_path / "keep").write_text("Imani\n")
    out = run(b"Spreadsheet met Imani.", "--names", "names", "--keep", "keep")[1]
    assert out == "<PERSON> met Imani.\n"


def test_the_models_input_is_the_same_for_he_and_she(run):
    first, second = run(b"Omar said he is late.\nRosa said she is late.", "--model-input")[1].splitlines()
    assert first == second


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (b"ok\nRen\xe9e", [], "Line 2"),
        (b"", ["--keep", "-"], "Only one"),
        (b"", ["--names", "no"], "Cannot read"),
    ],
)
def test_bad_input_exits_2_with_its_cause(run, content, options, cause):
    status, out, err = run(content, *options)
    assert (status, out) == (2, "")
    assert cause in err
