"""The limits on size, for workbooks that are zip archives: xlsx and ods."""

import io
import re
import zipfile
from typing import IO

from trees.base.errors import InputError
from trees.sources.limits import check_sheet, check_size
from trees.sources.readers.unpacking import ARCHIVE_ERRORS

DAMAGED = "The workbook is damaged or incomplete, or the file is another kind of document."
_PIECE = 1 << 22
_STATED_END = re.compile(rb'<(?:\w+:)?dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"')
_FILLED_CELL = re.compile(rb'[<:]c [^>]*?\br="([A-Z]{1,3})(\d{1,9})"[^>/]*>')
_XML_BYTES_PER_CELL = 10  # at the very least


def check_archive(content: bytes) -> None:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            check_size(sum(member.file_size for member in archive.infolist()))
            for member in archive.infolist():
                if re.fullmatch(r"xl/worksheets/[^/]+\.xml", member.filename):
                    with archive.open(member) as file:
                        _check_extent(file, member.file_size)
    except ARCHIVE_ERRORS as error:
        raise InputError(DAMAGED) from error


def _check_extent(file: IO[bytes], size: int) -> None:
    """A sheet is held as a full grid, so one stray cell in a far corner could take all memory."""
    piece = file.read(_PIECE)
    stated = _STATED_END.search(piece)
    if size > _PIECE and stated and _column_number(stated[1]) * int(stated[2]) * _XML_BYTES_PER_CELL < size:
        return
    # The stated extent also counts cells that only have a format.
    n_rows = n_columns = 0
    while piece:
        if cells := _FILLED_CELL.findall(piece):
            n_columns = max(n_columns, *map(_column_number, {letters for letters, _ in cells}))
            n_rows = max(n_rows, int(cells[-1][1]))
            check_sheet(n_rows, n_columns)
        more = file.read(_PIECE)
        piece = more and piece[-200:] + more


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))
