from django.db.models import Model


def locked[Row: Model](row: Row) -> Row:
    """Read `row` afresh and hold it until the transaction ends.

    On SQLite the transaction itself already holds the one write lock.
    """
    return type(row)._default_manager.select_for_update(no_key=True).get(pk=row.pk)
