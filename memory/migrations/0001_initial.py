import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Note",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("project_id", models.IntegerField(null=True)),
                ("at", models.DateTimeField(auto_now_add=True)),
                ("author", models.TextField()),
                ("text", models.TextField()),
                ("ticket_id", models.IntegerField(null=True)),
                ("commit", models.TextField(default="")),
                ("paths", models.JSONField(default=list)),
                ("imported_id", models.TextField(default="")),
                ("fingerprint", models.TextField()),
                ("repeats", models.PositiveIntegerField(default=0)),
                ("stale_paths", models.JSONField(default=list)),
                (
                    "state",
                    models.TextField(
                        choices=[
                            ("current", "Current"),
                            ("superseded", "Superseded"),
                            ("withdrawn", "Withdrawn"),
                        ],
                        default="current",
                    ),
                ),
                (
                    "supersedes",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="superseded_by",
                        to="memory.note",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Meaning",
            fields=[
                (
                    "note",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="memory.note",
                    ),
                ),
                ("vectors", models.BinaryField()),
            ],
        ),
        migrations.AddIndex(
            model_name="note",
            index=models.Index(
                fields=["project_id", "state"], name="memory_note_project_fd5d52_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="note",
            index=models.Index(fields=["project_id", "id"], name="memory_note_project_cfd048_idx"),
        ),
        migrations.AddIndex(
            model_name="note",
            index=models.Index(fields=["fingerprint"], name="memory_note_fingerp_6d9ec5_idx"),
        ),
        migrations.RunSQL(
            "CREATE VIRTUAL TABLE memory_words USING fts5(words, content='', tokenize='porter unicode61 remove_diacritics 2')",
            "DROP TABLE memory_words",
        ),
    ]
