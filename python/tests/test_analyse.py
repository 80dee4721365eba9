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
