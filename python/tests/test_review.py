import io

import numpy as np
import pandas
import pytest
import tilt2048

UNFINISHED = b"2 2 0 0 0 0 0 0 0 0 0 0 0 0 0 0 a 16 2 w 5 4\n"
ILLEGAL = b"2 4 0 0 0 0 0 0 0 0 0 0 0 0 0 0 d 1 2 w 16 2\n"


def play(path, games):
    return tilt2048.evaluate(lambda boards, mask: mask.argmax(axis=1), games, record=path)


def test_stats_agree_with_numpy(tmp_path):
    games = play(tmp_path / "games", 200)
    figures = tilt2048.stats(tmp_path)
    assert figures["games"] == figures["finished"] == figures["from_opening"] == 200
    assert (figures["moves"], figures["max_score"]) == (games["moves"].sum(), games["score"].max())
    assert figures["mean_score"] == pytest.approx(games["score"].mean())
    assert figures["median_score"] == np.median(games["score"])
    assert figures["sd_score"] == pytest.approx(games["score"].std(ddof=1))
    margin = 1.97196 * figures["sd_score"] / 200**0.5
    assert figures["mean_score_high"] - figures["mean_score_low"] == pytest.approx(2 * margin, rel=1e-4)
    assert figures["ended"] == dict(zip(*np.unique(games["max_tile"], return_counts=True), strict=True))
    assert figures["reached"][64] == (games["max_tile"] >= 64).sum()
    assert max(figures["reached"]) == games["max_tile"].max()
    assert pandas.json_normalize(figures)["reached.2"].tolist() == [200]


def test_stats_tell_of_bad_games_unfinished_games_and_mixed_sizes():
    with pytest.warns(tilt2048.ReplayWarning, match="game 2, move 2"):
        figures = tilt2048.stats(io.BytesIO(UNFINISHED + ILLEGAL))
    assert [figures[name] for name in ("games", "failed", "mean_score", "sd_score")] == [2, 1, 4, None]
    assert tilt2048.stats(ILLEGAL, strict=False)["failed"] == 0
    assert tilt2048.stats(UNFINISHED, finished=True)["mean_score"] is None
    with pytest.warns(tilt2048.ReplayWarning, match="3x3, 4x4"):
        tilt2048.stats(b"3x3-x_00000g02y\n4x4-1_00003g00R\n")


def test_an_audit_finds_nothing_in_fair_games_unless_it_expects_other_spawns(tmp_path):
    play(tmp_path / "games", 100)
    findings = pandas.DataFrame(tilt2048.audit(tmp_path))
    assert findings.shape == (0, 8)
    assert "fours" in tilt2048.audit(tmp_path, four_chance=0.2)["kind"]


def test_an_audit_names_a_copy_and_its_original(tmp_path):
    play(tmp_path / "a", 2)
    games = play(tmp_path / "b", 1)
    [finding] = pandas.DataFrame(tilt2048.audit(tmp_path)).itertuples()
    assert (finding.kind, finding.file, finding.game) == ("duplicate", str(tmp_path / "b"), 1)
    assert (finding.other_file, finding.other_game) == (str(tmp_path / "a"), 1)
    assert finding.moves == games["moves"][0]


def test_an_audit_warns_of_a_bad_game_and_refuses_wrong_arguments():
    with pytest.warns(tilt2048.ReplayWarning, match="game 1, move 2"):
        assert len(tilt2048.audit(ILLEGAL)["kind"]) == 0
    with pytest.raises(ValueError, match="chance"):
        tilt2048.audit(UNFINISHED, four_chance=2)
    with pytest.raises(FileNotFoundError):
        tilt2048.audit("no-such-file")


def test_an_audit_lists_the_pairs_that_begin_alike_in_two_files(tmp_path):
    for name, moves in (("a", 30), ("b", 40)):
        boards_seen = iter(range(10**6))

        def choose(boards, mask, moves=moves, boards_seen=boards_seen):
            return mask.argmax(axis=1) if next(boards_seen) < moves else 3 - mask[:, ::-1].argmax(axis=1)

        tilt2048.evaluate(choose, 2, record=tmp_path / name)
    [finding] = pandas.DataFrame(tilt2048.audit(tmp_path)).itertuples()
    assert (finding.kind, finding.game, finding.other_game) == ("prefix", None, None)
    assert [pair[:2] for pair in finding.pairs] == [(1, 1), (2, 2)]
    assert finding.moves == max(pair[2] for pair in finding.pairs) >= 30
