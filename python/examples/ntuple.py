"""Learns 2048 from nothing, in NumPy: ``python python/examples/ntuple.py [--seconds 60] [--folder games]``.

This is TD(0) on afterstates with an n-tuple network, after Szubert and Jaśkowski, "Temporal Difference
Learning of N-Tuple Networks for the Game 2048" (2014). An afterstate is a board after its slide and before
its spawn.
"""

import argparse
import time
from pathlib import Path
from typing import Any

import numpy as np
import tilt2048
from numpy.typing import NDArray
from tilt2048.gym import VectorEnv

Boards = NDArray[np.uint8]

# An outer row, an inner row and three squares, each at all eight of its symmetric places.
PATTERNS = [[0, 1, 2, 3], [4, 5, 6, 7], [0, 1, 4, 5], [1, 2, 5, 6], [5, 6, 9, 10]]
PLACES = tilt2048.symmetries(np.arange(16).reshape(4, 4)).reshape(8, 16)[:, PATTERNS].reshape(-1, 4)
TABLE = 16**4
GAMES = 128
RATE = 0.1


class Network:
    """A board's value is the sum of one weight for the tiles at each place."""

    def __init__(self) -> None:
        self.weights = np.zeros(len(PATTERNS) * TABLE, np.float32)
        self.tables = np.tile(np.arange(len(PATTERNS), dtype=np.int32) * TABLE, 8)[:, None]

    def features(self, boards: Boards) -> NDArray[np.int32]:
        """``[places, boards]``: the weights that each board uses."""
        a, b, c, d = np.minimum(boards.reshape(-1, 16).T, 15).astype(np.int32)[PLACES.T]
        features: NDArray[np.int32] = self.tables + (a << 12 | b << 8 | c << 4 | d)
        return features

    def look_ahead(
        self, boards: Boards, mask: NDArray[Any]
    ) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
        """The best action on each board, its worth, and the features of its afterstate."""
        afterstates, rewards = tilt2048.slide(boards[:, None], np.arange(4))
        features = self.features(afterstates).reshape(len(PLACES), -1, 4)
        worth = np.where(mask, rewards + self.weights[features].sum(axis=0), -np.inf)
        games = np.arange(len(boards))
        actions = worth.argmax(axis=1)
        return actions, np.where(mask.any(axis=1), worth[games, actions], 0), features[:, games, actions]

    def policy(self, boards: Boards, mask: NDArray[np.bool_]) -> NDArray[Any]:
        return self.look_ahead(boards, mask)[0]

    def train(self, seconds: float) -> None:
        env = VectorEnv(GAMES)
        end = time.monotonic() + seconds
        boards, info = env.reset(seed=0)
        actions, _, features = self.look_ahead(boards, info["action_mask"])
        while time.monotonic() < end:
            # The step after a game's end only starts the next one, and teaches nothing.
            was_in_play = info["action_mask"].any(axis=1)
            boards, _, _, _, info = env.step(actions)
            actions, worth, next_features = self.look_ahead(boards, info["action_mask"])
            errors = was_in_play * (worth - self.weights[features].sum(axis=0))
            # Of the games that share a weight, only one changes it. Their sum would overshoot.
            self.weights[features] += RATE / len(PLACES) * errors
            features = next_features


def main() -> None:
    parser = argparse.ArgumentParser(description="Learns 2048 with an n-tuple network.")
    parser.add_argument("--seconds", type=float, default=60, help="how long to train")
    parser.add_argument("--folder", type=Path, default=Path("games"), help="where to record the games")
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    network = Network()
    for name, seconds in [("untrained", 0), ("trained", args.seconds)]:
        network.train(seconds)
        record = args.folder / f"{name}.txt"
        record.unlink(missing_ok=True)
        games = tilt2048.evaluate(network.policy, 500, seed=1, record=record)
        mean = games["score"].mean()
        won = (games["max_tile"] >= 2048).mean()
        print(f"{name}: mean score {mean:,.0f}, 2048 in {won:.0%}")
    print(f"Compare them with: tilt2048 stats --by file {args.folder}")


if __name__ == "__main__":
    main()
