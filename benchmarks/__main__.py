"""Run the benchmarks in turn, each in a process of its own. They print Markdown."""

import argparse
import ast
import subprocess
import sys
from pathlib import Path

FOLDER = Path(__file__).resolve().parent


def find_benchmarks():
    """The source of each module that can be run, by name. None is imported, as one may lack its rivals."""
    sources = {path.stem: path.read_text() for path in sorted(FOLDER.glob("[!_]*.py"))}
    return {name: source for name, source in sources.items() if '__name__ == "__main__"' in source}


def summary(source):
    return ast.get_docstring(ast.parse(source)).partition("\n")[0]


def run(name, source, tables):
    """Whether it ran to its end."""
    print(f"\n## {name}\n\n{summary(source)}", flush=True)
    command = [sys.executable, "-m", f"benchmarks.{name}"]
    if '"--table"' in source:
        for path, target in tables:
            command += ["--table", Path(path).resolve(), target]
    return subprocess.run(command, cwd=FOLDER.parent).returncode == 0


def main():
    known = find_benchmarks()
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="by default, all")
    parser.add_argument("--list", action="store_true", help="say what each one times")
    parser.add_argument(
        "--table",
        nargs=2,
        action="append",
        default=[],
        metavar=("FILE", "TARGET"),
        help="a file of your own, for the benchmarks that take one; may be repeated",
    )
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.names if name not in known]:
        parser.error(f"no benchmark is called {unknown[0]}; there are {', '.join(known)}")
    if absent := [path for path, _ in arguments.table if not Path(path).is_file()]:
        parser.error(f"there is no file {absent[0]}")
    names = arguments.names or known
    if arguments.list:
        print("\n".join(f"{name:14}{summary(known[name])}" for name in names))
    elif failed := [name for name in names if not run(name, known[name], arguments.table)]:
        sys.exit(f"Failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
