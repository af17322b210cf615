"""What the commands that run a model on a file share."""

from typing import Any

from django.core.management.base import CommandError

from engine.language.pipeline import PipelineUnavailable
from engine.learning.encoder_files import EncoderUnavailable
from evenhand.management.files import BAD_INPUT, FileCommand


class ModelCommand(FileCommand):
    """A model that cannot be downloaded is reported in one message, like bad input."""

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            return super().execute(*args, **options)
        except (PipelineUnavailable, EncoderUnavailable) as error:
            raise CommandError(str(error), returncode=BAD_INPUT) from None
