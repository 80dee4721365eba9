"""Functions of arrays of boards, ``[..., rows, cols]``."""

from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import exponents, flat, integers, stacked

# What each action becomes on a board that is unchanged, mirrored, flipped, or both. The last four rows are
# the same after a transposition.
_TURNED_ACTIONS = np.array(
    [
        [0, 1, 2, 3],
        [0, 3, 2, 1],
        [2, 1, 0, 3],
        [2, 3, 0, 1],
        [3, 2, 1, 0],
        [1, 2, 3, 0],
        [3, 0, 1, 2],
        [1, 0, 3, 2],
    ]
)


def slide(boards: ArrayLike, actions: ArrayLike) -> tuple[NDArray[np.uint8], NDArray[np.int64]]:
    """Returns the boards after a slide, before any spawn, and the rewards. The arguments are broadcast."""
    cells, chosen = _broadcast(boards, actions)
    slid, rewards = _native.slide(stacked(cells), flat(chosen, np.int64))
    return slid.reshape(cells.shape), rewards.reshape(chosen.shape)


def legal_actions(boards: ArrayLike) -> NDArray[np.bool_]:
    """Returns ``bool[..., 4]``, which is true for each action that changes its board."""
    cells = exponents(boards)
    return _native.legal_actions(stacked(cells)).reshape(*cells.shape[:-2], 4)


def spawns(boards: ArrayLike) -> tuple[NDArray[np.int64], NDArray[np.uint8], NDArray[np.float64]]:
    """Lists every board that a spawn can make from each of the boards ``[N, rows, cols]``.

    Returns ``(index, boards, chances)`` with a row for each spawn: the index of the board that it falls on,
    the new board, and its chance in a fair game. A full board has no rows.
    """
    cells = exponents(boards)
    if cells.ndim != 3:
        raise ValueError(f"boards must have the shape [N, rows, cols], not {list(cells.shape)}")
    index, spawned, chances = _native.spawns(stacked(cells))
    return index, spawned.reshape(-1, *cells.shape[1:]), chances


@overload
def symmetries(boards: ArrayLike, actions: None = None) -> NDArray[np.uint8]: ...
@overload
def symmetries(boards: ArrayLike, actions: ArrayLike) -> tuple[NDArray[np.uint8], NDArray[np.int64]]: ...
def symmetries(
    boards: ArrayLike, actions: ArrayLike | None = None
) -> NDArray[np.uint8] | tuple[NDArray[np.uint8], NDArray[np.int64]]:
    """Returns the rotations and reflections of the boards along a new first axis, the unchanged ones first.

    A square board has 8, and any other has the 4 that keep its shape. With actions, which are broadcast,
    it returns ``(boards, actions)``, and the actions are turned to match.
    """
    cells, chosen = _broadcast(boards, 0 if actions is None else actions)
    if ((chosen < 0) | (chosen > 3)).any():
        raise ValueError("each action must be 0 (up), 1 (right), 2 (down) or 3 (left)")
    upright = [cells, cells.swapaxes(-1, -2)] if cells.shape[-1] == cells.shape[-2] else [cells]
    images = np.stack(
        [one[..., ::down, ::across] for one in upright for down in (1, -1) for across in (1, -1)]
    )
    return images if actions is None else (images, _TURNED_ACTIONS[: len(images), chosen].astype(np.int64))


def mask_classes(boards: ArrayLike) -> NDArray[np.str_]:
    """Names the class of each 4x4 board's occupied cells: edge-aligned, one-off, opening-only or other."""
    cells = exponents(boards)
    indices, names = _native.mask_classes(stacked(cells))
    classes: NDArray[np.str_] = np.array(names)[indices]
    return classes.reshape(cells.shape[:-2])


def _broadcast(boards: ArrayLike, actions: ArrayLike) -> tuple[NDArray[np.uint8], NDArray[np.integer[Any]]]:
    cells = exponents(boards)
    chosen = integers(actions, "actions")
    try:
        shape = np.broadcast_shapes(cells.shape[:-2], chosen.shape)
    except ValueError:
        shapes = f"actions of shape {list(chosen.shape)} do not fit boards of shape {list(cells.shape)}"
        raise ValueError(shapes) from None
    return np.broadcast_to(cells, shape + cells.shape[-2:]), np.broadcast_to(chosen, shape)
