import pytest

from evenhand.cli import main


def test_a_mistyped_command_does_not_exit_as_a_shut_gate_does(monkeypatch, capsys):
    monkeypatch.setattr("sys.argv", ["evenhand", "agrement", "labels.csv"])
    with pytest.raises(SystemExit) as stop:
        main()
    assert stop.value.code == 2 and "Did you mean agreement?" in capsys.readouterr().err
