"""From games in any format to columns."""

import operator
import os
from collections.abc import Iterator, Sequence
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arrays import boards_up_to, flat

Path: TypeAlias = str | os.PathLike[str]
Source: TypeAlias = Path | Sequence[Path] | bytes | NDArray[np.integer[Any]]
"""A file or folder, a list of them, the bytes of a file, or ``[T, 4, 4]`` boards in order of play."""

Columns: TypeAlias = dict[str, NDArray[Any]]

# Small batches are cut from blocks of this many steps, which are cheaper to make.
BLOCK_STEPS = 1 << 16


def replay(source: Source, strict: bool = False, *, boards: bool = False) -> Columns:
    """A row for each game, ready for ``pandas.DataFrame``.

    The columns are ``file``, ``game``, ``error``, ``moves``, ``score``, ``max_tile`` and ``over``.
    ``error`` is ``None`` for a good game; a bad one has its message there, and zeros after it.
    ``strict`` applies the rules of the real game to scripts too. ``boards`` adds the final ``board``.
    """
    columns = _native.Reading(_opened(source), bool(strict)).outcomes(bool(boards))
    for name in ("file", "error"):
        columns[name] = np.array(columns[name], dtype=object)
    return _shaped(columns)


def transitions(
    source: Source, strict: bool = True, *, errors: Literal["raise", "skip"] = "raise"
) -> Columns:
    """A row for each step.

    The columns are ``board``, ``action``, ``reward``, ``next_board``, ``terminated`` (the game is over
    after the step) and ``episode`` (the good games, counted from 0). A bad game raises `ReplayError`,
    or with ``errors="skip"`` is left out with a `ReplayWarning`.
    """
    return _shaped(_steps(source, strict, errors).take(None))


def iter_transitions(
    source: Source,
    batch_size: int = 4096,
    *,
    strict: bool = True,
    errors: Literal["raise", "skip"] = "raise",
) -> Iterator[Columns]:
    """The rows of `transitions` in bounded memory, in batches of ``batch_size`` but for the last."""
    if operator.index(batch_size) < 1:
        raise ValueError(f"batch_size must be at least 1, not {batch_size}")
    return _batches(_steps(source, strict, errors), operator.index(batch_size))


def _batches(steps: _native.Transitions, size: int) -> Iterator[Columns]:
    rest = _shaped(steps.take(0))
    while True:
        missing = size - len(rest["action"])
        block = _shaped(steps.take(max(missing, BLOCK_STEPS)))
        count = len(block["action"])
        if count == 0:
            break
        rest = {name: np.concatenate([rest[name], column[:missing]]) for name, column in block.items()}
        # Copies, so that a batch that is kept does not keep its whole block.
        for start in range(missing, count + 1, size):
            yield rest
            rest = {name: column[start : start + size].copy() for name, column in block.items()}
    if len(rest["action"]):
        yield rest


def _steps(source: Source, strict: bool, errors: str) -> _native.Transitions:
    if errors not in ("raise", "skip"):
        raise ValueError(f'errors must be "raise" or "skip", not {errors!r}')
    return _native.Transitions(_opened(source), bool(strict), errors == "skip")


def _opened(source: Source) -> bytes | list[str] | NDArray[np.uint32]:
    """The text, the paths or the boards."""
    if isinstance(source, bytes | bytearray | memoryview):
        return bytes(source)
    if isinstance(source, str | os.PathLike):
        return [os.fspath(source)]
    if isinstance(source, np.ndarray) and source.dtype.kind not in "UO":
        if source.shape[1:] != (4, 4):
            raise ValueError(f"an array of boards must have the shape [T, 4, 4], not {list(source.shape)}")
        numbers = boards_up_to(source, 1 << 31, "an exponent or a value from 0 to 2**31")
        return flat(numbers, np.uint32).reshape(source.shape)
    return [os.fspath(path) for path in source]


def _shaped(columns: dict[str, Any]) -> Columns:
    return {name: column.reshape(-1, 4, 4) if "board" in name else column for name, column in columns.items()}
