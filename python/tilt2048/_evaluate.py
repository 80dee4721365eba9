"""Judges a policy on a fixed number of whole games."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import actions_for, board_size, exponents, whole_number
from ._boards import legal_actions
from ._player import Player
from ._sources import Path, record_path

Policy: TypeAlias = Callable[[NDArray[np.uint8], NDArray[np.bool_]], ArrayLike]
"""Takes boards ``[N, rows, cols]`` and legal actions ``bool[N, 4]``, and returns N actions."""

_MAX_BATCH = 1 << 24
_SECONDS_BETWEEN_REPORTS = 0.5


class StuckPolicyError(RuntimeError):
    """A policy chose 100 idle actions in a row. ``game`` counts from 1, and ``board`` is where it stuck."""

    def __init__(self, game: int, board: NDArray[np.uint8]) -> None:
        super().__init__(game, board)
        self.game = game
        self.board = board

    def __str__(self) -> str:
        return (
            f"the policy is stuck in game {self.game}: 100 actions in a row changed nothing on this board\n"
            f"{_native.draw(self.board[None])[0].rstrip()}\n"
            f"The legal actions are {np.flatnonzero(legal_actions(self.board)).tolist()}. "
            'Choose one that the action mask allows, or pass on_stuck="stop" to end such games unfinished.'
        )


def evaluate(
    policy: Policy,
    games: int = 1000,
    *,
    seed: int = 0,
    size: tuple[int, int] | None = None,
    start: ArrayLike | None = None,
    batch_size: int = 4096,
    record: Path | None = None,
    on_stuck: Literal["raise", "stop"] = "raise",
) -> dict[str, NDArray[Any]]:
    """Has a policy play ``games`` games, each to its end, and returns a row for each, in order.

    The columns are ``moves``, ``idle_moves``, ``score``, ``max_tile`` and ``over``. The policy gets the
    games in play, at most ``batch_size`` of them, in no fixed order. A game's spawns depend only on the
    seed, its number and its own moves. With ``record``, every game is appended to that file.

    ``start`` is a board of exponents from which every game is played, in place of an opening. ``size`` is
    by default that board's or a `Player`'s, or else 4x4.

    An action that changes nothing is idle. After 100 in a row, `StuckPolicyError` is raised. With
    ``on_stuck="stop"`` that game ends instead, and its ``over`` is false.
    """
    if not callable(policy):
        raise ValueError(f"policy must be a function of boards and an action mask, not {policy!r}")
    if on_stuck not in ("raise", "stop"):
        raise ValueError(f'on_stuck must be "raise" or "stop", not {on_stuck!r}')
    games = whole_number(games, "games", 0)
    board = None if start is None else exponents(start)
    usual = policy._size if isinstance(policy, Player) else (4, 4)
    shape = usual if board is None else board.shape[-2:]
    size = board_size(shape if size is None else size, 2, 4)
    if board is not None and board.shape != size:
        raise ValueError(f"start must be one board of the shape {list(size)}, not {list(board.shape)}")
    seed = whole_number(seed, "seed", 0, (1 << 64) - 1)
    batch_size = min(whole_number(batch_size, "batch_size", 1), _MAX_BATCH)
    first = size, None if board is None else board.tobytes()
    evaluation = _native.Evaluation(games, seed, first, batch_size, record_path(record), on_stuck == "raise")
    done = 0
    with _progress(games) as report:
        while done < games:
            boards, legal = evaluation.observe()
            done = evaluation.step(actions_for(len(boards), policy(boards, legal)))
            report(done)
    return evaluation.results()


@contextmanager
def _progress(games: int) -> Iterator[Callable[[int], None]]:
    is_terminal = sys.stderr is not None and sys.stderr.isatty()
    due = time.monotonic() + _SECONDS_BETWEEN_REPORTS
    line = ""
    turns = 0

    def report(done: int) -> None:
        nonlocal due, line, turns
        turns += 1
        if is_terminal and time.monotonic() >= due:
            due = time.monotonic() + _SECONDS_BETWEEN_REPORTS
            line = f"{done:,} of {games:,} games, after {turns:,} calls of the policy"
            print(f"\r{line}", end="", file=sys.stderr, flush=True)

    try:
        yield report
    finally:
        if line:
            print(f"\r{' ' * len(line)}\r", end="", file=sys.stderr, flush=True)
