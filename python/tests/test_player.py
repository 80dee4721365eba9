import copy
import pickle
import struct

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


def test_a_certain_end_is_worth_its_score_and_is_not_chosen():
    late = np.array([[1, 2, 3, 1], [3, 6, 7, 8], [3, 9, 11, 12], [5, 10, 13, 14]])
    for ply in (1, 2, 3):
        player = tilt2048.Player(ply=ply)
        assert player.values(late)[0] == 16 < player.values(late)[2]
        assert player(late, [[True] * 4, [True, False, False, False]]).tolist() == [2, 0]
    larger = np.where(late == 14, 15, late)
    assert player.downgrades([larger, late]).tolist() == [True, False]
    assert tilt2048.analyse(larger)["downgraded"].tolist() == [True]


def test_twin_patterns_need_the_word_that_they_share_symmetries(tmp_path):
    path = tmp_path / "twins.w"
    tables = [struct.pack("<BIIHQ16fH", 4, cell, 1, 4, 16, *[1.0] * 16, 0) for cell in (0, 3)]
    path.write_bytes(struct.pack("<BI", 0, 2) + b"".join(tables))
    with pytest.raises(ValueError, match="shared_symmetries"):
        tilt2048.Player(path)
    player = pickle.loads(pickle.dumps(tilt2048.Player(path, shared_symmetries=True)))
    assert player.values(EDGE)[0] == 17
    assert tilt2048.analyse(EDGE, weights=path, ply=1, shared_symmetries=True)["values"][0, 0] == 17


def test_a_copy_gives_the_same_values():
    player = tilt2048.Player(ply=2)
    assert np.array_equal(
        pickle.loads(pickle.dumps(player)).values(EDGE), player.values(EDGE), equal_nan=True
    )


def save_network(path, weight):
    """Writes one table for the pattern 01, whose weights are all the same."""
    path.write_bytes(struct.pack("<BIBIIHQ256fH", 0, 1, 4, 0x01, 2, 4, 256, *[weight] * 256, 0))


def test_a_copy_or_a_pickle_keeps_its_network_when_the_file_changes(tmp_path):
    path = tmp_path / "net.w"
    save_network(path, 1000.1)
    player = tilt2048.Player(path, ply=2)
    stored = [pickle.dumps(player, protocol) for protocol in (0, pickle.HIGHEST_PROTOCOL)]
    save_network(path, 5.0)
    assert np.nanmax(tilt2048.Player(path, ply=2).values(EDGE)) < np.nanmin(player.values(EDGE))
    twins = [copy.copy(player), copy.deepcopy(player)]
    path.unlink()
    for twin in [*twins, *map(pickle.loads, stored)]:
        assert np.array_equal(twin.values(EDGE), player.values(EDGE), equal_nan=True)
        assert repr(twin) == repr(player)


def test_a_player_pickled_by_the_second_release_loads():
    stored = b"ctilt2048._player\nPlayer\n(NI2\ntR."
    assert repr(pickle.loads(stored)) == "Player(weights=None, ply=2)"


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


def test_a_small_board_is_played_by_the_values_of_analysis():
    player = pickle.loads(pickle.dumps(tilt2048.Player(size=(2, 3))))
    board = np.array([[4, 3, 0], [0, 2, 1]])
    exact = tilt2048.analyse(board)["values"][0]
    assert np.allclose(player.values(board), exact, equal_nan=True) and player(board) == np.nanargmax(exact)
    assert tilt2048.evaluate(player, 500)["score"].mean() == pytest.approx(480, abs=25)
    for call in (
        lambda: player(EDGE),
        lambda: player.slid_values(board),
        lambda: tilt2048.Player(size=(3, 4)),
    ):
        with pytest.raises(ValueError):
            call()


def test_games_from_a_start_do_not_depend_on_the_batch(tmp_path):
    start = np.array([[5, 5, 0], [0, 0, 1]])
    player = tilt2048.Player(size=(2, 3))
    few = tilt2048.evaluate(player, 9, start=start, batch_size=2)
    assert np.array_equal(few["score"], tilt2048.evaluate(player, 9, start=start)["score"])
    tilt2048.evaluate(lambda _, mask: mask.argmax(1), 9, start=EDGE, batch_size=2, record=tmp_path / "games")
    steps = tilt2048.transitions(tmp_path / "games")
    assert (steps["board"][np.unique(steps["episode"], return_index=True)[1]] == EDGE).all()
    with pytest.raises(ValueError):
        tilt2048.evaluate(player, 1, start=start, record=tmp_path / "small")
    assert not (tmp_path / "small").exists()
    for bad in ([[1, 2], [2, 1]], [start, start]):
        with pytest.raises(ValueError):
            tilt2048.evaluate(player, 1, start=bad)
