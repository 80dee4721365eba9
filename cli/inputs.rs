//! What the commands that read games share: their arguments, and their messages.

use std::{convert::Infallible, io, num::NonZeroUsize, path::PathBuf};

use tilt2048_engine::{Backend, Error, ErrorKind, Event, Format, Input, Place, Replayer, Report};

use crate::console::{Console, escaped};

const STDIN: &str = "-";

#[derive(clap::Args)]
pub(crate) struct Inputs {
    /// Files or folders of games, in any format, perhaps in gzip; none, or -, is stdin
    #[arg(value_name = "PATH", default_value = STDIN, hide_default_value = true)]
    paths: Vec<PathBuf>,
    /// Read as script, verse, verse-old or tcg [default: told from the content]
    #[arg(long, display_order = 90)]
    format: Option<Format>,
    /// Play on plain, tables, sse4.2, avx2, avx512 or neon; the output is the same [default: the fastest]
    #[arg(long, display_order = 110)]
    backend: Option<Backend>,
}

impl Inputs {
    pub(crate) fn replayer(&self, threads: Option<NonZeroUsize>) -> Replayer {
        let replayer = Replayer::new().backend(self.backend.unwrap_or_default());
        let replayer = self.format.into_iter().fold(replayer, Replayer::format);
        threads.into_iter().fold(replayer, Replayer::threads)
    }

    fn open(&self) -> impl Iterator<Item = Input<'static>> {
        let open = |path: &PathBuf| {
            if path == STDIN { Input::reader(STDIN, io::stdin()) } else { Input::path(path) }
        };
        self.paths.iter().map(open)
    }

    /// Shows warnings, I/O failures and progress, and passes on what concerns a game.
    pub(crate) fn run(
        &self,
        replayer: &Replayer,
        console: &mut Console,
        mut on_game: impl FnMut(&Report<'_>, &mut Console),
    ) {
        let Ok(()) = replayer.run(self.open(), |report| {
            match &report.event {
                Event::Warning { message, place, .. } => console.warn(source(&report, Some(*place)), message),
                Event::Unreadable(error) => console.trouble(escaped(report.file), error),
                Event::Progress(bytes) => self.show_progress(*bytes, console),
                _ => on_game(&report, console),
            }
            Ok::<(), Infallible>(())
        });
    }

    fn show_progress(&self, bytes: u64, console: &mut Console) {
        console.flush();
        let describe = || match self.open().map(|input| input.size()).sum() {
            Some(size) => (Some(size), "{wide_bar} {bytes} of {total_bytes}, {eta} left"),
            None => (None, "{spinner} {bytes} read, {elapsed}"),
        };
        if let Some(bar) = console.bar(describe) {
            bar.set_position(bytes);
        }
    }
}

/// `FILE:LINE:COLUMN`, or `FILE` if the place is unknown.
pub(crate) fn source(report: &Report<'_>, place: Option<Place>) -> String {
    let name = escaped(report.file);
    place.map_or_else(|| name.to_string(), |place| format!("{name}:{place}"))
}

/// `game N, move M: MESSAGE`.
pub(crate) fn describe(report: &Report<'_>, error: &Error) -> String {
    let step = error.move_number().map_or_else(String::new, |number| format!(", move {number}"));
    format!("game {}{step}: {}", report.game, error.message())
}

pub(crate) fn reject(report: &Report<'_>, error: &Error, console: &mut Console) {
    console.reject(source(report, error.place()), describe(report, error));
}

/// The same, with a remark if the step is one that lenient rules would accept.
pub(crate) fn reject_strictly(report: &Report<'_>, error: &Error, remark: &str, console: &mut Console) {
    if report.format == Format::Script && error.kind() != ErrorKind::Syntax {
        console.reject(source(report, error.place()), format_args!("{}; {remark}", describe(report, error)));
    } else {
        reject(report, error, console);
    }
}
