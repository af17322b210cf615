"""The `evenhand` command: manage.py, installed."""

import os
import sys
from importlib.metadata import version

HELP = """\
usage: evenhand COMMAND [OPTIONS]

  serve       Run the site, a worker and the scheduler. Add --demo for a guided example.
  demo        Build the demo workspace and exit.
  recover     Print a link that sets a new password for someone who is locked out.
  fetch       Download the language model ahead of its first use.
  agreement   Run the kappa gate on a file of labels.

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

    from django.core.management import execute_from_command_line

    execute_from_command_line(["evenhand", *arguments])
