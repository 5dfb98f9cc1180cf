"""Finding damage in a stored file, by a checksum of each block.

The checksums lie beside the file, in NAME.crc: its size as eight bytes, a CRC-32 for each block, and one of
all that. A process checks a block when it first needs it, and not again until the file is changed.
"""

import math
import mmap
import os
import struct
import zlib
from functools import lru_cache, partial
from pathlib import Path

from trees.sources.replacing import replacing

_BLOCK = 1 << 18


class DamagedError(Exception):
    """A stored file is missing, cut short or changed. Whoever knows what it held can name the remedy."""

    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} is missing or damaged.")
        self.path = path


class StoredFile:
    """A memory-mapped file that never changes. Without checksums, every part of it passes for sound."""

    def __init__(self, path: Path) -> None:
        try:
            with path.open("rb") as file:
                self.content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
                about = os.fstat(file.fileno())
        except (FileNotFoundError, ValueError) as error:  # an empty file cannot be mapped
            raise DamagedError(path) from error
        self.path = path
        self._sound = _sound_blocks(path, about.st_ino, about.st_mtime_ns, about.st_ctime_ns)
        self._sums = self._read_sums()

    @property
    def has_checksums(self) -> bool:
        return bool(self._sums)

    def check(self, start: int = 0, end: int | None = None) -> None:
        """The bytes from `start` to `end`, by default all."""
        if not self.has_checksums:
            return
        for block in range(start // _BLOCK, math.ceil((len(self.content) if end is None else end) / _BLOCK)):
            if block not in self._sound:
                found = zlib.crc32(self.content[block * _BLOCK : (block + 1) * _BLOCK])
                if (found,) != struct.unpack_from("<I", self._sums, 4 * block):
                    raise DamagedError(self.path)
                self._sound.add(block)

    def _read_sums(self) -> bytes:
        """Checksums that are lost or damaged themselves say nothing about the file."""
        try:
            packed = _beside(self.path).read_bytes()
        except FileNotFoundError:
            return b""
        if len(packed) < 16 or struct.pack("<I", zlib.crc32(packed[:-4])) != packed[-4:]:
            return b""
        if struct.unpack_from("<Q", packed) != (len(self.content),):
            raise DamagedError(self.path)
        return packed[8:-4]


def write_checksums(path: Path) -> None:
    """Takes the file to be sound as it is now."""
    with path.open("rb") as file:
        sums = [zlib.crc32(block) for block in iter(partial(file.read, _BLOCK), b"")]
        packed = struct.pack(f"<Q{len(sums)}I", file.tell(), *sums)
    with replacing(_beside(path)) as file:
        file.write(packed + struct.pack("<I", zlib.crc32(packed)))


def _beside(path: Path) -> Path:
    return path.with_name(f"{path.name}.crc")


@lru_cache(maxsize=64)
def _sound_blocks(path: Path, *version: int) -> set[int]:
    """Those that this process has checked, in this version of the file."""
    return set()
