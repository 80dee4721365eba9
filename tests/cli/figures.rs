//! No score or direction that a log states goes unnoticed.

use serde_json::{Value, json};
use tilt2048_engine::{Game, Rules};

use crate::{Run, game, run};

/// A record for each board, with the score so far and the direction that was played on it.
fn records(game: &Game, more: impl Fn(usize, u64, Option<&str>) -> Value) -> String {
    let mut score = 0;
    let mut ways = game.steps().map(|step| step.direction);
    let record = |(index, mut board): (usize, tilt2048_engine::Grid)| {
        let way = ways.next();
        let mut record = more(index, score, way.map(|way| way.name()));
        record["board"] = board.values().collect();
        score += way.map_or(0, |way| board.slide(way));
        format!("{record}\n")
    };
    game.positions().enumerate().map(record).collect()
}

fn kinds(text: &str) -> Vec<Value> {
    run("verify --json", text).records().iter().map(|record| record["error"]["kind"].clone()).collect()
}

fn assert_warns(text: &str, words: &str) {
    let Run { status, err, .. } = run("verify", text);
    assert!(status == 0 && err.contains("warning") && err.contains(words), "{words}: {err}");
}

#[test]
fn a_score_is_compared_as_a_number_under_any_name_but_that_of_a_best_one() {
    let game = game(1, 60);
    let score = game.replay(Rules::Strict).unwrap().score;
    let log = |name: &str, last: &str| {
        records(
            &game,
            |index, score, _| json!({name: if index == 60 { json!("LAST") } else { json!(score) }}),
        )
        .replace("\"LAST\"", last)
    };
    for last in [(score + (1 << 32)).to_string(), format!("{score}.5"), "1e30".into(), "-4".into()] {
        assert_eq!(kinds(&log("score", &last)), ["score"], "{last}");
    }
    for name in ["expectimax_score", "Points", "totalScore", "the_agents_own_running_total_score"] {
        assert_eq!(kinds(&log(name, "99999")), ["score"], "{name}");
    }
    for name in ["best_score", "highScore", "HIGHSCORE", "checkpoints"] {
        assert_eq!(run("verify", log(name, "99999")).err, "", "{name}");
    }
    assert_warns(&log("score", "\"lots\""), "could not check `score`");
}

#[test]
fn a_closing_score_belongs_to_the_game_before_it() {
    let log = |raise: u64| {
        let each = |(seed, raise)| {
            let score = game(seed, 60).replay(Rules::Strict).unwrap().score + raise;
            records(&game(seed, 60), |_, score, _| json!({"score": score}))
                + &format!("{}\n", json!({"event": "end", "score": score}))
        };
        [(1, raise), (2, 0), (3, raise)].map(each).concat()
    };
    assert!(!run("verify", log(0)).err.contains("warning"));
    assert_eq!(kinds(&log(1001)), [json!("score"), Value::Null, json!("score")]);
    assert_eq!(run("verify --json", log(1001)).records()[0]["error"]["line"], 62);
}

#[test]
fn a_field_that_cannot_be_checked_is_named() {
    let game = game(1, 60);
    assert_warns(
        &records(&game, |_, score, _| json!({"total_score": 2 * score})),
        "`total_score` is not the score",
    );
    assert_warns(&records(&game, |_, _, _| json!({"scores": [1, 2]})), "could not check `scores`");
    let many = |_, score, _: Option<&str>| {
        ('a'..='q').map(|letter| (format!("{letter}_score"), json!(score))).collect()
    };
    assert_warns(&records(&game, many), "_score` against the boards");
}

#[test]
fn a_final_score_is_noticed_in_other_forms_than_the_games() {
    let log = records(&game(1, 60), |_, _, _| json!({}));
    for end in ["Final score is 9999", "final_score,9999", "game,score\n1,9999", "reward=N/A score=9999"] {
        assert_warns(&format!("{log}{end}\n"), "score`");
    }
}

#[test]
fn direction_words_that_do_not_agree_are_counted() {
    let game = game(1, 60);
    let opposite = |way: &str| way.parse::<tilt2048_engine::Direction>().unwrap().opposite().name();
    let log = records(
        &game,
        |index, _, way| json!({"played": way.map(|way| if index % 5 == 2 { opposite(way) } else { way })}),
    );
    assert_warns(&log, "`played` does not agree with the boards in 12 steps");
}

#[test]
fn an_opening_starts_no_game_while_the_log_says_that_the_last_goes_on() {
    let log = |second: u64| {
        records(&game(1, 30), |index, _, _| json!({"game": 1, "step": index}))
            + &records(&game(2, 30), |index, _, _| json!({"game": second, "step": 31 + index}))
    };
    assert_eq!((kinds(&log(1)), kinds(&log(2))), (vec![json!("mismatch")], vec![Value::Null; 2]));
}

#[test]
fn directions_beside_too_many_boards_are_refused() {
    let [boards, ways] =
        ["[0,2,0,0,0,0,0,0,0,2,0,0,0,0,0,0]", "\"up\""].map(|item| vec![item; 200_000].join(","));
    let Run { status, err, .. } = run("verify", format!("{{\"boards\": [{boards}], \"moves\": [{ways}]}}"));
    assert!(status == 1 && err.contains("more than 32 MiB"), "{err}");
}
