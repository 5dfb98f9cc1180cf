"""A scored CSV file with the names that its segments have now."""

import csv
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.csv

from trees.exports.rows.csv_file import csv_pieces
from trees.scoring.deriving import IN_BASE
from trees.scoring.scored import NAME, outcomes
from trees.sources.values.typing_step import unique_names
from trees.tree.nodes import Tree

_BLOCK_BYTES = 1 << 22  # a row must fit in one, and Arrow reads 32 ahead


def renamed(path: Path, tree: Tree) -> Iterator[bytes] | None:
    """Piece by piece, so that a download starts at once. None if neither the file nor its tree has names."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        header = next(csv.reader(file))
    by_node = outcomes(tree)
    names = pa.array(by_node.pop(NAME)) if NAME in by_node else None
    if header[-1].startswith(NAME):
        header.pop()
    elif not names:
        return None
    n_kept = len(header)
    n_after_node = len(by_node) + header[-1].startswith(IN_BASE)
    if names:
        header.append(unique_names([*header, NAME])[0][-1])

    def batches() -> Iterator[list[pa.Array]]:
        kept = {f"f{position}": pa.string() for position in range(n_kept)}
        with pyarrow.csv.open_csv(
            path,
            pyarrow.csv.ReadOptions(
                autogenerate_column_names=True, skip_rows_after_names=1, block_size=_BLOCK_BYTES
            ),
            pyarrow.csv.ParseOptions(newlines_in_values=True),
            pyarrow.csv.ConvertOptions(
                column_types=kept, include_columns=list(kept), null_values=[""], strings_can_be_null=True
            ),
        ) as reader:
            for batch in reader:
                nodes = batch.column(n_kept - n_after_node - 1).cast(pa.int32())
                yield [*batch.columns, names.take(nodes)] if names else batch.columns

    return csv_pieces(header, batches())
