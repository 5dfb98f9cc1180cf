"""What a run takes: a table in memory, or a source that counts for itself."""

from trees.base.settings import CommonSettings
from trees.expressions.facts import Facts
from trees.sources.columns import Table
from trees.sources.memory.source import MemorySource
from trees.sources.population import Source
from trees.sources.prepared.source import PreparedDatabase, PreparedSource, prepared_in_memory
from trees.sources.sql.prepared import PreparedRows
from trees.sources.sql.source import SqlSource


def as_source(data: Table | Source, settings: CommonSettings) -> Source:
    """With only the rows that the settings keep, and with their derived columns."""
    if not settings.is_prepared or isinstance(data, PreparedSource):
        return MemorySource(data) if isinstance(data, Table) else data
    if isinstance(data, Table | MemorySource):
        return prepared_in_memory(data if isinstance(data, Table) else data.table, settings)
    assert isinstance(data, SqlSource)

    def read() -> tuple[Source, Facts]:
        rows = PreparedRows(data, settings)
        return rows, rows.facts

    return PreparedDatabase(data, data.names, settings, read)


def facts_of(source: Source) -> Facts:
    """Once its rows have been asked for."""
    return source.facts if isinstance(source, PreparedSource) else Facts()
