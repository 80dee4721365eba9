"""How good each move of a game was, and where the game went wrong."""

from typing import Literal

import numpy as np

from . import _native
from ._arrays import exponents, stacked, whole_number
from ._player import native_player
from ._reading import Columns, skips
from ._sources import Path, Source, opened


def analyse(
    source: Source,
    *,
    goal: int | None = None,
    depth: int | None = None,
    ply: int | None = None,
    weights: Path | None = None,
    shared_symmetries: bool = False,
    max_memory: int = 2 << 30,
    errors: Literal["raise", "skip"] = "raise",
) -> Columns:
    """Returns a row for each board of each game, the last included, with the value of each action.

    On 4x4, a value is an estimate of the points still to come, by a `Player` with these ``weights`` that
    looks ``ply`` moves ahead, 2 by default. Every other value is exact. On up to nine cells it is the points
    still to come under perfect play, or the chance of making the tile ``goal``. On 3x4 and 4x3, and on any
    board with ``depth``, it is the chance of surviving that many spawns, 6 by default.

    The columns are ``episode``, ``move`` (the one to be made, from 1), ``board``, ``played`` (-1 on a last
    board), ``values`` (one for each action, NaN if it is idle), ``loss`` (NaN on a last board),
    ``decision`` (whether the legal actions differ in value) and ``downgraded`` (as in `Player.downgrades`).
    An estimated loss is often false; `mistakes` has those that hold up in play.

    Bad games and sizes are treated as in `transitions`. One board, ``[rows, cols]``, is a game with no step.
    """
    analyser = _analyser(goal, depth, ply, weights, shared_symmetries, max_memory)
    is_board = isinstance(source, np.ndarray) and source.ndim == 2
    subject = stacked(exponents(np.asanyarray(source)))[0] if is_board else opened(source)
    return analyser.positions(subject, skips(errors))


def mistakes(
    source: Source,
    *,
    goal: int | None = None,
    depth: int | None = None,
    ply: int | None = None,
    weights: Path | None = None,
    shared_symmetries: bool = False,
    max_memory: int = 2 << 30,
    errors: Literal["raise", "skip"] = "raise",
) -> Columns:
    """Returns a row for each of a game's worst moves: up to five, the worst first.

    The arguments and columns are those of `analyse`, and ``best`` is the best action. Under the estimate of
    4x4, a mistake is listed only if rollouts confirm it, which takes about a second a game. ``loss`` is then
    that of the rollouts, ``share`` is the loss over the best action's points, and ``grade`` is ``"mistake"``
    or ``"blunder"``. ``survived_played`` and ``survived_best`` are the shares of the rollouts that lived.
    Under an exact measure these four are NaN or ``None``.
    """
    columns = _analyser(goal, depth, ply, weights, shared_symmetries, max_memory).mistakes(
        opened(source), skips(errors)
    )
    return columns | {"grade": np.array(columns["grade"], object)}


def _analyser(
    goal: int | None,
    depth: int | None,
    ply: int | None,
    weights: Path | None,
    shared_symmetries: bool,
    max_memory: int,
) -> _native.Analyser:
    has_player = ply is not None or weights is not None
    if (goal is not None) + (depth is not None) + has_player > 1:
        raise ValueError("give only one of a goal, a depth, and a player's ply or weights")
    ply = _native.DEFAULT_PLY if ply is None else ply
    return _native.Analyser(
        None if goal is None else min(whole_number(goal, "goal", 1), 1 << 31),
        None if depth is None else min(whole_number(depth, "depth", 1), 1 << 31),
        native_player(weights, ply, shared_symmetries) if has_player else None,
        whole_number(max_memory, "max_memory", 1),
    )
