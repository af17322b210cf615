from accounts.models import Role
from evenhand.demo import cast as players
from jobs.models import Job
from recordings.actions import keeping, measuring
from tests.recorded import CONSENT, arrived, spoken
from tests.routes import LINGUISTS, READERS, STEERERS

ADMIN = {"admin"}
RULES = {
    **dict.fromkeys(["upload-recordings", "add-recordings", "receive-recording"], ADMIN),
    **dict.fromkeys(["discard-recordings", "measure-recordings"], ADMIN),
    **dict.fromkeys(["correct-transcript", "assess", "assessment"], STEERERS),
    **dict.fromkeys(["recordings", "recording"], READERS),
    "recording-media": {"lead", *READERS},
    "desk-media": LINGUISTS,
}
API_RULES = {
    **{f"api-{name}": {"get": READERS} for name in ("recordings", "recording", "recordings-quality")},
    **{f"api-{name}": {"post": ADMIN} for name in ("upload-recordings", "receive-recording")},
    **{f"api-{name}": {"post": ADMIN} for name in ("measure-recordings", "erase-recording")},
    "api-recording-media": {"get": {"lead", *READERS}},
    "api-correct-transcript": {"post": STEERERS},
    "api-assess": {"post": STEERERS},
    "api-assessment": {"get": STEERERS},
}


def _recording(question):
    """The demo has none."""
    arrival = arrived(question.project, players.member(Role.ADMIN), "tone.wav", 0)
    fields = {"file": arrival.file, "consent": CONSENT, **arrival.facts}
    [recording] = keeping.keep(question.project, [(arrival.name, {}, fields)])
    measuring.store(recording, spoken())
    return recording.item


def _assessment(question):
    job = Job.objects.create(project=question.project, state=Job.State.CANCELLED)
    return question.assessments.create(
        asked_by=players.member(Role.ADMIN), job=job, size=0, has_picture=False
    )


ROWS = {"recordings": _recording, "assessments": _assessment}
