//! `verify --claims`: a result for each row of a sheet. Each file is read once, however many rows name it.

use std::{
    collections::{BTreeMap, BTreeSet},
    io,
    path::{Path, PathBuf},
};

use indicatif::HumanCount;
use tilt2048_engine::{Error, Event, Format, Outcome, Replayer, Report};
use tilt2048_review::claims::Misdeal;

use super::{
    Args, COLUMNS, Totals,
    claims::Claims,
    sheet::{self, Row, RowClaim},
    verdict::{self, Subject},
};
use crate::{
    commands::inputs::Inputs,
    output::{
        console::Console,
        numbers::Counted,
        page::{BAD, Page, Status, escaped},
        record::Form,
    },
};

type Played = Result<(Format, Outcome), Error>;

/// What the rows need to know of one file.
#[derive(Default)]
struct GameFile {
    games: u64,
    /// The results of the games that some row names.
    played: BTreeMap<u64, Played>,
    /// The first misdeal in each of those games that has one.
    misdeals: BTreeMap<u64, Misdeal>,
    /// A fault of the whole file, which fails each of its games.
    damage: Option<Played>,
    /// Why it could not be read to its end.
    failure: Option<String>,
}

/// Why a row has no verdict on a game.
struct Unchecked {
    /// Whether its file is at fault, and not the row itself.
    is_unreadable: bool,
    message: String,
}

pub(super) fn run(path: &Path, args: &Args, replayer: &Replayer, console: &mut Console) {
    let name = path.to_string_lossy();
    let name = escaped(&name);
    let rows = match sheet::read(path, |warning| console.warn(&name, warning)) {
        Ok(rows) => rows,
        Err(error) => return console.fail(&name, error),
    };
    let files = play(&rows, args, replayer, console);
    let form = args.form.start(&[COLUMNS, &["row"]].concat(), console);
    let mut totals = Totals::default();
    for row in &rows {
        let file = row.path.as_deref().unwrap_or(Path::new("")).to_string_lossy();
        match look_up(row, &files) {
            Ok((entry, played, misdeal)) => {
                let subject = Subject { file: &file, game: entry.game.unwrap_or(1), row: Some(row.number) };
                match played {
                    Ok((format, outcome)) => {
                        let ruling = args.claims.with(entry.score, entry.tile).rule_on(outcome, misdeal);
                        totals.add_legal(ruling);
                        verdict::legal(form.as_ref(), subject, *format, outcome, ruling, console);
                    }
                    Err(error) => {
                        totals.add_bad(error);
                        verdict::bad(form.as_ref(), subject, error, console);
                    }
                }
            }
            Err(unchecked) => print_unchecked(form.as_ref(), &name, row, &unchecked, console),
        }
        console.flush_if_long();
    }
    let unchecked = HumanCount(rows.len() as u64 - totals.games());
    let rows = Counted(rows.len() as u64, "row");
    console.remark(format_args!("{rows}: {}; {unchecked} not checked", totals.describe(true)));
}

/// A row may name only a regular file. A folder has no game N, and a pipe or a device could keep all rows waiting.
fn check_regular(path: &Path) -> io::Result<()> {
    if path.metadata()?.is_file() { Ok(()) } else { Err(io::Error::other("this is not a regular file")) }
}

fn play<'a>(
    rows: &'a [Row],
    args: &Args,
    replayer: &Replayer,
    console: &mut Console,
) -> BTreeMap<&'a Path, GameFile> {
    let mut wanted: BTreeMap<&Path, BTreeSet<u64>> = BTreeMap::new();
    for row in rows {
        if let (Some(path), Ok(entry)) = (&row.path, &row.entry) {
            wanted.entry(path).or_default().insert(entry.game.unwrap_or(1));
        }
    }
    let mut files = BTreeMap::new();
    wanted.retain(|&path, _| {
        let failure = check_regular(path).err().map(|error| error.to_string());
        files.entry(path).or_insert(GameFile { failure, ..GameFile::default() }).failure.is_none()
    });
    let wanted: Vec<_> = wanted.into_iter().collect();
    let digest = |report: &Report, parts: &mut BTreeMap<usize, GameFile>, _: &mut Page| {
        parts.entry(report.input).or_default().add(report, &wanted[report.input].1, args.claims);
    };
    if !wanted.is_empty() {
        let paths = wanted.iter().map(|&(path, _)| PathBuf::from(path)).collect();
        Inputs { paths, reading: args.inputs.reading.clone() }.run(replayer, console, digest, |parts, _| {
            for (input, part) in parts {
                files.entry(wanted[input].0).or_default().append(part);
            }
        });
    }
    files
}

impl GameFile {
    fn add(&mut self, report: &Report, wanted: &BTreeSet<u64>, claims: Claims) {
        let is_wanted = wanted.contains(&report.game);
        if is_wanted && let Some(misdeal) = claims.misdeal_in(report) {
            self.misdeals.entry(report.game).or_insert(misdeal);
        }
        let played = match &report.event {
            Event::Failed(error) if report.fails_file => return self.damage = Some(Err(error.clone())),
            Event::Unreadable(error) => return self.failure = Some(error.to_string()),
            Event::Finished(outcome) => is_wanted.then(|| Ok((report.format, outcome.clone()))),
            Event::Failed(error) => is_wanted.then(|| Err(error.clone())),
            _ => return,
        };
        self.games += 1;
        self.played.extend(played.map(|played| (report.game, played)));
    }

    fn append(&mut self, later: Self) {
        self.games += later.games;
        self.played.extend(later.played);
        for (game, misdeal) in later.misdeals {
            self.misdeals.entry(game).or_insert(misdeal);
        }
        self.damage = self.damage.take().or(later.damage);
        self.failure = self.failure.take().or(later.failure);
    }
}

fn look_up<'a>(
    row: &'a Row,
    files: &'a BTreeMap<&Path, GameFile>,
) -> Result<(&'a RowClaim, &'a Played, Option<Misdeal>), Unchecked> {
    let bad_row = |message: String| Unchecked { is_unreadable: false, message };
    let entry = row.entry.as_ref().map_err(|message| bad_row(message.clone()))?;
    let file = row.path.as_deref().and_then(|path| files.get(path));
    let file = file.ok_or_else(|| bad_row("the `file` cell is empty".into()))?;
    if let Some(failure) = &file.failure {
        return Err(Unchecked { is_unreadable: true, message: failure.clone() });
    }
    if let Some(damage) = &file.damage {
        return Ok((entry, damage, None));
    }
    let games = Counted(file.games, "game");
    if entry.game.is_none() && file.games > 1 {
        return Err(bad_row(format!("the file has {games}; say in a `game` column which one is meant")));
    }
    let game = entry.game.unwrap_or(1);
    let played = file.played.get(&game);
    let played =
        played.ok_or_else(|| bad_row(format!("the file has {games}, so there is no game {game}")))?;
    Ok((entry, played, file.misdeals.get(&game).copied()))
}

fn print_unchecked(form: Option<&Form>, sheet: &str, row: &Row, error: &Unchecked, page: &mut Page) {
    let file = row.path.as_deref().map(Path::to_string_lossy);
    let file = file.as_deref();
    let subject = match file {
        Some(file) => format!("row {}: {}", row.number, escaped(file)),
        None => format!("row {}", row.number),
    };
    if let Some(form) = form {
        let game = row.entry.as_ref().ok().and_then(|entry| entry.game);
        let kind = if error.is_unreadable { "unreadable" } else { "bad_row" };
        form.print(page, |record| {
            record.field("file", file).field("game", game);
            record.object("error", |record| _ = record.field("kind", kind).field("message", &error.message));
            record.field("row", row.number);
        });
    } else {
        page.text(&subject).text(": ").styled(BAD, "not checked").text(": ").text(&error.message).text("\n");
    }
    page.reject_again(sheet, format_args!("{subject}: {}", error.message));
    if error.is_unreadable {
        page.status = Status::Failure;
    }
}
