from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from evenhand import workspace
from evenhand.demo import cast
from jobs.inline import drain
from jobs.models import Job


class Command(BaseCommand):
    help = "Build the demo workspace and exit. `evenhand serve --demo` then opens it."
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        with workspace.opened():
            cast.assemble()
            for job in drain():
                self.stderr.write(f"{job.get_state_display()}: {job}", style_func=str)
            if not cast.told():
                stopped = Job.objects.exclude(state=Job.State.DONE).first()
                raise CommandError(f"The demo is unfinished. {stopped}: {stopped and stopped.error}")
        self.stdout.write(f"The demo is ready in {settings.DATA_DIR}. Open it with `evenhand serve --demo`.")
