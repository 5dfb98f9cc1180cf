from typing import Any

from django.db import migrations, models


def queue_running_jobs(apps: Any, schema_editor: Any) -> None:
    """A running job is now found by its lease, and release 0.1 could leave one without."""
    for model in apps.get_app_config("trees").get_models():
        if hasattr(model, "claims"):
            model.objects.filter(status="running").update(status="queued", stage="", share=0)


class Migration(migrations.Migration):
    dependencies = [("trees", "0007_drop_the_old_stores")]

    operations = [
        migrations.AddField("worker", "processes", models.PositiveSmallIntegerField(default=1)),
        migrations.RunPython(queue_running_jobs, migrations.RunPython.noop),
    ]
