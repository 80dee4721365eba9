import gzip
import io
import json
import multiprocessing
import os
import pickle
import re
import shutil
import signal
import threading
import tracemalloc
from pathlib import Path

import numpy as np
import pandas
import pytest
import tilt2048

ROOT = Path(__file__).parents[2]
LOGS = ROOT / "engine/examples/logs"
GOOD = b"2 2 0 0 0 0 0 0 0 0 0 0 0 0 0 0 a 16 2 w 5 4\n"
ILLEGAL = b"2 4 0 0 0 0 0 0 0 0 0 0 0 0 0 0 d 1 2 w 16 2\n"


@pytest.mark.parametrize(
    "code", re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.S)
)
def test_the_manual(code, monkeypatch, tmp_path):
    shutil.copytree(ROOT / "engine/examples", tmp_path / "engine/examples")
    monkeypatch.chdir(tmp_path)
    assert "assert" in code
    exec(code, {})


def test_a_game_worked_by_hand():
    steps = tilt2048.transitions(GOOD * 2)
    assert steps["board"][1].tolist() == [[2, 0, 0, 0], [0] * 4, [0] * 4, [0, 0, 0, 1]]
    assert steps["next_board"][1].tolist() == [[2, 0, 0, 1], [2, 0, 0, 0], [0] * 4, [0] * 4]
    columns = [steps[name].tolist() for name in ("action", "reward", "terminated", "episode")]
    assert columns == [[3, 0] * 2, [4, 0] * 2, [False] * 4, [0, 0, 1, 1]]


def test_replay_has_a_row_for_each_game_good_or_bad():
    table = tilt2048.replay(gzip.compress(GOOD + ILLEGAL), strict=True, boards=True)
    assert table["error"].tolist() == [None, "2:39: move 2: sliding up changes nothing"]
    assert (table["score"].tolist(), table["game"].tolist()) == ([4, None], [1, 2])
    assert table["board"].sum(axis=(1, 2)).tolist() == [5, None]
    assert tilt2048.replay(ILLEGAL)["error"][0] is None


def test_numpy_and_pandas_leave_a_bad_game_out():
    assert pandas.DataFrame(tilt2048.replay(GOOD))["score"].dtype == np.int64
    mixed = tilt2048.replay(ILLEGAL + GOOD + b"3" + GOOD[1:], strict=True)
    for name, value in {"moves": 2, "score": 4, "max_tile": 4, "over": False}.items():
        assert mixed[name].mask.tolist() == [True, False, True]
        assert np.mean(mixed[name]) == mixed[name].min() == value
        assert mixed[name].filled().tolist() == [0, value, 0]
        column = pandas.DataFrame(mixed)[name]
        assert column.count() == 1 and column.mean() == value
    assert tilt2048.replay([], boards=True)["board"].shape == (0, 4, 4)


def test_a_masked_board_is_not_taken_for_an_empty_one():
    boards = tilt2048.replay(ILLEGAL + GOOD, strict=True, boards=True)["board"]
    assert boards.mask[0].all() and not boards.mask[1].any()
    for call in (tilt2048.legal_actions, tilt2048.replay, lambda boards: tilt2048.analyse(boards[0])):
        with pytest.raises(ValueError, match="masked"):
            call(boards)
    assert tilt2048.legal_actions(boards[1:]).tolist() == [[True] * 4]


def test_an_action_is_guessed_where_the_source_does_not_give_it_and_two_would_do(tmp_path):
    rng = np.random.default_rng(0)
    tilt2048.evaluate(lambda _, mask: (rng.random(mask.shape) * mask).argmax(1), 40, record=tmp_path / "a")
    true = tilt2048.transitions(tmp_path / "a")
    slid = tilt2048.slide(true["board"][:, None], np.arange(4))[0]
    differs = slid != true["next_board"][:, None]
    is_spawn = differs & (slid == 0) & (true["next_board"][:, None] <= 2)
    explains = (differs.sum(axis=(2, 3)) == 1) & is_spawn.any(axis=(2, 3))
    is_ambiguous = (explains & tilt2048.legal_actions(true["board"])).sum(axis=1) > 1
    assert is_ambiguous.any() and not true["action_is_guessed"].any()

    boards = []
    actions = []
    for board, action, next_board, is_last in zip(
        true["board"], true["action"], true["next_board"], true["terminated"], strict=True
    ):
        boards += [board, next_board] if is_last else [board]
        actions += [int(action), None] if is_last else [int(action)]
    guessed = tilt2048.transitions(np.array(boards))
    assert np.array_equal(guessed["action_is_guessed"], is_ambiguous)
    assert np.array_equal(guessed["action"][~is_ambiguous], true["action"][~is_ambiguous])

    lines = (json.dumps({"board": b.tolist(), "action": a}) for b, a in zip(boards, actions, strict=True))
    stated = tilt2048.transitions("\n".join(lines).encode())
    assert np.array_equal(stated["action"], true["action"]) and not stated["action_is_guessed"].any()


def test_a_bad_game_raises_with_its_place_or_is_skipped():
    with pytest.raises(tilt2048.ReplayError, match="<bytes>:2:39: game 2, move 2: sliding up") as caught:
        tilt2048.transitions(GOOD + ILLEGAL + GOOD)
    assert pickle.loads(pickle.dumps(caught.value)).kind == "no_change"
    for bad in (ILLEGAL, b"3" + GOOD[1:]):
        with pytest.warns(tilt2048.ReplayWarning, match="game 2"):
            assert tilt2048.transitions(GOOD + bad + GOOD, errors="skip")["episode"].tolist() == [0, 0, 1, 1]


def test_two_sizes_are_replayed_but_fit_no_array():
    small = b"3x3-x_00000g02y\n4x4-1_00003g00R\n"
    assert tilt2048.replay(small)["moves"].tolist() == [1, 1]
    with pytest.raises(ValueError, match="3x3"):
        tilt2048.replay(small, boards=True)
    with pytest.warns(tilt2048.ReplayWarning, match="3x3"):
        assert tilt2048.transitions(small, errors="skip")["board"].shape == (1, 3, 3)
        assert tilt2048.transitions(small, errors="skip", size=(4, 4))["board"].shape == (1, 4, 4)
        batches = tilt2048.iter_transitions(io.BytesIO(small), errors="skip", size=(4, 4))
        assert [batch["board"].shape for batch in batches] == [(1, 4, 4)]
    with pytest.raises(tilt2048.ReplayError, match="game 1: the board is 3x3"):
        tilt2048.transitions(small, size=(4, 4))


def test_any_one_size_fits_an_array(tmp_path):
    tilt2048.evaluate(lambda boards, mask: mask.argmax(axis=1), 20, size=(3, 4), record=tmp_path / "games")
    steps = tilt2048.transitions(tmp_path, errors="skip")
    ends = tilt2048.replay(tmp_path, boards=True)
    assert np.array_equal(steps["next_board"][steps["terminated"]], ends["board"])
    assert np.array_equal(next(tilt2048.iter_transitions(tmp_path, 7))["board"], steps["board"][:7])
    first = steps["board"][steps["episode"] == 0]
    assert np.array_equal(tilt2048.transitions(first)["next_board"], first[1:])


def test_an_open_file_is_read_and_its_failure_raised():
    class Failing(io.BytesIO):
        def read(self, count):
            return count and 1 / 0

    assert tilt2048.replay(io.BytesIO(GOOD * 50_000))["moves"].sum() == 100_000
    with pytest.raises(ZeroDivisionError):
        tilt2048.replay(Failing())
    with pytest.raises(ValueError, match="binary"):
        tilt2048.replay(io.StringIO(""))


@pytest.mark.skipif(not hasattr(os, "fork"), reason="no fork")
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_in_a_forked_child_a_new_iterator_works_and_a_started_one_raises():
    new, started = (tilt2048.iter_transitions(GOOD * 100_000, 1000) for _ in range(2))
    next(started)

    def child():
        assert len(list(new)) == 200
        with pytest.raises(RuntimeError, match="fork"):
            next(started)

    process = multiprocessing.get_context("fork").Process(target=child)
    process.start()
    process.join(30)
    process.kill()
    assert process.exitcode == 0 and len(list(started)) == 199


def test_a_long_game_that_was_held_back_goes_out_a_block_at_a_time():
    batches = tilt2048.iter_transitions(GOOD + b"a 1 2 " * 3_000_000, strict=False, errors="skip")
    tracemalloc.start()
    steps = sum(len(batch["action"]) for batch in batches)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert steps == 3_000_002 and peak < 5 * steps


@pytest.mark.parametrize("size", [1, 1000, 65536, 10**6])
def test_batches_have_their_size_and_join_to_the_whole(size):
    source = [LOGS] * (1 if size == 1 else 40)
    whole = tilt2048.transitions(source)
    batches = list(tilt2048.iter_transitions(source, size))
    assert all(len(batch["action"]) == size for batch in batches[:-1]) and len(batches[-1]["action"])
    for name, column in whole.items():
        assert np.array_equal(np.concatenate([batch[name] for batch in batches]), column)
    assert whole["terminated"].sum() == tilt2048.replay(source)["over"].sum()


def test_a_lenient_script_stays_terminated():
    steps = tilt2048.transitions(GOOD[:-1] + b" a 1 2 w 1 2 d 1 2 s 1 2" * 20_000, strict=False)
    assert np.array_equal(steps["terminated"], ~tilt2048.legal_actions(steps["next_board"]).any(axis=1))
    assert np.array_equal(steps["board"][1:], steps["next_board"][:-1]) and steps["terminated"][-1]


def test_an_array_of_boards_is_a_log():
    steps = tilt2048.transitions(LOGS)
    first = steps["episode"] == 0
    boards = np.concatenate([steps["board"][:1], steps["next_board"][first]])
    for array in (boards, np.asfortranarray(boards, ">i8"), (1 << boards.astype(int)) & ~1):
        assert np.array_equal(tilt2048.transitions(array)["next_board"], boards[1:])
    boards[20, 0, 0] = 15
    with pytest.raises(tilt2048.ReplayError, match="move 20"):
        tilt2048.transitions(boards)


def test_wrong_arguments_are_named():
    with pytest.raises(FileNotFoundError, match="no-such-file"):
        tilt2048.replay([LOGS, "no-such-file"])
    for call, words in [
        (lambda: tilt2048.replay(np.zeros((3, 16), int)), r"\[T, 4, 4\]"),
        (lambda: tilt2048.replay(-np.ones((3, 4, 4), int)), "tile -1"),
        (lambda: tilt2048.transitions(GOOD, errors="ignore"), "ignore"),
        (lambda: tilt2048.iter_transitions(GOOD, 0), "batch_size"),
        (lambda: tilt2048.iter_transitions(GOOD, size=(4, 9)), "sides from 1 to 8"),
    ]:
        with pytest.raises(ValueError, match=words):
            call()
    assert tilt2048.transitions([])["board"].shape == (0, 4, 4)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs a named pipe")
def test_a_waiting_call_lets_other_threads_run_and_answers_ctrl_c(tmp_path):
    # A shell starts a job in the background with Ctrl-C ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    os.mkfifo(tmp_path / "pipe")
    writers = []

    def interrupt():
        writers.append(open(tmp_path / "pipe", "wb"))
        signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        threading.Thread(target=interrupt).start()
        tilt2048.replay(tmp_path / "pipe")
    writers[0].close()
