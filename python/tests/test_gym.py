import copy
import gc
import pickle
import sys

import gymnasium
import numpy as np
import pytest
import tilt2048
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers import vector
from tilt2048.gym import Env, VectorEnv

ACTIONS = np.random.default_rng(0).integers(4, size=(500, 33))


@pytest.mark.parametrize(("mode", "size"), [(None, (4, 4)), ("ansi", (2, 3)), ("rgb_array", (3, 3))])
def test_gymnasiums_checker_passes(mode, size):
    env = gymnasium.make("tilt2048/2048-v1", render_mode=mode, size=size)
    check_env(env.unwrapped)
    board, info = env.reset(seed=1)
    assert board.shape == size and np.count_nonzero(board) == 2
    assert info["action_mask"].dtype == np.int8
    assert np.array_equal(env.get_wrapper_attr("action_masks")(), info["action_mask"])


def test_a_board_is_rendered_with_its_tiles():
    def render(mode, board):
        env = gymnasium.make("tilt2048/2048-v1", render_mode=mode, size=(2, 3))
        env.reset(options={"board": board})
        return env.render()

    assert render("ansi", [[1, 0, 11], [0, 0, 0]]).splitlines()[1] == "|    2 |      | 2048 |"
    pictures = [render("rgb_array", [[exponent, 1, 0], [0, 0, 0]]) for exponent in range(18)]
    assert pictures[0].shape == (192, 288, 3) and len({one.tobytes() for one in pictures}) == 18


def test_an_idle_game_is_truncated_and_every_game_that_has_a_step_is_recorded(tmp_path):
    start = np.zeros((3, 4, 4), int)
    start[0, 0, 0] = start[1:, 3, 3] = 1
    env = VectorEnv(3, tmp_path / "games.txt")
    env.reset(seed=0, options={"board": start})
    truncated = np.array([env.step([0, 0, 1 + turn % 4 // 2 * 2])[3] for turn in range(100)])
    assert np.flatnonzero(truncated[:, 0]).tolist() == [99]
    assert np.count_nonzero(env.step([0, 0, 0])[0][0]) == 2
    env.reset(options={"board": start[1]})
    env.step([0, 0, 1])
    env.close()
    assert tilt2048.replay(tmp_path / "games.txt", strict=True)["error"].tolist() == [None] * 4


@pytest.mark.parametrize("twin_of", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_goes_on_alike_past_a_limit_on_steps_and_records_nothing(twin_of, tmp_path):
    env = gymnasium.make_vec("tilt2048/2048-v1", 33, size=(2, 3), max_episode_steps=20, record=tmp_path / "a")
    env.reset(seed=5)
    truncated = np.array([env.step(actions)[3] for actions in ACTIONS[:20]])
    assert truncated[19].any() and not truncated[:19].any()
    twin = twin_of(env)
    for actions in ACTIONS[20:90]:
        np.testing.assert_equal(twin.step(actions), env.step(actions))
    np.testing.assert_equal(twin.reset(), env.reset())
    size = (tmp_path / "a").stat().st_size
    twin.step(ACTIONS[0])
    twin.close()
    assert (tmp_path / "a").stat().st_size == size > 0


def test_an_environment_pickled_by_the_first_release_goes_on():
    boards = np.array([[[1, 2], [0, 0]], [[3, 4], [0, 0]], [[5, 6], [0, 0]]], np.uint8)
    ended = 2**32 - 1
    state = VectorEnv(3, size=(2, 2), max_episode_steps=10).__getstate__()
    del state["_is_one_hot"], state["_finalizer"]
    env = VectorEnv.__new__(VectorEnv)
    env.__setstate__(state | {"_is_v1": True, "_games": (boards, (77, [3, 9, ended], [0, 2, ended]))})
    after, _, _, truncated, _ = env.step([2, 2, 2])
    assert after[:2, 1].tolist() == [[1, 2], [3, 4]] and after[2].max() <= 2
    assert truncated.tolist() == [False, True, False]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"bored": 1}, "bored"),
        ({"board": np.ones((3, 3), int)}, "shape"),
        ({"board": np.zeros((4, 4), int)}, "empty or over"),
        ({"board": np.full((4, 4), 17)}, "add up"),
    ],
)
def test_a_wrong_option_is_named(options, words):
    with pytest.raises(ValueError, match=words):
        gymnasium.make("tilt2048/2048-v1").reset(options=options)


def test_recorded_episodes_verify_with_the_returns_that_the_wrappers_saw(tmp_path):
    env = gymnasium.make_vec("tilt2048/2048-v1", 33, record=tmp_path / "games.txt")
    assert isinstance(env.unwrapped, VectorEnv)
    env = vector.FlattenObservation(vector.RecordEpisodeStatistics(env))
    env.reset(seed=2)
    infos = [env.step(actions)[4] for actions in ACTIONS]
    games = tilt2048.replay(tmp_path / "games.txt", strict=True)
    env.close()
    assert len(games["over"]) > 50 and games["over"].all()
    returns = [info["episode"]["r"][info["_episode"]] for info in infos if "episode" in info]
    assert games["score"].tolist() == np.concatenate(returns).tolist()


def test_a_wrapper_can_split_the_info_by_game():
    boards, infos = vector.DictInfoToList(VectorEnv(3)).reset(seed=0)
    assert np.array_equal([info["action_mask"] for info in infos], tilt2048.legal_actions(boards))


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
    env = VectorEnv(2)
    twin = VectorEnv(2)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step([0, 0])
    env.reset(seed=1)
    twin.reset(seed=1)
    for actions, words in [([0], r"\[2\]"), ([0, 7], "action 7"), ([0.5, 1], "integers")]:
        with pytest.raises(ValueError, match=words):
            env.step(actions)
    assert np.array_equal(env.step([2, 3])[0], twin.step([2, 3])[0])


@pytest.mark.parametrize("mode", ["vector_entry_point", "sync"])
def test_minus_one_is_no_limit_on_steps(mode):
    env = gymnasium.make_vec("tilt2048/2048-v1", 33, vectorization_mode=mode, max_episode_steps=-1)
    env.reset(seed=0)
    assert not any(env.step(actions)[3].any() for actions in ACTIONS[:30])


def test_an_environment_that_could_not_be_made_is_collected_quietly(monkeypatch):
    complaints = []
    monkeypatch.setattr(sys, "unraisablehook", complaints.append)
    with pytest.raises(ValueError, match="max_episode_steps"):
        VectorEnv(2, max_episode_steps=-2)
    gc.collect()
    assert not complaints


def test_an_environment_deals_the_games_of_evaluate():
    expected = tilt2048.evaluate(lambda _, mask: mask.argmax(axis=1), 12, seed=5, size=(3, 3))["score"]
    env = Env(size=(3, 3))
    for game, score in enumerate(expected):
        info = env.reset(seed=None if game else 5)[1]
        while info["action_mask"].any():
            _, reward, _, _, info = env.step(info["action_mask"].argmax())
            score -= reward
        assert score == 0

    envs = VectorEnv(4, size=(3, 3))
    info = envs.reset(seed=5)[1]
    scores = [[0] for _ in range(4)]
    while min(map(len, scores)) <= 3:
        _, rewards, terminated, _, info = envs.step(info["action_mask"].argmax(axis=1))
        for slot in range(4):
            scores[slot][-1] += rewards[slot]
            scores[slot] += [0] * int(terminated[slot])
    assert [scores[game % 4][game // 4] for game in range(12)] == expected.tolist()


def test_the_score_is_the_sum_of_a_games_rewards():
    envs = VectorEnv(33, size=(2, 3), max_episode_steps=25)
    expected = envs.reset(seed=0)[1]["score"]
    ended = np.ones(33, bool)
    for actions in ACTIONS[:100]:
        _, rewards, terminated, truncated, info = envs.step(actions)
        expected = np.where(ended, 0, expected) + rewards
        ended = terminated | truncated
        assert np.array_equal(info["score"], expected)
    env = Env()
    assert env.reset(options={"board": [[1, 1, 2, 2]] + [[0] * 4] * 3})[1]["score"] == 0
    assert env.step(3)[4]["score"] == 12


def test_a_one_hot_observation_marks_each_cells_exponent():
    check_env(gymnasium.make("tilt2048/2048-v1", one_hot=True, render_mode="ansi").unwrapped)
    plain = VectorEnv(33, size=(3, 4))
    env = VectorEnv(33, size=(3, 4), one_hot=True)
    plain.reset(seed=1)
    env.reset(seed=1)
    for actions in ACTIONS[:50]:
        env = copy.deepcopy(env)
        observation = env.step(actions)[0]
        assert observation in env.observation_space
        assert np.array_equal(observation, plain.step(actions)[0][..., None] == np.arange(18))


@pytest.mark.parametrize(("actions", "end"), [([0, 1, 2, 3], (True, False)), ([0], (False, True))])
def test_a_single_game_that_has_ended_waits_for_a_reset(actions, end):
    env = Env(size=(3, 3))
    env.reset(seed=1)
    ends = (env.step(action)[2:4] for action in actions * 1000)
    assert next(filter(any, ends)) == end
    for ended in env, pickle.loads(pickle.dumps(env)):
        with pytest.raises(gymnasium.error.ResetNeeded, match="has ended"):
            ended.step(0)
        assert np.array_equal(ended.reset()[0], VectorEnv(2, size=(3, 3)).reset(seed=1)[0][1])
        ended.step(0)


@pytest.mark.parametrize("listed", [list, tuple, lambda seeds: np.array(seeds, np.uint64)])
def test_with_a_list_of_seeds_each_slot_is_a_single_environment(listed):
    seeds = [7, 2**64 - 1, 7]
    env = VectorEnv(3, size=(2, 3))
    singles = gymnasium.vector.SyncVectorEnv([lambda: Env(size=(2, 3))] * 3)
    assert np.array_equal(env.reset(seed=listed(seeds))[0], singles.reset(seed=seeds)[0])
    for again in None, [None, 4, None], [None] * 3:
        for actions in ACTIONS[:200, :3]:
            np.testing.assert_equal(env.step(actions)[:4], singles.step(actions)[:4])
        env = pickle.loads(pickle.dumps(env))
        assert np.array_equal(env.reset(seed=again)[0], singles.reset(seed=again)[0])
    assert np.array_equal(VectorEnv(2).reset(seed=[None, 3])[0][1], Env().reset(seed=3)[0])


@pytest.mark.parametrize(
    ("seeds", "words"), [([1], "length 2"), ([1, -1], "at least 0"), ([1, 0.5], "whole")]
)
def test_a_wrong_list_of_seeds_is_named(seeds, words):
    with pytest.raises(ValueError, match=words):
        VectorEnv(2).reset(seed=seeds)


def test_the_default_autoreset_mode_may_be_named_and_another_is_sent_to_gymnasium():
    for mode in AutoresetMode.NEXT_STEP, "NextStep":
        env = gymnasium.make_vec("tilt2048/2048-v1", 2, autoreset_mode=mode)
        assert env.metadata["autoreset_mode"] == AutoresetMode.NEXT_STEP
    other = {"autoreset_mode": AutoresetMode.SAME_STEP}
    with pytest.raises(ValueError, match="sync"):
        gymnasium.make_vec("tilt2048/2048-v1", 2, **other)
    env = gymnasium.make_vec("tilt2048/2048-v1", 2, "sync", vector_kwargs=other, size=(2, 2))
    env.reset(seed=0)
    assert sum("final_obs" in env.step(actions)[4] for actions in ACTIONS[:, :2]) > 2


def test_a_numpy_integer_is_a_seed():
    envs = [gymnasium.make_vec("tilt2048/2048-v1", num_envs=2) for _ in range(2)]
    assert np.array_equal(envs[0].reset(seed=np.int64(3))[0], envs[1].reset(seed=3)[0])
