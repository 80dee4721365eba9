//! The values of a record, each as JSON and as a cell of CSV.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::Value as Json;
use tilt2048_engine::{Grid, Step, write_board};

use super::{numbers::push_number, page::escaped};

/// A spreadsheet would take a cell that starts with one of these for a formula.
const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

pub(crate) trait Value {
    fn write(&self, is_cell: bool, out: &mut Vec<u8>);
}

impl<T: Value + ?Sized> Value for &T {
    #[inline(always)]
    fn write(&self, is_cell: bool, out: &mut Vec<u8>) {
        (**self).write(is_cell, out);
    }
}

impl<T: Value> Value for Option<T> {
    #[inline(always)]
    fn write(&self, is_cell: bool, out: &mut Vec<u8>) {
        match self {
            Some(value) => value.write(is_cell, out),
            None if is_cell => {}
            None => out.extend_from_slice(b"null"),
        }
    }
}

impl Value for u64 {
    #[inline(always)]
    fn write(&self, _: bool, out: &mut Vec<u8>) {
        push_number(*self, out);
    }
}

impl Value for usize {
    #[inline(always)]
    fn write(&self, is_cell: bool, out: &mut Vec<u8>) {
        (*self as u64).write(is_cell, out);
    }
}

impl Value for bool {
    #[inline(always)]
    fn write(&self, _: bool, out: &mut Vec<u8>) {
        if *self { out.extend_from_slice(b"true") } else { out.extend_from_slice(b"false") }
    }
}

impl Value for f64 {
    fn write(&self, is_cell: bool, out: &mut Vec<u8>) {
        if self.is_finite() || !is_cell {
            write_json(self, out);
        }
    }
}

impl Value for str {
    #[inline]
    fn write(&self, is_cell: bool, out: &mut Vec<u8>) {
        let is_plain = |byte| matches!(byte, b' '..=b'~') & !matches!(byte, b'"' | b'\\' | b',');
        let starts_well = self.starts_with(|first: char| first.is_ascii_alphanumeric() || first == '/');
        match is_cell {
            _ if starts_well && self.bytes().fold(true, |all, byte| all & is_plain(byte)) => {
                quoted(!is_cell, out, |out| out.extend_from_slice(self.as_bytes()))
            }
            false => write_json(self, out),
            // A lone `-`, which is stdin, is text to a spreadsheet too.
            true if self != "-" && self.trim_start().starts_with(FORMULA_STARTS) => {
                write_cell(format!("'{}", escaped(self)).as_bytes(), out)
            }
            true => write_cell(escaped(self).as_bytes(), out),
        }
    }
}

/// A value that many records repeat, written once.
pub(crate) struct Written(Vec<u8>);

impl Written {
    pub(crate) fn new(value: impl Value, is_cell: bool) -> Self {
        let mut text = Vec::with_capacity(64);
        value.write(is_cell, &mut text);
        Self(text)
    }
}

impl Value for Written {
    #[inline(always)]
    fn write(&self, _: bool, out: &mut Vec<u8>) {
        out.extend_from_slice(&self.0);
    }
}

impl Value for String {
    fn write(&self, is_cell: bool, out: &mut Vec<u8>) {
        self.as_str().write(is_cell, out);
    }
}

/// As in a script, and without the cost of `write!`.
impl Value for Step {
    #[inline(always)]
    fn write(&self, is_cell: bool, out: &mut Vec<u8>) {
        let (letter, spawn) = (self.direction.letter() as u8, b'0' + self.spawn.value() as u8);
        let [tens, ones] = [self.cell.number() / 10, self.cell.number() % 10].map(|digit| b'0' + digit as u8);
        // A branch on the cell's length would be mispredicted.
        let (short, long) =
            ([letter, b' ', ones, b' ', spawn, b'"', 0], [letter, b' ', tens, ones, b' ', spawn, b'"']);
        out.extend((!is_cell).then_some(b'"'));
        out.extend_from_slice(std::hint::select_unpredictable(tens == b'0', &short, &long));
        out.truncate(out.len() - usize::from(tens == b'0') - usize::from(is_cell));
    }
}

/// Its tiles: as a list in JSON, and with spaces between them in a cell.
impl Value for Grid {
    #[inline(always)]
    fn write(&self, is_cell: bool, out: &mut Vec<u8>) {
        if is_cell {
            write_board::<b' '>(self, out);
            out.pop();
        } else {
            out.push(b'[');
            write_board::<b','>(self, out);
            *out.last_mut().expect("a board ends its line") = b']';
        }
    }
}

impl Value for Json {
    fn write(&self, is_cell: bool, out: &mut Vec<u8>) {
        match self {
            _ if !is_cell => write_json(self, out),
            Self::Null => {}
            Self::String(text) => text.write(is_cell, out),
            Self::Array(items) if items.iter().all(Self::is_number) => {
                out.extend(self.to_string().trim_matches(['[', ']']).replace(',', " ").bytes())
            }
            _ => write_cell(self.to_string().as_bytes(), out),
        }
    }
}

#[inline(always)]
fn quoted(has_quotes: bool, out: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>)) {
    out.extend(has_quotes.then_some(b'"'));
    write(out);
    out.extend(has_quotes.then_some(b'"'));
}

/// Writes a text without control characters as a cell, in quotes if it needs them.
pub(super) fn write_cell(text: &[u8], out: &mut Vec<u8>) {
    quoted(text.contains(&b',') || text.contains(&b'"'), out, |out| {
        for part in text.split_inclusive(|&byte| byte == b'"') {
            out.extend_from_slice(part);
            out.extend(part.last().filter(|&&last| last == b'"'));
        }
    });
}

pub(super) fn write_json(value: &(impl Serialize + ?Sized), out: &mut Vec<u8>) {
    let serializer = &mut serde_json::Serializer::with_formatter(out, TerminalSafe);
    value.serialize(serializer).expect("a record has only text for keys, and a Vec takes any bytes");
}

/// Compact JSON that also escapes the control characters past ASCII.
struct TerminalSafe;

impl serde_json::ser::Formatter for TerminalSafe {
    fn write_string_fragment<W: ?Sized + Write>(&mut self, out: &mut W, text: &str) -> io::Result<()> {
        if text.bytes().all(|byte| byte < 0x7f) {
            return out.write_all(text.as_bytes());
        }
        text.chars().try_for_each(|c| {
            let is_unsafe = escaped(c.encode_utf8(&mut [0; 4])).len() != c.len_utf8();
            if is_unsafe { write!(out, "\\u{:04x}", c as u32) } else { write!(out, "{c}") }
        })
    }
}
