"""A strong player of 4x4 boards."""

import os

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import exponents, stacked, whole_number
from ._sources import Path


class Player:
    """An n-tuple network with expectimax search. It is a policy for `evaluate`.

    ``weights`` is the path of a weight file, or ``None`` for the built-in network. ``ply`` is how many of its
    own moves the player looks ahead, from 1 to 6. A file that holds no network raises `ValueError`.
    So does one in which a pattern is a rotation or reflection of another, unless ``shared_symmetries`` says
    that each table serves all eight symmetries.

    The file is read once. A copy shares the network, and a pickle holds its weights.
    """

    def __init__(self, weights: Path | None = None, ply: int = 1, *, shared_symmetries: bool = False) -> None:
        self._weights = None if weights is None else os.fsdecode(weights)
        self._ply = whole_number(ply, "ply", 1, _native.MAX_PLY)
        self._native = _native.Player(self._weights, self._ply, bool(shared_symmetries))

    def values(self, boards: ArrayLike) -> NDArray[np.float32]:
        """Returns ``float32[..., 4]``: the points that each action should bring, or NaN if it is idle."""
        cells = _cells(boards)
        return self._native.values(stacked(cells)).reshape(*cells.shape[:-2], 4)

    def downgrades(self, boards: ArrayLike) -> NDArray[np.bool_]:
        """Returns whether each board's tiles are so large that the network judges smaller ones."""
        cells = _cells(boards)
        return self._native.downgrades(stacked(cells)).reshape(cells.shape[:-2])

    def __call__(self, boards: ArrayLike, action_mask: ArrayLike | None = None) -> NDArray[np.int64]:
        """Returns the best action for each board, among those that the mask allows. A dead board gets 0.

        An action that is certain to end the game is chosen only if all of those are.
        """
        cells = _cells(boards)
        mask = np.asarray(True if action_mask is None else action_mask, bool)
        shape = np.broadcast_shapes(cells.shape[:-2], mask.shape[:-1])
        masks = np.ascontiguousarray(np.broadcast_to(mask, (*shape, 4))).reshape(-1, 4)
        return self._native.best(stacked(np.broadcast_to(cells, (*shape, 4, 4))), masks).reshape(shape)[()]

    def __repr__(self) -> str:
        return f"Player(weights={self._weights!r}, ply={self._ply})"


def _cells(boards: ArrayLike) -> NDArray[np.uint8]:
    cells = exponents(boards)
    if cells.shape[-2:] != (4, 4):
        raise ValueError(f"boards must have the shape [..., 4, 4], not {list(cells.shape)}")
    return cells
