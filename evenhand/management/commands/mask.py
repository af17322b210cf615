"""`evenhand mask FILE`: each line, with each name as <PERSON>."""

from argparse import ArgumentParser
from typing import Any

from engine.errors import BadInput
from engine.language.collapsing import collapse
from engine.language.masking import find_names, replace_spans
from engine.language.own_words import OwnWords
from engine.language.templates import PERSON
from evenhand.management.files import FileCommand, read_lines


class Command(FileCommand):
    help = "Print each line with each person's name as <PERSON>. --json adds the names' offsets."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE", help="UTF-8 text, a line at a time; - is standard input")
        parser.add_argument("--names", metavar="FILE", help="more names to mask, one on each line")
        parser.add_argument("--keep", metavar="FILE", help="words never to mask, one on each line")
        parser.add_argument(
            "--model-input", action="store_true", help="also collapse he, she and they, as a model sees them"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        files = [options["file"], options["names"], options["keep"]]
        if files.count("-") > 1:
            raise BadInput("Only one of the files can be standard input.")
        lines, names, keep = ([] if file is None else read_lines(file) for file in files)
        found = find_names(lines, own=OwnWords.of(names, keep))
        masked = [replace_spans(line, spans, PERSON) for line, spans in zip(lines, found, strict=True)]
        if options["model_input"]:
            masked = [collapse(line) for line in masked]
        if options["json"]:
            self.show_json(
                [
                    {"text": line, "masked": result, "names": [{"start": s, "end": e} for s, e in spans]}
                    for line, result, spans in zip(lines, masked, found, strict=True)
                ]
            )
        elif masked:
            # The last, empty line keeps a blank line at the file's end.
            self.show([*masked, ""])
