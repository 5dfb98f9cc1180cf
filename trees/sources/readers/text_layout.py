"""The layout of delimited text, judged from its first and last lines."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from trees.base.errors import InputError
from trees.base.wording import counted, listed
from trees.sources.limits import check_width
from trees.sources.options import ReadOptions
from trees.sources.readers.footer import count_footer, is_named_total
from trees.sources.readers.layout import Body, extent, find_header, is_data, is_subheading
from trees.sources.values.numbers import is_number

# In order of preference: text holds commas more often than it holds the others.
_DELIMITERS = "\t;|,"
_NO_DELIMITER = "\x1f"  # for a file of one column
_SEP_LINE = re.compile(rb'"?sep=([\t -~])"?[\r\n]', re.I)
_FIRST_ROWS, _FIRST_BYTES, _LAST_BYTES = 300, 1 << 20, 1 << 16
_MOST_BLANK_ROWS = 100_000
NO_ROWS = "The file has column names but no rows of data."

csv.field_size_limit(2**31 - 1)


@dataclass(frozen=True, slots=True)
class Record:
    cells: list[str]
    line: int  # where it starts, from 1
    end: int  # the offset of the byte after it


@dataclass(frozen=True)
class TextLayout:
    delimiter: str
    spaced: bool  # whether spaces after a delimiter must be skipped, as before an opening quote
    names: list[str]  # one for each cell of a full row
    header_row: int | None
    start: int  # the data rows are text[start:end]
    end: int
    first_line: int
    first_rows: list[list[str]]
    notes: list[str]

    def records(self, text: bytes, *, strict: bool = False) -> Iterator[Record]:
        for record in records(text, self.delimiter, self.start, self.first_line, self.spaced, strict=strict):
            yield record
            if record.end >= self.end:
                return


def records(
    text: bytes, delimiter: str, start: int = 0, line: int = 1, spaced: bool = True, *, strict: bool = False
) -> Iterator[Record]:
    """Rows by Python's parser, which takes any length. `strict` refuses a quote that swallows lines."""
    stream, end = io.BytesIO(text), start
    stream.seek(start)

    def lines() -> Iterator[str]:
        nonlocal end
        for piece in io.TextIOWrapper(stream, "utf-8", newline=""):
            end += len(piece) if piece.isascii() else len(piece.encode())
            yield piece

    reader = csv.reader(lines(), delimiter=delimiter, skipinitialspace=spaced, strict=strict)
    while end < len(text):
        before = reader.line_num
        try:
            yield Record(next(reader), line + before, end)
        except csv.Error as error:
            if reader.line_num > before + 1:
                raise InputError(
                    f"A quotation mark on line {line + before:,} is not closed, so the lines below it "
                    "would be read as one cell. Close it or remove it."
                ) from error


def find_layout(text: bytes, options: ReadOptions) -> TextLayout:
    declared = _SEP_LINE.match(text)
    skipped = options.header_row - 1 if options.header_row else int(bool(declared))
    offset = sum(len(line.group()) for line in islice(re.finditer(rb"[^\r\n]*(\r\n?|\n|$)", text), skipped))
    delimiter = options.delimiter or (declared[1].decode() if declared else _find_delimiter(text, offset))
    first = _first_records(text, delimiter, offset, skipped + 1)
    rows = [_trimmed(record) for record in first]
    if options.header_row and not (rows and any(rows[0])):
        raise InputError(f"Line {options.header_row:,} holds no column names. Choose another header row.")
    if not any(map(any, rows)):
        raise InputError("The file is empty.")
    check_width(max(map(extent, rows)))

    top = 0 if options.header_row else find_header(rows)
    notes = []
    if first[top].line > 1:
        above = [" ".join(filter(None, row)) for row in rows[:top] if any(row)]
        shown = f": {listed(above, 2)}" if above else ""
        notes.append(f"Left out {counted(first[top].line - 1, 'line')} above the table{shown}.")
    header_row: int | None = first[top].line
    names, below = first[top].cells, top + 1
    data = [row for row in rows[below:] if any(row) and row != rows[top]]
    if not data:
        raise InputError(NO_ROWS)
    if not options.header_row and is_data(rows[top], Body(data[:-1])):
        names, header_row, below = [""] * len(names), None, top
        notes.append("The first row looks like data and was kept as data. If it is not, set the header row.")
    elif rows[below] == data[0] and len(data) > 3 and is_subheading(data[0], Body(data[1:-1])):
        notes.append(f"Left out the second heading on line {first[below].line}: {_shown([data[0]])}.")
        below, data = below + 1, data[1:]
    if _has_row_names(names, data):
        names = ["", *names]
    length = Counter(len(row) for row in data).most_common(1)[0][0]
    names = names + [""] * (length - len(names))
    if max(map(extent, data)) > len(first[top].cells) and not _has_row_names(first[top].cells, data):
        names = names[: len(first[top].cells)]  # the long row is reported when it is read

    start = first[below - 1].end if below else offset
    end, last, footer = _find_end(text, delimiter, start, data, extent(names) or len(names))
    if end <= start:
        raise InputError(NO_ROWS)
    if words := [row for row in footer if any(row)]:
        notes.append(
            f"Left out {counted(len(words), 'row')} of notes or totals below the data: {_shown(words)}."
        )
    if len(last) > 1 and is_named_total(last):
        notes.append(f"Kept the last row as data, since it does not seem to hold totals: {_shown([last])}.")
    if n_blank := sum(len(row) > 1 and not any(row) for row in footer):
        notes.append(f"Left out {counted(n_blank, 'blank row')} at the end.")
    spaced = re.search(re.escape(delimiter.encode()) + rb' +"[^"\s,;]', text[: first[-1].end]) is not None
    spaced = spaced or delimiter == " "
    return TextLayout(delimiter, spaced, names, header_row, start, end, first[below].line, data, notes)


def _trimmed(record: Record) -> list[str]:
    return [cell.strip() for cell in record.cells]


def _shown(rows: list[list[str]]) -> str:
    return listed([" ".join(filter(None, row)) for row in rows], 2)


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
    sample = text[start : start + _FIRST_BYTES // 4].decode(errors="ignore")
    scores = {}
    for delimiter in filter(sample.__contains__, _DELIMITERS):
        reader = csv.reader(io.StringIO(sample, newline=""), delimiter=delimiter, skipinitialspace=True)
        rows = [row for row in islice(reader, _FIRST_ROWS) if row]
        lengths = [len(row) for row in rows]
        if max(lengths, default=0) < 2:
            continue
        usual, n_usual = Counter(n for n in lengths if n > 1).most_common(1)[0]
        top = next(i for i, n in enumerate(lengths) if n >= usual)
        n_split = sum(n > 1 for n in lengths[top:])
        one_column = lengths[0] == 1 and (
            2 * n_split <= len(rows) - top or n_split == 1 or is_number(delimiter.join(rows[top]))
        )
        # A row cut at the wrong character leaves the right one inside its cells.
        rivals = _DELIMITERS[: _DELIMITERS.index(delimiter)]
        leftovers = sum(any(rival in "".join(row) for rival in rivals) for row in rows[top : top + 1])
        if not one_column:
            scores[delimiter] = n_split + n_usual - leftovers
    if scores:
        return max(scores, key=scores.__getitem__)
    return " " if _is_split_by_spaces(sample) else _NO_DELIMITER


def _is_split_by_spaces(sample: str) -> bool:
    """Text holds spaces too, so every row must have as many cells as the header, and some be numbers."""
    lines = list(filter(None, map(str.strip, sample.splitlines())))[:_FIRST_ROWS][:-1]
    rows = list(csv.reader(lines, delimiter=" ", skipinitialspace=True))
    lengths = set(map(len, rows))
    return len(rows) > 1 and len(lengths) == 1 and lengths != {1} and any(map(is_number, rows[1]))


def _has_row_names(names: list[str], data: list[list[str]]) -> bool:
    """R writes a first column of row names, and no cell for it in the header."""
    longer = all(len(row) == len(names) + 1 for row in data) and any(row[-1] for row in data)
    return longer and len({row[0] for row in data}) == len(data) > 2


def _find_end(
    text: bytes, delimiter: str, start: int, first_rows: list[list[str]], width: int
) -> tuple[int, list[str], list[list[str]]]:
    """Where the data rows end, the last of them, and the rows below."""
    offset = start
    if len(text) - start > _LAST_BYTES:
        line_end = re.compile(rb"\r\n?|\n").search(text, len(text) - _LAST_BYTES)
        offset = line_end.end() if line_end else len(text)
        if text.count(b'"', offset) % 2:  # inside a cell of several lines
            return len(text), [], []
    last = list(records(text, delimiter, offset))
    rows = [_trimmed(record) for record in last]
    # In a short file the first rows include the last ones, which must not be judged against themselves.
    full = [row for row in first_rows if extent(row) > 1 or width == 1]
    kept = len(rows) - count_footer(rows, Body(full[:-1]), width)
    return (last[kept - 1].end, rows[kept - 1], rows[kept:]) if kept else (offset, [], rows)
