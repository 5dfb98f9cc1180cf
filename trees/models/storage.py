"""The stored files: how much room each user's take, and which belong to nothing any more."""

import shutil
import time
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import Sum

from trees.models.audit import Audit
from trees.models.dataset import Dataset
from trees.models.export import Export
from trees.models.extract import Extract
from trees.models.job import UNFINISHED, Status
from trees.models.run import Run
from trees.models.scoring import Scoring
from trees.models.work import ELSEWHERE

# By the start of a name in a dataset's folder.
KINDS = {"upload": "Uploads", "table": "Tables", "sample": "Samples", "scored": "Scored files", "": "Other"}

# An upload is on disk before its row is in the database, and a download has no row at all.
GRACE_SECONDS = 3600

_WITH_FILES = (Audit, Scoring, Export, Extract)
_UUID = "????????-????-????-????-????????????"


class Storage(Dataset):
    """Gives the stored files a page and permissions of their own in the admin."""

    class Meta:
        proxy = True
        verbose_name_plural = "storage"
        default_permissions = ("view", "delete")


def bytes_by_user() -> dict[str, Counter[str]]:
    """Measured on disk, by `KINDS`. All that is in a dataset's folder counts for the dataset's owner."""
    found: dict[str, Counter[str]] = defaultdict(Counter)
    for dataset in Dataset.objects.brief().select_related("owner"):
        for path in dataset.folder.glob("*"):
            kind = next(kind for kind in KINDS if path.name.startswith(kind))
            found[dataset.owner.username][kind] += size_of(path)
    return dict(found)


def recorded_bytes(owner: User) -> int:
    """What `bytes_by_user` measures, and imported results, as the database records them: that is quick."""
    stored = [Dataset.objects.filter(owner=owner).aggregate(total=Sum("size"))]
    stored.append(Run.objects.filter(dataset__owner=owner, reading=ELSEWHERE).aggregate(total=Sum("size")))
    for model in _WITH_FILES:
        stored.append(model.objects.filter(dataset__owner=owner).aggregate(total=Sum("size")))
    return sum(int(each["total"] or 0) for each in stored)


def size_of(path: Path) -> int:
    total = 0
    for each in (path, *path.rglob("*")):
        with suppress(FileNotFoundError):  # a worker may remove it meanwhile
            total += each.stat().st_size if each.is_file() else 0
    return total


def orphans() -> list[Path]:
    """Files and folders that nothing refers to, and that no work under way can be writing."""
    # The disk is read before the database, so that what appears between the two is not seen.
    folders = {
        folder: [path for path in folder.glob("*") if _is_old(path)]
        for folder in Path(settings.MEDIA_ROOT).glob(_UUID)
    }
    old_folders = {folder for folder in folders if _is_old(folder)}
    found = [path for path in Path(str(settings.FILE_UPLOAD_TEMP_DIR)).glob("*") if _is_old(path)]

    busy = set(Dataset.objects.filter(status__in=UNFINISHED).values_list("pk", flat=True))
    used: set[Path] = set()
    for model in _WITH_FILES:
        busy |= set(model.objects.filter(status__in=UNFINISHED).values_list("dataset", flat=True))
        used |= {work.path for work in model.objects.filter(status=Status.DONE).with_dataset()}
    for dataset in Dataset.objects.brief():
        paths = folders.pop(dataset.folder, [])
        used |= {dataset.folder / "upload", dataset.stored_folder}
        if dataset.pk not in busy:
            found += (path for path in paths if path not in used)
    return sorted([*found, *old_folders.intersection(folders)])


def clear_orphans() -> int:
    """Returns the bytes freed."""
    freed = 0
    for path in orphans():
        freed += size_of(path)
        if path.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        else:
            path.unlink(missing_ok=True)
    return freed


def _is_old(path: Path) -> bool:
    try:
        return time.time() - max(each.stat().st_mtime for each in (path, *path.rglob("*"))) > GRACE_SECONDS
    except FileNotFoundError:
        return False
