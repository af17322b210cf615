import os
import time
from pathlib import Path

from accounts.errors import Refused
from accounts.events import record


def wait_then_write(run, folder):
    """Note this attempt's process, wait for a file named `go`, then write one event."""
    Path(folder, f"attempt-{run.job.attempt}").write_text(str(os.getpid()))
    while not Path(folder, "go").exists():
        time.sleep(0.05)
    write(run)


def write(run):
    run.report(0.5, "Writing.")
    with run.finishing():
        record(None, "test.written", run.job, "")


def refuse(run):
    with run.finishing():
        record(None, "test.written", run.job, "")
        raise Refused("There is nothing to do.")


def choke(run):
    """Fail with errors whose messages quote something that a person wrote."""
    text = run.job.project.questions.get().prompt
    try:
        float(text)
    except ValueError as error:
        raise KeyError(text) from error
