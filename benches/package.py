"""Times the installed package: ``python benches/package.py``. docs/performance.md has the figures."""

import itertools
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import tilt2048
from tilt2048.gym import VectorEnv

MOVES = 10_000_000
GAMES = 4096


def write_corpus(path: Path) -> None:
    """Random play, which gives games of about 120 moves."""
    env = VectorEnv(GAMES, record=path)
    rng = np.random.default_rng(0)
    info = env.reset(seed=0)[1]
    for _ in range(MOVES // GAMES + 100):
        info = env.step((rng.random((GAMES, 4)) * info["action_mask"]).argmax(axis=1))[4]
    env.close()


def time_transitions(path: Path) -> None:
    ratios = []
    for _ in range(7):
        start = time.perf_counter()
        columns = tilt2048.transitions(path)
        read = time.perf_counter()
        copies = [column.copy() for column in columns.values()]
        ratios.append((read - start) / (time.perf_counter() - read))
        moves = len(columns["action"])
        del columns, copies
    assert moves == tilt2048.replay(path)["moves"].sum()
    print(f"transitions: {moves:,} moves in {statistics.median(ratios):.2f} times the time to copy them")


def iterate(path: Path, times: int) -> None:
    moves = sum(len(batch["action"]) for batch in tilt2048.iter_transitions([path] * times))
    peak_mib = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // (
        1 << 20 if sys.platform == "darwin" else 1024
    )
    print(f"iter_transitions: {moves:,} moves with a peak of {peak_mib} MiB")


def time_steps() -> None:
    actions = np.random.default_rng(0).integers(4, size=(1000, GAMES))

    def step() -> int:
        env = VectorEnv(GAMES)
        env.reset(seed=0)
        for row in actions:
            terminated = env.step(row)[2]
        assert terminated.any()
        return actions.size

    def evaluate() -> int:
        rows = itertools.cycle(actions)
        games = tilt2048.evaluate(lambda boards, mask: next(rows)[: len(boards)], 10 * GAMES)
        assert games["over"].all()
        return int((games["moves"] + games["idle_moves"]).sum())

    works: dict[str, Callable[[], int]] = {"VectorEnv.step": step, "evaluate": evaluate}
    rates: dict[str, list[float]] = {name: [] for name in works}
    for name, work in 9 * list(works.items()):
        start = time.perf_counter()
        rates[name].append(work() / (time.perf_counter() - start))
    for name, each in rates.items():
        print(f"{name}: {statistics.median(each) / 1e6:.1f} million steps a second")


def main() -> None:
    if sys.argv[1:]:
        return iterate(Path(sys.argv[1]), int(sys.argv[2]))
    time_steps()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "games.txt"
        write_corpus(path)
        # Each in a process of its own, which starts from this one's peak, so before that grows.
        for times in (1, 10):
            subprocess.run([sys.executable, __file__, path, str(times)], check=True)
        time_transitions(path)


if __name__ == "__main__":
    main()
