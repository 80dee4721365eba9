import pickle

import numpy as np
import pytest
import tilt2048

EDGE = np.array([[0, 0, 0, 0], [1, 0, 0, 0], [3, 2, 1, 0], [10, 9, 8, 7]])


def test_values_are_nan_exactly_for_idle_actions_in_any_number_of_boards():
    boards = tilt2048.transitions("engine/examples/logs/ann.txt")["board"]
    player = tilt2048.Player()
    values = player.values(boards)
    assert np.array_equal(~np.isnan(values), tilt2048.legal_actions(boards))
    assert np.array_equal(player.values(boards[-1]), values[-1], equal_nan=True)
    assert player.values(boards[:0]).shape == (0, 4)


def test_it_is_a_policy_and_obeys_a_mask():
    player = tilt2048.Player()
    games = tilt2048.evaluate(player, 8, seed=3)
    assert games["over"].all() and games["score"].mean() > 50_000
    assert player(EDGE) != 0
    assert player(EDGE, [True, False, False, False]) == 0


def test_a_copy_gives_the_same_values():
    player = tilt2048.Player(ply=2)
    assert np.array_equal(
        pickle.loads(pickle.dumps(player)).values(EDGE), player.values(EDGE), equal_nan=True
    )


def test_bad_arguments_are_named(tmp_path):
    (tmp_path / "bad.w").write_bytes(b"hello, world")
    with pytest.raises(ValueError, match="bad.w"):
        tilt2048.Player(tmp_path / "bad.w")
    with pytest.raises(FileNotFoundError):
        tilt2048.Player(tmp_path / "missing.w")
    with pytest.raises(ValueError, match="ply"):
        tilt2048.Player(ply=0)
    with pytest.raises(ValueError, match="4, 4"):
        tilt2048.Player().values(np.zeros((3, 3), int))
