//! What the commands that read games share: their arguments, and their messages.

use std::{
    convert::Infallible,
    fmt::{self, Display},
    fs::Metadata,
    num::{NonZeroU64, NonZeroUsize},
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError, mpsc},
};

use tilt2048_engine::{Backend, Batch, Error, ErrorKind, Event, Format, Input, Place, Replayer, Report};

use crate::output::{
    console::Console,
    page::{Page, escaped},
    redirection::OutputFiles,
};

pub(crate) const STDIN: &str = "-";

/// Why a command that takes one game refuses a folder.
pub(crate) const IS_A_FOLDER: &str = "found a folder, expected one file of games";

/// The remark for [`reject_strictly`] of a command that has the option.
pub(crate) const TRY_LENIENT: &str = "--lenient accepts this step";

#[derive(clap::Args)]
pub(crate) struct Inputs {
    /// Files or folders of games, in any format, perhaps in gzip; none, or -, is stdin
    #[arg(value_name = "PATH", default_value = STDIN, hide_default_value = true)]
    pub(crate) paths: Vec<PathBuf>,
    #[command(flatten)]
    pub(crate) reading: Reading,
}

// The options that say how games are read and played.
#[derive(Clone, clap::Args)]
pub(crate) struct Reading {
    /// Take only game N of each file, counted from 1
    #[arg(long, value_name = "N", value_parser = game, display_order = 80)]
    pub(crate) game: Option<NonZeroU64>,
    /// Read as script, verse, verse-old, tcg or boards [default: told from the content]
    #[arg(long, display_order = 90)]
    format: Option<Format>,
    /// Read as a log of boards, which are under this key or start at this column [default: found by the rules]
    #[arg(long, value_name = "FIELD", display_order = 91)]
    boards: Option<String>,
    /// Play on plain, tables, sse4.2, avx2, avx512 or neon; the output is the same [default: the fastest]
    #[arg(long, display_order = 110)]
    backend: Option<Backend>,
}

fn game(text: &str) -> Result<NonZeroU64, &'static str> {
    text.parse().map_err(|_| "expected the number of a game, counted from 1")
}

impl Inputs {
    pub(crate) fn one(path: &Path, reading: &Reading) -> Self {
        Self { paths: vec![path.into()], reading: reading.clone() }
    }

    pub(crate) fn replayer(&self, threads: Option<NonZeroUsize>) -> Replayer {
        let Reading { game, format, ref boards, backend } = self.reading;
        let mut replayer = Replayer::new().backend(backend.unwrap_or_default());
        if let Some(format) = format {
            replayer = replayer.format(format);
        }
        if let Some(field) = boards {
            replayer = replayer.boards_field(field);
        }
        if let Some(game) = game {
            replayer = replayer.only_game(game);
        }
        if let Some(threads) = threads {
            replayer = replayer.threads(threads);
        }
        replayer
    }

    fn open<'a>(&self) -> impl Iterator<Item = Input<'a>> {
        let open = |path: &PathBuf| {
            if path == STDIN { Input::stdin() } else { Input::path(path) }
        };
        self.paths.iter().map(open)
    }

    /// Shows warnings, I/O failures and progress. A file that stdout or stderr writes to is not read.
    ///
    /// Any thread has `digest` take each report of a batch into a page and a `T`. Then, in order and on this
    /// thread, `deliver` gets that `T` and the page is printed.
    pub(crate) fn run<T: Default + Send>(
        &self,
        replayer: &Replayer,
        console: &mut Console,
        digest: impl Fn(&Report, &mut T, &mut Page) + Sync,
        mut deliver: impl FnMut(T, &mut Console),
    ) {
        // Pages are used again, since fresh memory costs more than the text that goes in it.
        let destination = console.destination;
        let spare_pages = Mutex::new(Vec::new());
        let spare_pages = || spare_pages.lock().unwrap_or_else(PoisonError::into_inner);
        let digest = |batch: Batch| {
            let mut page = spare_pages().pop().unwrap_or(Page { destination, ..Page::default() });
            let mut digested = T::default();
            let mut progress = None;
            batch.for_each(|report| {
                match &report.event {
                    Event::Warning { message, place, .. } => {
                        page.warn(source(&report.file, Some(*place)), message)
                    }
                    Event::Unreadable(error) => page.fail(escaped(&report.file), error),
                    Event::Progress(bytes) => progress = Some(*bytes),
                    _ => {}
                }
                digest(report, &mut digested, &mut page);
            });
            (digested, page, progress)
        };
        let outputs = OutputFiles::find();
        let (leave_out, left_out) = mpsc::channel();
        let is_no_output = |path: &Path, metadata: Option<&Metadata>| {
            let is_output = match metadata {
                Some(metadata) => outputs.include_file(path, metadata),
                None => path == STDIN && outputs.include_stdin(),
            };
            if is_output {
                leave_out.send(path.to_owned()).expect("the receiver outlives the replay");
            }
            !is_output
        };
        let inputs = self.open().map(|input| input.filter(is_no_output));
        let Ok(()) = replayer.run_in_batches(inputs, digest, |(digested, mut page, progress)| {
            deliver(digested, console);
            console.print(&mut page);
            spare_pages().push(page);
            if let Some(bytes) = progress {
                self.show_progress(bytes, console);
            }
            Ok::<(), Infallible>(())
        });
        // Files are found ahead of the results, by a distance that depends on the number of threads.
        self.report_left_out(&left_out.try_iter().collect::<Vec<_>>(), console);
    }

    fn report_left_out(&self, files: &[PathBuf], page: &mut Page) {
        for file in files {
            page.warn(escaped(&file.to_string_lossy()), "skipped, as this command's output goes to it");
        }
        // Success would vouch for games that were never read.
        if self.paths.iter().all(|path| files.contains(path)) {
            page.fail("tilt2048", "no input is left to read; send the output to another file");
        }
    }

    /// Like `run`, for a command that only prints.
    pub(crate) fn print(
        &self,
        replayer: &Replayer,
        console: &mut Console,
        print: impl Fn(&Report, &mut Page) + Sync,
    ) {
        self.run(replayer, console, |report, (), page| print(report, page), |(), _| {});
    }

    fn show_progress(&self, bytes: u64, console: &mut Console) {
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
pub(crate) fn source(file: &str, place: Option<Place>) -> impl Display {
    let name = escaped(file);
    fmt::from_fn(move |f| match place {
        Some(place) => write!(f, "{name}:{place}"),
        None => f.write_str(&name),
    })
}

/// `game N, move M: MESSAGE`.
pub(crate) fn describe(game: u64, error: &Error) -> impl Display {
    fmt::from_fn(move |f| match error.move_number() {
        Some(number) => write!(f, "game {game}, move {number}: {}", error.message()),
        None => write!(f, "game {game}: {}", error.message()),
    })
}

pub(crate) fn reject(report: &Report, error: &Error, page: &mut Page) {
    page.reject(source(&report.file, error.place()), describe(report.game, error));
}

/// Reports a bad game, with a remark if its step is one that lenient rules would accept.
pub(crate) fn reject_strictly(report: &Report, error: &Error, remark: &str, page: &mut Page) {
    if report.format == Format::Script && error.kind() != ErrorKind::Syntax {
        page.reject(
            source(&report.file, error.place()),
            format_args!("{}; {remark}", describe(report.game, error)),
        );
    } else {
        reject(report, error, page);
    }
}
