"""2048 for Gymnasium, as ``tilt2048/2048-v0``. It needs the extra ``gym``.

An observation is ``uint8[4, 4]`` exponents, the reward is the slide's score, and ``info`` has the legal
actions as ``action_mask``. An idle action changes nothing and scores 0.
"""

import operator
import os
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Discrete
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import flat, integers
from ._reading import Path

__all__ = ["Env", "VectorEnv"]

# 131072 is the largest tile that a game can make.
_MAX_EXPONENT = 17


class VectorEnv(gymnasium.vector.VectorEnv[NDArray[np.uint8], ArrayLike, NDArray[Any]]):
    """``num_envs`` games, stepped together. The step after a game's end starts a new one.

    One seed gives one run on any machine, and arrays that have been returned never change. With
    ``record``, each finished game is appended to that file as a script.
    """

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP, "render_modes": []}

    def __init__(self, num_envs: int = 1, record: Path | None = None) -> None:
        if operator.index(num_envs) < 1:
            raise ValueError(f"num_envs must be at least 1, not {num_envs}")
        self.num_envs = operator.index(num_envs)
        self.single_observation_space = Box(0, _MAX_EXPONENT, (4, 4), np.uint8)
        self.single_action_space = Discrete(4)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._every_env = np.ones(self.num_envs, np.bool_)
        self._record = None if record is None else os.path.abspath(record)
        self._games: _native.Games | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[np.uint8], dict[str, Any]]:
        """Starts every game afresh. Those in play are not recorded."""
        if options and "reset_mask" in options:
            raise ValueError("reset_mask is not supported: each game starts afresh by itself")
        super().reset(seed=seed)
        self._games = _native.Games(self.num_envs, int(self.np_random.integers(1 << 63)), self._record)
        return self._observe(self._games)

    def step(
        self, actions: ArrayLike
    ) -> tuple[NDArray[np.uint8], NDArray[Any], NDArray[Any], NDArray[Any], dict[str, Any]]:
        """Plays an action in each game."""
        if self._games is None:
            raise gymnasium.error.ResetNeeded("call reset before step")
        chosen = integers(actions, "actions")
        if chosen.shape != (self.num_envs,):
            raise ValueError(f"actions must have the shape [{self.num_envs}], not {list(chosen.shape)}")
        rewards, terminated = self._games.step(flat(chosen, np.int64))
        boards, info = self._observe(self._games)
        return boards, rewards, terminated, np.zeros(self.num_envs, np.bool_), info

    def close_extras(self, **kwargs: Any) -> None:
        """Closes the file of recorded games."""
        self._games = None

    def _observe(self, games: _native.Games) -> tuple[NDArray[np.uint8], dict[str, Any]]:
        boards, legal = games.observe()
        info = {"action_mask": legal.reshape(-1, 4), "_action_mask": self._every_env.copy()}
        return boards.reshape(-1, 4, 4), info


class Env(gymnasium.Env[NDArray[np.uint8], Any]):
    """One game, for tools that take no vector environment."""

    def __init__(self, record: Path | None = None) -> None:
        self._vector = VectorEnv(1, record)
        self.observation_space = self._vector.single_observation_space
        self.action_space = self._vector.single_action_space

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[np.uint8], dict[str, Any]]:
        """Starts a new game."""
        super().reset(seed=seed)
        self._vector.np_random = self.np_random
        boards, info = self._vector.reset()
        return boards[0], {"action_mask": info["action_mask"][0]}

    def step(self, action: Any) -> tuple[NDArray[np.uint8], float, bool, bool, dict[str, Any]]:
        """Plays an action."""
        boards, rewards, terminated, _, info = self._vector.step([action])
        legal = info["action_mask"][0]
        return boards[0], float(rewards[0]), bool(terminated[0]), False, {"action_mask": legal}

    def close(self) -> None:
        """Closes the file of recorded games."""
        self._vector.close_extras()


gymnasium.register("tilt2048/2048-v0", f"{__name__}:Env", vector_entry_point=f"{__name__}:VectorEnv")
