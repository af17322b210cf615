from typing import Any

from django.core.management import BaseCommand, CommandError

from engine.language import pipeline


class Command(BaseCommand):
    help = "Download the language model ahead of its first use."
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            folder = pipeline.fetch()
        except pipeline.PipelineUnavailable as error:
            raise CommandError(str(error)) from None
        self.stdout.write(f"The language model is in {folder}")
