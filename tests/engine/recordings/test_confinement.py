import subprocess
import sys

import pytest

from engine.errors import BadInput
from engine.recordings import confinement
from tests.engine.recordings.clips import SPOKEN


@pytest.fixture
def run(monkeypatch):
    """Runs functions of misbehaving.py side by side. No child may outlive the call."""
    children, start = [], subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda *a, **k: children.append(start(*a, **k)) or children[-1])

    def run(*names, seconds=60, progress=None):
        with SPOKEN.open("rb") as file:
            jobs = [confinement.Job(f"tests.engine.recordings.misbehaving:{name}", file) for name in names]
            return confinement.run(jobs, seconds=seconds, memory=2**29, progress=progress)

    yield run
    assert children and all(child.returncode is not None for child in children)


def test_a_long_result_arrives_whole_among_other_output(run):
    assert run("chatter") == ["1a45dfa3" * 50_000]


def test_a_child_that_hangs_is_stopped(run):
    with pytest.raises(BadInput, match="took longer than the limit"):
        run("hang", seconds=0.3)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_a_child_cannot_take_more_memory_than_the_cap(run):
    with pytest.raises(BadInput, match="more memory than is allowed"):
        run("hoard")


def test_a_crash_is_a_refusal_and_stops_the_other_child(run):
    with pytest.raises(BadInput, match="decoder stopped"):
        run("hang", "crash")


def test_a_shutdown_is_not_blamed_on_the_file(run):
    with pytest.raises(RuntimeError, match="status -15"):
        run("shut_down")


def test_raising_from_progress_cancels(run):
    def cancel(share):
        raise InterruptedError(share)

    with pytest.raises(InterruptedError, match=r"0\.5"):
        run("hang", progress=cancel)
