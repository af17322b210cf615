"""Changing the database behind Evenhand's back."""

from django.db import connection


def sql(statement):
    with connection.cursor() as cursor:
        cursor.execute(statement)
        return cursor.fetchone() if cursor.description else None


def copy_last(model, **changes):
    """Insert a table's last row again, and return the copy's id."""
    columns = [field.column for field in model._meta.concrete_fields if not field.primary_key]
    names = ", ".join(f'"{column}"' for column in columns)
    values = ", ".join(changes.get(column, f'"{column}"') for column in columns)
    table = model._meta.db_table
    sql(f"INSERT INTO {table} ({names}) SELECT {values} FROM {table} ORDER BY id DESC LIMIT 1")
    return sql(f"SELECT MAX(id) FROM {table}")[0]
