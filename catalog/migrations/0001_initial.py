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
            name="Connection",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("url", models.CharField(max_length=2000)),
                ("secret", models.TextField(blank=True)),
            ],
        ),
        migrations.CreateModel(
            name="Dataset",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "kind",
                    models.CharField(choices=[("training", "Training"), ("gold", "Gold")], max_length=20),
                ),
                (
                    "item_kind",
                    models.CharField(
                        choices=[("text", "Text"), ("row", "Row"), ("recording", "Recording")],
                        default="text",
                        max_length=20,
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("trial", models.BooleanField(default=False)),
                ("sha256", models.CharField(max_length=64)),
                (
                    "preprocessing",
                    models.CharField(
                        blank=True, help_text="Hash of the masker that wrote its rows.", max_length=64
                    ),
                ),
                (
                    "revision",
                    models.CharField(
                        help_text="How far the question's gates and rulings had come.", max_length=100
                    ),
                ),
                (
                    "record",
                    models.JSONField(help_text="Its batches, kappas, raters and counts, as they stood."),
                ),
                (
                    "created_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "gold",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="catalog.dataset",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Comparison",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("number", models.PositiveIntegerField()),
                ("groupings", models.JSONField(help_text="The names of those that were protected, crossed.")),
                ("result", models.JSONField(help_text="An engine.mitigation.results.Comparison.")),
                (
                    "created_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="comparisons",
                        to="catalog.dataset",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Item",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[("text", "Text"), ("row", "Row"), ("recording", "Recording")],
                        default="text",
                        max_length=20,
                    ),
                ),
                ("key", models.CharField(help_text="Hash of the id and content as uploaded.", max_length=64)),
                ("source_id", models.CharField(blank=True, max_length=200)),
                ("text", models.TextField()),
                (
                    "template",
                    models.TextField(
                        blank=True, help_text="The placeholders' form, when `text` was rendered from one."
                    ),
                ),
                (
                    "values",
                    models.JSONField(
                        help_text="A table row's features by column: number, text or null.", null=True
                    ),
                ),
                (
                    "groups",
                    models.JSONField(default=dict, help_text="Supplied attributes. None is ever inferred."),
                ),
                (
                    "purpose",
                    models.CharField(
                        choices=[
                            ("training", "Training"),
                            ("gold", "Gold set"),
                            ("audit", "Audit templates"),
                        ],
                        default="training",
                        max_length=20,
                    ),
                ),
                (
                    "family",
                    models.CharField(
                        help_text="Shared with its duplicates. A freeze joins families that mask alike.",
                        max_length=32,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="items",
                        to="accounts.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="MaskerCheck",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "measured",
                    models.CharField(help_text="Hash of the masker, the words and the names.", max_length=64),
                ),
                ("recall", models.JSONField(help_text="The fields of engine.language.recall.Recall.")),
                (
                    "project",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="accounts.project"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ModelVersion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("number", models.PositiveIntegerField()),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("stored", "Stored in Evenhand"),
                            ("endpoint", "An HTTP endpoint"),
                            ("scores", "A file of predictions"),
                        ],
                        default="stored",
                        max_length=20,
                    ),
                ),
                (
                    "trained_on",
                    models.JSONField(default=list, help_text="Ids of the batches that trained it elsewhere."),
                ),
                ("description", models.TextField(blank=True)),
                (
                    "method",
                    models.CharField(
                        blank=True, help_text="The mitigation method that trained it.", max_length=50
                    ),
                ),
                (
                    "item_kind",
                    models.CharField(
                        choices=[("text", "Text"), ("row", "Row"), ("recording", "Recording")],
                        default="text",
                        max_length=20,
                    ),
                ),
                (
                    "groupings",
                    models.JSONField(default=list, help_text="The names of those that its method protected."),
                ),
                (
                    "adjusts_for",
                    models.JSONField(
                        default=list,
                        help_text="If its method needs the group: each one, by its value in each grouping. Not in the file.",
                    ),
                ),
                ("masks", models.BooleanField(default=True)),
                (
                    "file",
                    models.CharField(blank=True, help_text="Empty for an outside model.", max_length=200),
                ),
                (
                    "sha256",
                    models.CharField(
                        help_text="Of its file; for an outside model, of its registration.", max_length=64
                    ),
                ),
                ("threshold", models.FloatField(null=True)),
                (
                    "comparison",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="versions",
                        to="catalog.comparison",
                    ),
                ),
                (
                    "connection",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="catalog.connection",
                    ),
                ),
                (
                    "dataset",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="versions",
                        to="catalog.dataset",
                    ),
                ),
                (
                    "launched_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="GoldScore",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("preprocessing", models.CharField(max_length=64)),
                ("metrics", models.JSONField()),
                ("truth", models.JSONField(help_text="Gold's answers, row by row, for paired comparisons.")),
                ("answers", models.JSONField(help_text="The model's answers to the same rows.")),
                (
                    "gold",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="catalog.dataset"
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="scores",
                        to="catalog.modelversion",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Question",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                ("prompt", models.CharField(max_length=300)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("yes_no", "Yes or no"),
                            ("unordered", "One of several answers"),
                            ("ordered", "A level on a scale"),
                        ],
                        max_length=20,
                    ),
                ),
                ("answers", models.JSONField(help_text="Their names. For yes or no: no, then yes.")),
                ("flagged", models.JSONField(help_text="Indexes of the answers that count as a flag.")),
                (
                    "consensus",
                    models.CharField(
                        choices=[
                            ("majority", "Majority"),
                            ("median", "Median"),
                            ("dawid_skene", "Dawid-Skene"),
                        ],
                        default="majority",
                        help_text="How raters' answers become one, where no lead has ruled.",
                        max_length=20,
                    ),
                ),
                (
                    "consensus_changes",
                    models.PositiveIntegerField(default=0, help_text="Each one outdates what was frozen."),
                ),
                (
                    "merged_from",
                    models.OneToOneField(
                        help_text="Its version with more levels.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="catalog.question",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="questions",
                        to="accounts.project",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="modelversion",
            name="question",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="versions", to="catalog.question"
            ),
        ),
        migrations.CreateModel(
            name="Guideline",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("version", models.PositiveIntegerField()),
                ("text", models.TextField(blank=True)),
                (
                    "rubric",
                    models.JSONField(
                        default=list,
                        help_text="Rows of a `dimension` and its `levels`: a description for each answer.",
                    ),
                ),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "question",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="guidelines",
                        to="catalog.question",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Grouping",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                (
                    "source",
                    models.CharField(
                        choices=[
                            ("self_reported", "self-reported"),
                            ("perceived", "perceived"),
                            ("mixed", "partly self-reported, partly perceived"),
                            ("unstated", "source not stated"),
                        ],
                        default="unstated",
                        max_length=20,
                    ),
                ),
                ("used", models.BooleanField(default=True, help_text="Whether datasets and audits take it.")),
                (
                    "combine",
                    models.CharField(
                        choices=[("mode", "The commonest answer"), ("mean", "The mean, as for age")],
                        default="mode",
                        max_length=20,
                    ),
                ),
                (
                    "crossing",
                    models.JSONField(default=list, help_text="The names of the groupings that it crosses."),
                ),
                (
                    "bins",
                    models.JSONField(
                        default=list, help_text="Rising numbers. Each is the lowest of the band above."
                    ),
                ),
                (
                    "merges",
                    models.JSONField(default=dict, help_text="A new name for each value that has one."),
                ),
                (
                    "others",
                    models.CharField(
                        blank=True,
                        help_text="The name of every known value that `merges` leaves out.",
                        max_length=200,
                    ),
                ),
                (
                    "counts",
                    models.JSONField(
                        default=list, help_text="Each imported value, and how many items have it."
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="groupings",
                        to="accounts.project",
                    ),
                ),
                (
                    "question",
                    models.OneToOneField(
                        help_text="Where people rate it.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="grouping",
                        to="catalog.question",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="dataset",
            name="question",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="datasets", to="catalog.question"
            ),
        ),
        migrations.CreateModel(
            name="Recording",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("file", models.CharField(blank=True, help_text="Empty once it is erased.", max_length=200)),
                ("sha256", models.CharField(max_length=64)),
                ("size", models.PositiveBigIntegerField()),
                ("media_type", models.CharField(max_length=40)),
                ("has_picture", models.BooleanField()),
                (
                    "consent",
                    models.CharField(
                        help_text="The basis on which it may be kept, rated and used.", max_length=300
                    ),
                ),
                (
                    "problem",
                    models.TextField(
                        blank=True, help_text="Why its features could not be extracted, if they failed."
                    ),
                ),
                (
                    "item",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="recording",
                        to="catalog.item",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Extraction",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "analysis",
                    models.JSONField(
                        help_text="engine.recordings.results.Analysis; null once erased.", null=True
                    ),
                ),
                (
                    "values",
                    models.JSONField(
                        help_text="Each feature's value, or null where not measurable.", null=True
                    ),
                ),
                (
                    "quality",
                    models.JSONField(
                        help_text="How well the extraction went, to compare by group.", null=True
                    ),
                ),
                (
                    "corrected_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "recording",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="extractions",
                        to="catalog.recording",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Row",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("family", models.CharField(max_length=32)),
                (
                    "split",
                    models.CharField(
                        choices=[("train", "Train"), ("validation", "Validation"), ("gold", "Gold")],
                        max_length=20,
                    ),
                ),
                ("text", models.TextField()),
                (
                    "values",
                    models.JSONField(
                        help_text="The features of a table row or a recording, as frozen.", null=True
                    ),
                ),
                (
                    "groups",
                    models.JSONField(
                        help_text="Its group in each grouping, as frozen. Never a feature.", null=True
                    ),
                ),
                ("answer", models.PositiveSmallIntegerField()),
                ("weight", models.FloatField(default=1)),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="rows", to="catalog.dataset"
                    ),
                ),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="catalog.item"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ScoreFile",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("file", models.CharField(max_length=200)),
                ("sha256", models.CharField(max_length=64)),
                (
                    "covers",
                    models.CharField(
                        help_text="Hash of the suite, dimensions and gold set that it scores.", max_length=64
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="score_files",
                        to="catalog.modelversion",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="SignOff",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("approved", models.BooleanField()),
                ("reason", models.TextField(blank=True)),
                ("review_on", models.DateField(help_text="Set when approved without parity.", null=True)),
                (
                    "own_run",
                    models.BooleanField(
                        default=False, help_text="The project's only manager signed their own run."
                    ),
                ),
                ("binding", models.JSONField(help_text="Hashes of all that the manager judged.")),
                (
                    "manager",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="sign_offs",
                        to="catalog.modelversion",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Release",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("promotion", "Promoted"),
                            ("rollback", "Rolled back"),
                            ("baseline", "Already in production, unapproved"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "fallback",
                    models.ForeignKey(
                        help_text="What a rollback returns to.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="catalog.release",
                    ),
                ),
                (
                    "question",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="releases",
                        to="catalog.question",
                    ),
                ),
                (
                    "released_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="releases",
                        to="catalog.modelversion",
                    ),
                ),
                (
                    "sign_off",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="catalog.signoff",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="WordList",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("number", models.PositiveIntegerField()),
                (
                    "words",
                    models.JSONField(help_text="As engine.language.own_words.OwnWords.to_json gives them."),
                ),
                (
                    "sha256",
                    models.CharField(
                        help_text="Of its project, number and words.", max_length=64, unique=True
                    ),
                ),
                (
                    "created_by",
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
                        related_name="word_lists",
                        to="accounts.project",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="modelversion",
            name="word_list",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="catalog.wordlist",
                to_field="sha256",
            ),
        ),
        migrations.AddField(
            model_name="dataset",
            name="word_list",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="catalog.wordlist",
                to_field="sha256",
            ),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(fields=["project", "id"], name="items_in_order"),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(fields=["project", "family"], name="items_by_family"),
        ),
        migrations.AddConstraint(
            model_name="item",
            constraint=models.UniqueConstraint(fields=("project", "key"), name="item_stored_once"),
        ),
        migrations.AddConstraint(
            model_name="question",
            constraint=models.UniqueConstraint(fields=("project", "name"), name="question_named_once"),
        ),
        migrations.AddConstraint(
            model_name="guideline",
            constraint=models.UniqueConstraint(fields=("question", "version"), name="guideline_version_once"),
        ),
        migrations.AddConstraint(
            model_name="grouping",
            constraint=models.UniqueConstraint(fields=("project", "name"), name="grouping_named_once"),
        ),
        migrations.AddIndex(
            model_name="row",
            index=models.Index(fields=["family"], name="rows_by_family"),
        ),
        migrations.AddConstraint(
            model_name="wordlist",
            constraint=models.UniqueConstraint(fields=("project", "number"), name="word_list_numbered_once"),
        ),
        migrations.AddConstraint(
            model_name="modelversion",
            constraint=models.UniqueConstraint(fields=("question", "number"), name="version_numbered_once"),
        ),
        migrations.AddConstraint(
            model_name="dataset",
            constraint=models.UniqueConstraint(
                fields=("question", "kind", "number"), name="dataset_numbered_once"
            ),
        ),
    ]
