from typing import Any

from django.core.management import BaseCommand, CommandError

from engine.errors import ModelUnavailable
from engine.language import pipeline
from engine.learning import encoder_files
from engine.recordings import extract


class Command(BaseCommand):
    help = "Download the models ahead of their first use: for recordings too, if that extra is installed."
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            self.stdout.write(f"The language model is in {pipeline.fetch()}")
            self.stdout.write(f"The sentence encoder is in {encoder_files.fetch()}")
            if extract.installed():
                self.stdout.write(f"The speech recogniser is in {extract.fetch_recogniser()}")
                self.stdout.write(f"The face models are in {extract.fetch_face_models()}")
        except ModelUnavailable as error:
            raise CommandError(str(error)) from None
