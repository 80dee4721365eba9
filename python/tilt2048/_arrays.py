"""Checks the arguments that callers give, and makes arrays contiguous for the native module."""

import operator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._native import MAX_EXPONENT

MAX_SIDE = 8


def whole_number(value: Any, name: str, least: int, most: int = (1 << 63) - 1) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise _NotWhole(f"{name} must be a whole number, not {value!r}") from None
    if not least <= number <= most:
        limit = f"at least {least}" if number < least else f"at most {most}"
        raise ValueError(f"{name} must be {limit}, not {number}")
    return number


class _NotWhole(ValueError, TypeError):
    """An argument that is no whole number. Callers may catch it as either of its base classes."""


def board_size(size: Any, shortest: int, longest: int) -> tuple[int, int]:
    sides = np.asarray(size, object).tolist() if isinstance(size, tuple | list | np.ndarray) else None
    match sides:
        case [int() | np.integer() as rows, int() | np.integer() as cols]:
            if shortest <= rows <= longest and shortest <= cols <= longest:
                return int(rows), int(cols)
    raise ValueError(f"size must be (rows, cols) with sides from {shortest} to {longest}, not {size!r}")


def integers(values: ArrayLike, name: str) -> NDArray[np.integer[Any]]:
    if isinstance(values, np.ma.MaskedArray) and np.ma.getmaskarray(values).any():
        raise ValueError(f"some {name} are masked, as those of a bad game are; leave those rows out first")
    array = np.asarray(values)
    if array.dtype.kind not in "iu":
        raise ValueError(f"{name} must be integers, not {array.dtype}")
    return array


def actions_for(count: int, actions: ArrayLike) -> NDArray[np.int64]:
    chosen = integers(actions, "actions")
    if chosen.shape != (count,):
        raise ValueError(f"actions must have the shape [{count}], not {list(chosen.shape)}")
    return flat(chosen, np.int64)


def boards_up_to(values: ArrayLike, largest: int, meaning: str) -> NDArray[np.integer[Any]]:
    array = integers(values, "boards")
    if array.ndim < 2 or not all(1 <= side <= MAX_SIDE for side in array.shape[-2:]):
        shape = f"[..., rows, cols] with sides up to {MAX_SIDE}, such as [..., 4, 4]"
        raise ValueError(f"boards must have the shape {shape}, not {list(array.shape)}")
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


def stacked(boards: NDArray[Any], dtype: type[np.generic] = np.uint8) -> NDArray[Any]:
    """Returns the boards as one contiguous array ``[count, rows, cols]``."""
    return flat(boards, dtype).reshape(-1, *boards.shape[-2:])
