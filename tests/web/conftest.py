"""A signed-in user, and the worker's task called in this process."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from trees.growing.settings import Settings
from trees.models import Dataset, Run
from trees.models.queue import next_jobs
from trees.tasks import perform

# Nine in ten on the basic plan leave, and one in ten on the other. Score says nothing.
PLANS = "plan,score,left\n" + "".join(
    f"{plan},{(1, 2, 99)[i // 10 % 3]},{'yes' if (i % 10 == 0) != (plan == 'basic') else 'no'}\n"
    for plan in ("basic", "plus")
    for i in range(300)
)


@pytest.fixture
def user(django_user_model, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    return django_user_model.objects.create_user("analyst")


@pytest.fixture
def client(client, user):
    client.force_login(user)
    return client


@pytest.fixture
def work():
    def work():
        while jobs := next_jobs(1):
            perform(jobs[0].kind, jobs[0].pk)

    return work


@pytest.fixture
def upload(client, work):
    def upload(content, name="plans.csv"):
        content = content.encode() if isinstance(content, str) else content
        assert client.post("/upload/", {"file": SimpleUploadedFile(name, content)}).status_code == 201
        work()
        return Dataset.objects.first()

    return upload


@pytest.fixture
def dataset(upload):
    return upload(PLANS)


@pytest.fixture
def queued_run(dataset, user):
    return Run.objects.start(dataset, user, Settings(target="left", rate=0.5))


@pytest.fixture
def run(queued_run, work):
    work()
    return Run.objects.get(pk=queued_run.pk)
