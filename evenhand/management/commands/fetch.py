from typing import Any

from django.core.management import BaseCommand, CommandError

from engine.language import pipeline
from engine.learning import encoder_files


class Command(BaseCommand):
    help = "Download the language model and the sentence encoder ahead of their first use."
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            self.stdout.write(f"The language model is in {pipeline.fetch()}")
            self.stdout.write(f"The sentence encoder is in {encoder_files.fetch()}")
        except (pipeline.PipelineUnavailable, encoder_files.EncoderUnavailable) as error:
            raise CommandError(str(error)) from None
