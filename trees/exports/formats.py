"""The formats in which a result can be taken away, for the command line and the pages alike.

A writer's module loads on first use, so that neither starts more slowly for it.
"""

import json
from collections.abc import Callable
from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple

from trees.base.progress import Progress, no_progress

if TYPE_CHECKING:
    from trees.analysis.result import Result

DEFAULT_DIALECT, DEFAULT_TABLE = "postgresql", "data"
_OFFICE = "application/vnd.openxmlformats-officedocument"


class Format(NamedTuple):
    """One kind of export, and how it is made and served."""

    name: str
    title: str
    suffix: str
    media_type: str
    writer: str  # as module:function
    is_for_people: bool = True  # and so has the columns' titles and labels, not the values in the data

    @property
    def is_text(self) -> bool:
        return not self.media_type.startswith(_OFFICE)

    def load(self) -> Callable[..., str | bytes]:
        writer: Callable[..., str | bytes] = resolve_name(f"{__package__}.{self.writer}")
        return writer

    def write(
        self,
        result: "Result",
        dialect: str = DEFAULT_DIALECT,
        table: str = DEFAULT_TABLE,
        *,
        progress: Progress = no_progress,
    ) -> bytes:
        """Only SQL has a dialect and a table, and only slides report their progress."""
        from trees.analysis.labelling import labelled

        writer, result = self.load(), labelled(result) if self.is_for_people else result
        content = writer(result, *{"sql": (dialect, table), "pptx": (progress,)}.get(self.name, ()))
        return content.encode() if isinstance(content, str) else content


def result_json(result: "Result") -> str:
    return json.dumps(result.to_dict(), ensure_ascii=False, allow_nan=False) + "\n"


FORMATS = {
    each.name: each
    for each in (
        Format(
            "pptx", "PowerPoint slides", ".pptx", f"{_OFFICE}.presentationml.presentation", "slides:slides"
        ),
        Format("xlsx", "Excel workbook", ".xlsx", f"{_OFFICE}.spreadsheetml.sheet", "workbook:workbook"),
        Format("html", "HTML report", ".html", "text/html; charset=utf-8", "markup:report"),
        Format("svg", "SVG drawing", ".svg", "image/svg+xml", "markup:svg"),
        Format("sql", "SQL rules", ".sql", "application/sql; charset=utf-8", "sql_rules:sql_rules", False),
        Format("pmml", "PMML model", ".pmml", "application/xml", "pmml:pmml", False),
        Format("json", "Result as JSON", ".json", "application/json", "formats:result_json", False),
    )
}
