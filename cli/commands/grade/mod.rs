//! `grade`: tests other people's engines.

mod marking;
mod printed;
mod program;
mod report;

use std::{
    ffi::OsString,
    fs, io,
    path::{Path, PathBuf},
    time::Duration,
};

use clap::ArgGroup;
use tilt2048_engine::Rules;
use tilt2048_review::grading::GradingCase;

use self::{
    marking::{by_rule, expected},
    program::{Cause, Program},
};
use super::generate::script;
use crate::{
    child,
    output::{
        console::Console,
        numbers::Counted,
        page::{Status, escaped},
        record::{Form, FormFlags},
    },
};

/// What a submission's path replaces in the command.
const PLACEHOLDER: &str = "{}";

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
    /// Grade each of these submissions, with its path in place of {} in the command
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
    } else if args.command.iter().any(|word| word.to_string_lossy().contains(PLACEHOLDER)) {
        let form = args.form.start(&["submission", report::COLUMNS], console);
        args.each.iter().for_each(|path| grade_submission(&cases, args, path, form.as_ref(), console));
    } else {
        console
            .fail("--each", "the command needs a {} for the path of each submission, as in `-- python3 {}`");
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

/// Marks a program under a name that is safe to show, and sets the exit status.
fn mark(cases: &[GradingCase], program: &Program, name: &str, console: &mut Console) -> marking::Marks {
    let marks = marking::mark(program, cases, |done| {
        console.spin(|| format!("{name}: case {} of {}", done + 1, cases.len()))
    });
    if let Some(fault) =
        marks.common_fault.as_ref().filter(|fault| matches!(fault.cause, Cause::Unstartable(_)))
    {
        console.fail(name, fault);
    } else if marks.rules.iter().any(|mark| mark.failed > 0) {
        console.status = console.status.max(Status::BadGame);
    }
    marks
}

fn grade_one(cases: &[GradingCase], args: &Args, console: &mut Console) {
    let name = args.command[0].to_string_lossy();
    let name = escaped(&name);
    let marks = mark(cases, &Program { words: args.command.clone(), timeout: args.timeout }, &name, console);
    if console.status == Status::Failure {
        return;
    }
    match (args.form.start(&[report::COLUMNS], console), &marks.common_fault) {
        (Some(form), _) => report::print_records(&form, None, &marks, console),
        (None, None) => report::print_rules(&marks, console),
        (None, Some(_)) => {}
    }
    if let Some(fault) = &marks.common_fault {
        report::print_common_fault(&name, fault, console);
    }
}

fn grade_submission(
    cases: &[GradingCase],
    args: &Args,
    path: &Path,
    form: Option<&Form>,
    console: &mut Console,
) {
    // As the program itself, a bare name would be looked for in PATH.
    let mut words = vec![filled(&args.command[0], &Path::new(".").join(path))];
    words.extend(args.command[1..].iter().map(|word| filled(word, path)));
    let name = path.to_string_lossy();
    let marks = mark(cases, &Program { words, timeout: args.timeout }, &escaped(&name), console);
    match form {
        Some(form) => report::print_records(form, Some(&name), &marks, console),
        None => report::print_submission(&escaped(&name), &marks, console),
    }
    console.flush();
}

/// A word of the command, with the path in place of each placeholder.
fn filled(word: &OsString, path: &Path) -> OsString {
    let Some(text) = word.to_str() else { return word.clone() };
    text.split(PLACEHOLDER).map(OsString::from).collect::<Vec<_>>().join(path.as_os_str())
}
