import gymnasium
import numpy as np
import pytest
import tilt2048
from gymnasium.utils.env_checker import check_env
from gymnasium.wrappers import vector
from tilt2048.gym import VectorEnv

ACTIONS = np.random.default_rng(0).integers(4, size=(500, 33))


def test_gymnasiums_checker_passes():
    env = gymnasium.make("tilt2048/2048-v0")
    check_env(env.unwrapped)
    assert np.count_nonzero(env.reset(seed=1)[0]) == 2


def test_recorded_episodes_verify_with_the_returns_that_the_wrappers_saw(tmp_path):
    env = gymnasium.make_vec("tilt2048/2048-v0", 33, record=tmp_path / "games.txt")
    assert isinstance(env.unwrapped, VectorEnv)
    env = vector.DictInfoToList(vector.FlattenObservation(vector.RecordEpisodeStatistics(env)))
    env.reset(seed=2)
    infos = [info for actions in ACTIONS for info in env.step(actions)[4]]
    env.close()
    games = tilt2048.replay(tmp_path / "games.txt", strict=True)
    assert len(games["over"]) > 50 and games["over"].all()
    assert games["score"].tolist() == [info["episode"]["r"] for info in infos if "episode" in info]


def test_one_seed_gives_one_run_whose_arrays_never_change():
    def run(seed, keep):
        env = VectorEnv(33)
        env.reset(seed=seed)
        steps = (env.step(actions) for actions in ACTIONS)
        return [[keep(array) for array in (*step[:4], step[4]["action_mask"])] for step in steps]

    kept = run(1, np.asarray)
    np.testing.assert_equal(kept, run(1, np.copy))
    assert not np.array_equal(kept[9][0], run(2, np.copy)[9][0])
    for boards, _, terminated, _, mask in kept:
        assert np.array_equal(mask, tilt2048.legal_actions(boards))
        assert np.array_equal(terminated, ~mask.any(axis=1))


def test_wrong_calls_are_named_and_change_nothing():
    env, twin = VectorEnv(2), VectorEnv(2)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step([0, 0])
    env.reset(seed=1)
    twin.reset(seed=1)
    for actions, words in [([0], r"\[2\]"), ([0, 7], "action 7"), ([0.5, 1], "integers")]:
        with pytest.raises(ValueError, match=words):
            env.step(actions)
    assert np.array_equal(env.step([2, 3])[0], twin.step([2, 3])[0])
