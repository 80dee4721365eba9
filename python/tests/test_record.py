import gc
import gzip
import io
import lzma
import os
import pickle
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
import tilt2048
from tilt2048.gym import Env, VectorEnv

SCRIPT = b"2 2 0 0 0 0 0 0 0 0 0 0 0 0 0 0\na 16 2\n"
VERSE = "3x3-1_\xbe\xfa0\xbe\xfag\xbe\xfcy\n"
ROWS = b"2 2 0 0 0 0 0 0 0 0 0 0 0 0 0 0\n4 0 0 2 0 0 0 0 0 0 0 0 0 0 0 0\n4 2 0 2 0 0 0 0 0 0 0 0 0 0 0 0\n"


def play(env):
    """Starts the games, and takes at least one step in each."""
    env.reset(seed=0)
    for action in range(4):
        env.step([action] * env.num_envs if isinstance(env, VectorEnv) else action)
    return env


def with_evaluate(path, size):
    tilt2048.evaluate(lambda boards, mask: mask.argmax(axis=1), 2, size=size, record=path)


def with_env(path, size):
    play(play(Env(path, size=size))).close()


def with_vector_env(path, size):
    play(VectorEnv(2, path, size=size)).close()


@pytest.fixture(params=[with_evaluate, with_env, with_vector_env])
def record_two_games(request):
    return request.param


def errors(path):
    return tilt2048.replay(path, strict=True)["error"].tolist()


def npy():
    file = io.BytesIO()
    np.save(file, np.frombuffer(b"\n" + SCRIPT, np.uint8))
    return file.getvalue()


FOREIGN = {
    "array.npy": (npy(), "neither empty nor"),
    "pickle": (pickle.dumps([1, 2]), "neither empty nor"),
    "games.xz": (lzma.compress(SCRIPT), "neither empty nor"),
    "prose": (b"Dear diary,\ntoday I made 2048.\n", "neither empty nor"),
    "train.py": (b"# Trains.\nimport tilt2048\n", "neither empty nor"),
    "scores.csv": (b"game,score\n1,84\n", "neither empty nor"),
    "rows": (ROWS, "neither empty nor|as boards"),
    "verse": (VERSE.encode(), "as verse"),
    "little": (b"\xff\xfe" + SCRIPT.decode().encode("utf-16-le"), "UTF-16"),
    "big": (b"\xfe\xff" + SCRIPT.decode().encode("utf-16-be"), "UTF-16"),
    "packed.txt": (gzip.compress(SCRIPT), "not named"),
    "plain.gz": (SCRIPT, "not whole gzip"),
    "cut.gz": (gzip.compress(SCRIPT * 40_000)[:-3], "not whole gzip"),
    "trailing.gz": (gzip.compress(SCRIPT) + SCRIPT, "not whole gzip"),
    "twice.gz": (gzip.compress(gzip.compress(SCRIPT)), "twice"),
    "utf16.gz": (gzip.compress(SCRIPT.decode().encode("utf-16")), "UTF-16"),
    "array.gz": (gzip.compress(npy()), "neither empty nor"),
}


@pytest.mark.parametrize("name", FOREIGN)
def test_a_file_of_another_kind_is_refused_and_unchanged(name, record_two_games, tmp_path):
    content, words = FOREIGN[name]
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ValueError, match=words):
        record_two_games(tmp_path / name, (4, 4))
    assert (tmp_path / name).read_bytes() == content


@pytest.mark.parametrize("name", ["games.txt", "games.txt.gz", "GAMES.GZ"])
@pytest.mark.parametrize(
    ("old", "games"),
    [(b"", 0), (b"# A run", 0), (SCRIPT, 1), (SCRIPT[:-1], 1), (b"\xef\xbb\xbf" + SCRIPT + b"# End", 1)],
)
def test_games_are_added_on_lines_of_their_own(name, old, games, record_two_games, tmp_path):
    path = tmp_path / name
    is_gzip = name.lower().endswith(".gz")
    path.write_bytes(gzip.compress(old) if is_gzip else old)
    record_two_games(path, (4, 4))
    record_two_games(path, (4, 4))
    assert errors(path) == [None] * (games + 4)
    assert (gzip.decompress(path.read_bytes()) if is_gzip else path.read_bytes()).startswith(old)
    with pytest.raises(ValueError, match="as script"):
        record_two_games(path, (3, 3))


def test_a_game_that_was_cut_short_costs_no_later_one(record_two_games, tmp_path):
    (tmp_path / "games").write_bytes(SCRIPT + SCRIPT[:-3])
    record_two_games(tmp_path / "games", (4, 4))
    assert [error is None for error in errors(tmp_path / "games")] == [True, False, True, True]


@pytest.mark.parametrize(("old", "encoding"), [("", "latin-1"), (VERSE, "latin-1"), (VERSE, "utf-8")])
def test_verse_is_in_latin_1_unless_the_file_is_in_utf_8(old, encoding, record_two_games, tmp_path):
    path = tmp_path / "games.vrs"
    path.write_bytes(old.encode(encoding))
    record_two_games(path, (3, 3))
    record_two_games(path, (3, 3))
    lines = path.read_bytes().decode(encoding).splitlines()
    assert len(lines) == 4 + bool(old) and all(line.startswith("3x3-1_\xbe") for line in lines)
    assert errors(path) == [None] * len(lines)


def test_an_environment_that_is_dropped_records_its_games(tmp_path):
    play(VectorEnv(3, tmp_path / "games"))
    env = play(gymnasium.make("tilt2048/2048-v1", record=tmp_path / "games"))
    env.cycle = env
    del env
    gc.collect()
    assert errors(tmp_path / "games") == [None] * 4


def test_an_environment_records_again_after_it_was_closed_or_its_file_deleted(tmp_path):
    path = tmp_path / "games.gz"
    env = VectorEnv(3, path)
    for games in (3, 6):
        play(env).close()
        assert errors(path) == [None] * games
    env.reset()
    path.unlink()
    play(env).close()
    assert errors(path) == [None] * 3


PROGRAM = """
import multiprocessing, os, sys
from tilt2048.gym import VectorEnv

def start():
    global env
    env = VectorEnv(3, sys.argv[1])
    env.reset(seed=0)
    for action in range(4):
        env.step([action] * 3)
"""
needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="no fork")


@pytest.mark.parametrize(
    "ending",
    [
        "start()",
        "start(); raise KeyboardInterrupt",
        pytest.param("start(); os.wait() if os.fork() else env.close()", marks=needs_fork),
        pytest.param("multiprocessing.get_context('fork').Process(target=start).start()", marks=needs_fork),
    ],
)
def test_the_games_in_play_are_recorded_once_when_a_process_ends(ending, tmp_path):
    subprocess.run([sys.executable, "-c", PROGRAM + ending, tmp_path / "games.gz"], capture_output=True)
    assert errors(tmp_path / "games.gz") == [None] * 3


@pytest.mark.parametrize("size", [(4, 4), (3, 3)])
def test_games_without_a_move_are_read_back(size, tmp_path):
    def idle_if_possible(boards, mask):
        return mask.argmin(axis=1)

    seed = next(seed for seed in range(999) if not moves_of(idle_if_possible, seed, size).any())
    moves_of(idle_if_possible, seed, size, tmp_path / "games.gz")
    with pytest.warns(tilt2048.ReplayWarning, match="no game has a step"):
        assert tilt2048.replay(tmp_path / "games.gz", strict=True)["moves"].tolist() == [0, 0]


def moves_of(policy, seed, size, record=None):
    return tilt2048.evaluate(policy, 2, seed=seed, size=size, record=record, on_stuck="stop")["moves"]
