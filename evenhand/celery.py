import os
import sqlite3
from contextlib import closing

from celery import Celery
from celery.signals import setup_logging
from django.conf import settings

from evenhand.processes import look_here_last

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "evenhand.settings")

SWEEP_SECONDS = 3
# Redis's transport tries to connect for 6 s whatever `retry` says, and waits for an answer for ever.
IMPATIENT = {"max_retries": 0, "socket_timeout": 2, "socket_connect_timeout": 2}

app = Celery("evenhand", broker=settings.CELERY_BROKER_URL, include=["jobs.tasks"])
look_here_last()
app.conf.update(
    task_ignore_result=True,
    # Jobs run in processes of their own, so a worker's threads only watch them.
    worker_pool="threads",
    task_default_queue="short",
    worker_prefetch_multiplier=1,
    worker_enable_remote_control=False,
    broker_connection_retry_on_startup=True,
    # The default scheduler keeps a pickle on disk, and a sweep needs no memory of the last one.
    beat_scheduler="celery.beat:Scheduler",
    beat_schedule={
        "sweep": {"task": "jobs.sweep", "schedule": SWEEP_SECONDS, "options": {"expires": SWEEP_SECONDS * 2}}
    },
)
# With any receiver, Celery leaves logging as the settings made it.
setup_logging.connect(lambda **_: None, weak=False)

if embedded := settings.CELERY_BROKER_URL.endswith(str(settings.BROKER_FILE)):
    from kombu.transport.sqlalchemy import Transport

    # This transport rejects polling_interval as an option.
    Transport.polling_interval = 0.2
    app.conf.broker_transport_options = {"connect_args": {"timeout": 30}}
    app.conf.beat_schedule["tidy"] = {"task": "evenhand.tidy_broker", "schedule": 300}


def send(task: str, *arguments: int, queue: str | None = None) -> None:
    """It fails soon if the broker is down, since the sweep sends a lost message again."""
    if embedded:
        app.send_task(task, arguments, queue=queue, retry=False)
        return
    with app.connection_for_write(transport_options=IMPATIENT) as connection:
        app.send_task(task, arguments, queue=queue, retry=False, connection=connection)


@app.task(name="evenhand.tidy_broker")
def tidy_broker() -> None:
    """Delete delivered messages, which the embedded broker would keep for ever."""
    with closing(sqlite3.connect(settings.BROKER_FILE, timeout=30)) as broker, broker:
        broker.execute("DELETE FROM kombu_message WHERE NOT visible")
