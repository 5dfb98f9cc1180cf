"""A tree's paths, in the form in which the kernels follow them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from trees.counting.kernels.rows import FIRST, N_CODES, Router
from trees.tree.nodes import Condition, Path


def router_for(paths: Sequence[Path], columns: NDArray[np.int64]) -> Router:
    """Sends each row to its position in `paths`: nodes of one tree, none of them below another."""
    nowhere = len(paths)
    # A node is a fork with one slot, which leads back to itself.
    forks = [[*columns[0, :N_CODES].tolist(), 0, place] for place in range(nowhere + 1)]
    targets = list(range(nowhere + 1))

    def place_of(members: list[int], depth: int) -> int:
        if len(paths[members[0]]) == depth:
            return members[0]
        below: dict[Condition, list[int]] = {}
        for member in members:
            below.setdefault(paths[member][depth], []).append(member)
        column = columns[paths[members[0]][depth].predictor].tolist()
        slots = [nowhere] * (column[N_CODES] + 1)
        for condition, followers in below.items():
            place = place_of(followers, depth + 1)
            for code in (*condition.codes, *condition.unseen):
                slots[code] = place
        forks.append([*column, len(targets)])
        targets.extend(slots)
        return len(forks) - 1

    root = place_of(list(range(nowhere)), 0)
    table = np.array(forks, np.int64).reshape(-1, FIRST + 1)
    return Router(table, np.array(targets, np.int32), root, max(map(len, paths)), nowhere)
