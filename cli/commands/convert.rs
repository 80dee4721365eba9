use std::{
    fs::File,
    io::{self, Read, Seek, Write},
    num::NonZeroUsize,
};

use tilt2048_engine::{ErrorKind, Event, Format, Outcome, Report};

use super::inputs::{self, Inputs};
use crate::output::{console::Console, page::Page};

/// Once a game's text is longer than this, it waits in a temporary file.
const MAX_HELD_BYTES: usize = 8 << 20;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  $ tilt2048 convert --to verse game.txt > game.vrs")]
pub(crate) struct Args {
    /// The format to write
    #[arg(long, value_name = "FORMAT")]
    to: Target,
    /// Write verse in UTF-8, and not in Latin-1 as .vrs files have it
    #[arg(long)]
    utf8: bool,
    #[command(flatten)]
    inputs: Inputs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Target {
    Script,
    Verse,
    /// CSV with a row for every position
    Boards,
}

/// The text of the games that reach past either end of a batch. Nothing of a game is printed until all of it is
/// known to be good.
#[derive(Default)]
struct Edges {
    /// The end of a game from an earlier batch, and whether that game was good.
    first: Option<(Vec<u8>, bool)>,
    has_started_game: bool,
    /// The board size of the first good game that ends in the batch.
    first_size: Option<(usize, usize)>,
    /// The present game's text so far.
    last: Vec<u8>,
}

pub(crate) fn run(args: &Args, threads: Option<NonZeroUsize>, console: &mut Console) {
    let format = match args.to {
        Target::Script => Format::Script,
        Target::Verse => Format::Verse,
        Target::Boards => Format::Boards,
    };
    let replayer = args.inputs.replayer(threads).converting_to(format);
    // The first game of another size than 4x4 brings its own.
    let mut header = Some(format.header());
    let mut draft = Draft::default();
    let deliver = |edges: Edges, console: &mut Console| {
        if let Some(size) = edges.first_size
            && let Some(header) = header.take()
            && size == (4, 4)
        {
            console.text(header);
        }
        if let Some((text, is_good)) = edges.first {
            let whole = std::mem::take(&mut draft);
            if is_good && let Err(error) = whole.print(&text, console) {
                console.fail(
                    "tilt2048",
                    format_args!("a long game is lost, as a temporary file failed: {error}"),
                );
            }
        }
        draft.add(&edges.last);
    };
    let digest = |report: &Report, edges: &mut Edges, page: &mut Page| {
        if args.utf8 {
            report.write(format, &mut edges.last)
        } else {
            report.write_latin1(format, &mut edges.last)
        }
        settle(report, format, edges, page);
    };
    args.inputs.run(&replayer, console, digest, deliver);
    console.text(header.unwrap_or_default());
}

/// If a game ends with this report, passes its text on or drops it.
fn settle(report: &Report, format: Format, edges: &mut Edges, page: &mut Page) {
    let is_good = match &report.event {
        Event::Started { .. } => {
            edges.has_started_game = true;
            return;
        }
        Event::Finished(Outcome { board, .. }) => {
            edges.first_size.get_or_insert((board.rows(), board.cols()));
            true
        }
        Event::Failed(error) if error.kind() == ErrorKind::Unsupported => {
            inputs::reject(report, error, page);
            false
        }
        Event::Failed(error) => {
            inputs::reject_strictly(
                report,
                error,
                &format!("{format} cannot hold a lenient-only step"),
                page,
            );
            false
        }
        Event::Unreadable(_) => false,
        _ => return,
    };
    if !edges.has_started_game && edges.first.is_none() {
        edges.first = Some((std::mem::take(&mut edges.last), is_good));
    } else if is_good {
        page.out.extend_from_slice(&edges.last);
    }
    edges.last.clear();
}

/// The start of a game that has not ended yet.
#[derive(Default)]
struct Draft {
    spilled: Option<io::Result<File>>,
    text: Vec<u8>,
}

impl Draft {
    fn add(&mut self, text: &[u8]) {
        self.text.extend_from_slice(text);
        if self.text.len() >= MAX_HELD_BYTES {
            let file = self.spilled.take().unwrap_or_else(tempfile::tempfile);
            self.spilled = Some(file.and_then(|mut file| file.write_all(&self.text).map(|()| file)));
            self.text.clear();
        }
    }

    fn print(self, end: &[u8], console: &mut Console) -> io::Result<()> {
        if let Some(mut file) = self.spilled.transpose()? {
            file.rewind()?;
            while (&file).take(1 << 20).read_to_end(&mut console.out)? > 0 {
                console.flush();
            }
        }
        console.out.extend_from_slice(&self.text);
        console.out.extend_from_slice(end);
        Ok(())
    }
}
