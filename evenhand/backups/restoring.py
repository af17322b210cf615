"""Filling an empty workspace from a backup, whichever database either of them uses."""

import hashlib
import shutil
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DataError, IntegrityError, connection, transaction
from django.db.models import Field, Model

from engine.errors import BadInput
from evenhand import schema
from evenhand.backups.contents import columns, stored_files, tables
from evenhand.backups.reading import Backup, check_sums, damaged

# With no accounts, a link can only be the one that `serve` prints for the first admin.
LINKS = "accounts.link"


def restore(backup: Backup, *, max_gb: float) -> dict[str, int]:
    """Restore all of a backup or none of it, and count its rows and files."""
    _check_room(backup, max_gb)
    check_sums(backup)
    present = _check_empty(backup)
    models = tables(backup.migrations)
    expected = {label: [field.attname for field in columns(model)] for label, model in models.items()}
    if expected != {label: names for label, (names, _) in backup.tables.items()}:
        raise damaged("its tables are not those of its release")
    schema.move_to(backup.migrations)
    wanted = [name for name in backup.files if name not in present]
    try:
        with transaction.atomic():
            _load_tables(backup, models)
            for name in wanted:
                with backup.archive.open(f"files/{name}") as member:
                    if default_storage.save(name, File(member)) != name:
                        raise BadInput(f"The storage cannot keep a file under the name {name}.")
    except BaseException:
        for name in wanted:
            default_storage.delete(name)
        raise
    if backup.secret_key and not settings.SECRET_KEY_IS_GIVEN:
        settings.SECRET_KEY_FILE.write_text(backup.secret_key)
    call_command("migrate", verbosity=0, skip_checks=True)
    return {"rows": sum(count for _, count in backup.tables.values()), "files": len(backup.files)}


def _check_room(backup: Backup, max_gb: float) -> None:
    if not backup.size() <= max_gb * 1e9:
        raise BadInput(
            f"The backup unpacks to {backup.size() / 1e9:,.2f} GB, over the limit of {max_gb:g}. "
            "If that is its true size, raise --max-gb."
        )
    needed = backup.size("files/") * isinstance(default_storage, FileSystemStorage)
    needed += backup.size("tables/") * (connection.vendor == "sqlite")
    if needed > shutil.disk_usage(settings.DATA_DIR).free:
        raise BadInput(f"The backup needs {needed / 1e9:,.2f} GB, and {settings.DATA_DIR} has less free.")


def _check_empty(backup: Backup) -> set[str]:
    """Give the backup's files that are in storage already, as when a bucket has outlived its database."""
    advice = "Restore into a new one: set EVENHAND_DATA_DIR, and DATABASE_URL if you use it."
    for label, model in tables(schema.applied()).items():
        if label != LINKS and model._base_manager.exists():
            raise BadInput(f"This workspace is not empty, and nothing in it was changed. {advice}")
    present = set(stored_files())
    for name in present:
        if not _is_same(backup, name):
            raise BadInput(f"This workspace is not empty: it holds {name}. {advice}")
    return present


def _is_same(backup: Backup, name: str) -> bool:
    if f"files/{name}" not in backup.archive.NameToInfo:
        return False
    copies: list[Any] = [default_storage.open(name), backup.archive.open(f"files/{name}")]
    with copies[0], copies[1]:
        return len({hashlib.file_digest(copy, "sha256").digest() for copy in copies}) == 1


def _load_tables(backup: Backup, models: dict[str, type[Model]]) -> None:
    models[LINKS]._base_manager.all().delete()
    label = ""
    try:
        for label, model in models.items():
            if _load_table(backup, label, model) != backup.tables[label][1]:
                raise damaged(f"rows of {label} are missing")
        label = "the tables' references"
        connection.check_constraints()
    except BadInput:
        raise
    except (DataError, IntegrityError) as error:
        cause = str(error).partition("\n")[0]
        raise BadInput(f"The database refused {label}: {cause}. Nothing was restored.") from None
    except ValidationError, ValueError, TypeError, OverflowError, RecursionError:
        raise damaged(f"a row of {label} cannot be read") from None
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), list(models.values())):
            cursor.execute(statement)


def _load_table(backup: Backup, label: str, model: type[Model]) -> int:
    """Insert by SQL, as saving a model would stamp its times anew."""
    fields, quote = columns(model), connection.ops.quote_name
    names = ", ".join(quote(str(field.column)) for field in fields)
    insert = f"INSERT INTO {quote(model._meta.db_table)} ({names}) VALUES ({', '.join(['%s'] * len(fields))})"
    batch, held, count = [], 0, 0
    with connection.cursor() as cursor:

        def prepared(field: Field, value: object) -> Any:
            if value is None and field.null:
                return None
            return field.get_db_prep_value(field.to_python(value), cursor.db)

        for row, size in backup.rows(label):
            batch.append([prepared(field, value) for field, value in zip(fields, row, strict=True)])
            held, count = held + size, count + 1
            if held > 1 << 20:
                cursor.executemany(insert, batch)
                batch, held = [], 0
        cursor.executemany(insert, batch)
    return count
