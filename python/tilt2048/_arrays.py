"""Checks the arrays that callers give, and makes them flat for the native module."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

MAX_EXPONENT = 48


def integers(values: ArrayLike, name: str) -> NDArray[np.integer[Any]]:
    array = np.asarray(values)
    if array.dtype.kind not in "iu":
        raise ValueError(f"{name} must be integers, not {array.dtype}")
    return array


def boards_up_to(values: ArrayLike, largest: int, meaning: str) -> NDArray[np.integer[Any]]:
    array = integers(values, "boards")
    if array.shape[-2:] != (4, 4):
        raise ValueError(f"boards must have the shape [..., 4, 4], not {list(array.shape)}")
    if array.size and (array.min() < 0 or int(array.max()) > largest):
        index = np.unravel_index(array.argmin() if array.min() < 0 else array.argmax(), array.shape)
        raise ValueError(f"tile {array[index]} at {[int(i) for i in index]} is not {meaning}")
    return array


def exponents(boards: ArrayLike) -> NDArray[np.uint8]:
    checked = boards_up_to(boards, MAX_EXPONENT, f"an exponent from 0 to {MAX_EXPONENT}")
    return checked.astype(np.uint8, copy=False)


def flat(array: ArrayLike, dtype: type[np.generic]) -> NDArray[Any]:
    items: NDArray[Any] = np.asarray(array, dtype).ravel()
    return items if items.flags.aligned else items.copy()
