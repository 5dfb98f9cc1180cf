"""What a run takes: a table in memory, or a source that counts for itself."""

from trees.sources.columns import Table
from trees.sources.memory.source import MemorySource
from trees.sources.population import Source


def as_source(data: Table | Source) -> Source:
    return MemorySource(data) if isinstance(data, Table) else data
