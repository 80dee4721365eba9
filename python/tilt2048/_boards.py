"""Functions of arrays of boards, ``[..., rows, cols]``."""

from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import exponents, integers, stacked


def slide(boards: ArrayLike, actions: ArrayLike) -> tuple[NDArray[np.uint8], NDArray[np.int64]]:
    """Returns the boards after a slide, before any spawn, and the rewards. The arguments are broadcast."""
    result = _native.slide(boards, actions, False) or _native.slide(*_broadcast(boards, actions), True)
    assert result is not None
    return result


def legal_actions(boards: ArrayLike) -> NDArray[np.bool_]:
    """Returns ``bool[..., 4]``, which is true for each action that changes its board."""
    legal = _native.legal_actions(boards)
    return legal_actions(np.array(exponents(boards), order="C")) if legal is None else legal


def spawns(boards: ArrayLike) -> tuple[NDArray[np.int64], NDArray[np.uint8], NDArray[np.float64]]:
    """Lists every board that a spawn can make from each of the boards ``[N, rows, cols]``.

    Returns ``(index, boards, chances)`` with a row for each spawn: the index of the board that it falls on,
    the new board, and its chance in a fair game. A full board has no rows.
    """
    cells = exponents(boards)
    if cells.ndim != 3:
        raise ValueError(f"boards must have the shape [N, rows, cols], not {list(cells.shape)}")
    return _native.spawns(stacked(cells))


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
    cells, chosen = (exponents(boards), None) if actions is None else _broadcast(boards, actions)
    images, turned = _native.symmetries(stacked(cells), None if chosen is None else chosen.ravel())
    images = images.reshape(len(images), *cells.shape)
    return images if turned is None else (images, turned.reshape(images.shape[:-2]))


def mask_classes(boards: ArrayLike) -> NDArray[np.str_]:
    """Names the class of each 4x4 board's occupied cells: edge-aligned, one-off, opening-only or other."""
    cells = exponents(boards)
    indices, names = _native.mask_classes(stacked(cells))
    classes: NDArray[np.str_] = np.array(names)[indices]
    return classes.reshape(cells.shape[:-2])


def _broadcast(boards: ArrayLike, actions: ArrayLike) -> tuple[NDArray[np.uint8], NDArray[np.integer[Any]]]:
    """Returns new contiguous arrays, with an action for each board."""
    cells = exponents(boards)
    chosen = integers(actions, "actions")
    try:
        shape = np.broadcast_shapes(cells.shape[:-2], chosen.shape)
    except ValueError:
        shapes = f"actions of shape {list(chosen.shape)} do not fit boards of shape {list(cells.shape)}"
        raise ValueError(shapes) from None
    is_valid = ((chosen >= 0) & (chosen <= 3)).all()
    return _spread(cells, shape + cells.shape[-2:]), _spread(
        chosen.astype(np.uint8 if is_valid else np.int64), shape
    )


def _spread(array: NDArray[Any], shape: tuple[int, ...]) -> NDArray[Any]:
    """Copies the array, broadcast to this shape. ``repeat`` takes half as long as ``broadcast_to``."""
    spread = np.array(array, order="C", ndmin=len(shape))
    for axis in reversed(range(len(shape))):
        if spread.shape[axis] != shape[axis]:
            spread = spread.repeat(shape[axis], axis)
    return spread
