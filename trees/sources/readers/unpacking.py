"""A file's bytes, out of its gzip or zip wrapping, and those bytes as text."""

import codecs
import gzip
import io
import lzma
import re
import zipfile
import zlib
from pathlib import Path, PurePosixPath
from typing import IO

import chardet
import pyarrow as pa

from trees.base.errors import InputError
from trees.base.wording import listed
from trees.sources.limits import check_size

_PIECE = 1 << 22
_TRUSTED_GZIP_SIZE = 1 << 28
_SURE = 0.5
_ENOUGH_ASCII = 1 << 13
_ESCAPE = b"\x1b"  # after which ISO 2022 writes other letters with the bytes of ASCII
_BYTE_ORDER_MARKS = re.compile(b"(?:%s)+" % codecs.BOM_UTF8)
_TABLES = (".csv", ".tsv", ".parquet", ".xlsx", ".xls", ".ods", ".sav", ".zsav", ".dta", ".sas7bdat", ".xpt")
ARCHIVE_ERRORS = (EOFError, RuntimeError, gzip.BadGzipFile, lzma.LZMAError, zipfile.BadZipFile, zlib.error)
NOT_A_TABLE = (
    "The file is not delimited text, nor a file of Excel, OpenDocument, SPSS, Stata, SAS or Parquet. "
    "Save the data as CSV; if it is text, set its encoding."
)


def unpack(path: Path) -> tuple[bytes, str | None]:
    """The content, and the wrapping that it came in."""
    check_size(path.stat().st_size)
    with path.open("rb") as file:
        content = file.read() if path.is_file() else _read_all(file)  # a pipe's size is not known before
    try:
        if content.startswith(b"\x1f\x8b"):
            return _gunzip(content), "gzip"
        if content[:4] in (b"PK\x03\x04", b"PK\x05\x06"):
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                if not workbook_kind(archive):
                    return _unzip(archive), "zip"
    except ARCHIVE_ERRORS as error:
        raise InputError(
            "The archive or workbook is damaged, incomplete or locked with a password."
        ) from error
    return content, None


def _gunzip(packed: bytes) -> bytes:
    # A gzip file does not state its size reliably, so a large one is measured before it is held.
    with gzip.open(io.BytesIO(packed)) as file:
        content = file.read(_TRUSTED_GZIP_SIZE)
        size = len(content)
        while piece := file.read(_PIECE):
            content, size = b"", size + len(piece)
            check_size(size)
        check_size(size)
        if size > len(content):
            file.seek(0)
            content = file.read(size)
        return content


def workbook_kind(archive: zipfile.ZipFile) -> str | None:
    names = set(archive.namelist())
    return (
        "xlsx" if "[Content_Types].xml" in names else "ods" if {"mimetype", "content.xml"} <= names else None
    )


def _unzip(archive: zipfile.ZipFile) -> bytes:
    files = [
        member
        for member in archive.infolist()
        if not member.is_dir() and not PurePosixPath(member.filename).name.startswith(".")
    ]
    tables = [member for member in files if member.filename.lower().endswith(_TABLES)]
    if len(members := tables or files) != 1:
        found = listed([member.filename for member in members]) or "no file"
        raise InputError(f"The archive holds {found}. Give one table, in an archive of its own.")
    check_size(members[0].file_size)
    with archive.open(members[0]) as file:
        return _read_all(file)


def _read_all(file: IO[bytes]) -> bytes:
    content = io.BytesIO()
    while piece := file.read(_PIECE):
        content.write(piece)
        check_size(content.tell())
    return content.getvalue()


def as_utf8(content: bytes, encoding: str | None) -> tuple[bytes, str, list[str]]:
    """The text without a byte order mark, the encoding that it had, and notes."""
    notes, is_ascii = [], content.isascii()
    if encoding is None:
        # All that can tell is examined, so no superset is needed, and checking one would double the time.
        guess = chardet.detect(
            content,
            max_bytes=_ENOUGH_ASCII if is_ascii and _ESCAPE not in content else len(content),
            encoding_era=chardet.EncodingEra.MODERN_WEB,
            prefer_superset=False,
        )
        if (encoding := guess["encoding"]) is None:
            raise InputError(NOT_A_TABLE)
        if guess["confidence"] < _SURE and not is_ascii:
            notes.append(f"The encoding seems to be {encoding}. If letters look wrong, set another.")
    try:
        if not (codec := codecs.lookup(encoding).name).startswith("utf-8"):
            content = content if is_ascii and codec == "ascii" else content.decode(encoding).encode()
        elif not is_ascii:  # checked in place, where decoding and encoding would make two copies
            ends = pa.array([0, len(content)], pa.int64()).buffers()[1]
            pa.LargeStringArray.from_buffers(1, ends, pa.py_buffer(content)).validate(full=True)
    except (UnicodeError, pa.ArrowInvalid) as error:
        raise InputError(
            f"The file is not valid {encoding} text. Set the encoding it was saved in."
        ) from error
    marks = _BYTE_ORDER_MARKS.match(content)
    return content[marks.end() :] if marks else content, encoding, notes
