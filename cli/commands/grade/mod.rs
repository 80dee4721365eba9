//! `grade`: tests other people's engines.

mod cases;
mod marking;
mod printed;
mod program;
mod report;
mod shorten;

use std::{
    collections::BTreeMap,
    ffi::OsString,
    fmt, fs, io,
    num::NonZeroUsize,
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
    time::Duration,
};

use clap::ArgGroup;
use rayon::iter::{ParallelBridge, ParallelIterator};
use tilt2048_engine::Rules;

use self::{
    cases::{Case, by_rule, expected},
    marking::Marks,
    program::Program,
};
use super::{
    generate::script,
    inputs::{Inputs, Reading},
    submissions,
};
use crate::{
    child,
    output::{
        console::Console,
        numbers::Counted,
        page::{Status, escaped},
        record::FormFlags,
    },
};

#[derive(clap::Args)]
#[command(group = ArgGroup::new("work").required(true))]
#[command(override_usage = "tilt2048 grade [OPTIONS] -- <COMMAND>...
       tilt2048 grade [OPTIONS] --each <PATH>... -- <COMMAND>...
       tilt2048 grade [OPTIONS] --write <FOLDER>")]
#[command(after_help = "Examples:
  $ tilt2048 grade -- python3 engine.py
  $ tilt2048 grade --games mine.txt -- python3 engine.py
  $ tilt2048 grade --csv --each class/*.py -- python3 {}")]
#[command(mut_arg("game", |game| game.help("Take only game N of --games, counted from 1")))]
#[command(mut_group("Reading", |group| group.requires("games")))]
pub(crate) struct Args {
    /// A program and its arguments. It gets a script on stdin, and prints the 16 values of the last board
    #[arg(group = "work", trailing_var_arg = true)]
    command: Vec<OsString>,
    /// Grade these submissions side by side, each with its path in place of {} in the command
    #[arg(long, value_name = "PATH", num_args = 1..)]
    each: Vec<PathBuf>,
    /// Test with the games in this file or folder, in place of the built-in cases, and show the first wrong step
    #[arg(long, value_name = "FILE")]
    games: Option<PathBuf>,
    /// With --games, spend at most so long on making sure that no earlier step is wrong
    #[arg(long, value_name = "SECONDS", default_value = "20", value_parser = child::seconds)]
    #[arg(allow_negative_numbers = true, requires = "games")]
    search: Duration,
    /// Run nothing, and write each case as NAME.in and NAME.out in a new or empty folder
    #[arg(long, value_name = "FOLDER", group = "work", conflicts_with_all = ["json", "csv", "timeout", "each", "search"])]
    write: Option<PathBuf>,
    /// Leave out what the real game does not allow
    #[arg(long)]
    strict: bool,
    /// Give each case so long
    #[arg(long, value_name = "SECONDS", default_value = "5", value_parser = child::seconds, allow_negative_numbers = true)]
    timeout: Duration,
    #[command(flatten)]
    form: FormFlags,
    #[command(flatten)]
    reading: Reading,
}

pub(crate) fn run(args: &Args, threads: Option<NonZeroUsize>, console: &mut Console) {
    let rules = if args.strict { Rules::Strict } else { Rules::Lenient };
    let cases = match &args.games {
        Some(path) => cases::read(&Inputs::one(path, &args.reading), rules, threads, console),
        None => cases::built_in(rules),
    };
    if cases.is_empty() {
        return;
    }
    if let Some(folder) = &args.write {
        if let Err(error) = write(&cases, folder, console) {
            console.fail(escaped(&folder.to_string_lossy()), error);
        }
    } else if args.each.is_empty() {
        grade_one(&cases, args, console);
    } else if let Some(fault) = submissions::fault(&args.command) {
        console.fail("--each", fault);
    } else {
        grade_class(&cases, args, console);
    }
}

impl Args {
    /// A built-in game gets no search beyond its first steps, since the other rules name the fault, and so that its
    /// result does not depend on the machine's speed.
    fn mark(
        &self,
        words: Vec<OsString>,
        cases: &[Case],
        mut progress: impl FnMut(fmt::Arguments<'_>),
    ) -> Marks {
        let patience = if self.games.is_some() { self.search } else { Duration::ZERO };
        marking::mark(&Program { words, timeout: self.timeout }, cases, patience, &mut progress)
    }
}

fn write(cases: &[Case], folder: &Path, console: &mut Console) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    if fs::read_dir(folder)?.next().is_some() {
        return Err(io::Error::other(
            "the folder is not empty, and old cases would mix with the new; name a new or empty one",
        ));
    }
    for (number, case) in by_rule(cases).flat_map(|cases| (1..).zip(cases)) {
        let name = folder.join(format!("{}-{number:02}", case.rule.name()));
        fs::write(name.with_extension("in"), script(&case.game))?;
        fs::write(name.with_extension("out"), format!("{}\n", expected(&case.game)))?;
    }
    console.remark(format_args!(
        "wrote {} to {}",
        Counted(cases.len() as u64, "case"),
        escaped(&folder.to_string_lossy())
    ));
    Ok(())
}

fn show_progress(name: &str, work: fmt::Arguments<'_>, console: &mut Console) {
    console.spin(|| format!("{}: {work}", escaped(name)));
}

/// Sets the exit status, and reports a program that cannot be started.
fn judge(name: &str, marks: &Marks, console: &mut Console) {
    if let Some(fault) = marks.start_fault() {
        console.fail(escaped(name), fault);
    } else if marks.rules.iter().any(|mark| mark.failed > 0) {
        console.status = console.status.max(Status::BadGame);
    }
}

fn grade_one(cases: &[Case], args: &Args, console: &mut Console) {
    let name = args.command[0].to_string_lossy();
    let marks = args.mark(args.command.clone(), cases, |work| show_progress(&name, work, console));
    judge(&name, &marks, console);
    if marks.start_fault().is_some() {
        return;
    }
    match (args.form.start(&[report::COLUMNS], console), &marks.common_fault) {
        (Some(form), _) => report::print_records(&form, None, &marks, console),
        (None, None) => report::print_rules(&marks, console),
        (None, Some(_)) => {}
    }
    if let Some(fault) = &marks.common_fault {
        report::print_common_fault(&escaped(&name), fault, console);
    }
}

/// Grades a submission on each thread, and prints the marks in the order of the arguments.
fn grade_class(cases: &[Case], args: &Args, console: &mut Console) {
    let form = args.form.start(&["submission", report::COLUMNS], console);
    // Beside the console are the marks that wait for earlier ones, and the index of the next to be printed.
    let shared = Mutex::new((console, BTreeMap::new(), 0));
    let shared = || shared.lock().unwrap_or_else(PoisonError::into_inner);
    args.each.iter().enumerate().par_bridge().for_each(|(index, path)| {
        let name = path.to_string_lossy();
        let marks = args.mark(submissions::command_for(&args.command, path), cases, |work| {
            let (console, _, next) = &mut *shared();
            if *next == index {
                show_progress(&name, work, console);
            }
        });
        let (console, waiting, next) = &mut *shared();
        waiting.insert(index, (name, marks));
        while let Some((name, marks)) = waiting.remove(next) {
            judge(&name, &marks, console);
            match &form {
                Some(form) => report::print_records(form, Some(&name), &marks, console),
                None => report::print_submission(&escaped(&name), &marks, console),
            }
            *next += 1;
        }
        console.flush();
    });
}
