use std::{
    fs::File,
    io::{self, Read, Seek, Write},
    num::NonZeroUsize,
};

use tilt2048_engine::{Event, Format, Report, Writer};

use crate::{
    console::{Console, escaped},
    inputs::{self, Inputs},
};

/// More of one game than this waits in a temporary file.
const MAX_HELD_BYTES: usize = 8 << 20;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  $ tilt2048 convert --to verse game.txt > game.vrs")]
pub(crate) struct Args {
    /// The format to write
    #[arg(long, value_name = "FORMAT")]
    to: Target,
    #[command(flatten)]
    inputs: Inputs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Target {
    Script,
    Verse,
}

/// A game in the new format. Nothing of it is printed until all of it is known to be good.
struct Draft {
    writer: Writer,
    spilled: Option<File>,
    text: String,
}

pub(crate) fn run(args: &Args, threads: Option<NonZeroUsize>, console: &mut Console) {
    let format = match args.to {
        Target::Script => Format::Script,
        Target::Verse => Format::Verse,
    };
    let replayer = args.inputs.replayer(threads).rules(Writer::rules(format)).traced(true);
    let mut draft = None;
    args.inputs.run(&replayer, console, |report, console| {
        if let Err(error) = convert(report, format, &mut draft, console) {
            draft = None;
            console.trouble(
                escaped(report.file),
                format_args!("game {}: a temporary file failed: {error}", report.game),
            );
        }
    });
}

fn convert(
    report: &Report<'_>,
    format: Format,
    draft: &mut Option<Draft>,
    console: &mut Console,
) -> io::Result<()> {
    match (&report.event, &mut *draft) {
        (Event::Started { board, place, .. }, _) => {
            let mut text = String::new();
            *draft = match Writer::start(format, board, &mut text) {
                Ok(writer) => Some(Draft { writer, spilled: None, text }),
                Err(refusal) => {
                    console.reject(inputs::source(report, Some(*place)), inputs::describe(report, &refusal));
                    None
                }
            };
        }
        (Event::Stepped { step, millis, .. }, Some(draft)) => {
            let millis = millis.filter(|_| report.format == Format::Verse);
            draft
                .writer
                .step(*step, millis, &mut draft.text)
                .expect("a step that was played is on the board");
            draft.spill_if_long()?;
        }
        (Event::Finished(_), _) => draft.take().map_or(Ok(()), |draft| draft.print(console))?,
        (Event::Failed(error), _) => {
            *draft = None;
            inputs::reject_strictly(report, error, "verse cannot hold a lenient-only step", console);
        }
        _ => {}
    }
    Ok(())
}

impl Draft {
    fn spill_if_long(&mut self) -> io::Result<()> {
        if self.text.len() >= MAX_HELD_BYTES {
            let file = self.spilled.take().map_or_else(tempfile::tempfile, Ok)?;
            self.spilled.insert(file).write_all(self.text.as_bytes())?;
            self.text.clear();
        }
        Ok(())
    }

    fn print(mut self, console: &mut Console) -> io::Result<()> {
        if let Some(mut file) = self.spilled {
            file.rewind()?;
            while (&file).take(MAX_HELD_BYTES as u64).read_to_end(console.out())? > 0 {}
        }
        self.writer.finish(&mut self.text);
        console.out().extend_from_slice(self.text.as_bytes());
        Ok(())
    }
}
