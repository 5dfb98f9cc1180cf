from trees.models.access import Access, Share
from trees.models.audit import Audit
from trees.models.breakdown import Breakdown
from trees.models.comparison import Comparison
from trees.models.connection import Connection
from trees.models.contest import Contest
from trees.models.dataset import Dataset
from trees.models.experiment import Experiment, Trial
from trees.models.export import Export
from trees.models.extract import Extract
from trees.models.job import Job, Lease, Status
from trees.models.lookup import Lookup
from trees.models.profiling import Profiling
from trees.models.quota import Quota
from trees.models.resampling import Resampling
from trees.models.run import Run
from trees.models.scoring import Scoring
from trees.models.storage import Storage
from trees.models.worker import Worker

__all__ = [
    "Access",
    "Audit",
    "Breakdown",
    "Comparison",
    "Connection",
    "Contest",
    "Dataset",
    "Experiment",
    "Export",
    "Extract",
    "Job",
    "Lease",
    "Lookup",
    "Profiling",
    "Quota",
    "Resampling",
    "Run",
    "Scoring",
    "Share",
    "Status",
    "Storage",
    "Trial",
    "Worker",
]
