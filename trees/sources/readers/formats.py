"""A file's format, told from its content."""

import io
import re
import zipfile

from trees.base.errors import InputError
from trees.sources.readers.unpacking import ARCHIVE_ERRORS, NOT_A_TABLE, workbook_kind

WORKBOOKS = ("xlsx", "xls", "ods")
STATISTICS_FILES = ("sav", "dta", "sas7bdat", "xport")
_MARKUP = re.compile(rb"(\xef\xbb\xbf)?\s*<(\?xml|!doctype|html|table)[\s>]", re.I)
_SIGNATURES = {
    "parquet": rb"PAR1.*\0",
    "xls": rb"\xd0\xcf\x11\xe0",  # also an xlsx file that is locked with a password
    "sav": rb"\$FL[23]@\(#\)|\$FL[23].*\0",
    "dta": rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01.*\0",
    "sas7bdat": rb"\0{12}\xc2\xea\x81\x60",
    "xport": rb"HEADER RECORD\*{7}LIB",
}


def find_format(content: bytes) -> str:
    if content[8:20] == b"ENCRYPTEDSAV":
        raise InputError("The SPSS file is locked with a password. Save a copy without one.")
    if content.startswith(b"PK\x03\x04"):
        try:
            kind = workbook_kind(zipfile.ZipFile(io.BytesIO(content)))
        except ARCHIVE_ERRORS:
            kind = None
        if kind is None:
            raise InputError(NOT_A_TABLE)
        return kind
    start = content[:4096]
    if _MARKUP.match(start):
        raise InputError(
            "The file is a web page or XML, as some programs' “Excel” exports are. "
            "Open it in a spreadsheet and save it as xlsx or CSV."
        )
    return next((kind for kind, sign in _SIGNATURES.items() if re.match(sign, start, re.S)), "csv")
