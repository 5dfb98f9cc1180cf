"""The layout of delimited text, judged from its first and last lines."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from trees.base.errors import InputError
from trees.base.wording import counted
from trees.sources.limits import check_width
from trees.sources.options import ReadOptions
from trees.sources.readers.body import Body
from trees.sources.readers.footer import count_footer, is_named_total, may_be_footer
from trees.sources.readers.heading import NO_ROWS, Heading, Record, extent, read_heading, shown
from trees.sources.values.numbers import is_number

# In order of preference: text holds commas more often than it holds the others.
_DELIMITERS = "\t;|,"
NO_DELIMITER = "\x1f"  # for a file of one column
_R_HEADER = re.compile(rb'"[^"\r\n]*"( "[^"\r\n]*")+ *[\r\n]')  # as `write.table` writes it
_SEP_LINE = re.compile(rb'"?sep=([\t -~])"?[\r\n]', re.I)
_FIRST_ROWS, _FIRST_BYTES, _LAST_BYTES = 300, 1 << 20, 1 << 16
_MOST_BLANK_ROWS = 100_000

csv.field_size_limit(2**31 - 1)


@dataclass(frozen=True)
class TextLayout:
    """How a text is divided, and where its data rows are."""

    delimiter: str
    is_padded: bool  # whether spaces after a delimiter must be skipped, as before an opening quote
    heading: Heading
    start: int  # the data rows are text[start:end]
    end: int
    first_line: int
    notes: list[str]

    @property
    def names(self) -> list[str]:
        return self.heading.names

    @property
    def swallowed_row(self) -> str:
        """A pattern for a cell that looks like rows below a quotation mark that is not closed."""
        return r"[\r\n]" + (rf".*\x{ord(self.delimiter):02x}" if len(self.names) > 1 else "")

    def records(self, text: bytes, *, strict: bool = False) -> Iterator[Record]:
        for record in records(
            text, self.delimiter, self.start, self.first_line, self.is_padded, strict=strict
        ):
            yield record
            if record.end >= self.end:
                return

    def check_quotes(self, text: bytes) -> None:
        """Refuses a quotation mark that swallows the lines below it."""
        for _ in self.records(text, strict=True):
            pass


def records(
    text: bytes,
    delimiter: str,
    start: int = 0,
    line: int = 1,
    is_padded: bool = True,
    *,
    strict: bool = False,
) -> Iterator[Record]:
    """Rows of any length with their lines, for looking at a table's ends and for placing an error."""
    stream, end = io.BytesIO(text), start
    stream.seek(start)

    def lines() -> Iterator[str]:
        nonlocal end
        for piece in io.TextIOWrapper(stream, "utf-8", newline=""):
            end += len(piece) if piece.isascii() else len(piece.encode())
            yield piece

    reader = csv.reader(lines(), delimiter=delimiter, skipinitialspace=is_padded, strict=strict)
    while end < len(text):
        before = reader.line_num
        try:
            cells = next(reader)
            yield Record(cells, list(map(str.strip, cells)), line + before, end)
        except csv.Error as error:
            if reader.line_num > before + 1:
                raise InputError(
                    f"A quotation mark on line {line + before:,} is not closed, so the lines below it "
                    "would be read as one cell. Close it or remove it."
                ) from error


def with_plain_quotes(text: bytes) -> bytes:
    """R puts a backslash before a quotation mark within a cell, where others double it."""
    if not _R_HEADER.match(text):
        return text
    # The quotation mark of a cell such as "C:\" ends it, as R leaves backslashes as they are.
    return re.sub(rb'\\"(?![\r\n]| "| [-\d.]+(?: "|[\r\n]))', b'""', text)


def find_layout(text: bytes, options: ReadOptions) -> TextLayout:
    declared = _SEP_LINE.match(text)
    skipped = options.header_row - 1 if options.header_row else int(bool(declared))
    offset = sum(len(line.group()) for line in islice(re.finditer(rb"[^\r\n]*(\r\n?|\n|$)", text), skipped))
    delimiter = options.delimiter or (declared[1].decode() if declared else _find_delimiter(text, offset))
    first = _first_records(text, delimiter, offset, skipped + 1)
    if delimiter == " " and first:  # a space at the end of a line starts no cell
        widths = [extent(first[0].cells), *[max(extent(each.cells) for each in first)] * (len(first) - 1)]
        first = [
            each._replace(cells=each.cells[:width], trimmed=each.trimmed[:width])
            for each, width in zip(first, widths, strict=True)
        ]
    rows = [record.trimmed for record in first]
    if options.header_row and not (rows and any(rows[0])):
        raise InputError(f"Line {options.header_row:,} holds no column names. Choose another header row.")
    if not any(map(any, rows)):
        raise InputError("The file is empty.")
    check_width(max(map(extent, rows)))

    heading = read_heading(first, options)
    names, data = heading.names, heading.first_rows
    start = first[heading.n_records - 1].end if heading.n_records else offset
    end, last, footer = _find_end(text, delimiter, start, data, extent(names) or len(names))
    if end <= start:
        raise InputError(NO_ROWS)
    padded_quote = re.search(re.escape(delimiter.encode()) + rb' +"[^"\s,;]', text[: first[-1].end])
    is_padded = delimiter == " " or padded_quote is not None
    first_line, notes = first[heading.n_records].line, heading.notes + _footer_notes(last, footer)
    layout = TextLayout(delimiter, is_padded, heading, start, end, first_line, notes)
    if any(re.search(layout.swallowed_row, cell) for row in footer for cell in row):
        replace(layout, end=len(text)).check_quotes(text)
    return layout


def _footer_notes(last_row: list[str], footer: list[list[str]]) -> list[str]:
    notes = []
    if n_filled := sum(map(any, footer)):
        notes.append(
            f"Left out {counted(n_filled, 'row')} of notes or totals below the data: {shown(footer)}."
        )
    if len(last_row) > 1 and is_named_total(last_row):
        notes.append(
            f"Kept the last row as data, since it does not seem to hold totals: {shown([last_row])}."
        )
    if n_blank := sum(len(row) > 1 and not any(row) for row in footer):
        notes.append(f"Left out {counted(n_blank, 'blank row')} at the end.")
    return notes


def _first_records(text: bytes, delimiter: str, start: int, line: int) -> list[Record]:
    found: list[Record] = []
    n_filled = 0
    for record in records(text, delimiter, start, line):
        found.append(record)
        n_filled += any(record.cells)
        enough_bytes = _FIRST_BYTES if n_filled > 20 else 8 * _FIRST_BYTES  # very wide rows get more
        if n_filled >= _FIRST_ROWS or record.end - start > enough_bytes or len(found) > _MOST_BLANK_ROWS:
            break
    return found


def _find_delimiter(text: bytes, start: int) -> str:
    """The one that splits the most rows, from the header on, and the most of them equally."""
    if _R_HEADER.match(text, start):
        return " "
    sample = text[start : start + _FIRST_BYTES // 4]
    scores, present = {}, [each for each in _DELIMITERS if ord(each) in sample]
    for delimiter in present:
        lines = io.TextIOWrapper(io.BytesIO(sample), "utf-8", errors="ignore", newline="")
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        rows = list(islice(reader, 1))
        if len(present) == 1 and rows and len(rows[0]) > 1:
            return delimiter  # it has no rival
        rows = [row for row in (*rows, *islice(reader, _FIRST_ROWS - 1)) if row]
        lengths = [len(row) for row in rows]
        if max(lengths, default=0) < 2:
            continue
        width, n_even = Counter(n for n in lengths if n > 1).most_common(1)[0]
        top = next(i for i, n in enumerate(lengths) if n >= width)
        n_split = sum(n > 1 for n in lengths[top:])
        one_column = lengths[0] == 1 and (
            2 * n_split <= len(rows) - top or n_split == 1 or is_number(delimiter.join(rows[top]))
        )
        # A row cut at the wrong character leaves the right one inside its cells.
        preferred = _DELIMITERS[: _DELIMITERS.index(delimiter)]
        has_leftovers = any(other in "".join(rows[top]) for other in preferred)
        if not one_column:
            scores[delimiter] = n_split + n_even - has_leftovers
    if scores:
        return max(scores, key=scores.__getitem__)
    return " " if _is_split_by_spaces(sample.decode(errors="ignore")) else NO_DELIMITER


def _is_split_by_spaces(sample: str) -> bool:
    """Text holds spaces too, so every row must be as long, and cells be numbers or in quotation marks."""
    lines = list(filter(None, map(str.strip, sample.splitlines())))[:_FIRST_ROWS][:-1]
    rows = list(csv.reader(lines, delimiter=" ", skipinitialspace=True))
    if len(rows) < 2 or len(set(map(len, rows[1:]))) > 1 or len(rows[1]) == 1:
        return False
    header, *data = rows
    is_quoted = all(line.startswith('"') for line in lines)
    if len(header) == len(data[0]):
        return is_quoted or any(map(is_number, data[0]))
    if len(header) + 1 != len(data[0]) or len({row[0] for row in data}) < len(data):
        return False
    # R's row names have no heading. They count the rows, unless they were given or rows were left out.
    counts_rows = all(row[0] == str(n) for n, row in enumerate(data, 1))
    has_numbers = len(header) > 1 and all(any(map(is_number, row[1:])) for row in data)
    return is_quoted or (len(data) > 2 and (counts_rows or has_numbers))


def _find_end(
    text: bytes, delimiter: str, start: int, first_rows: list[list[str]], width: int
) -> tuple[int, list[str], list[list[str]]]:
    """Where the data rows end, the last of them, and the rows below."""
    # Most files end in a line that is plainly data, and the rows above it need no look.
    offset = max(text.rfind(end, -_LAST_BYTES, -2) + 1 for end in (b"\r", b"\n"))
    if offset > start and not text.count(b'"', offset) % 2:
        *_, line = records(text, delimiter, offset)
        if not may_be_footer(line.trimmed, width):
            return len(text), [], []
    offset = start
    if len(text) - start > _LAST_BYTES:
        line_end = re.compile(rb"\r\n?|\n").search(text, len(text) - _LAST_BYTES)
        offset = line_end.end() if line_end else len(text)
        if text.count(b'"', offset) % 2:  # inside a cell of several lines
            return len(text), [], []
    last = list(records(text, delimiter, offset))
    rows = [record.trimmed for record in last]
    # In a short file the first rows include the last ones, which must not be judged against themselves.
    full = [row for row in first_rows if extent(row) > 1 or width == 1]
    kept = len(rows) - count_footer(rows, Body(full[:-1]), width)
    return (last[kept - 1].end, rows[kept - 1], rows[kept:]) if kept else (offset, [], rows)
