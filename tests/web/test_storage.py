import os
import uuid
from contextlib import suppress

import pytest
from django.core.management import call_command

from trees.models import Audit, Scoring
from trees.sources.replacing import replacing


@pytest.fixture
def folder(run, user, work, settings, tmp_path):
    """A dataset's, with a file of every kind."""
    settings.FILE_UPLOAD_TEMP_DIR = tmp_path / "incoming"
    Audit.objects.start(run, user)
    Scoring.objects.start(run, run.dataset, user)
    work()
    return run.dataset.folder


def leave(*paths):
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("left over")


def files(root):
    return {path for path in root.rglob("*") if path.is_file()}


def age(root):
    for path in root.rglob("*"):
        os.utime(path, (0, 0))


def test_storage_counts_every_file_for_the_owner(admin_client, folder):
    ((name, sizes, total),) = admin_client.get("/admin/trees/storage/").context["users"]

    assert (name, [size > 0 for size in sizes]) == ("analyst", [True, True, True, True, False])
    assert total == sum(path.stat().st_size for path in files(folder))


@pytest.mark.parametrize("by_command", [True, False])
def test_only_old_orphans_are_cleared(admin_client, folder, tmp_path, by_command):
    leave(tmp_path / "not ours" / "notes.txt")
    kept = files(tmp_path)
    leave(folder / "table-9" / "a", folder / "scored-0-1.csv", tmp_path / str(uuid.uuid4()) / "upload" / "a")
    leave(tmp_path / "incoming" / "half.upload")
    age(tmp_path)
    leave(arriving := tmp_path / str(uuid.uuid4()) / "upload" / "a")

    assert len(call_command("clear_orphans", "--dry-run").splitlines()) == 4
    call_command("clear_orphans") if by_command else admin_client.post("/admin/trees/storage/")

    assert files(tmp_path) == {*kept, arriving}


def test_files_of_work_under_way_stay_however_old(folder, tmp_path):
    scoring = Scoring.objects.get()
    scoring.restart()
    assert scoring.claim()
    leave(scoring.path)
    age(tmp_path)

    call_command("clear_orphans")

    assert scoring.path.exists()


def test_the_draft_of_a_killed_attempt_is_removed(folder):
    scoring = Scoring.objects.get()
    scoring.restart()
    assert scoring.claim()

    with suppress(FileNotFoundError), replacing(scoring.path):
        assert list(folder.glob("*.part"))
        scoring.discard(scoring.claims)
        assert not list(folder.glob("*.part"))


def test_staff_need_permission_to_see_or_clear_storage(client, user):
    user.is_staff = True
    user.save()

    assert [ask("/admin/trees/storage/").status_code for ask in (client.get, client.post)] == [403, 403]
