//! The figures of a log belong to the right board and column, wherever a program prints them.

use std::fmt::Display;

use serde_json::json;
use tilt2048_engine::{Direction, Game, Grid};

use crate::{game, run};

/// One board, with the score so far and the slide that led to it.
#[derive(Clone, Copy)]
struct Turn {
    game: usize,
    step: usize,
    score: u64,
    way: Option<Direction>,
    board: Grid,
}

fn turns(games: &[Game]) -> Vec<Turn> {
    let mut turns = Vec::new();
    for (game, played) in (1..).zip(games) {
        let mut turn = Turn { game, step: 0, score: 0, way: None, board: *played.start() };
        turns.push(turn);
        for (step, board) in played.steps().zip(played.positions().skip(1)) {
            let score = turn.score + turn.board.slide(step.direction);
            turn = Turn { step: turn.step + 1, score, way: Some(step.direction), board, ..turn };
            turns.push(turn);
        }
    }
    turns
}

fn join(items: impl Iterator<Item = impl Display>, separator: &str) -> String {
    items.map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

impl Turn {
    fn tiles(&self, separator: &str) -> String {
        join(self.board.values(), separator)
    }

    fn grid(&self) -> String {
        let tiles: Vec<_> = self.board.values().collect();
        join(tiles.chunks(4).map(|row| join(row.iter(), " ")), "\n")
    }

    fn word(&self) -> &str {
        self.way.map_or("NaN", Direction::name)
    }

    fn number(&self) -> String {
        self.way.map_or("start".into(), |way| (way as u8).to_string())
    }
}

/// A header, and what is printed for the turn with each index.
type Style = (&'static str, fn(usize, &Turn) -> String);

const STYLES: &[Style] = &[
    ("   game  step  action  board  score", |index, turn @ Turn { game, step, score, .. }| {
        format!("{index}  {game}  {step}  {}  [{}]  {score}", turn.word(), turn.tiles(", "))
    }),
    ("   game  step  action  board  score", |index, turn @ Turn { game, step, score, .. }| {
        format!("{index}  {game}  {step}  {}  {}  {score}", turn.word(), turn.tiles(" "))
    }),
    (
        "  action c16 c15 c14 c13 c12 c11 c10 c9 c8 c7 c6 c5 c4 c3 c2 c1 game step score",
        |index, turn @ Turn { game, step, score, .. }| {
            let tiles = join(turn.tiles(" ").rsplit(' '), " ");
            format!("{index} {} {tiles} {game} {step} {score}", turn.word())
        },
    ),
    ("board;game;step;action;score", |_, turn @ Turn { game, step, score, .. }| {
        format!("[{}];{game};{step};{};{score}", turn.tiles(", "), turn.number())
    }),
    ("", |_, turn @ Turn { game, step, score, .. }| {
        format!("{}\naction: {}\nscore: {score}\nstep: {step}\ngame: {game}\n", turn.grid(), turn.word())
    }),
    ("", |_, turn @ Turn { game, step, score, .. }| {
        format!("{}\nmove: {}\nscore: {score}\nturn: {step}\ngame: {game}\n", turn.grid(), turn.number())
    }),
    ("", |_, turn @ Turn { game, step, score, .. }| {
        let cells =
            join((1..).zip(turn.board.values()).map(|(cell, tile)| format!("\"c{cell}\": {tile}")), ", ");
        let way = json!(turn.way.map(Direction::name));
        format!("{{\"episode\": {game}, \"step\": {step}, \"action\": {way}, \"score\": {score}, {cells}}}")
    }),
];

fn print((header, write): &Style, turns: &[Turn]) -> String {
    format!("{header}\n{}\n", join(turns.iter().enumerate().map(|(index, turn)| write(index, turn)), "\n"))
}

/// The kinds of error, and whether there is a warning.
fn complaints(text: &str) -> (Vec<String>, bool) {
    let ran = run("verify --json", text);
    let kinds =
        ran.records().into_iter().filter_map(|record| record["error"]["kind"].as_str().map(String::from));
    (kinds.collect(), ran.err.contains("warning"))
}

#[test]
fn honest_games_are_read_whole_and_each_forgery_is_noticed() {
    let games = [game(1, 45), game(2, 45)];
    let honest = turns(&games);
    let script = run("convert --to script", join(honest.iter().map(|turn| turn.tiles(",")), "\n")).out;
    for style in STYLES {
        let text = print(style, &honest);
        assert_eq!(complaints(&text), (vec![], false), "{text}");
        assert_eq!(run("verify --json", &text).records()[1]["moves"], 45, "{text}");
        let boards = |text: &str| run("replay", text).out;
        assert_eq!(boards(&text), boards(&script), "{text}");

        let forged = |forge: &dyn Fn(&mut [Turn])| {
            let mut turns = honest.clone();
            forge(&mut turns);
            complaints(&print(style, &turns))
        };
        assert_eq!(forged(&|turns| turns[91].score += 1000).0, ["score"], "{text}");
        assert_eq!(forged(&|turns| turns[46].board = turns[20].board).0, ["mismatch"], "{text}");
        let go_on =
            |turns: &mut [Turn]| (0..).zip(turns).for_each(|(step, turn)| (turn.game, turn.step) = (1, step));
        assert_eq!(forged(&go_on).0, ["mismatch"], "{text}");
        for index in [1, 45, 47, 91] {
            let oppose = |turns: &mut [Turn]| {
                turns[index].way = turns[index].way.map(|way| Direction::ALL[way as usize ^ 2])
            };
            assert_ne!(forged(&oppose), (vec![], false), "{index}: {text}");
        }
    }
}

#[test]
fn a_direction_above_the_first_grid_is_checked() {
    let turns = turns(&[game(1, 12)]);
    let first = turns[1].way.unwrap();
    let later = turns[1..]
        .iter()
        .zip(&turns[2..])
        .map(|(turn, next)| format!("action: {}\n{}\n\n", next.word(), turn.grid()));
    let rest = format!("{}\n\n{}{}\n", turns[0].grid(), later.collect::<String>(), turns[12].grid());
    assert_eq!(complaints(&format!("action: {first}\n{rest}")), (vec![], false));
    assert_eq!(
        complaints(&format!("action: {}\n{rest}", Direction::ALL[first as usize ^ 2])).0,
        ["mismatch"]
    );
}

#[test]
fn a_closing_score_is_that_of_the_game_before_it() {
    for seed in 0..16 {
        let turns = turns(&[game(seed, 4), game(seed + 100, 4)]);
        let records = |more: [u64; 2]| -> Vec<_> {
            let with_end = |(game, more): (&[Turn], u64)| {
                let boards =
                    game.iter().map(|turn| json!({"board": turn.board.values().collect::<Vec<_>>()}));
                boards.chain([json!({"event": "end", "score": game[4].score + more})]).collect::<Vec<_>>()
            };
            turns.chunks(5).zip(more).flat_map(with_end).collect()
        };
        for (more, is_wrong) in [([0, 0], false), ([8, 0], true), ([0, 8], true)] {
            for text in [json!(records(more)).to_string(), join(records(more).iter(), "\n")] {
                assert_eq!(complaints(&text), (vec![], is_wrong), "{text}");
            }
        }
    }
}

#[test]
fn a_count_of_a_few_moves_is_no_direction() {
    for seed in 0..24 {
        let text = join(
            turns(&[game(seed, 3)]).iter().map(|turn| format!("{},{}", turn.step, turn.tiles(","))),
            "\n",
        );
        assert_eq!(run("verify --json", &text).records()[0]["moves"], 3, "{text}");
    }
}

#[test]
fn part_of_a_board_that_follows_by_chance_does_not_excuse_a_forged_one() {
    // The first three rows follow one another from the second line on, since tiles that enter them look like spawns.
    let log = "0,0,0,0,0,0,0,0,0,0,0,0,16,0,0,2 2,0,0,2,0,0,0,0,0,0,0,0,0,0,0,2 4,2,0,0,0,0,0,0,0,0,0,0,2,0,0,0 \
        2,0,4,2,0,0,0,0,0,0,0,0,0,0,0,2 2,4,2,0,2,0,0,0,0,0,0,0,2,0,0,0 4,4,2,0,2,0,0,0,0,0,0,0,0,2,0,0 \
        0,0,8,2,0,0,0,2,0,0,0,2,0,0,0,2 8,2,0,0,2,0,0,0,2,2,0,0,2,0,0,0 0,0,8,2,0,0,0,2,0,0,0,4,2,0,0,2";
    let text = join(log.split(' ').enumerate().map(|(step, board)| format!("{step},{board}")), "\n");
    assert_eq!(complaints(&text).0, ["mismatch"]);
}

#[test]
fn the_counters_of_two_games_are_no_boards() {
    let row = |turn @ Turn { game, step, .. }: &Turn| {
        format!("{game},{step},{},\"[{}]\"", turn.word(), turn.tiles(", "))
    };
    let text = join(turns(&[game(1, 30), game(2, 30)]).iter().map(row), "\n");
    assert_eq!(complaints(&format!("episode,turn,move,board\n{text}")), (vec![], false));
}
