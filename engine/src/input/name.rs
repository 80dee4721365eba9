//! File names as they are shown. A backslash stays one, as Windows needs.

use std::{borrow::Cow, io};

/// Whether a terminal would act on the character, or reorder text around it, and not show it.
fn is_unsafe_to_show(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Makes a file's name safe to print: each character that a terminal would obey is written as an escape, such as `\n`.
#[inline(always)]
pub fn escaped(name: &str) -> Cow<'_, str> {
    if name.bytes().fold(true, |all, byte| all & matches!(byte, b' '..=b'~')) {
        return name.into();
    }
    escape_each(name).into()
}

fn escape_each(name: &str) -> String {
    let show = |c: char| if is_unsafe_to_show(c) { c.escape_default().to_string() } else { c.to_string() };
    name.chars().map(show).collect()
}

/// The error with the file's name in front.
pub(crate) fn named(file: &str, error: &io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("{}: {error}", escaped(file)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_windows_path_is_shown_as_it_is_typed_and_a_control_character_is_not() {
        let shown = |name| named(name, &io::Error::other("gone")).to_string();
        assert_eq!(shown(r"C:\Ann's games\é.vrs"), r"C:\Ann's games\é.vrs: gone");
        assert_eq!(shown("a\x1b[2J"), r"a\u{1b}[2J: gone");
    }
}
