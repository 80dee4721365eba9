import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import tilt2048


def first_legal(boards, mask):
    return mask.argmax(axis=1)


@pytest.mark.parametrize("size", [(4, 4), (3, 3), (2, 4), (4, 3)])
def test_every_game_is_played_whole_and_recorded_in_order_whatever_the_batch(size, tmp_path):
    def policy(boards, mask):
        assert 0 < len(boards) <= 9 and boards.shape[1:] == size
        assert np.array_equal(mask, tilt2048.legal_actions(boards))
        return first_legal(boards, mask)

    games = tilt2048.evaluate(policy, 60, seed=3, size=size, batch_size=9, record=tmp_path / "games")
    assert list(games) == ["moves", "idle_moves", "score", "max_tile", "over"] and games["over"].all()
    more = tilt2048.evaluate(first_legal, 99, seed=3, size=size)
    recorded = tilt2048.replay(tmp_path, True)
    for name in ("moves", "score", "max_tile", "over"):
        assert games[name].tolist() == more[name][:60].tolist() == recorded[name].tolist()
    assert not np.array_equal(tilt2048.evaluate(first_legal, 60, seed=4, size=size)["score"], games["score"])


def test_idle_actions_use_no_spawn_and_a_hundred_in_a_row_may_stop_a_game():
    rng = np.random.default_rng(0)

    def dithering(boards, mask):
        return np.where(rng.random(len(mask)) < 0.3, mask.argmin(axis=1), mask.argmax(axis=1))

    slow = tilt2048.evaluate(dithering, 50)
    quick = tilt2048.evaluate(first_legal, 50)
    assert np.array_equal(slow["score"], quick["score"]) and slow["idle_moves"].all()
    stuck = tilt2048.evaluate(lambda boards, mask: [0] * len(boards), 50, on_stuck="stop")
    assert not stuck["over"].any() and (stuck["idle_moves"] == 100).all()
    assert tilt2048.evaluate(first_legal, 0)["score"].shape == (0,)


@pytest.mark.parametrize("batch_size", [1, 7, 4096])
def test_a_stuck_policy_raises_for_its_first_such_game_and_shows_the_board(batch_size, tmp_path):
    def freezes_at_64(boards, mask):
        return np.where(boards.max(axis=(1, 2)) == 6, mask.argmin(axis=1), mask.argmax(axis=1))

    arguments = {"policy": freezes_at_64, "games": 50, "seed": 1, "size": (3, 3)}
    over = tilt2048.evaluate(**arguments, record=tmp_path / "all", on_stuck="stop")["over"]
    first = int(over.argmin())
    assert first > 0
    with pytest.raises(tilt2048.StuckPolicyError, match=rf"(?s)game {first + 1}:.*\| +64 \|") as caught:
        tilt2048.evaluate(**arguments, batch_size=batch_size, record=tmp_path / "some")
    error = pickle.loads(pickle.dumps(caught.value))
    assert error.game == first + 1
    assert np.array_equal(error.board, tilt2048.replay(tmp_path / "all", boards=True)["board"][first])
    assert tilt2048.replay(tmp_path / "some")["over"].tolist() == [True] * first


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"policy": 3}, "policy"),
        ({"policy": lambda boards, mask: 0}, r"shape \[5\]"),
        ({"policy": lambda boards, mask: mask.argmax(axis=1) + 4}, "action"),
        ({"games": -1}, "games"),
        ({"games": 2.5}, "games"),
        ({"seed": -1}, "seed"),
        ({"size": 3}, "size"),
        ({"size": (5, 5)}, "size"),
        ({"batch_size": 0}, "batch_size"),
        ({"record": 1}, "record"),
        ({"on_stuck": "ignore"}, "on_stuck"),
    ],
)
def test_wrong_arguments_are_named(arguments, words):
    with pytest.raises(ValueError, match=words):
        tilt2048.evaluate(**{"policy": first_legal, "games": 5} | arguments)


def test_the_example_learns(tmp_path):
    example = Path(__file__).parents[1] / "examples" / "ntuple.py"
    subprocess.run([sys.executable, example, "--seconds", "3", "--folder", tmp_path], check=True)
    before, after = (tilt2048.replay(tmp_path / f"{name}.txt", True) for name in ("untrained", "trained"))
    assert after["over"].all() and after["score"].mean() > before["score"].mean()
