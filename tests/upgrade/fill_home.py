"""Uses release 0.1.0 as an analyst would, and keeps what they download.

It runs on the release's code, not today's: `python fill_home.py CUSTOMERS.csv MYSQL_URL OUTPUT_FOLDER`.
The database has the same rows in its table `customers`. In the output folder, `made.json` gives the address
of each thing made, `downloads/` has each download under its address, and `rows/` experiments' results.
"""

import ctypes
import json
import sys
from pathlib import Path
from urllib.parse import unquote, urlsplit

import django
import numba.extending
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.test import Client

PASSWORD = "correct horse battery"
RUN = {"target": "left", "predictors": ["plan", "région", "age", "score"], "bonferroni": "on"}
SAMPLED_RUN = RUN | {"rate": "50", "seed": "1"}
EXPERIMENT = {"target": "left", "method": "chaid", "max_depth": 2, "by": "rate", "rates": "50, 20"}
EXPERIMENT |= {"designs": "balanced", "repeats": 1}


def interpret_kernels():
    """Compiling them takes half a minute, and on so few rows plain Python is quick enough."""

    def uncompiled(function):
        function.compile = function.disable_compile = lambda *signature: None
        return function

    numba.njit = lambda **options: uncompiled
    # The release's only intrinsic makes a pointer of an address.
    numba.extending.intrinsic = lambda function: lambda address: ctypes.c_void_p(int(address))


class Analyst:
    """A signed-in user who is their own worker."""

    def __init__(self, name, output):
        from django.contrib.auth.models import User

        self.user = User.objects.create_superuser(name, password=PASSWORD)
        self.client, self.output = Client(SERVER_NAME="127.0.0.1"), output
        self.client.force_login(self.user, "django.contrib.auth.backends.ModelBackend")

    def post(self, url, form=None, wait=True):
        """The address that the request leads to, once the work that it started is done."""
        response = self.client.post(url, form)
        assert response.status_code < 400, (url, response.content)
        if wait:
            work()
        return (response.headers.get("Location") or response.json().get("url", "")).partition("#")[0]

    def upload(self, content):
        return self.post("/upload/", {"file": SimpleUploadedFile("customers.csv", content)})

    def download(self, url, *names):
        for name in names:
            response = self.client.get(url + name)
            assert response.status_code == 200, url + name
            path = self.output / f"downloads{url}{name}"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(response.getvalue())


def work():
    from trees.models import JOB_MODELS
    from trees.tasks import perform

    for model in JOB_MODELS:
        for job in model.objects.ready().order_by("pk"):
            perform(model._meta.label, job.pk)
            job.refresh_from_db()
            assert job.is_done, (job, job.error)


def number(url):
    return url.split("/")[2]


def analyse_a_file(ada, content):
    made = {"dataset": (dataset := ada.upload(content))}
    ada.post(f"{dataset}columns/3/", {"level": "nominal", "missing": "99"})
    costs = {"costs-actual": "yes", "costs-predicted": "no", "costs-cost": "3"}
    for name, form in {
        "run": SAMPLED_RUN,
        "held out": RUN | costs | {"validation": "holdout", "holdout": "30"},
        "folded": RUN | {"validation": "folds", "folds": "3", "method": "exhaustive"},
        "scale": RUN | {"target": "spend"},
        "sampled alone": SAMPLED_RUN | {"full": "skip"},
        "advised": RUN | {"advise": "on"},
    }.items():
        made[name] = ada.post(f"{dataset}runs/new/", form)
    run = made["run"]
    made["scoring"] = ada.post(f"{run}score/start/", {"dataset": number(dataset)})
    made["unnamed scoring"] = ada.post(f"{made['held out']}score/start/", {"dataset": number(dataset)})
    ada.post(f"{run}nodes/1/name/", {"name": "Basic 플랜"})
    made["edited"] = ada.post(f"{run}nodes/2/edit/", {"action": "prune"})
    made["edited twice"] = ada.post(f"{made['edited']}nodes/2/edit/", {"action": "split", "predictor": 1})
    made["verified"] = ada.post(f"{made['sampled alone']}verify/")
    made["comparison"] = ada.post(f"{run}compare/{number(made['edited twice'])}/")
    made["audit"] = ada.post(f"{run}audit/start/")
    made["experiment"] = ada.post(f"{dataset}experiments/new/", EXPERIMENT)
    made["opened row"] = ada.client.get(f"{made['experiment']}rows/1/").url
    made["by rows"] = ada.post(
        f"{dataset}experiments/new/", EXPERIMENT | {"by": "rows", "counts": "600, 1200"}
    )
    ada.download(run, "sample.csv")
    return made


def keep_unopened_rows(ada, experiment):
    """What each row would open as, without leaving it opened."""
    from django.db import transaction

    from trees.models import Trial

    with transaction.atomic():
        for trial in Trial.objects.filter(experiment=number(experiment)):
            url = f"{experiment}rows/{trial.position}/"
            path = ada.output / f"rows{url}result.json"
            path.parent.mkdir(parents=True)
            path.write_bytes(ada.client.get(f"{ada.client.get(url).url}result.json").content)
        transaction.set_rollback(True)


def analyse_a_database(ada, url):
    address = urlsplit(url)
    form = {"engine": "mysql", "host": address.hostname, "port": address.port, "database": address.path[1:]}
    form |= {
        "user": address.username,
        "password": unquote(address.password),
        "tls": "prefer",
        "time_limit": 5,
    }
    made = {"connection": ada.post("/connections/new/", form)}
    for name, in_place in (("snapshot", ""), ("in place", "on")):
        made[name] = ada.post(f"{made['connection']}use/", {"table": "customers", "in_place": in_place})
        made[f"{name} run"] = ada.post(f"{made[name]}runs/new/", SAMPLED_RUN)
    return made


def read_a_file_twice(ada, content):
    """Work on its first reading, and on its second."""
    made = {"read twice": (dataset := ada.upload(content))}
    for reading, missing in (("earlier", None), ("later", "99")):
        if missing:
            ada.post(f"{dataset}read/", {"missing": missing})
        made[f"{reading} run"] = run = ada.post(f"{dataset}runs/new/", SAMPLED_RUN)
        ada.post(f"{run}audit/start/")
        made[f"{reading} scoring"] = ada.post(f"{run}score/start/", {"dataset": number(dataset)})
        made[f"{reading} experiment"] = ada.post(f"{dataset}experiments/new/", EXPERIMENT)
    return made


def main(customers, database_url, output):
    interpret_kernels()
    django.setup()
    call_command("migrate", verbosity=0)

    from django.contrib.auth.models import User

    from trees.models import Dataset, Experiment, Run

    ada, content = Analyst("ada", output), customers.read_bytes()
    made = (
        analyse_a_file(ada, content) | analyse_a_database(ada, database_url) | read_a_file_twice(ada, content)
    )
    viewer = User.objects.create_user("grace", password=PASSWORD)
    ada.post(f"{made['dataset']}sharing/", {"who": f"user_id:{viewer.pk}", "access": 1})
    made["to damage"] = ada.upload(content)
    made["run to damage"] = ada.post(f"{made['to damage']}runs/new/", SAMPLED_RUN)

    for run in Run.objects.all():
        ada.download(run.get_absolute_url(), "result.json", "settings.json")
    for experiment in Experiment.objects.all():
        ada.download(experiment.get_absolute_url(), "table.csv")
    for name in ("unnamed scoring", "earlier scoring", "later scoring"):
        ada.download(made[name], "scored.csv")
    for name in ("experiment", "by rows"):
        keep_unopened_rows(ada, made[name])

    # As a server that is stopped leaves them: an experiment under way, and runs in the queue.
    made["cut off"] = ada.post(f"{made['dataset']}experiments/new/", EXPERIMENT)
    cut_off = Experiment.objects.filter(pk=number(made["cut off"]))
    cut_off.get().trials.filter(position=2).delete()
    cut_off.update(status="running", ended=None)
    made["queued"] = ada.post(f"{made['dataset']}runs/new/", SAMPLED_RUN, wait=False)
    made["queued too late"] = ada.post(f"{made['earlier run']}verify/", wait=False)

    made["table to damage"] = str(
        Dataset.objects.get(pk=number(made["to damage"])).stored_folder / "table.bin"
    )
    (output / "made.json").write_text(json.dumps(made))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]))
