mod group;
mod program;
mod report;

use std::{
    ffi::OsString,
    fs, io,
    path::{Path, PathBuf},
    time::Duration,
};

use clap::ArgGroup;
use tilt2048_engine::{Game, GradingCase, Grid, Rules};

use self::program::{Answer, Program};
use super::generate::script;
use crate::output::{
    console::Console,
    numbers::Counted,
    page::{Status, escaped},
};

/// Every prefix of a failed game is tried, up to this many steps.
const TRIED_IN_TURN: usize = 64;

#[derive(clap::Args)]
#[command(group = ArgGroup::new("work").required(true))]
#[command(
    override_usage = "tilt2048 grade [OPTIONS] -- <COMMAND>...\n       tilt2048 grade [--strict] --write <FOLDER>"
)]
#[command(after_help = "Example:\n  $ tilt2048 grade -- python3 engine.py")]
pub(crate) struct Args {
    /// A program and its arguments. It gets a script on stdin, and prints the 16 values of the last board
    #[arg(group = "work", trailing_var_arg = true)]
    command: Vec<OsString>,
    /// Run nothing, and write each case as NAME.in and NAME.out
    #[arg(long, value_name = "FOLDER", group = "work", conflicts_with_all = ["json", "timeout"])]
    write: Option<PathBuf>,
    /// Leave out what the real game does not allow
    #[arg(long)]
    strict: bool,
    /// Give each case so long
    #[arg(long, value_name = "SECONDS", default_value = "5", value_parser = seconds, allow_negative_numbers = true)]
    timeout: Duration,
    /// Print a JSON line for each rule
    #[arg(long)]
    json: bool,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.001..=86_400.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("expected a number of seconds from 0.001 to 86400")
}

/// A game that the program gets wrong.
struct Failure {
    game: Game,
    got: Answer,
}

pub(crate) fn run(args: &Args, console: &mut Console) {
    let cases = GradingCase::all(if args.strict { Rules::Strict } else { Rules::Lenient });
    let (subject, result) = match &args.write {
        Some(folder) => (folder.as_os_str(), write(&cases, folder, console)),
        None => (
            &*args.command[0],
            grade(&cases, args, console).map_err(|error| io::Error::other(format!("cannot run it: {error}"))),
        ),
    };
    if let Err(error) = result {
        console.fail(escaped(&subject.to_string_lossy()), error);
    }
}

fn by_rule(cases: &[GradingCase]) -> impl Iterator<Item = &[GradingCase]> {
    cases.chunk_by(|a, b| a.rule == b.rule)
}

fn expected(game: &Game) -> Grid {
    game.replay(Rules::Lenient).expect("lenient rules allow any step").board
}

fn write(cases: &[GradingCase], folder: &Path, console: &mut Console) -> io::Result<()> {
    fs::create_dir_all(folder)?;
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

fn grade(all: &[GradingCase], args: &Args, console: &mut Console) -> io::Result<()> {
    let mut program = Program::new(&args.command, args.timeout);
    let mut done = 0;
    for cases in by_rule(all) {
        let mut failed = 0;
        let mut simplest = None;
        for case in cases {
            done += 1;
            console.spin(|| format!("case {done} of {}", all.len()));
            if let Some(failure) = check(&mut program, case.game.clone())? {
                failed += 1;
                simplest.get_or_insert(failure);
            }
        }
        let example = simplest.map(|failure| shorten(&mut program, failure)).transpose()?;
        console.status = console.status.max(if failed > 0 { Status::BadGame } else { Status::Fine });
        report::print(cases, failed, example.as_ref(), args.json, console);
        console.flush();
    }
    Ok(())
}

fn check(program: &mut Program<'_>, game: Game) -> io::Result<Option<Failure>> {
    let got = program.answer(script(&game))?;
    Ok((!got.as_ref().is_ok_and(|&board| expected(&game).values().eq(board)))
        .then_some(Failure { game, got }))
}

/// Shortens a failed game to a prefix that fails, but passes without its last step.
fn shorten(program: &mut Program<'_>, mut failure: Failure) -> io::Result<Failure> {
    let mut passed = 0;
    while passed + 1 < failure.game.steps().len() && !program.is_given_up() {
        // A later slide can hide a fault, so halving may pass over the first.
        let length =
            if passed < TRIED_IN_TURN { passed + 1 } else { passed.midpoint(failure.game.steps().len()) };
        let start = Game::new(*failure.game.start(), failure.game.steps().take(length))
            .expect("the cells are the game's");
        match check(program, start)? {
            Some(earlier) => failure = earlier,
            None => passed = length,
        }
    }
    Ok(failure)
}
