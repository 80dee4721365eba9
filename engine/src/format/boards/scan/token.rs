//! Splits any text into tokens. One set of tokens covers CSV, JSON, and what Python, JavaScript or a terminal prints,
//! so a log may mix them freely.

use super::{Cursor, LOOKAHEAD, Value, is_line_end};
use crate::format::charset::first_char;

/// The most bytes that the lexer looks ahead from the start of a token.
const REACH: usize = LOOKAHEAD - 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token<'a> {
    /// A value, its text, and whether it stood in quotes. It may have stood alone in brackets, as in `np.int64(2)`.
    Value(Value, &'a [u8], bool),
    /// What stood before a `:` or a `=`.
    Name(&'a [u8]),
    /// A bracket or a quote, and the byte that will close it.
    Open(u8),
    Close(u8),
    /// `,`, `;`, a tab or a bar.
    Delimiter(u8),
    /// Part of a line or a border that is drawn around a grid.
    Ornament,
    LineEnd,
    /// A line end that is spelled `\n`.
    Break,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Space,
    Word,
    Dot,
    Ornament,
    Delimiter(u8),
    Open(u8),
    Close,
    Quote,
    Colour,
    Backslash,
    LineEnd,
    Wide,
}

static CLASSES: [Class; 256] = {
    let mut classes = [Class::Wide; _];
    let mut index = 0_u8;
    while index < 128 {
        classes[index as usize] = match index {
            b'\n' | b'\r' => Class::LineEnd,
            b',' | b';' | b'\t' | b'|' => Class::Delimiter(index),
            b'(' => Class::Open(b')'),
            b'[' => Class::Open(b']'),
            b'{' => Class::Open(b'}'),
            b')' | b']' | b'}' => Class::Close,
            b'"' | b'\'' => Class::Quote,
            0x1b => Class::Colour,
            b'\\' => Class::Backslash,
            b'=' => Class::Ornament,
            // Programs put marks such as `*` or `>2<` on a new tile, so these count as spaces.
            ..=b' ' | b'<' | b'>' | b'*' | b'!' | b'?' | b'`' | b':' | b'/' => Class::Space,
            _ => Class::Word,
        };
        index += 1;
    }
    classes
};

fn class_of(character: char) -> Class {
    match character {
        _ if character.is_ascii() => CLASSES[character as usize],
        '│' | '┃' | '║' => Class::Delimiter(b'|'),
        '·' | '•' => Class::Dot,
        '\u{2500}'..='\u{259f}' => Class::Ornament,
        _ if character.is_alphanumeric() || character == char::REPLACEMENT_CHARACTER => Class::Word,
        _ => Class::Space,
    }
}

/// Whether a byte of ASCII may be part of one token with a digit beside it.
pub(super) fn may_be_in_word(byte: u8) -> bool {
    matches!(CLASSES[usize::from(byte)], Class::Word | Class::Backslash)
}

/// Where a token stands.
#[derive(Clone, Copy)]
pub(super) struct Position {
    /// The quote that is open, if one is, and whether it opened inside brackets, where `\` escapes it.
    pub(super) quote: Option<(u8, bool)>,
    pub(super) is_in_brackets: bool,
    /// The earlier items of this list are lists, so `[2]` is a list too, and not one value.
    pub(super) is_among_lists: bool,
    /// A name or a word stands in front of it.
    pub(super) is_labelled: bool,
    /// The latest delimiter on the line, or 0.
    pub(super) delimiter: u8,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Lexer {
    /// A number of 16 digits without `0x` has proved to be hexadecimal, so all later ones are read that way.
    has_bare_hex: bool,
}

impl Lexer {
    /// Reads the next token. Returns `None` after skipping spaces, a colour code or the like.
    pub(super) fn next<'a>(&mut self, cursor: &mut Cursor<'a>, context: Position) -> Option<Token<'a>> {
        let (byte, text) = (cursor.peek(), &cursor.rest()[..cursor.rest().len().min(REACH)]);
        let (mut class, mut length, mut width) = (CLASSES[usize::from(byte)], 1, 1);
        if class == Class::Wide {
            let character;
            (character, length) = first_char(text);
            class = class_of(character);
        } else if class == Class::Backslash && !matches!(context.quote, Some((_, false))) {
            if text.starts_with(br"\n") {
                cursor.advance(2, 2);
                return Some(Token::Break);
            }
            (class, length) = unescape(text);
            width = length;
        }
        let token = match class {
            Class::Word => return self.word(cursor, text, context),
            Class::LineEnd => {
                cursor.take_line_end();
                return Some(Token::LineEnd);
            }
            Class::Colour => {
                let code = text[length..].iter().take_while(|byte| b"[0123456789;?".contains(byte)).count();
                length += code + usize::from(text.get(length + code).is_some_and(u8::is_ascii_alphabetic));
                width = length;
                None
            }
            Class::Open(closer)
                if let Some(inside) = enclosed(text, closer)
                    && (inside.is_empty() || !context.is_among_lists) =>
            {
                (length, width) = (inside.len() + 2, inside.len() + 2);
                let text = inside.trim_ascii();
                Some(if inside.is_empty() {
                    Token::Ornament
                } else {
                    Token::Value(self.value(text), text, false)
                })
            }
            Class::Open(closer) => Some(Token::Open(closer)),
            Class::Quote => match context.quote {
                // CSV doubles a quote that is to stay one.
                Some((b'"', false)) if text.starts_with(b"\"\"") => {
                    (length, width) = (2, 2);
                    None
                }
                Some((quote, _)) => (quote == byte).then_some(Token::Close(quote)),
                None if byte == b'\'' && !context.is_in_brackets => None,
                None => return Some(self.quoted(cursor, text, context)),
            },
            Class::Close => Some(Token::Close(byte)),
            Class::Delimiter(delimiter) => Some(Token::Delimiter(delimiter)),
            Class::Dot => Some(Token::Value(Value::BLANK, b".", false)),
            Class::Ornament => Some(Token::Ornament),
            Class::Space if byte == b' ' => {
                length = text.iter().take_while(|&&byte| byte == b' ').count();
                width = length;
                None
            }
            Class::Space | Class::Backslash | Class::Wide => None,
        };
        cursor.advance(length, width);
        token
    }

    fn word<'a>(&mut self, cursor: &mut Cursor<'a>, text: &'a [u8], context: Position) -> Option<Token<'a>> {
        let (mut length, mut is_ascii) = (0, true);
        while let Some(&byte) = text.get(length) {
            length += match CLASSES[usize::from(byte)] {
                // A number sign ends a word, as in `game#3`.
                Class::Word if matches!(text[..=length], [.., b'A'..=b'z', b'#', b'0'..=b'9']) => break,
                Class::Word => 1,
                // A spreadsheet's `#DIV/0!` has no number in it.
                Class::Space if byte == b'/' && text[length - 1].is_ascii_alphabetic() => 1,
                // In a word, as in `it's` and `5" disk`, a quote opens nothing.
                Class::Quote if context.quote.is_none() && text[length - 1].is_ascii_alphabetic() => 1,
                Class::Wide
                    if let (character, bytes) = first_char(&text[length..])
                        && class_of(character) == Class::Word =>
                {
                    is_ascii = false;
                    bytes
                }
                _ => break,
            };
        }
        if text.get(length) == Some(&b':') && text[length - 1].is_ascii_digit() {
            length += rest_of_clock(&text[length..]);
        } else if context.is_labelled && !context.is_in_brackets {
            length += thousands(&text[length..]);
        }
        if !context.is_in_brackets && context.delimiter != b',' {
            length += decimal_part(&text[..length], &text[length..], context.delimiter);
        }
        let (word, after) = text.split_at(length);
        let stray_quote = usize::from(context.quote.is_none() && after.starts_with(b"\""));
        advance(cursor, length, is_ascii);
        cursor.advance(stray_quote, stray_quote);
        if is_ascii && !matches!(word, b"-" | b"." | b"_") && !word.iter().any(u8::is_ascii_alphanumeric) {
            return Some(Token::Ornament);
        }
        let value = self.value(word);
        let is_direction = value.symbol().is_some_and(|symbol| symbol.is_word()) && !context.is_in_brackets;
        if let Some(bytes) = colon(after, value.is_text()).filter(|_| !is_direction) {
            cursor.advance(bytes, bytes);
            Some(Token::Name(word))
        } else if value.is_text() && !is_direction && after.starts_with(b"(") {
            // A word before a bracket is the name of a type, as in `array(`.
            None
        } else {
            Some(Token::Value(value, word, false))
        }
    }

    /// Reads a whole string as one token if it cannot hold a board, and otherwise only its opening quote.
    fn quoted<'a>(&mut self, cursor: &mut Cursor<'a>, text: &'a [u8], context: Position) -> Token<'a> {
        let quote = text[0];
        let (mut end, mut gaps, mut has_digit, mut is_ascii) = (1, 0, false, true);
        while let Some(&byte) = text.get(end).filter(|&&byte| byte != quote && !is_line_end(byte)) {
            has_digit |= byte.is_ascii_digit();
            is_ascii &= byte.is_ascii();
            gaps += match byte {
                b',' => 1,
                b' ' | b';' | b'|' | b'\t' | b'[' | b'\\' => 2,
                _ => 0,
            };
            let escapes = byte == b'\\' && context.is_in_brackets;
            end += 1 + usize::from(escapes && text.get(end + 1).is_some_and(|&next| !is_line_end(next)));
        }
        if text.get(end) == Some(&quote) && text.get(end + 1) != Some(&quote) {
            let inside = text[1..end].trim_ascii();
            let colon = colon(&text[end + 1..], true);
            if colon.is_some() || !has_digit || gaps < 2 {
                advance(cursor, end + 1 + colon.unwrap_or(0), is_ascii);
                let Some(_) = colon else { return Token::Value(self.value(inside), inside, true) };
                return Token::Name(inside);
            }
        }
        cursor.advance(1, 1);
        Token::Open(quote)
    }

    #[inline(always)]
    fn value(&mut self, text: &[u8]) -> Value {
        if (1..16).contains(&text.len()) && text.iter().all(u8::is_ascii_digit) {
            return Value::whole(text.iter().fold(0, |number, digit| 10 * number + u64::from(digit - b'0')));
        }
        if text.len() == 16 && text.iter().all(u8::is_ascii_hexdigit) {
            // No decimal number starts with 0, and an opening is nearly all zeros.
            let zeros = text.iter().filter(|&&digit| digit == b'0').count();
            self.has_bare_hex |= text[0] == b'0' || zeros >= 12;
            if self.has_bare_hex {
                return Value::hexadecimal(text);
            }
        }
        Value::of(text)
    }
}

fn advance(cursor: &mut Cursor<'_>, length: usize, is_ascii: bool) {
    if is_ascii { cursor.advance(length, length) } else { cursor.advance_over(length) }
}

/// What an escape stands for, and its length.
fn unescape(text: &[u8]) -> (Class, usize) {
    let digits = match text {
        [_, b'u', ..] => 4,
        [_, b'x', ..] => 2,
        [_, next, ..] if next.is_ascii_graphic() => return (Class::Space, 2),
        _ => return (Class::Space, 1),
    };
    let code = text.get(2..2 + digits).and_then(|digits| Value::hexadecimal(digits).number());
    match code.and_then(|code| char::from_u32(code as u32)).map(class_of) {
        Some(kept @ (Class::Delimiter(_) | Class::Dot | Class::Ornament | Class::Colour)) => {
            (kept, 2 + digits)
        }
        Some(_) => (Class::Space, 2 + digits),
        None => (Class::Space, 2),
    }
}

/// What is inside the bracket that starts the text, if that is one word at most.
fn enclosed(text: &[u8], closer: u8) -> Option<&[u8]> {
    let skip = |from: usize, wanted: fn(u8) -> bool| {
        from + text[from..].iter().take(32).take_while(|&&byte| wanted(byte)).count()
    };
    let word = skip(skip(1, |byte| byte == b' '), |byte| CLASSES[usize::from(byte)] == Class::Word);
    let end = skip(word, |byte| byte == b' ');
    (text.get(end) == Some(&closer)).then(|| &text[1..end])
}

/// The length of the `:` or the `=` that starts the text and makes a name of what is before it.
fn colon(text: &[u8], allows_space: bool) -> Option<usize> {
    let space = usize::from(allows_space && text.starts_with(b" "));
    match text[space..] {
        [b'=', b'=', ..] => None,
        [b':', ..] => Some(space + 1),
        [b'=', ..] => allows_space.then_some(space + 1),
        _ => None,
    }
}

/// The length of the minutes and seconds after an hour, so that no part of `12:00:01,123` is taken for a tile.
#[cold]
fn rest_of_clock(text: &[u8]) -> usize {
    let part = |start: usize| {
        let digits = text.get(start + 1..)?.iter().take(16).take_while(|byte| b".0123456789".contains(byte));
        Some(start + 1 + digits.count()).filter(|&end| text[start] == b':' && end > start + 1)
    };
    part(0).and_then(part).map_or(0, |end| end + thousands(&text[end..]))
}

/// The length of the groups of a comma and three digits that end a word, as in `Score: 1,024`.
fn thousands(text: &[u8]) -> usize {
    let is_group = |group: &&[u8; 4]| group[0] == b',' && group[1..].iter().all(u8::is_ascii_digit);
    let length = 4 * text.as_chunks().0.iter().take(2).take_while(is_group).count();
    if text.get(length).is_none_or(u8::is_ascii_whitespace) { length } else { 0 }
}

/// The length of the comma and the digits after a number, if semicolons or tabs show it to be a decimal one.
fn decimal_part(word: &[u8], after: &[u8], delimiter: u8) -> usize {
    let ([.., b'0'..=b'9'], [b',', digits @ ..]) = (word, after) else { return 0 };
    let count = digits.iter().take(32).take_while(|byte| b"0123456789eE+-".contains(byte)).count();
    let is_cell = match digits.get(count) {
        Some(b';' | b'\t') => true,
        None | Some(b'\n' | b'\r') => matches!(delimiter, b';' | b'\t'),
        _ => false,
    };
    if is_cell && count > 0 { 1 + count } else { 0 }
}
