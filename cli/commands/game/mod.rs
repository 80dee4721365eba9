//! `game`: a person plays, in the terminal.

mod adviser;
mod screen;
mod sitting;
mod start;
mod terminal;

use std::{
    ffi::OsString,
    io,
    num::NonZeroUsize,
    ops::ControlFlow,
    panic::{self, AssertUnwindSafe},
    path::{Path, PathBuf},
    sync::mpsc,
    time::Duration,
};

use indicatif::HumanCount;
use tempfile::NamedTempFile;
use tilt2048_engine::{RecordFile, Shape};

use self::{
    adviser::Adviser,
    screen::Screen,
    sitting::Sitting,
    terminal::{Input, Terminal},
};
use super::{dealing, inputs::Reading};
use crate::output::{
    console::Console,
    games::in_rows,
    numbers::Counted,
    page::{Page, escaped},
    signals,
};

/// While no key comes, signals and the terminal's health are looked at so often.
const TICK: Duration = Duration::from_millis(50);

#[derive(clap::Args)]
#[command(after_help = "Keys: the arrows or wasd slide, h shows the hint, u undoes a step, and q quits.

Examples:
  $ tilt2048 game --record mine.txt
  $ tilt2048 game --from mine.txt --record later.txt
  $ tilt2048 game --from games.txt --game 3 --at 499
  $ tilt2048 game --from '0 0 0 0/2 0 0 0/8 4 2 0/1024 512 256 128'")]
#[command(mut_arg("game", |game| game.help("Go on from game N of the file, counted from 1 [default: its last]")))]
#[command(mut_group("Reading", |group| group.requires("from")))]
pub(crate) struct Args {
    /// Play on this board, with sides from 2 to 8 [default: 4x4]
    #[arg(long, value_name = "ROWSxCOLS")]
    size: Option<Shape>,
    /// The same seed and the same moves give the same game [default: drawn at random, and given at the end]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// Append the game to FILE, as a script on 4x4 and otherwise as verse, in gzip if its name ends in .gz
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Go on from a game in this file, or start from this board, typed as for `hint`
    #[arg(long, value_name = "FILE|BOARD", allow_hyphen_values = true)]
    from: Option<OsString>,
    /// Go on from the board after N steps of that game [default: its last board]
    #[arg(long, value_name = "N", requires = "from", display_order = 81)]
    at: Option<usize>,
    /// Draw every tile alike, and on 4x4 name the class of the mask
    #[arg(long)]
    blind: bool,
    #[command(flatten)]
    reading: Reading,
}

/// Why play has stopped.
enum Ending {
    /// By `q`, by a signal, or because the terminal was closed.
    Quit,
    CtrlC,
    /// Another thread has panicked, and said so.
    Panic,
}

pub(crate) fn run(args: &Args, threads: Option<NonZeroUsize>, console: &mut Console) {
    if !Terminal::is_there() {
        return console.fail(
            "tilt2048",
            "`game` needs a terminal for its stdin and stdout; a program plays with `play`",
        );
    }
    let Some((start, earlier)) = start::read(args, threads, console) else { return };
    // An unfit file is refused now, and not after the game. It stays open, or a pipe's reader would see its end.
    let Ok(_file) = args.record.as_ref().map(|path| start.open_record(path, console)).transpose() else {
        return;
    };
    let Some(seed) = dealing::seed(args.seed, "these spawns", console) else { return };
    let mut sitting = Sitting::new(earlier.unwrap_or_else(|| start.game(seed, 0).record().clone()), seed);
    let screen = Screen { has_colour: console.destination.stdout_has_colour, is_blind: args.blind };
    console.clear_bar();
    console.flush();
    signals::watch_interrupts(|is_interrupted| {
        let ending =
            panic::catch_unwind(AssertUnwindSafe(|| play(&mut sitting, &screen, threads, is_interrupted)));
        conclude(&sitting, args, console);
        match ending {
            Ok(Ok(Ending::Quit)) => {}
            Ok(Ok(Ending::CtrlC)) => signals::end_by(signals::SIGINT),
            Ok(Err(error)) => console.fail("tilt2048", format_args!("cannot use the terminal: {error}")),
            Ok(Ok(Ending::Panic)) | Err(_) => {
                console.fail("tilt2048", "the game was cut short by a fault in this program")
            }
        }
    });
}

/// Draws the game and takes keys until it is stopped. The terminal is restored however that happens.
fn play(
    sitting: &mut Sitting,
    screen: &Screen,
    threads: Option<NonZeroUsize>,
    is_interrupted: &dyn Fn() -> bool,
) -> io::Result<Ending> {
    let (sender, inputs) = mpsc::channel();
    let adviser = Adviser::start(threads, sender.clone())?;
    let terminal = Terminal::take(sender)?;
    let mut is_stale = true;
    while !is_interrupted() && Terminal::is_there() {
        if is_stale {
            terminal.draw(&screen.lines(sitting, terminal.size()))?;
        }
        let first = inputs.recv_timeout(TICK).ok();
        is_stale = first.is_some();
        // Keys that come faster than the screen is drawn share one drawing.
        let mut waiting = first.into_iter().chain(inputs.try_iter());
        if let ControlFlow::Break(ending) = waiting.try_for_each(|input| obey(input, sitting, &adviser)) {
            return ending;
        }
    }
    Ok(Ending::Quit)
}

fn obey(input: Input, sitting: &mut Sitting, adviser: &Adviser) -> ControlFlow<io::Result<Ending>> {
    match input {
        Input::Slide(direction) => sitting.slide(direction),
        Input::Undo => sitting.undo(),
        Input::AskHint => sitting.ask_hint().into_iter().for_each(|board| adviser.ask(board)),
        Input::Advice(board, advice) => sitting.advise(&board, advice),
        Input::Resize => {}
        Input::End(ending) => return ControlFlow::Break(ending),
    }
    ControlFlow::Continue(())
}

/// Records the game before anything is printed, since the terminal may be gone. Then it says how to go on.
fn conclude(sitting: &Sitting, args: &Args, console: &mut Console) {
    let game = &sitting.game;
    let saved = args.record.as_deref().and_then(|path| record(sitting, path, console));
    let board = game.board();
    let moves = Counted(game.record().steps().len() as u64, "move");
    let state = if board.is_over() { "game over" } else { "stopped" };
    writeln!(console, "{board:#}\n{state} after {moves:#}, with a score of {}", HumanCount(game.score()));
    match saved {
        Some(path) => writeln!(console, "recorded in {}", escaped(&path.to_string_lossy())),
        None if board.is_over() => {}
        // Double quotes mean the same to the shells of Unix and of Windows.
        None => writeln!(
            console,
            "to go on from this board:\n  tilt2048 game {}--from \"{}\"",
            if args.blind { "--blind " } else { "" },
            in_rows(&board, "/")
        ),
    }
    console.try_flush();
}

/// Appends the game to its file, or to a new temporary one if that fails, and returns the path that has it.
fn record(sitting: &Sitting, path: &Path, page: &mut Page) -> Option<PathBuf> {
    // The file is opened anew, as it may have been replaced or added to during the game.
    let mut append = |path: PathBuf| {
        RecordFile::open(&path, sitting.game.board().shape())
            .and_then(|mut file| file.append_with_comment(sitting.game.record(), &sitting.comment()))
            .map_err(|error| page.fail(escaped(&path.to_string_lossy()), error))
            .map(|()| path)
            .ok()
    };
    append(path.into()).or_else(|| append(NamedTempFile::with_prefix("tilt2048-").ok()?.keep().ok()?.1))
}
