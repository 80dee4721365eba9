//! A fast path that took nothing would still give right results, so check that each does the work.

use super::{board_line, find_cut};
use crate::{
    Backend, Error, Grid, Place,
    format::{Cut, Dialect, Mark, Parser, Sink, cursor::Cursor},
    outcome::Record,
    step::PackedStep,
};

const BOARD: &str = "0 2 0 0 0 0 0 0 0 0 0 0 0 0 0 1024";

/// Counts the steps that come in runs.
struct Runs(usize);

impl Sink for Runs {
    fn begin(&mut self, _: &Grid, _: Mark) {}
    fn step(&mut self, _: Record, _: Place) {}
    fn run(&mut self, steps: &[PackedStep]) -> usize {
        self.0 += steps.len();
        steps.len()
    }
    fn end(&mut self) {}
    fn fail(&mut self, error: Error) {
        panic!("{error}");
    }
    fn warn(&mut self, _: String, _: Place) {}
    fn is_full(&self) -> bool {
        false
    }
}

#[test]
fn vectors_read_nearly_all_ordinary_steps() {
    let steps: String = (0..4000)
        .map(|n| format!("{} {} {} ", ["w", "a", "s", "D"][n % 4], 1 + n / 4 % 16, 2 << (n % 3 / 2)))
        .collect();
    for gap in [" ", "\t", ", ", ";", "\n", "\r\n"] {
        let text = format!("{BOARD}\n{}", steps.replace(' ', gap));
        for backend in Backend::available().into_iter().filter(|backend| backend.vectors().is_some()) {
            let mut runs = Runs(0);
            Parser::new(Dialect::SCRIPT, backend, None).feed(text.as_bytes(), true, &mut runs);
            assert!(runs.0 > 3980, "{backend} took {} with {gap:?}", runs.0);
        }
    }
}

#[test]
fn an_ordinary_board_is_read_at_once() {
    let text = format!("{}\r\n{}", &BOARD[1..], "a 1 2 ".repeat(50));
    assert_eq!(
        board_line::read(0, &mut Cursor::new(text.as_bytes(), Place::START, true)),
        BOARD.parse().ok()
    );
}

#[test]
fn both_kinds_of_cut_are_found() {
    let cut = |start: String| find_cut((start + &" a 1 2".repeat(100)).as_bytes());
    assert_eq!(cut(format!("6 2\n{BOARD}")), Some(Cut { start: 4, settled: 38, lines: 0 }));
    let tall = BOARD.replace(' ', "\n");
    assert_eq!(cut(format!("\na 1 2\n{tall}")), Some(Cut { start: 7, settled: 41, lines: 15 }));
    assert_eq!(cut(format!("\n# a 1 2\n{tall}")), None);
}
