"""The first format did not index the paths that a note gained from its repeats."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

from memory import fulltext


def index_again(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    notes = apps.get_model("memory", "Note").objects
    if notes.filter(repeats__gt=0).exists():
        editor.execute("INSERT INTO memory_words (memory_words) VALUES ('delete-all')")
        fulltext.index(notes.all())


class Migration(migrations.Migration):
    dependencies = [("memory", "0001_initial")]
    operations = [migrations.RunPython(index_again, migrations.RunPython.noop)]
