//! Splits CSV into numbered rows, so that a stray quote costs only its own row.

use std::iter;

use csv::{Reader, ReaderBuilder, StringRecord};

/// A row's cells, without the spaces round them.
pub(super) type Cells = Vec<String>;

/// Each row but the empty lines, with its number as a spreadsheet counts. The text's lines must end in LF.
pub(super) fn rows(text: &str, separator: u8) -> impl Iterator<Item = (u64, Result<Cells, &'static str>)> {
    let open = move |text| -> Reader<&[u8]> {
        ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .delimiter(separator)
            .from_reader(str::as_bytes(text))
    };
    let mut text = text;
    let mut reader = open(text);
    let mut record = StringRecord::new();
    let mut number = 0;
    iter::from_fn(move || {
        let start = reader.position().byte() as usize;
        if !reader.read_record(&mut record).expect("the text is UTF-8 and in memory") {
            return None;
        }
        let end = reader.position().byte() as usize;
        let written = text[start..end].trim_start_matches('\n');
        let empty_lines = end - start - written.len();
        number += 1 + empty_lines as u64;
        // The reader lets a quote that is never closed swallow the later lines. A cell that rightly has several lines
        // stands in the text between two quotes.
        let is_closed = |cell: &str| written.contains(&format!("\"{}\"", cell.replace('"', "\"\"")));
        if record.iter().filter(|cell| cell.contains('\n')).all(is_closed) {
            return Some((number, Ok(record.iter().map(|cell| cell.trim().into()).collect())));
        }
        text = text[start + empty_lines..].split_once('\n').map_or("", |(_, later)| later);
        reader = open(text);
        Some((number, Err("a cell opens with a quote that is never closed")))
    })
}
