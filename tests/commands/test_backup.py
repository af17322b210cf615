import io
import json
import zipfile
from concurrent.futures import ThreadPoolExecutor

import boto3
import pytest
from django.apps import apps
from django.conf import settings as site_settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from moto.server import ThreadedMotoServer

from accounts import chain
from accounts.actions import links
from accounts.actions.projects import create_project
from accounts.errors import is_outage
from accounts.models import Link, Project, User
from evenhand import schema, workspace
from evenhand.backups import contents, writing
from tests.cast import Cast, two_raters
from tests.server import Site


def run(*arguments):
    out = io.StringIO()
    call_command(*map(str, arguments), stdout=out)
    return out.getvalue()


def everything():
    labels = contents.tables(schema.known())
    models = [m for m in apps.get_models(include_auto_created=True) if m._meta.label_lower in labels]
    rows = {model: list(model._base_manager.order_by("pk").values()) for model in models}
    return rows, {name: default_storage.open(name).read() for name in contents.stored_files()}


def empty():
    call_command("flush", interactive=False)
    for name in list(contents.stored_files()):
        default_storage.delete(name)


@pytest.fixture
def filled(transactional_db, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "media"
    cast = Cast()
    cast.upload([*two_raters([[30, 1], [1, 30]]), ("odd", 'Zoë said "no"\nand\u2028left 🙂', "a", "No")])
    default_storage.save("models/deep/one.bin", ContentFile(bytes(range(256))))
    return cast


@pytest.fixture
def backup(filled, tmp_path):
    run("backup", tmp_path / "backup.zip")
    return tmp_path / "backup.zip"


def test_a_restore_gives_back_every_row_and_file_but_only_to_an_empty_workspace(filled, tmp_path):
    for local in ("encodings.sqlite3", "staged/upload", "backups/earlier.zip"):
        default_storage.save(local, ContentFile(b"local"))
    before, file = everything(), tmp_path / "backup.zip"
    assert json.loads(run("backup", file, "--json"))["files"] == 1
    assert file.stat().st_mode & 0o077 == 0
    with pytest.raises(CommandError, match="not empty"):
        run("restore", file)
    assert everything() == before

    empty()
    default_storage.save("models/other.bin", ContentFile(b"someone's"))
    with pytest.raises(CommandError, match=r"not empty.*other\.bin"):
        run("restore", file)
    empty()
    links.replace(Link.Purpose.SETUP)
    run("restore", file)
    assert everything() == before
    assert create_project("Next", actor=User.objects.get(is_owner=True)).pk > filled.project.pk
    assert chain.check_chains().ok


def test_no_table_in_a_backup_refers_to_one_that_is_left_out(db):
    kept = contents.tables(schema.known())
    targets = {field.related_model for model in kept.values() for field in contents.columns(model)}
    assert {model._meta.label_lower for model in targets if model} <= kept.keys()


def test_a_backup_shows_one_moment_and_holds_up_no_writer(filled, tmp_path, monkeypatch):
    before, write_table = everything(), writing._write_table

    def work():
        create_project("Meanwhile", actor=filled.admin)
        connection.close()

    def interrupted(*arguments):
        with ThreadPoolExecutor() as pool:
            pool.submit(work).result(20)
        return write_table(*arguments)

    monkeypatch.setattr(writing, "_write_table", interrupted)
    run("backup", tmp_path / "backup.zip")
    assert Project.objects.count() > 10
    empty()
    run("restore", tmp_path / "backup.zip")
    assert everything() == before


def repacked(data, change):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(members["manifest.json"])
    change(members, manifest)
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        for name, content in {**members, "manifest.json": json.dumps(manifest)}.items():
            archive.writestr(name, content)
    return out.getvalue()


def test_a_bad_backup_is_refused_and_leaves_the_workspace_empty(backup):
    good, users = backup.read_bytes(), "tables/accounts.user.jsonl"

    def adding(name):
        return lambda members, manifest: (
            members.update({f"files/{name}": b""}),
            manifest["files"].append(name),
        )

    def without_people(members, manifest):
        members[users], manifest["tables"]["accounts.user"]["rows"] = b"", 0

    bad = [
        (b"", "damaged"),
        (good[:-100], "damaged"),
        (repacked(good, lambda *_: None).replace(b"ann@example", b"eve@example"), "checksum"),
        (repacked(good, lambda members, _: members.pop("files/models/deep/one.bin")), "not those"),
        (repacked(good, lambda members, _: members.update({users: b""})), "are missing"),
        (repacked(good, lambda members, _: members.update({users: b"[1]\n"})), "cannot be read"),
        (repacked(good, without_people), "database refused"),
        (repacked(good, adding("models/../../outside")), "not those"),
        (repacked(good, adding("secret_key")), "not those"),
        (repacked(good, lambda _, manifest: manifest["migrations"].append(["jobs", "0099_later"])), "newer"),
    ]
    empty()
    nothing = everything()
    with pytest.raises(CommandError, match="--max-gb"):
        run("restore", backup, "--max-gb", "0.00001")
    for data, cause in bad:
        backup.write_bytes(data)
        with pytest.raises(CommandError, match=cause) as refusal:
            run("restore", backup)
        assert refusal.value.returncode == 2
    assert everything() == nothing


def test_a_backup_replaces_only_a_backup_and_only_once_it_is_whole(backup, tmp_path, monkeypatch):
    run("backup", backup)
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(CommandError, match="not an earlier backup"):
        run("backup", tmp_path / "notes.txt")
    earlier = backup.read_bytes()

    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(writing.os, "fsync", full)
    with pytest.raises(CommandError, match="No space"):
        run("backup", backup)
    assert backup.read_bytes() == earlier and not list(tmp_path.glob(".*partial"))


def test_files_move_to_a_bucket_and_are_backed_up_from_it(backup, settings):
    before, server = everything(), ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    try:
        where = {
            "endpoint_url": f"http://127.0.0.1:{server.get_host_and_port()[1]}",
            "region_name": "us-east-1",
        }
        bucket = boto3.resource("s3", aws_access_key_id="test", aws_secret_access_key="test", **where).Bucket(
            "own"
        )
        empty()
        options = {
            **where,
            "bucket_name": "own",
            "location": "site",
            "access_key": "test",
            "secret_key": "test",
        }
        s3 = {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": options | {"file_overwrite": False}}
        settings.STORAGES = {**settings.STORAGES, "default": s3}
        with pytest.raises(CommandError, match="NoSuchBucket"):
            run("restore", backup)
        bucket.create()
        run("restore", backup)
        assert [stored.key for stored in bucket.objects.all()] == ["site/models/deep/one.bin"]
        run("backup", backup)
        # The database is lost, and the bucket is not.
        call_command("flush", interactive=False)
        run("restore", backup)
        assert everything() == before
        with pytest.raises(Exception, match="NoSuchBucket") as raised:
            bucket.objects.all().delete(), bucket.delete()
            default_storage.listdir("")
        assert is_outage(raised.value)
    finally:
        server.stop()


def test_a_workspace_from_a_newer_release_is_refused(db):
    MigrationRecorder(connection).record_applied("jobs", "0099_later")
    with pytest.raises(CommandError, match="newer release"), workspace.opened():
        pass
    assert not (site_settings.DATA_DIR / "backups").exists()


@pytest.mark.faults
def test_serve_backs_up_an_older_workspace_and_that_backup_restores(tmp_path):
    site = Site(tmp_path, DATABASE_URL="", CELERY_BROKER_URL="")
    assert "no workspace" in site.run("backup", "none.zip").stderr
    site.fill()
    # As an earlier release, which had no API, would have left it.
    assert site.run("migrate", "api", "zero", "--skip-checks").returncode == 0
    site.start()
    site.stop()
    (kept,) = (tmp_path / "workspace" / "backups").iterdir()
    assert "tables/api.token.jsonl" not in zipfile.ZipFile(kept).namelist()

    other = Site(tmp_path, DATABASE_URL="", EVENHAND_DATA_DIR=str(tmp_path / "other"))
    assert other.run("restore", str(kept)).returncode == 0
    assert other.shell("print(Project.objects.get(), Token.objects.count())") == "Reviews 0"
    assert (tmp_path / "other/secret_key").read_text() == (tmp_path / "workspace/secret_key").read_text()
