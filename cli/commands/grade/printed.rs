//! Finds the board in what a program printed, among its banners, prompts and scores.
//!
//! Words divide a line into *runs* of cells. A board is one run of 16 cells, or a run of four on each of four lines
//! that follow one another. So in `Enter 16 tiles: 2 . . 4   Score: 8`, the runs are `16`, `2 . . 4` and `8`.

use std::mem;

use anstream::adapter::strip_str;
use tilt2048_board::text::words;

/// The numbers on a board. A wrong engine may print some that are no tiles.
pub(super) type Tiles = [u64; 16];

/// A number, or `None` for a blank.
type Cell = Option<u64>;

/// The last board in the text. If none is laid out as one, it is the text's numbers, if there are just 16.
pub(super) fn last_board(text: &str) -> Option<Tiles> {
    let text = strip_str(text).to_string();
    let lines: Vec<_> = text.split(['\n', '\r']).map(runs).collect();
    // A program that prints 0 for an empty cell does not also print blanks, so a run of those is only decoration.
    let has_zeros = lines.iter().flatten().any(|run| run.len() >= 4 && run.contains(&Some(0)));
    let mut last = None;
    // The cells of the rows of four since the last line of anything else.
    let mut rows: Vec<Cell> = Vec::new();
    for mut runs in lines {
        runs.retain(|run| !has_zeros || run.iter().any(Option::is_some));
        match runs.iter().rfind(|run| run.len() == 4) {
            Some(row) => rows.extend(row),
            // A line with no cell, such as a ruling, does not part two rows.
            None if runs.is_empty() => continue,
            None => rows.clear(),
        }
        let on_one_line = runs.iter().rev().find_map(|run| <[Cell; 16]>::try_from(&run[..]).ok());
        // No case ends on an empty board, so 16 blanks are a ruling.
        let board =
            on_one_line.or(rows.last_chunk().copied()).filter(|board| board.iter().any(Option::is_some));
        last = board.or(last);
    }
    last.map(|board| board.map(Option::unwrap_or_default)).or_else(|| all_numbers(&text)?.try_into().ok())
}

fn runs(line: &str) -> Vec<Vec<Cell>> {
    let mut runs = Vec::new();
    let mut run = Vec::new();
    for word in words(line) {
        match word.number() {
            _ if word.gap.is_some_and(|gap| !gap.is_empty() && gap.trim().is_empty()) => run.push(None),
            _ if word.text.is_empty() => {}
            // A number before a colon or a prompt's `>` is a label.
            Some(number) if !":>".contains(word.separator) => run.push((!word.is_blank()).then_some(number)),
            _ => runs.push(mem::take(&mut run)),
        }
    }
    runs.push(run);
    runs.retain(|run| !run.is_empty());
    runs
}

/// `None` if a number is negative or has a fraction.
fn all_numbers(text: &str) -> Option<Vec<u64>> {
    let words = text.split(|character: char| !character.is_ascii_digit() && !"-.".contains(character));
    let words = words.map(|word| word.trim_end_matches(['-', '.'])).filter(|word| !word.is_empty());
    words.map(|word| word.parse().ok()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const BOARD: Tiles = [2, 0, 0, 4, 0, 0, 0, 0, 0, 16, 0, 0, 1024, 8, 0, 6];

    #[test]
    fn a_board_is_found_as_programs_print_it() {
        let rows = "2 0 0 4\n0 0 0 0\n0 16 0 0\n1024 8 0 6\n";
        let line = rows.replace('\n', " ");
        let texts = [
            format!("2048 v1.2, (c) 2026\nEnter 16 tiles: {line}Score: 128\n"),
            format!("Player 1> {rows}score 8, 3 moves\n"),
            format!("Before:\n{}After 1 step:\n{}", "2 2 2 2\n".repeat(4), rows.replace('\n', "\r\n\r\n")),
            format!("{}{rows}", "2 2 2 2\n".repeat(4)),
            format!("1 2 3 4\n{}", rows.replace(" 0", " .")),
            format!("{rows}{}", "- ".repeat(16)),
            format!("\x1b[1;31m{}", rows.replace("16", "\x1b[38;5;208m16\x1b[0m")),
            "row 1: 2 _ _ 4  best 9\nrow 2: - - - -\nrow 3: _ 16 _ _\nrow 4: 1024 8 _ 6".into(),
            "+--+--+\n|2| | |4|\n+--+--+\n| | | | |\n│ │16│ │ │\n|1024| 8 |  | 6|\n+--+--+".into(),
            "[2][ ][ ][4]\n[ ] [ ] [ ] [ ]\n[ ][16][ ][ ]\n[1024][8][ ][6]".into(),
            "[[2. 0. 0. 4.]\n [0. 0. 0. 0.]\n [0. 16. 0. 0.]\n [1024. 8. 0. 6.]]".into(),
            r#"{"score": 12, "board": [[2,null,0,4],[0,0,0,0],[0,16,0,0],[1024,8,0,6]], "moves": 1}"#.into(),
            line.replace(' ', "\n"),
            line.replace(' ', "x"),
            "| | | | |\n|2|0|0|4|\n| | | | |\n|0|0|0|0|\n| | | | |\n|0|16|0|0|\n| | | | |\n|1024|8|0|6|\n| | | | |".into(),
            format!("- - - -\n{rows}- - - -\n"),
        ];
        for text in texts {
            assert_eq!(last_board(&text), Some(BOARD), "{text}");
        }
    }

    #[test]
    fn what_is_no_board_is_not_guessed() {
        let zeros = |count| "0 ".repeat(count);
        for text in
            [String::new(), zeros(15), zeros(17), format!("2 -2 {}", zeros(14)), "2 2 2 2\n".repeat(3)]
        {
            assert_eq!(last_board(&text), None, "{text}");
        }
    }
}
