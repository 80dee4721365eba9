"""Boards as pictures."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

_CELL = 96
_MARGIN = 4
_FRAME = (150, 140, 130)
_DARK = (50, 45, 40)
_LIGHT = (255, 255, 255)

# The font: each number is five rows of three dots, with an octal digit for each row.
_DIGITS = [0o75557, 0o26227, 0o71747, 0o71717, 0o55711, 0o74717, 0o74757, 0o71111, 0o75757, 0o75717]


def picture(board: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Draws a board as an RGB image, ``uint8[96 * rows, 96 * cols, 3]``."""
    return np.vstack([np.hstack([_cell(int(exponent)) for exponent in row]) for row in board])


@cache
def _cell(exponent: int) -> NDArray[np.uint8]:
    cell = np.full((_CELL, _CELL, 3), _FRAME, np.uint8)
    # From cream through orange to dark red, and on to purple.
    stops = np.array([(205, 195, 180), (240, 230, 215), (245, 160, 70), (180, 40, 30), (50, 20, 90)])
    cell[_MARGIN:-_MARGIN, _MARGIN:-_MARGIN] = [
        np.interp(exponent, [0, 1, 6, 10, 17], one) for one in stops.T
    ]
    if exponent:
        dots = np.hstack([_dots(int(digit)) for digit in str(1 << exponent)])[:, :-1]
        scale = min(8, (_CELL - 4 * _MARGIN) // dots.shape[1])
        ink = dots.repeat(scale, 0).repeat(scale, 1)
        top = (_CELL - ink.shape[0]) // 2
        left = (_CELL - ink.shape[1]) // 2
        cell[top : top + ink.shape[0], left : left + ink.shape[1]][ink] = _DARK if exponent < 8 else _LIGHT
    return cell


def _dots(digit: int) -> NDArray[np.bool_]:
    """The dots of a digit, with an empty column after them."""
    bits = (_DIGITS[digit] >> np.arange(14, -1, -1) & 1).astype(np.bool_)
    return np.pad(bits.reshape(5, 3), ((0, 0), (0, 1)))
