import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Token",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                (
                    "purpose",
                    models.CharField(
                        choices=[
                            ("serve", "Serve: highlight texts, and send users' feedback"),
                            (
                                "events",
                                "Events: send usage and feedback for models that are served elsewhere",
                            ),
                            ("read", "Read: whatever your roles let you see"),
                            ("work", "Work: whatever your roles let you see and do"),
                            ("people", "People: invite people, and change their roles"),
                        ],
                        max_length=20,
                    ),
                ),
                ("secret_hash", models.CharField(max_length=64, unique=True)),
                ("ending", models.CharField(help_text="To tell tokens apart by.", max_length=4)),
                ("per_minute", models.PositiveIntegerField()),
                (
                    "minute",
                    models.BigIntegerField(default=0, help_text="The last in which it was used, from 1970."),
                ),
                (
                    "spent",
                    models.PositiveIntegerField(
                        default=0, help_text="Requests handed to processes in that minute."
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("revoked_at", models.DateTimeField(null=True)),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="tokens",
                        to="accounts.project",
                    ),
                ),
            ],
        ),
    ]
