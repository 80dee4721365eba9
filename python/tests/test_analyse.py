import numpy as np
import pytest
import tilt2048


def test_the_values_of_a_board_are_in_the_order_of_the_actions():
    board = np.array([[4, 3], [0, 2]])
    trace = tilt2048.analyse(board, depth=1)
    assert np.array_equal(np.isnan(trace["values"][0]), ~tilt2048.legal_actions(board))
    # Down leaves the free cell beside the 8 and the 16, and left beside the 8 and the 4.
    assert trace["values"][0, 2:] == pytest.approx([0, 0.1])
    assert trace["played"].tolist() == [-1] and np.isnan(trace["loss"]).all()


def test_a_trace_has_each_step_and_each_last_board(tmp_path):
    tilt2048.evaluate(lambda boards, mask: mask.argmax(axis=1), 300, size=(2, 2), record=tmp_path / "games")
    trace = tilt2048.analyse(tmp_path)
    steps = tilt2048.transitions(tmp_path)
    moves = trace["played"] >= 0
    for own, name in [("board", "board"), ("played", "action"), ("episode", "episode")]:
        assert np.array_equal(trace[own][moves], steps[name])
    values = trace["values"][moves]
    assert np.allclose(
        trace["loss"][moves], np.nanmax(values, axis=1) - values[range(len(values)), steps["action"]]
    )
    assert np.nanmax(trace["values"][trace["move"] == 1], axis=1).mean() == pytest.approx(66.96, abs=1)
    assert 0 < np.nanmax(tilt2048.analyse(tmp_path, goal=32)["values"][0]) < 0.2


def test_what_cannot_be_analysed_is_refused_or_skipped():
    good = b"2 2 0 0 0 0 0 0 0 0 0 0 0 0 0 0 a 2 2\n"
    bad = good.replace(b"a 2", b"a 1")
    with pytest.raises(tilt2048.ReplayError, match="taken"):
        tilt2048.analyse(bad + good)
    with pytest.warns(tilt2048.ReplayWarning):
        assert tilt2048.analyse(bad + good, errors="skip")["move"].tolist() == [1, 2]
    for options in [{"depth": 13}, {"depth": 0}, {"goal": 3}, {"goal": 8, "depth": 1}]:
        with pytest.raises(ValueError, match="depth|goal"):
            tilt2048.analyse(good, **options)
    with pytest.raises(ValueError, match="5x5"):
        tilt2048.analyse(np.eye(5, dtype=int))
    with pytest.raises(MemoryError):
        tilt2048.analyse(np.eye(3, dtype=int), max_memory=1000)


BLUNDER = b"0 0 0 0 2 0 0 0 8 4 2 0 1024 512 256 128 w 13 2\n"


def test_a_4x4_board_has_the_values_of_the_player():
    for options, ply in [({}, 2), ({"ply": 1}, 1)]:
        trace = tilt2048.analyse(BLUNDER, **options)
        assert np.array_equal(
            trace["values"], tilt2048.Player(ply=ply).values(trace["board"]), equal_nan=True
        )
    assert trace["decision"].all() and not tilt2048.analyse(BLUNDER, depth=2)["decision"].any()
    with pytest.raises(tilt2048.ReplayError, match="nine cells"):
        tilt2048.analyse(BLUNDER, goal=2048)
    with pytest.raises(ValueError, match="only one"):
        tilt2048.analyse(BLUNDER, ply=1, depth=2)
    with pytest.raises(FileNotFoundError):
        tilt2048.analyse(BLUNDER, weights="missing.w")


def test_mistakes_are_those_that_rollouts_confirm():
    found = tilt2048.mistakes(BLUNDER.replace(b"w 13", b"d 1") + BLUNDER)
    rows = [found[name].tolist() for name in ("episode", "move", "played", "best", "grade")]
    assert rows == [[1], [1], [0], [1], ["mistake"]]
    assert 0.1 <= found["share"][0] < 0.3
    assert all(len(column) == 0 for column in tilt2048.mistakes(BLUNDER, depth=2).values())
