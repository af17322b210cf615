"""On SQLite, Django 6.1 asks for `done = 0`, which an index made with 5.2's `NOT done` does not serve."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("annotation", "0001_initial")]

    operations = [
        migrations.RemoveIndex("slot", "unfilled_slots"),
        migrations.AddIndex(
            "slot",
            models.Index(fields=["batch", "position"], condition=models.Q(done=False), name="unfilled_slots"),
        ),
        migrations.RemoveIndex("verdict", "waiting_verdicts"),
        migrations.AddIndex(
            "verdict",
            models.Index(
                fields=["gate", "item", "sureness", "crowding", "answer", "waiting"],
                condition=models.Q(waiting=True),
                name="waiting_verdicts",
            ),
        ),
    ]
