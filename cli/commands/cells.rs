//! The cells of a board as people type it or programs print it.

pub(super) fn is_bar(character: char) -> bool {
    matches!(character, '|' | '│' | '┃' | '║')
}

pub(super) fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || ".-+_=·\u{fffd}".contains(character)
}

pub(super) fn is_blank(word: &str) -> bool {
    [".", "-", "_", "·", "null", "none"].iter().any(|blank| word.eq_ignore_ascii_case(blank))
}

/// The number that a word stands for, which is 0 for a blank. It may be written as a float.
pub(super) fn number_in_cell(word: &str) -> Option<u64> {
    let digits = word.strip_suffix(".0").or(word.strip_suffix('.')).unwrap_or(word);
    if is_blank(word) { Some(0) } else { digits.parse().ok() }
}
