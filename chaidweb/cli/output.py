"""Results go to standard output; progress and warnings to standard error."""

import json
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext, redirect_stdout
from pathlib import Path
from typing import Any

from trees.base.errors import InputError
from trees.base.progress import Progress, no_progress
from trees.base.wording import printable


def check_destination(flag: str, path: Path, inputs: Mapping[str, Path | None]) -> None:
    """Before any work is done. `inputs` are the files that the command reads, by what they hold."""
    if not path.parent.is_dir():
        raise InputError(f"{flag} names the folder {path.parent}, which does not exist.")
    if path.is_dir():
        raise InputError(f"{flag} needs the name of a file, but {path} is a folder.")
    if path.is_file() and not os.access(path, os.W_OK):  # replacing it would not ask
        raise InputError(f"{flag} names {path}, which is read-only.")
    for what, other in inputs.items():
        if other and path.is_file() and other.exists() and path.samefile(other):
            raise InputError(f"{flag} would overwrite the {what}. Name another file.")


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """An error names the user's file, and not the draft of it."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error


def clear_of(rows: Path | None) -> AbstractContextManager[object]:
    """Sends what is printed to standard error, if the rows have gone to standard output."""
    return redirect_stdout(sys.stderr) if str(rows) in ("/dev/stdout", "/dev/fd/1") else nullcontext()


def print_json(values: Any) -> None:
    sys.stdout.buffer.write(json.dumps(values, ensure_ascii=False, allow_nan=False).encode() + b"\n")


def print_text(text: str) -> None:
    # A label that the terminal's encoding lacks must not cost the whole result.
    sys.stdout.buffer.write(text.rstrip("\n").encode(sys.stdout.encoding, "replace") + b"\n")


def warn(messages: Iterable[str]) -> None:

    for message in messages:
        print(f"Note: {printable(message)}", file=sys.stderr)


@contextmanager
def progress_line() -> Iterator[Progress]:
    """Progress on one line that is rewritten, if someone is watching."""
    if not sys.stderr.isatty():
        yield no_progress
        return

    def show(stage: str, share: float) -> None:
        print(f"\r\x1b[K{share:4.0%} {stage}", end="", file=sys.stderr, flush=True)

    try:
        yield show
    finally:
        print("\r\x1b[K", end="", file=sys.stderr, flush=True)
