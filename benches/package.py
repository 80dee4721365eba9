"""Times the installed package: ``python benches/package.py``. docs/performance.md has the figures."""

import itertools
import resource
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import tilt2048
from tilt2048.gym import Env, VectorEnv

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


def seconds(call: Callable[[], object]) -> float:
    timer = timeit.Timer(call)
    number = max(1, int(0.02 / timer.timeit(1)))
    return min(timer.repeat(5, number)) / number


def time_boards(path: Path) -> None:
    """Each call on one board beside ``np.add`` of it, and on a million beside a copy of them."""
    steps = next(tilt2048.iter_transitions(path, batch_size=1_000_000))
    player, ways = tilt2048.Player(ply=1), np.arange(4)
    calls: dict[str, Callable[[Any, Any], object]] = {
        "slide": tilt2048.slide,
        "slide four ways": lambda boards, _: tilt2048.slide(boards[..., None, :, :], ways),
        "legal_actions": lambda boards, _: tilt2048.legal_actions(boards),
        "symmetries": tilt2048.symmetries,
        "spawns": lambda boards, _: tilt2048.spawns(boards.reshape(-1, 4, 4)),
        "mask_classes": lambda boards, _: tilt2048.mask_classes(boards),
        "Player.values at 1 ply": lambda boards, _: player.values(boards),
    }
    boards, actions = steps["board"], steps["action"]
    board, action = boards[50], int(actions[50])
    assert (tilt2048.slide(boards, actions)[1] == steps["reward"]).all()
    assert tilt2048.legal_actions(boards)[np.arange(len(boards)), actions].all()
    add, copy = seconds(partial(np.add, board, board)), seconds(boards.copy)
    for name, call in calls.items():
        one, all_ = seconds(partial(call, board, action)), seconds(partial(call, boards, actions))
        print(f"{name}: {1e6 * one:.1f} us ({one / add:.0f} adds)", end=", ")
        print(f"{1e3 * all_:.0f} ms ({all_ / copy:.0f} copies)")
    env, turns = Env(), itertools.cycle(range(4))
    env.reset(seed=0)
    step = seconds(lambda: env.step(next(turns))[2] and env.reset())
    print(f"Env.step: {1e6 * step:.1f} us ({step / add:.0f} adds)")


def time_reading(path: Path) -> None:
    """Each call that reads games, on a game of one move and on the corpus."""
    tiny = b"2 2 0 0 0 0 0 0 0 0 0 0 0 0 0 0 a 16 2"
    for call in (tilt2048.replay, tilt2048.stats, tilt2048.audit, tilt2048.transitions):
        one, all_ = seconds(partial(call, tiny)), seconds(partial(call, path))
        print(f"{call.__name__}: {1e6 * one:.0f} us for one move, {1e3 * all_:.0f} ms for the corpus")


def iterate(path: Path, times: int) -> None:
    moves = sum(len(batch["action"]) for batch in tilt2048.iter_transitions([path] * times))
    peak_mib = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // (
        1 << 20 if sys.platform == "darwin" else 1024
    )
    print(f"iter_transitions: {moves:,} moves with a peak of {peak_mib} MiB")


def time_steps() -> None:
    actions = np.random.default_rng(0).integers(4, size=(1000, GAMES))

    def step(one_hot: bool = False) -> int:
        env = VectorEnv(GAMES, one_hot=one_hot)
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

    works: dict[str, Callable[[], int]] = {
        "VectorEnv.step": step,
        "VectorEnv.step, one-hot": partial(step, True),
        "evaluate": evaluate,
    }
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
        time_reading(path)
        time_boards(path)


if __name__ == "__main__":
    main()
