"""`evenhand swap FILE --to he|she|they`: each line with its pronouns and verbs rewritten."""

from argparse import ArgumentParser
from typing import Any

from engine.language.swapping import swap
from evenhand.management.files import FileCommand, read_lines

GENDER_OF = {"he": "male", "she": "female", "they": "neutral"}


class Command(FileCommand):
    help = "Rewrite each line's he and she, and their verbs. Doubtful lines are named on standard error."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE", help="UTF-8 text, a line at a time; - is standard input")
        parser.add_argument(
            "--to", required=True, choices=GENDER_OF, type=str.lower, help="the pronoun to use"
        )
        parser.add_argument("--themself", action="store_true", help='write "themself" for "themselves"')

    def handle(self, *args: Any, **options: Any) -> None:
        lines = read_lines(options["file"])
        swaps = swap(lines, GENDER_OF[options["to"]], themself=options["themself"])
        if options["json"]:
            self.show_json(
                [
                    {"line": number, "original": line, "text": each.text, "doubts": each.doubts}
                    for number, (line, each) in enumerate(zip(lines, swaps, strict=True), start=1)
                ]
            )
            return
        if swaps:
            # The last, empty line keeps a blank line at the file's end.
            self.show([*(each.text for each in swaps), ""])
        for number, each in enumerate(swaps, start=1):
            for doubt in each.doubts:
                self.tell(f"Check line {number}: {doubt}.")
