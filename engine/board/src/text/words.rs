//! Splits a line into words, and finds the empty cells that are only drawn.

/// A word of a line, which may be empty, and the separator after it.
#[derive(Clone, Copy, Debug)]
pub struct Word<'a> {
    /// Its letters, digits and signs.
    pub text: &'a str,
    /// Where it starts, in characters from 1.
    pub column: u64,
    /// The character that ends it. At the end of the line that is a space.
    pub separator: char,
    /// If the separator is a bar or `]`, and no word has come since a bar or `[`: what lies between the two.
    pub gap: Option<&'a str>,
}

impl Word<'_> {
    /// Whether it is a sign for an empty cell, such as `.` or `null`.
    pub fn is_blank(&self) -> bool {
        [".", "-", "_", "·", "null", "none"].iter().any(|blank| self.text.eq_ignore_ascii_case(blank))
    }

    /// The number that it stands for, which is 0 for a blank. It may be written as a float.
    pub fn number(&self) -> Option<u64> {
        let digits = self.text.strip_suffix(".0").or(self.text.strip_suffix('.')).unwrap_or(self.text);
        if self.is_blank() { Some(0) } else { digits.parse().ok() }
    }
}

/// The words of a line, one for each separator.
pub fn words(line: &str) -> impl Iterator<Item = Word<'_>> {
    let is_separator =
        |character: char| !character.is_alphanumeric() && !".-+_=·\u{fffd}".contains(character);
    let (mut offset, mut next_column) = (0, 1);
    let mut gap_start = None;
    line.split_inclusive(is_separator).map(move |piece| {
        let text = piece.trim_end_matches(is_separator);
        let separator = piece[text.len()..].chars().next().unwrap_or(' ');
        gap_start = gap_start.filter(|_| text.is_empty());
        let gap =
            gap_start.filter(|_| is_bar(separator) || separator == ']').map(|start| &line[start..offset]);
        let column = next_column;
        offset += piece.len();
        next_column += piece.chars().count() as u64;
        if is_bar(separator) || separator == '[' {
            gap_start = Some(offset);
        }
        Word { text, column, separator, gap }
    })
}

pub(super) fn is_bar(character: char) -> bool {
    matches!(character, '|' | '│' | '┃' | '║')
}
