from trees.models.audit import Audit
from trees.models.connection import Connection
from trees.models.dataset import Dataset
from trees.models.experiment import Experiment, Trial
from trees.models.job import Job, Status
from trees.models.lookup import Lookup
from trees.models.run import Run, Timing, Tree

JOB_MODELS = (Lookup, Dataset, Run, Audit, Experiment)

__all__ = [
    "JOB_MODELS",
    "Audit",
    "Connection",
    "Dataset",
    "Experiment",
    "Job",
    "Lookup",
    "Run",
    "Status",
    "Timing",
    "Tree",
    "Trial",
]
