"""The formats in which a result can be taken away, for the command line and the pages alike.

A writer's module loads on first use, so that neither starts more slowly for it.
"""

import json
from collections.abc import Callable
from os import PathLike
from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple

from trees.base.errors import InputError
from trees.base.progress import Progress, no_progress

if TYPE_CHECKING:
    from trees.analysis.result import Result

DEFAULT_DIALECT, DEFAULT_TABLE = "postgresql", "data"
MAX_TEMPLATE_BYTES = 50_000_000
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
        statistics: bool = True,
        template: bytes | str | PathLike[str] | None = None,
        progress: Progress = no_progress,
    ) -> bytes:
        """Only SQL has a dialect and a table. Only slides have a template, and report their progress."""
        from trees.analysis.labelling import labelled

        if template is not None and self.name != "pptx":
            raise InputError(f"A template is for pptx, and not for {self.name}.", "template")
        options: dict[str, object] = {"statistics": statistics} if self.is_for_people else {}
        if self.name == "pptx":
            options |= {"template": template, "progress": progress}
        writer, result = self.load(), labelled(result) if self.is_for_people else result
        content = writer(result, dialect, table) if self.name == "sql" else writer(result, **options)
        return content.encode() if isinstance(content, str) else content


def check_template_size(n_bytes: int) -> None:
    if n_bytes > MAX_TEMPLATE_BYTES:
        most = f"{MAX_TEMPLATE_BYTES / 1e6:g} MB"
        raise InputError(f"The template is larger than {most}. Delete its slides, and try again.", "template")


def result_json(result: "Result") -> str:
    return json.dumps(result.to_dict(), ensure_ascii=False, allow_nan=False) + "\n"


FORMATS = {
    each.name: each
    for each in (
        Format(
            "pptx",
            "PowerPoint slides",
            ".pptx",
            f"{_OFFICE}.presentationml.presentation",
            "slides.deck:slides",
        ),
        Format("xlsx", "Excel workbook", ".xlsx", f"{_OFFICE}.spreadsheetml.sheet", "workbook:workbook"),
        Format("html", "HTML report", ".html", "text/html; charset=utf-8", "markup:report"),
        Format("svg", "SVG drawing", ".svg", "image/svg+xml", "markup:svg"),
        Format("sql", "SQL rules", ".sql", "application/sql; charset=utf-8", "sql.rules:sql_rules", False),
        Format("sps", "SPSS syntax", ".sps", "text/plain; charset=utf-8", "spss.rules:spss_rules", False),
        Format("pmml", "PMML model", ".pmml", "application/xml", "pmml.model:pmml", False),
        Format("json", "Result as JSON", ".json", "application/json", "formats:result_json", False),
    )
}
