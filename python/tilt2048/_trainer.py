"""Trains a network for the player."""

import os
import threading
from numbers import Real
from typing import Any, NoReturn

from . import _native
from ._arrays import whole_number
from ._player import Player
from ._sources import Path

_DEFAULT_NETWORK = "4x5"
_MAX_THREADS = 1024


class Trainer:
    """Trains an n-tuple network by self-play, as the command ``train`` does.

    ``network`` has names such as ``"4x6"``, or patterns such as ``"0123"``, with commas between them.
    ``weights`` goes on from a weight file instead, or from ``"built-in"``. On one thread, a seed gives the
    same network however the moves are split between calls. ``threads=None`` takes every core.

    ``rate`` is the share of an error that one update removes: 1 by default, or 0.1 without ``coherence``,
    which slows down each weight as its errors cancel out. ``lambda_`` is how much a board's target rests on
    later moves. ``first_value`` is what an untrained network gives every board. Without ``restarts``, every
    game starts from an opening, and none from a late board. ``shared_symmetries`` is as for `Player`.

    Calls from several threads take turns.
    """

    def __init__(
        self,
        network: str = _DEFAULT_NETWORK,
        *,
        weights: Path | None = None,
        seed: int = 0,
        threads: int | None = None,
        rate: float | None = None,
        lambda_: float = 0.5,
        first_value: int = 0,
        coherence: bool = True,
        restarts: bool = True,
        shared_symmetries: bool = False,
    ) -> None:
        if not isinstance(network, str):
            raise ValueError(f'network must be a text such as "4x6" or "0123,4567", not {network!r}')
        if weights is not None and (network != _DEFAULT_NETWORK or first_value):
            raise ValueError("weights has its own patterns and values, so give no network or first_value")
        options = {
            "network": network,
            "weights": None if weights is None else os.fsdecode(weights),
            "seed": whole_number(seed, "seed", 0, (1 << 64) - 1),
            "threads": 0 if threads is None else whole_number(threads, "threads", 1, _MAX_THREADS),
            "rate": None if rate is None else _share(rate, "rate"),
            "lambda": _share(lambda_, "lambda_"),
            "first_value": whole_number(first_value, "first_value", 0, (1 << 32) - 1),
            "coherence": bool(coherence),
            "restarts": bool(restarts),
            "shared_symmetries": bool(shared_symmetries),
        }
        self._native = _native.Trainer(options)
        self._lock = threading.Lock()

    def train(self, moves: int) -> dict[str, Any]:
        """Plays and learns from so many more moves, and returns the record that ``train --json`` prints.

        Its ``moves`` are all so far, and the rest is about the games that ended since the record before.
        Other threads run meanwhile. Ctrl-C stops it, and leaves the trainer fit to go on or to save.
        If the weights diverge, it raises `RuntimeError`.
        """
        with self._lock:
            return self._native.train(whole_number(moves, "moves", 0))

    def player(self, ply: int = 1) -> Player:
        """Returns a player with a copy of the network, which later training does not change."""
        ply = whole_number(ply, "ply", 1, _native.MAX_PLY)
        with self._lock:
            return Player._of(self._native.player(ply), ply)

    def save(self, path: Path, *, pack: int | None = None) -> None:
        """Writes a weight file, in gzip if its name ends in ``.gz``. It replaces any old one whole.

        ``pack`` rounds the file's weights until it has at most so many bytes, as ``train --pack`` does.
        """
        with self._lock:
            self._native.save(os.fsdecode(path), None if pack is None else whole_number(pack, "pack", 1))

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Trainer cannot be copied or pickled; save it, and give the file as weights")


def _share(value: Any, name: str) -> float:
    if not (isinstance(value, Real) and 0 <= float(value) <= 1):
        raise ValueError(f"{name} must be a number from 0 to 1, not {value!r}")
    return float(value)
