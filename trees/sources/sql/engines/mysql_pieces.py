"""A query's rows from MySQL or MariaDB, without a Python object for each value.

The query is sent as a prepared statement, whose rows come in binary: the server prints no numbers, and a
kernel decodes them. The driver keeps the connection, and lends its socket for the one result.
"""

import struct
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pymysql
from pymysql.constants import COMMAND, CR, FLAG
from pymysql.constants import FIELD_TYPE as TYPE
from pymysql.err import raise_mysql_exception
from pymysql.protocol import FieldDescriptorPacket

from trees.base.errors import InputError
from trees.counting.codes import code_type
from trees.sources.sql.kernels import mysql_rows as wire
from trees.sources.sql.pieces import Piece, rows_per_piece
from trees.sources.values.raw import RawText

_WIDTHS = {TYPE.TINY: 1, TYPE.SHORT: 2, TYPE.YEAR: 2, TYPE.INT24: 4, TYPE.LONG: 4, TYPE.LONGLONG: 8}
_END, _ERROR = b"\xfe", b"\xff"
_CHUNK_BYTES = 1 << 20
# A piece ends early if it has this many distinct texts, or they fill the longest packet.
_MOST_TEXTS = 1 << 19


def read_pieces(connection: Any, sql: str, interrupt: Callable[[], None]) -> Generator[Piece, None, None]:
    """Closing it early stops the query, by `interrupt`, and leaves the connection usable."""
    connection._execute_command(COMMAND.COM_STMT_PREPARE, sql)
    statement, n_columns, n_parameters = struct.unpack("<xIHH", connection._read_packet().read(9))
    for n_described in filter(None, (n_parameters, n_columns)):
        for _ in range(n_described + 1):
            connection._read_packet()
    try:
        if n_parameters:
            raise InputError("The query has a ? in place of a value.")
        connection._execute_command(COMMAND.COM_STMT_EXECUTE, struct.pack("<IBI", statement, 0, 1))
        n_columns = connection._read_packet().read_length_encoded_integer()
        fields = [connection._read_packet(FieldDescriptorPacket) for _ in range(n_columns)]
        connection._read_packet()
        result = _Result(connection)
        try:
            yield from result.pieces(_Decoder(fields))
        finally:
            if not result.has_ended:
                with suppress(pymysql.MySQLError):
                    interrupt()
                with suppress(pymysql.MySQLError):
                    result.skip()
    finally:
        with suppress(pymysql.MySQLError):
            connection._execute_command(COMMAND.COM_STMT_CLOSE, struct.pack("<I", statement))


class _Result:
    """The packets of one result, straight from the socket."""

    def __init__(self, connection: Any) -> None:
        self._connection, self._buffer, self.has_ended = connection, bytearray(), False

    def pieces(self, decoder: "_Decoder") -> Iterator[Piece]:
        while not self.has_ended:
            n_used, status = decoder.add(self._buffer)
            del self._buffer[:n_used]
            if status == wire.WANTS_MORE:
                self._receive()
            elif status == wire.IS_FULL:
                yield decoder.piece()
            elif (size := self._pass_packet()) == wire.LONGEST_PACKET:
                self.skip(is_continued=True)
                raise InputError("A row holds over 16 MB. Leave out its longest columns.")
            elif not self.has_ended:
                raise InputError(f"The database sent a packet of {size:,} bytes that is no row.")
        if decoder.n_rows:
            yield decoder.piece()

    def skip(self, *, is_continued: bool = False) -> None:
        while not self.has_ended:
            is_continued = self._pass_packet(is_continued) == wire.LONGEST_PACKET

    def _pass_packet(self, is_continued: bool = False) -> int:
        """Gives its size, and raises the server's error if it holds one."""
        while len(self._buffer) < 4 + (size := int.from_bytes(self._buffer[:3], "little")):
            self._receive()
        payload = bytes(self._buffer[4 : 4 + size])
        del self._buffer[: 4 + size]
        self.has_ended = not is_continued and payload[:1] in (_END, _ERROR)
        if self.has_ended and payload[:1] == _ERROR:
            raise_mysql_exception(payload)
        return size

    def _receive(self) -> None:
        chunk = b""
        with suppress(OSError):
            chunk = self._connection._rfile.read1(_CHUNK_BYTES)
        if not chunk:
            self.has_ended = True
            self._connection._force_close()
            raise pymysql.OperationalError(CR.CR_SERVER_LOST, "Lost connection")
        self._buffer += chunk


class _Decoder:
    """The arrays that the kernel fills, and the piece that they make."""

    def __init__(self, fields: Sequence[Any]) -> None:
        self._columns = columns = np.array([(*_form(field), 0) for field in fields], np.int64)
        is_text = columns[:, wire.FORM] == wire.TEXT
        columns[:, wire.PLACE] = np.where(is_text, is_text.cumsum(), (~is_text).cumsum()) - 1
        n_rows = rows_per_piece(len(fields))
        self._numbers = np.empty(((~is_text).sum(), n_rows))
        self._bits = self._numbers.view(np.int64)
        self._codes = np.empty((is_text.sum(), n_rows), np.int32)
        self._texts = np.empty((_MOST_TEXTS, 4), np.int32)
        self._arena = np.empty(wire.LONGEST_PACKET, np.uint8)
        self._clear()

    def _clear(self) -> None:
        self._table = np.zeros(2 * _MOST_TEXTS, np.int32)
        self._n_codes, self._state = np.zeros(len(self._codes), np.int32), np.zeros(4, np.int64)

    @property
    def n_rows(self) -> int:
        return int(self._state[wire.N_ROWS])

    def add(self, packets: bytearray) -> tuple[int, int]:
        """The bytes used, and why no more were."""
        arrays = self._numbers, self._bits, self._codes, self._table, self._texts, self._arena, self._n_codes
        n_used = wire.decode_rows(np.frombuffer(packets, np.uint8), self._columns, *arrays, self._state)
        return n_used, self._state[wire.STATUS]

    def piece(self) -> Piece:
        n_rows, texts = self.n_rows, self._texts[: self._state[wire.N_TEXTS]]
        buffers = [None, pa.py_buffer(np.append(0, texts[:, wire.STOP])), pa.py_buffer(self._arena)]
        spelt = pa.Array.from_buffers(pa.large_binary(), len(texts), buffers).cast(pa.large_string())
        by_column = np.split(texts[:, wire.COLUMN].argsort(kind="stable"), self._n_codes.cumsum()[:-1])

        def coded(place: int) -> RawText:
            own = by_column[place]
            return RawText(spelt.take(own), self._codes[place, :n_rows].astype(code_type(len(own))))

        piece: Piece = [
            coded(place) if form == wire.TEXT else self._numbers[place, :n_rows].copy()
            for form, _, place in self._columns.tolist()
        ]
        self._clear()
        return piece


def _form(field: Any) -> tuple[int, int]:
    """With its width, or a text's least."""
    if field.type_code in _WIDTHS:
        return wire.UNSIGNED if field.flags & FLAG.UNSIGNED else wire.SIGNED, _WIDTHS[field.type_code]
    return (wire.DOUBLE, 8) if field.type_code == TYPE.DOUBLE else (wire.TEXT, 1)
