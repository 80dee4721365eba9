"""2048 for Gymnasium, registered as ``tilt2048/2048-v1``. It needs the package's extra ``gym``.

An observation is the board, as ``uint8[rows, cols]`` exponents, and the reward is the slide's score.
``info["action_mask"]`` is 1 for each legal action. Any other action is idle: it changes nothing and scores 0.
A game is truncated after 100 idle actions in a row. ``info["score"]`` is the game's score so far.

With ``one_hot=True``, an observation is ``uint8[rows, cols, 18]``, with a 1 at each cell's exponent.
"""

import operator
from collections.abc import Sequence
from multiprocessing.util import Finalize
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Discrete
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import actions_for, board_size, exponents, stacked, whole_number
from ._boards import legal_actions
from ._picture import picture
from ._sources import Path, record_path

__all__ = ["Env", "VectorEnv"]

_MAX_EXPONENT = _native.ONE_HOT_PLACES - 1
_RENDER_MODES = ["ansi", "rgb_array"]


class VectorEnv(gymnasium.vector.VectorEnv[NDArray[np.uint8], ArrayLike, NDArray[Any]]):
    """``num_envs`` games, stepped together. The step after a game's end starts a new one.

    After ``reset(seed=S)``, slot ``i`` plays the games ``i``, ``i + num_envs`` and so on of
    ``evaluate(seed=S)``. After a list of seeds, each slot plays the games of a single `Env` with its seed.
    Arrays that have been returned never change. With ``record``, games are appended to that file. A copy of
    the environment meets the same spawns, and does not record.
    """

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP, "render_modes": _RENDER_MODES, "render_fps": 8}

    # Gymnasium 1.1 closes an environment when it is collected, even one whose `__init__` has raised.
    _games: _native.Games | None = None
    _finalizer: "Finalize[None] | None" = None

    def __init__(
        self,
        num_envs: int = 1,
        record: Path | None = None,
        *,
        size: tuple[int, int] = (4, 4),
        one_hot: bool = False,
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
    ) -> None:
        if AutoresetMode(autoreset_mode) != AutoresetMode.NEXT_STEP:
            raise ValueError(
                f"autoreset_mode must be NEXT_STEP, not {autoreset_mode!r}; for another mode, call make_vec "
                'with vectorization_mode="sync" and vector_kwargs={"autoreset_mode": ...}'
            )
        if render_mode is not None and render_mode not in _RENDER_MODES:
            raise ValueError(f'render_mode must be None, "ansi" or "rgb_array", not {render_mode!r}')
        # In Gymnasium, -1 asks for no limit.
        if max_episode_steps == -1:
            max_episode_steps = None
        if max_episode_steps is not None:
            max_episode_steps = whole_number(max_episode_steps, "max_episode_steps", 1, 1 << 31)
        self.num_envs = whole_number(num_envs, "num_envs", 1)
        self.render_mode = render_mode
        self._size = board_size(size, 2, 4)
        self._max_steps = max_episode_steps
        self._record = record_path(record)
        self._is_one_hot = bool(one_hot)
        if self._is_one_hot:
            self.single_observation_space = Box(0, 1, (*self._size, _native.ONE_HOT_PLACES), np.uint8)
        else:
            self.single_observation_space = Box(0, _MAX_EXPONENT, self._size, np.uint8)
        self.single_action_space = Discrete(4)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._every_env = np.ones(self.num_envs, np.bool_)
        self._seed: int | list[int] = 0

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[np.uint8], dict[str, Any]]:
        """Starts a new game in every slot: the first games of ``seed``, or without one each slot's next.

        ``seed`` may be a list with a seed or ``None`` for each slot. The option ``board`` gives one board for
        all games to start from, or one for each.
        """
        starts = self._starts(options or {})
        seeds, going_on = (
            self._listed_seeds(seed) if isinstance(seed, Sequence | np.ndarray) else self._one_seed(seed)
        )
        games = self._new_games(seeds)
        if self._games is not None:
            games.follow(self._games, going_on)
        if starts is not None:
            games.set_boards(stacked(starts))
        if self._record is not None:
            games.record(self._record, self._games)
        self.close_extras()
        self._seed = seeds
        self._games = games
        # Gymnasium's `close` does nothing while this is set.
        self.closed = False
        if self._record is not None:
            # This runs when the environment is dropped or the program ends. Unlike `weakref.finalize`, it
            # also runs at the end of a `multiprocessing` worker.
            self._finalizer = Finalize(self, games.close, exitpriority=0)
        return self._observe()

    def step(
        self, actions: ArrayLike
    ) -> tuple[NDArray[np.uint8], NDArray[Any], NDArray[Any], NDArray[Any], dict[str, Any]]:
        """Plays an action in each game."""
        rewards, terminated, truncated = self._started().step(actions_for(self.num_envs, actions))
        boards, info = self._observe()
        return boards, rewards, terminated, truncated, info

    def action_masks(self) -> NDArray[np.bool_]:
        """Returns the legal actions in each game, as ``bool[num_envs, 4]``."""
        return self._started().masks().view(np.bool_)

    def render(self) -> tuple[Any, ...] | None:
        """Draws each game as text or as an image, according to ``render_mode``."""
        if self.render_mode is None:
            return None
        boards = self._boards()
        return tuple(_native.draw(boards) if self.render_mode == "ansi" else map(picture, boards))

    def close_extras(self, **kwargs: Any) -> None:
        """Ends the games in play, and closes the file that records them."""
        if self._finalizer is not None:
            self._finalizer.cancel()
        games = self._games
        self._games = None
        if games is not None:
            games.close()

    def __getstate__(self) -> dict[str, Any]:
        games = self._games and (self._boards(), self._games.progress())
        return self.__dict__ | {"_games": games, "_record": None, "_finalizer": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "_is_v1" in state:
            state = _migrated(state)
        self.__dict__.update(state, _games=None)
        if state["_games"] is not None:
            boards, progress = state["_games"]
            self._games = self._new_games(self._seed)
            self._games.set_boards(stacked(boards))
            self._games.set_progress(progress)

    def _starts(self, options: dict[str, Any]) -> NDArray[np.uint8] | None:
        if "reset_mask" in options:
            raise ValueError("reset_mask is not supported: each game starts afresh by itself")
        if unknown := [name for name in options if name != "board"]:
            raise ValueError(f'the only option is "board", not {unknown[0]!r}')
        if options.get("board") is None:
            return None
        boards = exponents(options["board"])
        shape = (self.num_envs, *self._size)
        if boards.shape not in (shape, shape[1:]):
            raise ValueError(f"board must have the shape {list(shape[1:])}, not {list(boards.shape)}")
        if not legal_actions(boards).any(axis=-1).all():
            raise ValueError("a game cannot start from a board that is empty or over")
        return np.broadcast_to(boards, shape)

    def _one_seed(self, seed: int | None) -> tuple[int | list[int], Sequence[int]]:
        """Returns what to deal from, and the slots that keep their seed and go on to their next game."""
        seed = None if seed is None else operator.index(seed)
        super().reset(seed=seed)
        if seed is None and self._games is not None:
            return self._seed, range(self.num_envs)
        return self._drawn_seed() if seed is None else seed % (1 << 64), []

    def _listed_seeds(self, given: Sequence[int | None]) -> tuple[int | list[int], Sequence[int]]:
        """Does the same for a list. A slot with ``None`` keeps its own seed, or draws one if it has none."""
        if len(given) != self.num_envs:
            raise ValueError(f"a list of seeds must have the length {self.num_envs}, not {len(given)}")
        seeds = {
            slot: whole_number(seed, "seed", 0, (1 << 64) - 1)
            for slot, seed in enumerate(given)
            if seed is not None
        }
        if not seeds:
            return self._one_seed(None)
        slots = range(self.num_envs)
        if self._games is not None and isinstance(self._seed, list):
            return [seeds.get(slot, self._seed[slot]) for slot in slots], [
                slot for slot in slots if slot not in seeds
            ]
        return [seeds[slot] if slot in seeds else self._drawn_seed() for slot in slots], []

    def _drawn_seed(self) -> int:
        return int(self.np_random.integers(1 << 63))

    def _new_games(self, seeds: int | list[int]) -> _native.Games:
        return _native.Games(self.num_envs, seeds, self._size, self._max_steps, self._record is not None)

    def _started(self) -> _native.Games:
        if self._games is None:
            raise gymnasium.error.ResetNeeded("call reset first")
        return self._games

    def _boards(self) -> NDArray[np.uint8]:
        return self._started().boards(False)

    def _observe(self) -> tuple[NDArray[np.uint8], dict[str, Any]]:
        games = self._started()
        # In Gymnasium, a key with an underscore says which games have the entry of that name.
        info = {
            "action_mask": games.masks(),
            "_action_mask": self._every_env.copy(),
            "score": games.scores(),
            "_score": self._every_env.copy(),
        }
        return games.boards(self._is_one_hot), info


class Env(gymnasium.Env[NDArray[np.uint8], Any]):
    """One game, for tools that take no vector environment."""

    metadata = {"render_modes": _RENDER_MODES, "render_fps": 8}

    def __init__(
        self,
        record: Path | None = None,
        *,
        size: tuple[int, int] = (4, 4),
        one_hot: bool = False,
        render_mode: str | None = None,
    ) -> None:
        self._vector = VectorEnv(1, record, size=size, one_hot=one_hot, render_mode=render_mode)
        self.render_mode = render_mode
        self.observation_space = self._vector.single_observation_space
        self.action_space = self._vector.single_action_space

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[np.uint8], dict[str, Any]]:
        """Starts the first game of ``seed``, or else the next game, from the option ``board`` if given."""
        super().reset(seed=seed)
        self._vector.np_random = self.np_random
        boards, info = self._vector.reset(seed=seed, options=options)
        return boards[0], {"action_mask": info["action_mask"][0], "score": int(info["score"][0])}

    def step(self, action: Any) -> tuple[NDArray[np.uint8], float, bool, bool, dict[str, Any]]:
        """Plays an action. Once the game is over or truncated, it raises `ResetNeeded`."""
        games = self._vector._started()
        if result := games.step_one(action, self._vector._is_one_hot):
            return result
        if games.has_ended():
            raise gymnasium.error.ResetNeeded("the game has ended; call reset to start the next")
        return self.step(int(actions_for(1, [action])[0]))

    def action_masks(self) -> NDArray[np.bool_]:
        """Returns the legal actions as ``bool[4]``. MaskablePPO looks for a method of this name."""
        return self._vector.action_masks().reshape(4)

    def render(self) -> Any:
        """Draws the board as text or as an image, according to ``render_mode``."""
        frames = self._vector.render()
        return frames and frames[0]

    def close(self) -> None:
        """Ends the game in play, and closes the file that records it."""
        self._vector.close_extras()


def _migrated(state: dict[str, Any]) -> dict[str, Any]:
    """Brings up to date a `VectorEnv` that 0.1.0 pickled. It kept no score, so scores start at 0."""
    state = {key: value for key, value in state.items() if key != "_is_v1"} | {"_is_one_hot": False}
    if state["_games"] is not None:
        boards, (_, steps, idle) = state["_games"]
        # The counts are empty if nothing could truncate a game, and 2**32 - 1 for a game that has just ended.
        counts = zip(steps, idle, strict=True) if steps else [(0, 0)] * len(boards)
        progress = [(slot, [0, steps - idle, 0, idle, idle]) for slot, (steps, idle) in enumerate(counts)]
        state["_games"] = boards, progress
    return state


gymnasium.register("tilt2048/2048-v1", f"{__name__}:Env", vector_entry_point=f"{__name__}:VectorEnv")
