"""Reads games in any format into columns: dicts of NumPy arrays of one length."""

import os
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arrays import MAX_SIDE, board_size, whole_number
from ._sources import Source, opened

Columns: TypeAlias = dict[str, NDArray[Any]]

# Small batches are cut from blocks of this many steps, which are cheaper to make.
BLOCK_STEPS = 1 << 16


def replay(source: Source, strict: bool = False, *, boards: bool = False) -> Columns:
    """Replays the games of a source, and returns a row for each, ready for ``pandas.DataFrame``.

    The columns are ``file``, ``game``, ``error``, ``moves``, ``score``, ``max_tile`` and ``over``.
    ``error`` is ``None`` for a good game. A bad one has its message there, and is masked (``numpy.ma``) in
    the columns after it, so that a mean leaves it out.
    ``strict`` applies the rules of the real game to scripts too. ``boards`` adds the final ``board``.
    """
    columns = _native.outcomes(opened(source), bool(strict), bool(boards))
    for name in ("file", "error"):
        columns[name] = np.array(columns[name], dtype=object)
    is_bad = columns["error"].astype(bool)
    for name in columns.keys() - {"file", "game", "error"}:
        mask = np.zeros(columns[name].shape, bool)
        mask[is_bad] = True
        columns[name] = np.ma.MaskedArray(columns[name], mask, fill_value=0)
    return columns


def transitions(
    source: Source,
    strict: bool = True,
    *,
    errors: Literal["raise", "skip"] = "raise",
    size: tuple[int, int] | None = None,
) -> Columns:
    """Replays the games of a source, and returns a row for each step.

    The columns are ``board``, ``action``, ``reward``, ``next_board``, ``terminated`` (the game is over
    after the step), ``episode`` (the good games, counted from 0) and ``action_is_guessed`` (the source does
    not give the action, and another one also leads to ``next_board``). A bad game raises `ReplayError`,
    or with ``errors="skip"`` is left out with a `ReplayWarning`. All boards have one size, which is
    ``size`` or else that of the first game. A game of another size counts as bad.
    """
    size = None if size is None else board_size(size, 1, MAX_SIDE)
    return _native.Transitions(opened(source), bool(strict), skips(errors), size).take(None)


def iter_transitions(
    source: Source,
    batch_size: int = 4096,
    *,
    strict: bool = True,
    errors: Literal["raise", "skip"] = "raise",
    size: tuple[int, int] | None = None,
) -> Iterator[Columns]:
    """Yields the rows of `transitions` in bounded memory. Each batch but the last has ``batch_size`` rows.

    Reading starts with the first batch, and cannot go on in a process that is forked after that.
    """
    batch_size = whole_number(batch_size, "batch_size", 1)
    size = None if size is None else board_size(size, 1, MAX_SIDE)
    start_reading = partial(_native.Transitions, opened(source), bool(strict), skips(errors), size)
    return _in_one_process(_batches(start_reading, batch_size))


def _in_one_process(batches: Iterator[Columns]) -> Iterator[Columns]:
    process = os.getpid()
    for batch in batches:
        yield batch
        if os.getpid() != process:
            raise RuntimeError("this iterator was started before a fork; call iter_transitions in the child")


def _batches(start_reading: Callable[[], _native.Transitions], size: int) -> Iterator[Columns]:
    steps = start_reading()
    missing = size
    rest: Columns = {}
    while count := len((block := steps.take(max(missing, BLOCK_STEPS)))["action"]):
        rest = {name: np.concatenate([rest.get(name, new[:0]), new[:missing]]) for name, new in block.items()}
        # Each batch is a copy, so that keeping it does not keep its whole block in memory.
        for start in range(missing, count + 1, size):
            yield rest
            rest = {name: column[start : start + size].copy() for name, column in block.items()}
        missing = size - len(rest["action"])
    if missing < size:
        yield rest


def skips(errors: str) -> bool:
    if errors not in ("raise", "skip"):
        raise ValueError(f'errors must be "raise" or "skip", not {errors!r}')
    return errors == "skip"
