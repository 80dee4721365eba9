//! Older replays from 2048verse and 2048league: `replay_`, then a character for each record.

use encoding_rs::{GBK, WINDOWS_1252};
use fearless_simd::Simd;
use litemap::LiteMap;
use once_cell::sync::Lazy;

use super::{
    alphabet::{WINDOW_BYTES, Window},
    lines::{self, Recording, place_opening},
};
use crate::{
    format::{
        charset::{Charset, FLORIN, LineCharset, OwnCharset, first_char},
        cursor::{Cursor, is_line_end},
        descriptor::Descriptor,
    },
    rules::{CELL_BITS, Cell, Direction, Error, Grid, NO_STEP, PackedStep, Shape, Spawn, Step},
    tape::{Record, Tape},
};

pub(crate) const DESCRIPTOR: Descriptor = Descriptor {
    name: "verse-old",
    is_recording: true,
    has_times: VerseOld::HAS_TIMES,
    is_read_in_pieces: true,
    hint: None,
    open: lines::open::<VerseOld>,
    writing: None,
};

/// The format is found in code page 850 and in Windows-1252. Its characters have different bytes in the two, except
/// that both use 0x83, so any other byte past ASCII shows which a line is in.
fn own_charset(line: &[u8]) -> Charset {
    match line.iter().find(|&&byte| !byte.is_ascii() && byte != FLORIN) {
        Some(0xa1..) => Charset::Latin1,
        _ => Charset::CodePage850,
    }
}

/// Codes below this are the printable ASCII characters.
const FIRST_WIDE_CODE: u8 = 95;
/// The characters of the codes from `FIRST_WIDE_CODE` on. They are the bytes from 0x80 on in code page 850.
const WIDE_CHARACTERS: &str = "ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜø£Ø×ƒá";

/// The step of each byte in Windows-1252, and in code page 850.
static PACKED_STEPS: Lazy<[[PackedStep; 256]; 2]> = Lazy::new(|| {
    [WINDOWS_1252.encode(WIDE_CHARACTERS).0.into_owned(), (0x80..=0xa0).collect()].map(|wide_bytes| {
        let mut steps = [NO_STEP; _];
        for (byte, code) in (b' '..=b'~').chain(wide_bytes).zip(0..) {
            steps[usize::from(byte)] = step(code).pack();
        }
        steps
    })
});

/// The code of each character past ASCII, also as it comes out of GBK, which takes its two bytes of UTF-8 for one
/// Chinese character.
static WIDE_CODES: Lazy<LiteMap<char, u8>> = Lazy::new(|| {
    let through_gbk = GBK.decode(WIDE_CHARACTERS.as_bytes()).0;
    [WIDE_CHARACTERS, &through_gbk].iter().flat_map(|wide| wide.chars().zip(FIRST_WIDE_CODE..)).collect()
});

/// The table of a set with one byte for each character. The fast path turns UTF-8 into Windows-1252.
#[inline(always)]
fn packed_steps(charset: Charset) -> &'static [PackedStep; 256] {
    &PACKED_STEPS[usize::from(charset == Charset::CodePage850)]
}

const fn step(code: u8) -> Step {
    let x = code >> 2 & 3;
    let y = code & 3;
    let direction = Direction::ALL[(code >> 5 & 3) as usize];
    Step { direction, cell: Cell::from_bits(4 * y + x), spawn: Spawn::four_if(code & 16 != 0) }
}

#[derive(Clone)]
struct VerseOld {
    charset: LineCharset,
    shape: Shape,
}

impl VerseOld {
    /// Returns the character set in which to read the next `bytes` bytes.
    #[inline(always)]
    fn charset(&mut self, cursor: &mut Cursor<'_>, bytes: usize) -> Charset {
        self.charset.for_next(cursor, bytes, OwnCharset { of: own_charset, is_disguised: |_, _| false })
    }
}

/// The length of the size that may follow the header. It has one digit a side: the next character is a record,
/// and may be a digit too.
fn size_length(text: &[u8]) -> usize {
    if matches!(text, [b'0'..=b'9', b'x', b'0'..=b'9', ..]) { 3 } else { 0 }
}

/// Whether the records after a bare `replay` start a legal game, as few words do.
fn starts_game(text: &[u8]) -> bool {
    let ascii = text.iter().take(10).take_while(|byte| matches!(byte, b' '..=b'~'));
    let mut board = Grid::from_4x4([0; 16]);
    let mut count = 0;
    let is_legal = ascii.map(|byte| step(byte - b' ')).all(|step| {
        count += 1;
        if count <= 2 { board.spawn(step.cell, step.spawn) } else { lines::play(&mut board, step.into()) }
    });
    size_length(text) > 0 || (is_legal && (count > 2 || text.get(count).is_some_and(|byte| !byte.is_ascii())))
}

impl Recording for VerseOld {
    const HEADER: &str = "a verse-old header (`replay_` or `replay:`)";
    const HAS_TIMES: bool = false;

    fn recognises(text: &[u8]) -> bool {
        text.strip_prefix(b"replay")
            .is_some_and(|rest| matches!(rest, [b'_' | b':', ..]) || starts_game(rest))
    }

    fn open(cursor: &mut Cursor<'_>) -> Result<(Self, Grid), Error> {
        cursor.advance_over("replay".len());
        _ = cursor.take(b'_') || cursor.take(b':');
        let size = &cursor.rest()[..size_length(cursor.rest())];
        let empty = match size {
            b"" | b"4x4" => Grid::empty(Shape::CLASSIC),
            b"3x3" => Grid::empty(Shape::new(3, 3)?),
            b"3x4" => Grid::empty(Shape::new(3, 4)?),
            _ => {
                return Err(
                    cursor.unexpected_text(3, "4x4, 3x3 or 3x4, the sizes whose verse-old layout is known")
                );
            }
        };
        cursor.advance_over(size.len());
        let mut line = Self { charset: LineCharset::default(), shape: empty.shape() };
        let start = place_opening(empty, cursor, |cursor| Ok(line.record(cursor)?.and_then(Record::step)))?;
        Ok((line, start))
    }

    #[inline(always)]
    fn record(&mut self, cursor: &mut Cursor<'_>) -> Result<Option<Record>, Error> {
        let (step, length) = match cursor.peek() {
            byte @ b' '..=b'~' => (Some(step(byte - b' ')), 1),
            byte if is_line_end(byte) => return Ok(None),
            byte => match self.charset(cursor, 1) {
                Charset::Utf8 => {
                    let (character, length) = first_char(cursor.rest());
                    (WIDE_CODES.get(&character).copied().map(step), length)
                }
                own => {
                    let packed = packed_steps(own)[usize::from(byte)];
                    ((packed != NO_STEP).then(|| Step::unpack(packed)), 1)
                }
            },
        };
        let step = step.ok_or_else(|| cursor.unexpected("a verse-old record"))?;
        if !self.shape.contains(step.cell) {
            return Err(
                Error::off_board(self.shape, step.cell.bits() / 4, step.cell.bits() % 4).at(cursor.place())
            );
        }
        cursor.advance(length, 1);
        Ok(Some(Step { cell: self.shape.extract(step.cell), ..step }.into()))
    }

    #[inline(always)]
    fn ordinary_records<S: Simd>(
        &mut self,
        simd: S,
        cursor: &mut Cursor<'_>,
        tape: &mut Tape,
        window: &mut Window,
    ) -> usize {
        let charset = self.charset(cursor, cursor.up_to_limit(WINDOW_BYTES).len());
        let is_utf8 = charset == Charset::Utf8;
        let table = packed_steps(charset);
        let count = window.read(simd, cursor, is_utf8);
        let steps = &mut window.codes[..count];
        steps.iter_mut().for_each(|byte| *byte = table[usize::from(*byte)]);
        if self.shape != Shape::CLASSIC {
            steps
                .iter_mut()
                .filter(|step| !self.shape.contains(Cell::from_bits(**step & CELL_BITS)))
                .for_each(|step| *step = NO_STEP);
        }
        let count = memchr::memchr(NO_STEP, steps).unwrap_or(steps.len()).min(tape.room());
        tape.columns.packed.extend_from_slice(&steps[..count]);
        window.advance(cursor, count, is_utf8);
        count
    }
}
