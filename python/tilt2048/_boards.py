"""Functions of arrays of boards."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import exponents, flat, integers


def slide(boards: ArrayLike, actions: ArrayLike) -> tuple[NDArray[np.uint8], NDArray[np.int64]]:
    """The boards after a slide, with no spawn, and the rewards. Boards and actions are broadcast."""
    cells, chosen = exponents(boards), integers(actions, "actions")
    try:
        shape = np.broadcast_shapes(cells.shape[:-2], chosen.shape)
    except ValueError:
        shapes = f"actions of shape {list(chosen.shape)} do not fit boards of shape {list(cells.shape)}"
        raise ValueError(shapes) from None
    slid, rewards = _native.slide(
        flat(np.broadcast_to(cells, (*shape, 4, 4)), np.uint8), flat(np.broadcast_to(chosen, shape), np.int64)
    )
    return slid.reshape(*shape, 4, 4), rewards.reshape(shape)


def legal_actions(boards: ArrayLike) -> NDArray[np.bool_]:
    """``bool[..., 4]``: whether each action changes each board."""
    cells = exponents(boards)
    return _native.legal_actions(flat(cells, np.uint8)).reshape(*cells.shape[:-2], 4)


def mask_classes(boards: ArrayLike) -> NDArray[np.str_]:
    """The class of each board's occupied cells: edge-aligned, one-off, opening-only or other."""
    cells = exponents(boards)
    indices, names = _native.mask_classes(flat(cells, np.uint8))
    classes: NDArray[np.str_] = np.array(names)[indices]
    return classes.reshape(cells.shape[:-2])
