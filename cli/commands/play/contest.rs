//! `play --each`: every entrant plays the games of one seed, and they are ranked by their mean scores.
//!
//! They play one after another, so that none loses time, or a game, to another that wants the same core.

use std::{
    collections::HashSet,
    fs,
    path::{Component, Path, PathBuf},
};

use tilt2048_engine::RecordFile;

use super::{
    Args,
    bot::Forfeit,
    ranking::{self, Entrant},
    referee,
    results::Results,
    start_bot,
};
use crate::{
    commands::submissions,
    output::{console::Console, page::escaped},
};

pub(super) fn run(args: &Args, console: &mut Console) {
    if check_records(args, console).is_err() {
        return;
    }
    let Some(seed) = args.seed(console) else { return };
    // If a record cannot be written, the contest ends, and those who have played are still ranked.
    let entrants: Vec<_> = args.each.iter().map_while(|path| enter(args, path, seed, console)).collect();
    if !entrants.is_empty() {
        ranking::print(entrants, seed, &args.form, console);
    }
}

/// Finds a file that is unfit, or that two entrants would share, before any game is played. None stays open, since
/// there may be thousands.
fn check_records(args: &Args, console: &mut Console) -> Result<(), ()> {
    let mut taken = HashSet::new();
    args.each.iter().try_for_each(|entrant| match open_record(args, entrant, console)? {
        Some(file) if file.path().canonicalize().is_ok_and(|path| !taken.insert(path)) => {
            console.fail(
                escaped(&file.path().to_string_lossy()),
                "two entrants would share this record; name each once",
            );
            Err(())
        }
        _ => Ok(()),
    })
}

/// Has one entrant play. `None` means that its record could not be written, which has been reported.
fn enter(args: &Args, path: &Path, seed: u64, console: &mut Console) -> Option<Entrant> {
    let name = path.to_string_lossy();
    let shown = escaped(&name);
    let mut results = Results::new(args.games, seed, open_record(args, path, console).ok()?);
    results.label = format!("{shown} ");
    let words = submissions::command_for(&args.command, path);
    let mut pace = None;
    if let Some(mut bot) = start_bot(args, &words, &shown, &shown, console) {
        referee(args, &mut bot, &shown, &mut results, console).continue_value()?;
        pace = bot.pace();
    }
    // The games that it never came to are lost with no score, so that every mean is of the same games.
    let unplayed = Forfeit { kind: "crash", message: "the game was not played".into() };
    for index in results.summary.games()..args.games {
        results.add(args.start().game(seed, index).record(), Some(&unplayed), console).continue_value()?;
    }
    Some(Entrant { name: name.to_string(), summary: results.summary, pace })
}

/// Opens an entrant's own file, if games are recorded. `Err` means that the failure has been reported.
fn open_record(args: &Args, entrant: &Path, console: &mut Console) -> Result<Option<RecordFile>, ()> {
    let Some(pattern) = &args.record else { return Ok(None) };
    // After a folder of records, a root or a `..` in the entrant's path would lead out of it.
    let is_beside_entrant = pattern.to_string_lossy().starts_with(submissions::PLACEHOLDER);
    let parts = entrant.components().filter(|part| is_beside_entrant || matches!(part, Component::Normal(_)));
    let path = PathBuf::from(submissions::filled(pattern.as_os_str(), &PathBuf::from_iter(parts)));
    // If a folder cannot be made, opening the file says why.
    _ = path.parent().map(fs::create_dir_all);
    args.start().open_record(&path, console).map(Some)
}
