//! Reads a sheet of claims, as a spreadsheet saves it.

mod cells;
mod fence;
mod number;

use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use self::{cells::Cells, fence::Fence, number::whole_number};
use crate::{commands::inputs::STDIN, output::page::escaped};

const MAX_BYTES: u64 = 16 << 20;

/// The header must be among this many rows at the top, not counting empty lines.
const HEADER_ROWS: usize = 100;

const SEPARATORS: [u8; 4] = *b",;\t|";

const NAMES: [&str; 4] = ["file", "game", "score", "tile"];

/// A row below the header.
pub(super) struct Row {
    /// The row's number, as a spreadsheet shows it.
    pub(super) number: u64,
    /// The `file` cell, joined to the sheet's folder.
    pub(super) path: Option<PathBuf>,
    /// The numbers, or why the row is refused.
    pub(super) entry: Result<RowClaim, String>,
}

/// The numbers in a row. An empty cell gives none.
pub(super) struct RowClaim {
    pub(super) game: Option<u64>,
    pub(super) score: Option<u64>,
    pub(super) tile: Option<u64>,
}

struct Header {
    /// The column of each of the `NAMES`.
    columns: [Option<usize>; 4],
    width: usize,
}

/// Reads the rows of a sheet. It fails only if the whole sheet is unusable, since a bad row holds its own error.
pub(super) fn read(path: &Path, mut warn: impl FnMut(String)) -> io::Result<Vec<Row>> {
    let text = read_text(path)?;
    let separator = find_separator(&text).ok_or_else(|| {
        io::Error::other(format!(
            "none of the first {HEADER_ROWS} rows is a header with a column named `file`; the sheet must be saved as \
            CSV, with commas, semicolons, tabs or `|` between its cells"
        ))
    })?;
    let folder = path.parent().unwrap_or(Path::new(""));
    let fence = Fence::around(folder);
    let mut header: Option<Header> = None;
    let mut rows = Vec::new();
    for (number, cells) in cells::rows(&text, separator) {
        // Tables may be stacked, each under its own header. One name alone is no header there: a player may have it.
        let names_needed = if header.is_some() { 2 } else { 1 };
        match (&header, cells) {
            (_, Ok(cells)) if count_names(&cells) >= names_needed => {
                let found = Header::new(&cells)
                    .map_err(|error| io::Error::other(format!("row {number}: {error}")))?;
                header = Some(found);
                for name in cells.iter().filter(|cell| looks_like_claim(cell)) {
                    warn(format!(
                        "the column `{}` is not checked; only `score` and `tile` are",
                        escaped(name)
                    ));
                }
            }
            (None, _) => {}
            (Some(header), Ok(cells)) if header.cells(&cells) == [""; 4] => {
                if cells.iter().any(|cell| !cell.is_empty()) {
                    warn(format!("skipped row {number}, which has no file and no claim"));
                }
            }
            (Some(header), Ok(cells)) => {
                let path = locate(header.cells(&cells)[0], folder);
                let allowed = path.as_deref().map_or(Ok(()), |path| fence.check(path));
                rows.push(Row {
                    number,
                    path,
                    entry: allowed.and_then(|()| header.entry(&cells, separator)),
                });
            }
            (Some(_), Err(error)) => rows.push(Row { number, path: None, entry: Err(error.into()) }),
        }
    }
    if rows.is_empty() {
        return Err(io::Error::other("no row below the header names a file"));
    }
    if rows.iter().all(|row| row.entry.as_ref().is_ok_and(|entry| entry.score.or(entry.tile).is_none())) {
        warn("no row has a `score` or a `tile` to check".into());
    }
    Ok(rows)
}

/// The text, with LF for every kind of line end.
fn read_text(path: &Path) -> io::Result<String> {
    let source: Box<dyn Read> =
        if path == STDIN { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let mut bytes = Vec::new();
    if source.take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_BYTES {
        return Err(io::Error::other(format!("a sheet of claims may have at most {} MiB", MAX_BYTES >> 20)));
    }
    // This follows a BOM, be it of UTF-8 or of UTF-16.
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// The separator that gives the best header, and of equally good ones the first.
fn find_separator(text: &str) -> Option<u8> {
    let best_header = |separator| {
        let headers = cells::rows(text, separator).take(HEADER_ROWS).filter_map(|(_, cells)| cells.ok());
        headers.map(|cells| count_names(&cells)).max().unwrap_or(0)
    };
    let scored = SEPARATORS.into_iter().rev().map(|separator| (best_header(separator), separator));
    scored.max_by_key(|&(names, _)| names).filter(|&(names, _)| names > 0).map(|(_, separator)| separator)
}

/// How many of the known columns a row names, or 0 if `file` is not among them.
fn count_names(cells: &Cells) -> usize {
    let is_named = NAMES.map(|name| cells.iter().any(|cell| cell.eq_ignore_ascii_case(name)));
    if is_named[0] { is_named.into_iter().filter(|&is_named| is_named).count() } else { 0 }
}

/// Whether a column that is not read, such as `Max tile`, might be thought to be checked.
fn looks_like_claim(name: &str) -> bool {
    let name = name.to_lowercase();
    ["score", "tile"].iter().any(|claim| name.contains(claim) && name != *claim)
}

fn locate(cell: &str, folder: &Path) -> Option<PathBuf> {
    // A sheet may come from Windows. A file that is called `-` must not be taken for stdin.
    let path = folder.join(cell.replace('\\', "/"));
    (!cell.is_empty()).then(|| if &path == STDIN { Path::new(".").join(path) } else { path })
}

impl Header {
    fn new(cells: &Cells) -> Result<Self, String> {
        let mut columns = [None; 4];
        for (column, name) in columns.iter_mut().zip(NAMES) {
            let mut named = (0..cells.len()).filter(|&index| cells[index].eq_ignore_ascii_case(name));
            *column = named.next();
            if named.next().is_some() {
                return Err(format!("two columns are named `{name}`; rename the one that is not to be read"));
            }
        }
        Ok(Self { columns, width: cells.len() })
    }

    /// A row's cells for the `NAMES`.
    fn cells<'a>(&self, cells: &'a Cells) -> [&'a str; 4] {
        self.columns.map(|column| column.and_then(|column| cells.get(column)).map_or("", String::as_str))
    }

    fn entry(&self, cells: &Cells, separator: u8) -> Result<RowClaim, String> {
        let [file, game, score, tile] = self.cells(cells);
        if cells.iter().skip(self.width).any(|cell| !cell.is_empty()) {
            return Err(format!(
                "the row has {} cells and the header {}; put quotes round a cell that holds a `{}`",
                cells.len(),
                self.width,
                separator.escape_ascii()
            ));
        }
        if file.contains(char::REPLACEMENT_CHARACTER) {
            return Err("the file's name is not in UTF-8; save the sheet as `CSV UTF-8`".into());
        }
        let number = |name: &str, cell: &str| {
            let number = (!cell.is_empty()).then(|| whole_number(cell, separator)).transpose();
            number.map_err(|fault| format!("the {name} `{}` {fault}", escaped(cell)))
        };
        Ok(RowClaim {
            game: number("game", game)?,
            score: number("score", score)?,
            tile: number("tile", tile)?,
        })
    }
}
