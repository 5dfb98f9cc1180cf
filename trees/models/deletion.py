"""What goes with a job that is deleted, for the page that asks first."""

from django.db.models import Q

from trees.exports.wording import counted
from trees.models.audit import Audit
from trees.models.comparison import Comparison
from trees.models.dataset import Dataset
from trees.models.experiment import Experiment
from trees.models.job import Job
from trees.models.run import Run
from trees.models.scoring import Scoring


def deleted_with(job: Job) -> list[str]:
    """Of a dataset, an experiment or a run. Other users' work is counted too, as it goes too."""
    runs = Run.objects.filter(**{"pk" if isinstance(job, Run) else str(job._meta.model_name): job.pk})
    scored, experiments = Q(run__in=runs), Experiment.objects.none()
    if isinstance(job, Dataset):
        scored, experiments = scored | Q(dataset=job), job.experiments.all()
    counts = {
        "run": runs.filter(experiment=None).count() if isinstance(job, Dataset) else 0,
        "experiment": experiments.count(),
        "segment name": sum(map(len, runs.values_list("names", flat=True))),
        "scored file": Scoring.objects.filter(scored).count(),
        "comparison": Comparison.objects.filter(Q(first__in=runs) | Q(second__in=runs)).count(),
        "sample audit": Audit.objects.filter(run__in=runs).count(),
    }
    return [counted(n, noun) for noun, n in counts.items() if n]
