//! Files that are in no format of ours, and what their owners can do about it.

use super::charset::without_bom;
use crate::rules::{Error, Place};

/// The bytes that a file has, where it has them, what it then is, and the advice.
const SIGNATURES: &[(&[u8], usize, &str, &str)] = &[
    (b"\xfd7zXZ\0", 0, "xz data", "unpack it first, as in `xz -dc FILE | tilt2048 verify`"),
    (b"\x28\xb5\x2f\xfd", 0, "zstd data", "unpack it first, as in `zstd -dc FILE | tilt2048 verify`"),
    (b"1AY&SY", 4, "bzip2 data", "unpack it first, as in `bzip2 -dc FILE | tilt2048 verify`"),
    (
        b"PK\x03\x04",
        0,
        "a zip archive",
        "unpack it first; save a spreadsheet as CSV, and load .npz in the Python package",
    ),
    (b"PK\x05\x06", 0, "an empty zip archive", "pack the games again"),
    (b"ustar\0", 257, "a tar archive", "unpack it first, and give the folder"),
    (b"ustar  \0", 257, "a tar archive", "unpack it first, and give the folder"),
    (b"\x93NUMPY", 0, "a NumPy array", "load it with numpy.load and give it to the Python package, tilt2048"),
    (b"PAR1\x15", 0, "a Parquet table", "write it as CSV first"),
];

/// How each line starts, what the game then is, and the advice.
const REPLAYS: &[(&str, &str, &str)] = &[
    ("REPLAY_v1RPL_B64_", "an RPL1 replay from 2048next", "export the game as a 2048verse replay"),
    ("REPLAY_v", "a replay in one of 2048next's own REPLAY_v forms", "export the game as a 2048verse replay"),
    ("replay_fib_", "a replay of the Fibonacci game", "only the classic game is supported"),
];

fn refusal(found: &str, advice: &str) -> Error {
    Error::unexpected(found, "games in a known format").with_hint(advice)
}

/// The error for a line that is a replay of another kind.
pub(super) fn replay(line: &[u8]) -> Option<Error> {
    REPLAYS
        .iter()
        .find(|(start, ..)| line.starts_with(start.as_bytes()))
        .map(|(_, found, advice)| refusal(found, advice))
}

/// The error for a whole file, from its head. `has_games` says that some format saw its own in it.
pub(super) fn file(head: &[u8], has_games: bool) -> Option<Error> {
    let has = |bytes: &[u8], offset: usize| head.get(offset..).is_some_and(|rest| rest.starts_with(bytes));
    let signed = SIGNATURES.iter().find(|(bytes, offset, ..)| has(bytes, *offset));
    let error = signed
        .map(|(.., found, advice)| refusal(found, advice))
        .or_else(|| pickle(head))
        .or_else(|| only_replays(head));
    // The base64 form of an RPL1 replay is the first of `REPLAYS`.
    let rpl1 = head.starts_with(b"RPL1").then(|| refusal(REPLAYS[0].1, REPLAYS[0].2));
    Some(error.or_else(|| rpl1.or_else(|| binary(head)).filter(|_| !has_games))?.at(Place::START))
}

/// Recognises a Python pickle by its protocol, followed by a frame, a list, a dict, a tuple or a class.
fn pickle(head: &[u8]) -> Option<Error> {
    matches!(head, [0x80, 2..=5, 0x95 | b']' | b'}' | b'(' | b'c', ..])
        .then(|| refusal("a Python pickle", "if you trust it, load it in Python and write it as JSON"))
}

fn only_replays(head: &[u8]) -> Option<Error> {
    let head = without_bom(head).trim_ascii_start();
    let error = replay(head)?;
    // The last line of a head may be cut short.
    let mut lines = head
        .split_inclusive(|&byte| byte == b'\n')
        .filter(|line| line.ends_with(b"\n"))
        .map(<[u8]>::trim_ascii);
    lines.all(|line| line.is_empty() || replay(line).is_some()).then_some(error)
}

/// Recognises binary data by its control characters. One random byte in nine is one, and text has next to none.
fn binary(head: &[u8]) -> Option<Error> {
    let controls = head.iter().filter(|&&byte| byte < b' ' && !b"\t\n\r\x0c\x1b".contains(&byte)).count();
    (controls > head.len() / 20)
        .then(|| refusal("binary data", "games are text, in UTF-8 or in UTF-16 with a BOM"))
}
