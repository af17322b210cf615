import json

import pytest
from django.core.management import CommandError, call_command


def run(tmp_path, content, *options):
    (tmp_path / "lines.txt").write_bytes(content)
    call_command("swap", str(tmp_path / "lines.txt"), *options)


def test_each_line_comes_back_in_its_place_and_doubts_go_to_standard_error(tmp_path, capsys):
    run(tmp_path, b"\xef\xbb\xbfShe is shy.\r\n\r\nHe ignored her.\r\n\r\n", "--to", "they")
    output = capsys.readouterr()
    assert output.out == "They are shy.\n\nThey ignored them.\n\n"
    assert output.err.startswith("Check line 3:") and output.err.count("\n") == 1


def test_json_gives_each_lines_doubts(tmp_path, capsys):
    run(tmp_path, b"He hurt himself.\nHe ignored her.", "--to", "they", "--themself", "--json")
    sure, doubtful = json.loads(capsys.readouterr().out)
    assert (sure["text"], sure["doubts"]) == ("They hurt themself.", [])
    assert "two people" in doubtful["doubts"][0]


def test_a_file_that_is_not_utf_8_is_refused_with_its_line(tmp_path):
    with pytest.raises(CommandError, match="Line 2") as refusal:
        run(tmp_path, b"He left.\nJos\xe9 left.", "--to", "she")
    assert refusal.value.returncode == 2
