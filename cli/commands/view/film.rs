//! Every position of one game, and the data that the page gets of it.

use base64::{Engine, engine::general_purpose::STANDARD};
use indicatif::HumanCount;
use serde::{Deserialize, Serialize};
use tilt2048_engine::{Direction, Error, Event, Game, GameCollector, Outcome, Report, Rules};

use super::{
    forgery::Forgery,
    moments::{self, Moment},
    review::Review,
    values::Values,
};
use crate::commands::verify;

/// The whole game is held in memory and goes in one page, which at 8x8 is then about 190 MB.
pub(super) const MAX_MOVES: usize = 2_000_000;

/// The part of the game that some consecutive reports hold.
#[derive(Default)]
pub(super) struct Frames {
    game: GameCollector,
    moves: Moves,
    end: Option<Result<Outcome, Error>>,
}

/// A column for each fact about a move.
#[derive(Default)]
struct Moves {
    /// The exponents of the board after each move.
    boards: Vec<u8>,
    /// The letter of each move's direction, as in a script.
    directions: String,
    /// The number of the spawn's cell, or 0 if there was no spawn.
    spawns: Vec<u8>,
    rewards: Vec<u64>,
    millis: Vec<Option<u64>>,
}

/// A game from its start to its end or its fault.
pub(super) struct Film {
    /// The game, up to its first bad step.
    pub(super) game: Game,
    moves: Moves,
    end: Result<Outcome, Error>,
}

impl Frames {
    pub(super) fn add(&mut self, report: &Report) {
        match &report.event {
            Event::Started { .. } => self.game.add(&report.event),
            Event::Passage(passage) if passage.before().moves <= MAX_MOVES as u64 => {
                self.game.add(&report.event);
                let mut before = passage.start();
                for played in passage.moves() {
                    // Under lenient rules, a spawn may go to another cell than its step names, or to none.
                    let cell = before.slid(played.direction).first_difference(&played.outcome.board);
                    before = played.outcome.board;
                    self.moves.boards.extend(played.outcome.board.exponents());
                    self.moves.directions.push(played.direction.letter());
                    self.moves.spawns.push(cell.map_or(0, |cell| cell.number() as u8));
                    self.moves.rewards.push(played.reward);
                    self.moves.millis.push(played.millis);
                }
            }
            Event::Finished(outcome) => self.end = Some(Ok(outcome.clone())),
            Event::Failed(error) => self.end = Some(Err(error.clone())),
            _ => {}
        }
    }

    pub(super) fn append(&mut self, later: Self) {
        self.game.append(later.game);
        self.moves.boards.extend(later.moves.boards);
        self.moves.directions.push_str(&later.moves.directions);
        self.moves.spawns.extend(later.moves.spawns);
        self.moves.rewards.extend(later.moves.rewards);
        self.moves.millis.extend(later.moves.millis);
        // A file can prove to be damaged after its game has ended well.
        self.end = later.end.or(self.end.take());
    }

    pub(super) fn into_film(mut self) -> Option<Film> {
        Some(Film { game: self.game.take()?.0, moves: self.moves, end: self.end? })
    }
}

#[derive(Serialize)]
struct Data<'a> {
    file: Option<&'a str>,
    game: u64,
    rows: usize,
    cols: usize,
    /// The exponents of the start and of each later board, in base64.
    boards: String,
    directions: &'a str,
    spawns: &'a [u8],
    rewards: &'a [u64],
    /// `None` unless some time is known.
    millis: Option<&'a [Option<u64>]>,
    moments: Vec<Moment>,
    verdict: Conclusion,
    analysis: Option<Values>,
}

/// The fields of `Data` that tell one game from another.
#[derive(Deserialize)]
struct Identity<'a> {
    rows: usize,
    boards: &'a str,
    millis: Option<Vec<Option<u64>>>,
}

#[derive(Serialize)]
struct Conclusion {
    word: &'static str,
    detail: String,
    /// Whether the game stops at a fault.
    is_bad: bool,
    /// Whether the fault is in the move after the last good board.
    is_next_move: bool,
    /// The direction and the cell of an illegal step, as far as they are known.
    direction: Option<&'static str>,
    cell: Option<usize>,
    forgery: Option<Forgery>,
}

impl Film {
    pub(super) fn is_too_long(&self) -> bool {
        self.moves.rewards.len() > MAX_MOVES
    }

    /// Returns the page's title, which takes nothing from the input but numbers.
    pub(super) fn title(&self) -> String {
        match &self.end {
            Ok(end) => {
                format!("2048: {} points, largest tile {}", HumanCount(end.score), end.board.max_tile())
            }
            Err(error) => format!("2048: this game is {}", verify::verdict(error)),
        }
    }

    fn verdict(&self) -> Conclusion {
        let fault = self.end.as_ref().err();
        let forgery = fault.and_then(Forgery::of);
        // Only under `--lenient` can the steps that were played have an illegal one among them.
        let breach = self.game.replay(Rules::Strict).err().filter(|_| fault.is_none());
        let detail = match &self.end {
            _ if let Some(error) = &breach => format!(
                "Shown by lenient rules. The real game does not allow move {}: {}.",
                HumanCount(error.move_number().unwrap_or_default()),
                error.message()
            ),
            Ok(end) => [
                if end.is_over() {
                    "Played until no slide was left"
                } else {
                    "Stopped before the game was over"
                },
                if end.from_opening { ", from an opening." } else { ". It does not start from an opening." },
            ]
            .concat(),
            Err(error) => {
                let at_move = error.move_number().map(|number| format!("Move {}: ", HumanCount(number)));
                let place =
                    error.place().map(|place| format!(" (line {}, column {})", place.line, place.column));
                let reason = if forgery.is_some() { error.reason() } else { error.message() };
                format!("{}{reason}{}.", at_move.unwrap_or_default(), place.unwrap_or_default())
            }
        };
        Conclusion {
            word: fault.or(breach.as_ref()).map_or("legal", verify::verdict),
            detail,
            is_bad: fault.is_some(),
            is_next_move: fault.and_then(Error::move_number) == Some(self.moves.rewards.len() as u64 + 1),
            direction: fault.and_then(Error::direction).map(Direction::name),
            cell: fault.and_then(Error::cell).map(|cell| cell.number()),
            forgery,
        }
    }

    /// The exponents of the start and of each later board.
    fn positions(&self) -> Vec<u8> {
        [self.game.start().exponents(), &self.moves.boards].concat()
    }

    /// Whether a page's data has the same boards, and no times that this game lacks.
    pub(super) fn is_game_of(&self, json: &str) -> bool {
        serde_json::from_str(json).is_ok_and(|Identity { rows, boards, millis }| {
            rows == self.game.start().rows()
                && boards == STANDARD.encode(self.positions())
                && millis.is_none_or(|millis| millis == self.moves.millis)
        })
    }

    pub(super) fn to_json(&self, file: Option<&str>, game: u64, review: Option<&Review>) -> String {
        let Moves { directions, spawns, rewards, millis, .. } = &self.moves;
        let positions = self.positions();
        let moments = moments::of(&positions, self.game.start().exponents().len(), millis, review);
        let data = Data {
            file,
            game,
            rows: self.game.start().rows(),
            cols: self.game.start().cols(),
            boards: STANDARD.encode(&positions),
            directions,
            spawns,
            rewards,
            millis: millis.iter().any(Option::is_some).then_some(millis),
            moments,
            verdict: self.verdict(),
            analysis: review.map(|review| Values::from(&review.analysis)),
        };
        serde_json::to_string(&data).expect("the data has only text for keys")
    }
}
