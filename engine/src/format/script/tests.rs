//! A fast path that always fell back to the plain parser would still be correct, so these tests check that each runs.

use super::{
    board_line, cut,
    lexer::{Kind, Lexer},
    scan::{Scanner, Scratch},
    tight,
};
use crate::{
    format::cursor::Cursor,
    play::{Backend, dispatch},
    tape::Tape,
};

const BOARD: &str = "0 2 0 0 0 0 0 0 0 0 0 0 0 0 0 1024";

#[test]
fn the_scans_read_nearly_all_ordinary_steps() {
    let forms = [
        "L C S ",
        "L\tC\tS\n",
        "L, C, S, ",
        "[L,C,S];",
        "L C S\r\n",
        "W 0C 00S ",
        "LC S ",
        "W0C,S\n",
        "L\u{a0}C\u{3000}S ",
        "L C S # a 1\n",
    ];
    for form in forms {
        let step = |n: usize| {
            let form = form.replace('C', &(1 + n / 4 % 16).to_string()).replace('S', ["2", "2", "4"][n % 3]);
            form.replace('L', ["w", "a", "s", "D"][n % 4])
                .replace('W', ["up", "Left", "DOWN", "right"][n % 4])
        };
        let text: String = (0..4000).map(step).collect();
        for level in Backend::available().into_iter().filter_map(Backend::vectors) {
            let cursor = &mut Cursor::over(text.as_bytes());
            let tape = &mut Tape::default();
            let mut lexer = Lexer::default();
            let mut scanner = Scanner::new(level);
            let scratch = &mut Scratch::new();
            while let Some(token) = lexer.next(cursor) {
                _ = matches!(token.kind, Kind::Direction(_))
                    && scanner.scan(token.mark, cursor, tape, scratch);
            }
            assert!(
                tape.columns.packed.len() > 3970,
                "{level:?} took {} of {form:?}",
                tape.columns.packed.len()
            );
        }
    }
}

#[test]
fn the_tight_scan_alone_reads_what_programs_write() {
    for separator in [" ", ",", "\t", "\n"] {
        let text = "w 16 4 a 1 2 S 9 2 ".replace(' ', separator).repeat(150);
        for level in Backend::available().into_iter().filter_map(Backend::vectors) {
            let scratch = &mut tight::Scratch::new();
            let steps = dispatch!(level, simd => scratch.scan(simd, text.as_bytes(), usize::MAX).steps.len());
            assert!(steps > 430, "{level:?} took {steps} with {separator:?}");
        }
    }
}

#[test]
fn an_ordinary_board_is_read_at_once() {
    for board in [BOARD, &BOARD.replace("1024", "4")] {
        let text = format!("{}\r\n{}", &board[1..], "a 1 2 ".repeat(50));
        assert_eq!(board_line::read(0, &mut Cursor::over(text.as_bytes())), board.parse().ok());
    }
}

#[test]
fn a_cut_is_at_a_direction_or_else_at_a_line_of_numbers() {
    let cut = |text: String| cut::find_step(text.as_bytes());
    assert_eq!(cut("d 6 2 a 1 2".into()), Some(6));
    assert_eq!(cut(format!("d 6 2\n# a 1 2\n{BOARD} w 1 2")), Some(15 + BOARD.len()));
    assert_eq!(cut(format!("2 2\n{BOARD}\n{BOARD}")), Some(4));
    assert_eq!(cut("7".repeat(99)), None);
}
