"""Release 0.1 did not record which reading work was done on, but its times tell whether it is the last."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import migrations
from django.db.models import Q

LAST, EARLIER = 1, 0


def number_readings(apps: Any, schema_editor: Any) -> None:
    for dataset in apps.get_model("trees", "Dataset").objects.filter(stored_claim__gt=0).only("read_at"):
        dataset.reading = LAST
        dataset.save(update_fields=["reading"])
        for jobs in (dataset.runs, dataset.scorings):
            jobs.filter(status="done").update(reading=EARLIER)
            jobs.filter(status="done", started__gte=dataset.read_at).update(reading=LAST)
        # An experiment starts afresh each time it is resumed, so only its creation tells.
        for experiment in dataset.experiments.filter(trials__position=0).only("created"):
            is_of_last = dataset.stored_claim == 1 or experiment.created >= dataset.read_at
            experiment.reading = LAST if is_of_last else EARLIER
            experiment.save(update_fields=["reading"])
            experiment.opened_runs.update(reading=experiment.reading)
        for reading in (EARLIER, LAST):
            dataset.audits.filter(run__reading=reading).update(reading=reading)
            dataset.comparisons.filter(first__reading=reading).update(reading=reading)
            follows = Q(previous__reading=reading) | Q(repeats__reading=reading, settings__full="verify")
            dataset.runs.filter(follows).exclude(status="done").update(reading=reading)


def measure_files(apps: Any, schema_editor: Any) -> None:
    """The size of a file that is gone stays unknown."""
    root = Path(settings.MEDIA_ROOT)
    datasets, audits = (apps.get_model("trees", name).objects for name in ("Dataset", "Audit"))
    for pk, name in list(datasets.exclude(upload="").values_list("pk", "upload")):
        with suppress(OSError):
            datasets.filter(pk=pk).update(upload_size=(root / name).stat().st_size)
    for pk, key, run, claim in list(audits.values_list("pk", "dataset__key", "run", "claims")):
        with suppress(OSError):
            audits.filter(pk=pk).update(size=(root / str(key) / f"sample-{run}-{claim}.csv").stat().st_size)


class Migration(migrations.Migration):
    dependencies = [("trees", "0003_readings_and_extracts")]

    operations = [
        migrations.RunPython(number_readings, migrations.RunPython.noop),
        migrations.RunPython(measure_files, migrations.RunPython.noop),
    ]
