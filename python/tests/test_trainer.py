import _thread
import threading

import numpy as np
import pytest
import tilt2048

BOARD = np.array([[0, 0, 0, 0], [1, 0, 0, 0], [3, 2, 1, 0], [7, 6, 5, 4]])


def test_a_player_keeps_the_network_that_was_saved_with_it(tmp_path):
    trainer = tilt2048.Trainer("0123,4567", seed=3, threads=1)
    early, late = trainer.train(20_000), trainer.train(200_000)
    assert late["moves"] == 220_000 and early["mean_score"] < late["mean_score_low"] < late["mean_score_high"]
    assert list(late["reach_rate"]) == [2048, 4096, 8192, 16384, 32768]
    player = trainer.player(ply=2)
    trainer.save(tmp_path / "net.w.gz")
    trainer.train(20_000)
    saved = tilt2048.Player(tmp_path / "net.w.gz", ply=2)
    assert np.array_equal(player.values(BOARD), saved.values(BOARD), equal_nan=True)
    assert player.slid_values(BOARD) != trainer.player().slid_values(BOARD)
    resumed = tilt2048.Trainer(weights=tmp_path / "net.w.gz")
    assert resumed.player().slid_values(BOARD) == player.slid_values(BOARD)
    trainer.save(tmp_path / "small.dense", pack=5000)
    assert (tmp_path / "small.dense").stat().st_size <= 5000


def test_a_value_at_one_ply_is_the_reward_and_the_slid_value():
    player = tilt2048.Trainer("01", first_value=800).player()
    slid, reward = tilt2048.slide(BOARD, 1)
    assert player.slid_values([slid, slid]).tolist() == [800, 800]
    assert player.values(BOARD)[1] == reward + 800 + 1
    with pytest.raises(ValueError, match="up to 15"):
        player.slid_values(BOARD * 3)


def test_ctrl_c_leaves_a_trainer_that_goes_on():
    trainer = tilt2048.Trainer("01", threads=1)
    threading.Timer(0.05, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        trainer.train(10**12)
    assert 10 <= trainer.train(10)["moves"] < 10**12


def test_diverged_weights_are_not_given_out(tmp_path):
    trainer = tilt2048.Trainer("01,12", coherence=False, rate=1, threads=1)
    for call in (lambda: trainer.train(10**6), trainer.player, lambda: trainer.save(tmp_path / "net.w")):
        with pytest.raises(RuntimeError, match="diverged"):
            call()
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "options", [{"network": "0120"}, {"network": "01,04"}, {"rate": 2}, {"network": "01", "weights": "a.w"}]
)
def test_bad_options_are_refused(options):
    with pytest.raises(ValueError):
        tilt2048.Trainer(**options)
