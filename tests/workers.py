"""Which tests share a process when pytest-xdist runs them with `--dist=loadgroup`."""

import pytest


def pytest_collection_modifyitems(items):
    """A file's tests share its fixtures. Spark takes most of a minute to start, so it starts only once."""
    for item in items:
        parameters = item.callspec.params.values() if hasattr(item, "callspec") else ()
        names = [*item.fixturenames, *(each for each in parameters if isinstance(each, str))]
        item.add_marker(pytest.mark.xdist_group("spark" if "spark" in names else item.path.stem))
