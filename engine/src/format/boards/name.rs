//! The names of fields: keys, labels and headings, and what their words say.

use std::fmt;

use bstr::ByteSlice;

use super::Quoted;

const BEST: [&str; 7] = ["best", "high", "highest", "hi", "max", "maximum", "top"];

/// The first bytes of a key, a label or a heading.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Name {
    text: [u8; 23],
    /// The whole name speaks of a score or of points, and not of a best or high one.
    pub(super) is_score: bool,
}

impl Name {
    pub(super) const NONE: Self = Self { text: [0; _], is_score: false };

    pub(super) fn of(text: &[u8]) -> Self {
        let is_hint = |[a, b]: &[u8; 2]| matches!(&[a | 0x20, b | 0x20], b"sc" | b"po" | b"pt");
        let mut name =
            Self { is_score: text.array_windows().any(is_hint) && names_score(text), ..Self::NONE };
        let length = text.len().min(name.text.len());
        name.text[..length].copy_from_slice(&text[..length]);
        name
    }

    pub(super) fn bytes(&self) -> &[u8] {
        &self.text[..self.text.find_byte(0).unwrap_or(self.text.len())]
    }

    pub(super) fn is(&self, text: impl AsRef<[u8]>) -> bool {
        self.bytes().eq_ignore_ascii_case(text.as_ref())
    }

    /// The name with a further word.
    pub(super) fn and(&self, word: &Self) -> Self {
        Self::of(&[self.bytes(), word.bytes()].join(&b' '))
    }

    /// Whether it is a word such as `best` or `average`, which makes a score that of many games.
    pub(super) fn is_of_many_games(&self) -> bool {
        BEST.iter().chain(&["average", "avg", "mean", "median", "min", "lowest"]).any(|word| self.is(word))
    }

    /// Whether it may name a game's number.
    pub(super) fn is_game(&self) -> bool {
        let letters: String = self.letters().collect();
        let nouns = ["game", "episode", "ep", "run", "match", "trial", "rollout", "trajectory"];
        let mut endings = nouns.into_iter().filter_map(|noun| letters.strip_prefix(noun));
        endings.any(|ending| ["", "id", "no", "nr", "num", "number", "idx", "index"].contains(&ending))
    }

    /// Whether it may name a count of moves.
    pub(super) fn is_count(&self) -> bool {
        ["move", "step", "turn", "iter", "tick", "frame"].iter().any(|word| self.has(word))
            || ["t", "n", "i", "ply"].iter().any(|word| self.letters().eq(word.chars()))
    }

    pub(super) fn has(&self, word: &str) -> bool {
        self.letters().collect::<String>().contains(word)
    }

    /// Its letters in lower case, so that `Game ID` and `game_id` are alike, and so are `c1` and `c16`.
    pub(super) fn letters(&self) -> impl Iterator<Item = char> {
        self.bytes().iter().filter(|byte| byte.is_ascii_alphabetic()).map(|&byte| char::from(byte | 0x20))
    }

    /// Its numbers as one key to sort by, with the row before the column, if it has any.
    pub(super) fn number(&self) -> Option<u64> {
        let runs = self.bytes().split(|byte| !byte.is_ascii_digit());
        let numbers = runs.filter_map(|digits| digits.to_str().ok()?.parse::<u16>().ok().map(u64::from));
        let has_column_first = self.bytes().iter().find(|byte| b"xy".contains(byte)) == Some(&b'x')
            && self.bytes().contains(&b'y');
        numbers.reduce(|first, next| if has_column_first { next << 16 | first } else { first << 16 | next })
    }
}

/// A word ends at anything that is no letter, and before a capital that follows a small letter.
fn names_score(text: &[u8]) -> bool {
    let (mut has_score, mut is_best) = (false, false);
    let goes_on = |a: &u8, b: &u8| matches!((a, b), (b'a'..=b'z', b'a'..=b'z') | (b'A'..=b'Z', b'A'..=b'Z' | b'a'..=b'z'));
    for word in text.chunk_by(goes_on) {
        let is = |word: &[u8], any: &[&str]| any.iter().any(|one| word.eq_ignore_ascii_case(one.as_bytes()));
        let score = word.windows(5).position(|letters| letters.eq_ignore_ascii_case(b"score"));
        has_score |= score.is_some() || is(word, &["points", "pts"]);
        is_best |= is(&word[..score.unwrap_or(word.len())], &BEST);
    }
    has_score && !is_best
}

/// Escaped and in backquotes.
impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Quoted(self.bytes()).fmt(f)
    }
}
