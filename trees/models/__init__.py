from trees.models.dataset import Dataset
from trees.models.job import Job, Status
from trees.models.run import Run, Timing, Tree

JOB_MODELS = (Dataset, Run)

__all__ = ["JOB_MODELS", "Dataset", "Job", "Run", "Status", "Timing", "Tree"]
