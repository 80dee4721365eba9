//! Lays a game out as lines of text, as large as the window allows.

use std::iter::repeat_n;

use anstream::adapter::strip_str;
use anstyle::{Ansi256Color, Style};
use indicatif::HumanCount;
use tilt2048_engine::{Direction, Grid};
use tilt2048_enumerate::Class;

use super::sitting::{Advice, Sitting};
use crate::output::numbers::Counted;

/// The colour of each exponent, from the empty cell on, among the 256 that nearly every terminal has. Larger tiles get
/// the last.
const TILE_COLOURS: [u8; 18] =
    [241, 255, 230, 216, 209, 203, 202, 228, 227, 221, 220, 214, 133, 97, 61, 25, 30, 22];
const BOARD_COLOUR: u8 = 238;
const BLACK: u8 = 16;
const WHITE: u8 = 231;
/// Tiles from this exponent up are dark, and have white digits.
const FIRST_DARK: u8 = 12;

/// With `--blind`, every tile has this text, and the colour of a 4.
const BLIND_TILE: (&str, u8) = ("##", 2);

const KEYS: [&str; 2] = ["arrows or wasd: slide", "h: hint  u: undo  q: quit"];

/// The sizes in which a board is drawn, from the best down.
const LAYOUTS: [Layout; 3] = [
    Layout { width: 8, height: 3, gap: 2, has_rulings: true },
    Layout { width: 6, height: 1, gap: 1, has_rulings: true },
    Layout { width: 4, height: 1, gap: 1, has_rulings: false },
];

struct Layout {
    /// A cell's columns, unless a tile needs more.
    width: usize,
    height: usize,
    /// The columns between two cells, in colour.
    gap: usize,
    /// Whether a line stands between two rows of cells.
    has_rulings: bool,
}

pub(super) struct Screen {
    pub(super) has_colour: bool,
    pub(super) is_blind: bool,
}

impl Screen {
    /// A line for each row of the window. A board that does not fit is not drawn, since a cut tile could be misread.
    pub(super) fn lines(&self, sitting: &Sitting, (columns, rows): (usize, usize)) -> Vec<String> {
        let board = sitting.game.board();
        let moves = Counted(sitting.game.record().steps().len() as u64, "move");
        let heading = format!("score {}  {moves:#}", HumanCount(sitting.game.score()));
        let mask = board.mask().filter(|_| self.is_blind);
        let mut footing = Vec::from_iter(mask.map(|mask| format!("mask {mask}: {}", Class::of(mask))));
        footing.push(self.status(sitting, columns));
        let keys = KEYS.join("  ");
        footing.extend(if keys.len() <= columns { vec![keys] } else { KEYS.map(String::from).into() });
        let fits = |lines: &Vec<String>| {
            let width = strip_str(&lines[0]).map(str::len).sum::<usize>();
            width.max(heading.len()) <= columns && 1 + lines.len() + footing.len() <= rows
        };
        let mut lines = match LAYOUTS.iter().map(|layout| self.board(&board, layout)).find(fits) {
            Some(drawn) => [vec![heading], drawn, footing].concat(),
            None => vec!["too small a window".into(), "q: quit".into()],
        };
        lines.resize(rows, String::new());
        lines
    }

    fn status(&self, sitting: &Sitting, columns: usize) -> String {
        match &sitting.advice {
            _ if sitting.game.board().is_over() => "game over".into(),
            None => String::new(),
            Some(Advice::Awaited) => "hint: thinking...".into(),
            Some(Advice::Refused(reason)) => format!("no hint: {reason}"),
            Some(Advice::Given(hint)) => {
                let best = format!("hint: {}", hint.best.map_or("none", Direction::name));
                let legal = hint.board.legal_directions();
                let values = Vec::from_iter(legal.map(|way| format!("{way} {}", hint.figures[way as usize])));
                let full = format!("{best} ({}: {})", hint.measure_name(), values.join(", "));
                if self.is_blind || full.len() > columns { best } else { full }
            }
        }
    }

    fn board(&self, board: &Grid, layout: &Layout) -> Vec<String> {
        let tiles: Vec<(String, u8)> = (board.values().zip(board.exponents()))
            .map(|(tile, &exponent)| match tile {
                0 => (String::new(), 0),
                _ if self.is_blind => (BLIND_TILE.0.into(), BLIND_TILE.1),
                _ => (tile.to_string(), exponent),
            })
            .collect();
        let width = tiles.iter().map(|(text, _)| text.len()).fold(layout.width, usize::max);
        // Without colour, lines take the place of the gaps.
        let (gap, ruling) = if self.has_colour {
            let background = |width: usize| self.paint(&" ".repeat(width), BOARD_COLOUR, BLACK);
            (background(layout.gap), background(board.cols() * (width + layout.gap) + layout.gap))
        } else {
            ("|".into(), format!("+{}", "-".repeat(width)).repeat(board.cols()) + "+")
        };
        let ruling = repeat_n(ruling, layout.has_rulings.into());
        let mut lines = Vec::from_iter(ruling.clone());
        for row in tiles.chunks(board.cols()) {
            for line in 0..layout.height {
                let cell = |&(ref text, exponent): &(String, u8)| {
                    let text = if line == layout.height / 2 { text } else { "" };
                    let colour = TILE_COLOURS[usize::from(exponent).min(TILE_COLOURS.len() - 1)];
                    let ink = if exponent < FIRST_DARK { BLACK } else { WHITE };
                    self.paint(&format!("{text:^width$}"), colour, ink) + &gap
                };
                lines.push(gap.clone() + &String::from_iter(row.iter().map(cell)));
            }
            lines.extend(ruling.clone());
        }
        lines
    }

    fn paint(&self, text: &str, colour: u8, ink: u8) -> String {
        let style =
            if self.has_colour { Ansi256Color(ink).on(Ansi256Color(colour)).bold() } else { Style::new() };
        format!("{style}{text}{style:#}")
    }
}
