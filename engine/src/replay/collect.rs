//! Reads games into memory without playing them.

use std::{io, str::FromStr};

use super::{
    options::Plan,
    replayer::Replayer,
    task::{Dealt, Part, Source},
};
use crate::{
    Error, Format, Game, Input,
    format::Reader,
    input::{self, Buffer, Fault, Next},
    tape::{End, Entry, Tape},
};

impl Replayer {
    /// Reads each game of the input into memory, on this thread, without playing it. A [`Game`] keeps no
    /// times or rewards. Of the settings, only the format and the back end apply.
    pub fn parse(&self, input: Input<'_>) -> io::Result<Vec<Result<Game, Error>>> {
        let (plan, buffer) = (&Plan::new(&self.0), &mut Buffer::default());
        let (mut games, mut tape) = (Vec::new(), Tape::default());
        for entry in input.into_entries() {
            let mut source = Source::open(entry, plan);
            let (mut reader, mut open_game) = (Reader::new(source.document.parser.clone()), None);
            loop {
                let dealt = source.next(plan);
                let named = |error| input::named(&source.document.name, &error);
                match dealt {
                    Dealt::Part(Part::Chunk(chunk, _)) => {
                        let (text, mut is_read) = (chunk.text(buffer).map_err(named)?, false);
                        while !is_read {
                            is_read = reader.read(text, chunk.length, chunk.next == Next::End, &mut tape);
                            collect(&mut tape, &mut open_game, &mut games);
                        }
                    }
                    Dealt::Part(Part::Fault(Fault::Damaged(error), _)) => {
                        games.push(Err(error.at(reader.place())))
                    }
                    Dealt::Part(Part::Fault(Fault::Unreadable(error), _)) => return Err(named(error)),
                    Dealt::End => break,
                    _ => {}
                }
            }
        }
        Ok(games)
    }
}

/// Empties the tape into `games`.
fn collect(tape: &mut Tape, open_game: &mut Option<Game>, games: &mut Vec<Result<Game, Error>>) {
    for entry in std::mem::take(&mut tape.entries) {
        match entry {
            Entry::Run(run) => {
                let new_game = run.start.map(|(start, _)| Game::starting_at(start));
                let mut game =
                    new_game.or(open_game.take()).expect("a run without a start follows an open one");
                let steps_before = game.records().len() as u64;
                game.extend(tape.steps(&run));
                match run.end {
                    End::Open => *open_game = Some(game),
                    End::Forgotten => {}
                    End::Whole => games.push(Ok(game)),
                    End::Malformed(error) => games.push(Err(error.after_moves(steps_before))),
                }
            }
            Entry::Malformed(error) => games.push(Err(error)),
            Entry::Unrecognised(error) => games.push(Err(Format::list_after(error))),
            Entry::Remark(..) => {}
        }
    }
    tape.clear();
}

/// A text that holds exactly one game, in any format.
impl FromStr for Game {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let games =
            Replayer::new().parse(Input::reader("", text.as_bytes())).expect("a slice is always readable");
        match <[Self; 1]>::try_from(games.into_iter().collect::<Result<Vec<_>, _>>()?) {
            Ok([game]) => Ok(game),
            Err(games) => Err(Error::unexpected(format_args!("{} games", games.len()), "one")),
        }
    }
}
