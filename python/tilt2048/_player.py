"""A strong player of 4x4 boards, and a perfect one of small boards."""

import os

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import board_size, boards_up_to, exponents, stacked, whole_number
from ._sources import Path

_CLASSIC = (4, 4)


def native_player(weights: Path | None, ply: int, shared_symmetries: bool) -> _native.Player:
    path = None if weights is None else os.fsdecode(weights)
    return _native.Player(path, whole_number(ply, "ply", 1, _native.MAX_PLY), bool(shared_symmetries))


class Player:
    """An n-tuple network with expectimax search. It is a policy for `evaluate`.

    ``weights`` is the path of a weight file, or ``None`` for the built-in network. ``ply`` is how many of its
    own moves the player looks ahead, from 1 to 6. A file that holds no network raises `ValueError`.
    So does one in which a pattern is a rotation or reflection of another, unless ``shared_symmetries`` says
    that each table serves all eight symmetries.

    The file is read once. A copy shares the network, and a pickle holds its weights.

    With a ``size`` of up to nine cells, it has no network and plays perfectly. It solves the game when it is
    first asked, which takes some seconds and 600 MiB on 3x3.
    """

    _size = _CLASSIC

    def __init__(
        self,
        weights: Path | None = None,
        ply: int = 1,
        *,
        shared_symmetries: bool = False,
        size: tuple[int, int] = _CLASSIC,
    ) -> None:
        self._weights = None if weights is None else os.fsdecode(weights)
        self._ply = whole_number(ply, "ply", 1, _native.MAX_PLY)
        self._size = board_size(size, 2, 4)
        self._native: _native.Player | _native.PerfectPlayer
        if self._size == _CLASSIC:
            self._native = native_player(weights, ply, shared_symmetries)
        elif weights is not None or ply != 1:
            raise ValueError(f"weights and ply are for the size {_CLASSIC}, not {self._size}")
        else:
            self._native = _native.PerfectPlayer(self._size)

    @classmethod
    def _of(cls, trained: "_native.Player", ply: int) -> "Player":
        player = cls.__new__(cls)
        player._weights, player._ply, player._native = "<trained>", ply, trained
        return player

    def values(self, boards: ArrayLike) -> NDArray[np.float32]:
        """Returns ``float32[..., 4]``: the points that each action should bring, or NaN if it is idle."""
        cells = self._cells(boards)
        return np.asarray(self._native.values(stacked(cells)), np.float32).reshape(*cells.shape[:-2], 4)

    def slid_values(self, boards: ArrayLike) -> NDArray[np.float32]:
        """Returns the network's own value of each board, taken as one after a slide and before its spawn.

        It is the plain sum of the weights, with no search, no downgrading and no floor at 0.
        """
        if isinstance(self._native, _native.PerfectPlayer):
            raise ValueError(f"a player of the size {self._size} has no network; use values")
        cells = self._cells(boards_up_to(boards, 15, "an exponent that a network has weights for, up to 15"))
        return self._native.slid_values(stacked(cells)).reshape(cells.shape[:-2])

    def downgrades(self, boards: ArrayLike) -> NDArray[np.bool_]:
        """Returns whether each board's tiles are so large that the network judges smaller ones."""
        cells = self._cells(boards)
        if isinstance(self._native, _native.PerfectPlayer):
            return np.zeros(cells.shape[:-2], bool)
        return self._native.downgrades(stacked(cells)).reshape(cells.shape[:-2])

    def __call__(self, boards: ArrayLike, action_mask: ArrayLike | None = None) -> NDArray[np.int64]:
        """Returns the best action for each board, among those that the mask allows. A dead board gets 0.

        On 4x4, an action that is certain to end the game is chosen only if all of those are.
        """
        cells = self._cells(boards)
        mask = np.asarray(True if action_mask is None else action_mask, bool)
        shape = np.broadcast_shapes(cells.shape[:-2], mask.shape[:-1])
        masks = np.ascontiguousarray(np.broadcast_to(mask, (*shape, 4))).reshape(-1, 4)
        cells = stacked(np.broadcast_to(cells, (*shape, *self._size)))
        if isinstance(self._native, _native.PerfectPlayer):
            values = self._native.values(cells).reshape(-1, 4)
            actions = np.where(masks & (values >= 0), values, -1).argmax(1).astype(np.int64)
        else:
            actions = self._native.best(cells, masks)
        best: NDArray[np.int64] = actions.reshape(shape)[()]
        return best

    def __repr__(self) -> str:
        if self._size != _CLASSIC:
            return f"Player(size={self._size})"
        return f"Player(weights={self._weights!r}, ply={self._ply})"

    def _cells(self, boards: ArrayLike) -> NDArray[np.uint8]:
        cells = exponents(boards)
        if cells.shape[-2:] != self._size:
            rows, cols = self._size
            raise ValueError(f"boards must have the shape [..., {rows}, {cols}], not {list(cells.shape)}")
        return cells
