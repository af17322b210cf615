"""On SQLite, Django 6.1 asks for `watched = 0`, which an index made with `NOT watched` does not serve."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("monitoring", "0001_initial")]

    operations = [
        migrations.RemoveIndex("kepttext", "expiring_texts"),
        migrations.AddIndex(
            "kepttext",
            models.Index(fields=["created_at"], condition=models.Q(admitted=False), name="expiring_texts"),
        ),
        migrations.RemoveIndex("feedback", "unwatched_feedback"),
        migrations.AddIndex(
            "feedback",
            models.Index(
                fields=["question", "at", "key"], condition=models.Q(watched=False), name="unwatched_feedback"
            ),
        ),
    ]
