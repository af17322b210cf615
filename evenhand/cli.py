"""The `evenhand` command: manage.py, installed."""

import os
import sys
from importlib.metadata import version

HELP = """\
usage: evenhand COMMAND [OPTIONS]

  serve       Run the site, its workers and the scheduler. Add --demo for a guided example.
  demo        Build the demo workspace and exit.
  recover     Print a link that sets a new password for someone who is locked out.
  fetch       Download the language models ahead, as for a machine with no network.
  agreement   Run the kappa gate on a file of labels.
  swap        Rewrite each line's pronouns and verbs.
  highlight   Mark what the live or starter models flag in each line.
  train       Try a classifier on labelled rows, and store nothing.
  audit       Audit a model for parity on a suite of templates.
  mask        Replace each name with <PERSON>.
  groups      Show labels by group, and audit a table of predictions.
  mitigate    Compare ways to lower the worst group's error on a table.
  features    Measure nine features of speech and gaze in a recording.
  backup      Write the whole workspace to one file, while people work.
  restore     Fill an empty workspace from a backup.
  verify      Check labels, datasets, model files and the event log against their hashes.
  prepare     Migrate the workspace, ahead of `start`.
  start       Run one part of the site: web, worker or scheduler.
  ready       Say whether the workers and the scheduler are alive.
  check       Check the settings. Add --deploy for a site behind TLS.

`evenhand COMMAND --help` gives a command's options. `evenhand help` adds Django's own commands.\
"""


def main() -> None:
    arguments = sys.argv[1:]
    if arguments in ([], ["--help"], ["-h"]):
        print(HELP)
        return
    if arguments == ["--version"]:
        print(version("evenhand"))
        return
    # The demo has a workspace of its own, and settings choose it before any option is parsed.
    if arguments[0] in ("serve", "demo"):
        os.environ["EVENHAND_DEMO"] = "1" if arguments[0] == "demo" or "--demo" in arguments else ""
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "evenhand.settings")

    from django.core.management import BaseCommand, ManagementUtility

    class Utility(ManagementUtility):
        def fetch_command(self, subcommand: str) -> BaseCommand:
            try:
                return super().fetch_command(subcommand)
            except SystemExit:
                # Django leaves an unknown command with 1, which a script would take for a shut gate.
                sys.exit(2)

    Utility(["evenhand", *arguments]).execute()
