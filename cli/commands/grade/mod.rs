//! `grade`: tests other people's engines.

mod marking;
mod printed;
mod program;
mod report;

use std::{
    collections::BTreeMap,
    ffi::OsString,
    fmt, fs, io,
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
    time::Duration,
};

use clap::ArgGroup;
use rayon::iter::{ParallelBridge, ParallelIterator};
use tilt2048_engine::Rules;
use tilt2048_review::grading::GradingCase;

use self::{
    marking::{Marks, by_rule, expected},
    program::{Cause, NoBoard, Program},
};
use super::{generate::script, submissions};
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
       tilt2048 grade [--strict] --write <FOLDER>")]
#[command(after_help = "Examples:
  $ tilt2048 grade -- python3 engine.py
  $ tilt2048 grade --csv --each class/*.py -- python3 {}")]
pub(crate) struct Args {
    /// A program and its arguments. It gets a script on stdin, and prints the 16 values of the last board
    #[arg(group = "work", trailing_var_arg = true)]
    command: Vec<OsString>,
    /// Grade these submissions side by side, each with its path in place of {} in the command
    #[arg(long, value_name = "PATH", num_args = 1..)]
    each: Vec<PathBuf>,
    /// Run nothing, and write each case as NAME.in and NAME.out in a new or empty folder
    #[arg(long, value_name = "FOLDER", group = "work", conflicts_with_all = ["json", "csv", "timeout", "each"])]
    write: Option<PathBuf>,
    /// Leave out what the real game does not allow
    #[arg(long)]
    strict: bool,
    /// Give each case so long
    #[arg(long, value_name = "SECONDS", default_value = "5", value_parser = child::seconds, allow_negative_numbers = true)]
    timeout: Duration,
    #[command(flatten)]
    form: FormFlags,
}

pub(crate) fn run(args: &Args, console: &mut Console) {
    let cases = GradingCase::all(if args.strict { Rules::Strict } else { Rules::Lenient });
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

fn write(cases: &[GradingCase], folder: &Path, console: &mut Console) -> io::Result<()> {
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
    if let Some(fault @ NoBoard { cause: Cause::Unstartable(_), .. }) = &marks.common_fault {
        console.fail(escaped(name), fault);
    } else if marks.rules.iter().any(|mark| mark.failed > 0) {
        console.status = console.status.max(Status::BadGame);
    }
}

fn grade_one(cases: &[GradingCase], args: &Args, console: &mut Console) {
    let name = args.command[0].to_string_lossy();
    let program = Program { words: args.command.clone(), timeout: args.timeout };
    let marks = marking::mark(&program, cases, |work| show_progress(&name, work, console));
    judge(&name, &marks, console);
    if console.status == Status::Failure {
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
fn grade_class(cases: &[GradingCase], args: &Args, console: &mut Console) {
    let form = args.form.start(&["submission", report::COLUMNS], console);
    // Beside the console are the marks that wait for earlier ones, and the index of the next to be printed.
    let shared = Mutex::new((console, BTreeMap::new(), 0));
    let shared = || shared.lock().unwrap_or_else(PoisonError::into_inner);
    args.each.iter().enumerate().par_bridge().for_each(|(index, path)| {
        let name = path.to_string_lossy();
        let program = Program { words: submissions::command_for(&args.command, path), timeout: args.timeout };
        let marks = marking::mark(&program, cases, |work| {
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
