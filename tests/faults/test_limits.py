"""Each file past a limit is refused, by a process that is capped in memory and in CPU time."""

import resource
import subprocess

import pytest

from tests.faults.services import family_of
from tests.faults.team import Browser
from tests.oversized import FILES
from tests.server import EVENHAND, Site, wait_for

pytestmark = pytest.mark.faults

MEMORY = 1 << 30
CPU_SECONDS = 15


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("limits"), DATABASE_URL="", CELERY_BROKER_URL="")
    site.fill()
    site.start()
    (web,) = (pid for command, pid in site.children().items() if "granian" in command)
    site.web = web, family_of(web)
    for pid in family_of(web):
        resource.prlimit(pid, resource.RLIMIT_DATA, (MEMORY, MEMORY))
    site.admin = Browser(site, "admin@example.test")
    yield site
    site.stop()


@pytest.mark.parametrize("name", FILES)
def test_a_command_and_the_upload_page_refuse_it(site, name, tmp_path):
    make, said = FILES[name]
    (file := tmp_path / name).write_bytes(make())
    caps = ["prlimit", f"--data={MEMORY}", f"--cpu={CPU_SECONDS}"]
    ran = subprocess.run(
        [*caps, EVENHAND, "agreement", file], env=site.environment, capture_output=True, text=True
    )
    assert (ran.returncode, said in ran.stderr) == (2, True), ran.stderr

    form = {"purpose": "training", "raters": 2, "origin": "import"}
    page = site.admin.send_to("/questions/1/upload/", data=form, files={"file": (name, file.read_bytes())})
    file.unlink()
    assert page.status_code == 200 and said in page.text
    # The copy of the helper that answered may still be ending.
    wait_for(lambda: family_of(site.web[0]) == site.web[1], 10)
