//! Encodings, awkward readers, and stopping early.

use std::{
    io::{self, Cursor, Read, Write},
    sync::mpsc,
};

use flate2::{Compression, write::GzEncoder};
use tilt2048_engine::{Batch, ErrorKind, Event, Game, Generator, Grid, Input, Replayer};

use crate::{RESULT, replay, sample};

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// Gives a byte at a time, with an interruption before each.
struct Trickle<'a>(&'a [u8], bool);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.1 = !self.1;
        if self.1 { Err(io::ErrorKind::Interrupted.into()) } else { (&mut self.0).take(1).read(buffer) }
    }
}

struct Broken;

impl Read for Broken {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Err(io::Error::other("unplugged"))
    }
}

#[test]
fn every_encoding_from_any_reader() {
    let text = format!("\u{feff}{}", sample()).repeat(1200);
    let little: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let big: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
    let (front, back) = text.as_bytes().split_at(999);
    for bytes in [gzip(&little), little, big, [gzip(front), gzip(back)].concat(), text.clone().into_bytes()] {
        let games = replay(&bytes);
        assert_eq!(
            games.iter().filter(|game| game.as_ref().unwrap().board.to_string() == RESULT).count(),
            1200
        );
        assert_eq!(Replayer::new().replay(Input::reader("", Trickle(&bytes, false))).unwrap(), games);
    }
}

#[test]
fn gzip_cut_anywhere_never_passes_for_a_shorter_game() {
    let whole = gzip(sample().repeat(3).as_bytes());
    for length in 2..whole.len() {
        let mut games = replay(&whole[..length]);
        assert!(games.pop().unwrap().unwrap_err().message().contains("gzip"), "{length}");
        assert!(games.iter().flatten().all(|game| game.board.to_string() == RESULT), "{length}");
    }
}

#[test]
fn a_damaged_later_member_of_gzip_never_loses_games_in_silence() {
    let member = gzip(sample().repeat(2).as_bytes());
    let whole = replay(member.repeat(2));
    let mut damaged = vec![sample().into_bytes()];
    for index in 0..member.len() {
        damaged.push(member[..index.max(1)].to_vec());
        damaged.push(member[index.max(1).min(member.len() - 4)..].to_vec());
        for byte in [0, b'\n', member[index] ^ 1] {
            damaged.push([&member[..index], &[byte], &member[index + 1..]].concat());
        }
    }
    for second in damaged {
        let games = replay([&member[..], &second].concat());
        let is_reported = games.last().unwrap().as_ref().is_err_and(|error| error.message().contains("gzip"));
        // Some bytes, such as those of the header's date, have no bearing on the text.
        assert!(is_reported || games == whole, "{second:?}");
        assert_eq!(games[0], whole[0]);
    }
}

#[test]
fn a_failed_read_keeps_the_games_before_it_and_the_inputs_after_it() {
    let text = sample().repeat(3);
    for bytes in [text.clone().into_bytes(), gzip(text.as_bytes())] {
        let inputs = [
            Input::reader("a", Cursor::new(bytes).chain(Broken)),
            Input::reader("b", Cursor::new(text.clone()).take(59)),
        ];
        let mut seen = Vec::new();
        for report in Replayer::new().reports(inputs).unwrap() {
            match report.event {
                Event::Finished(_) => seen.push(format!("{} {}", report.file, report.game)),
                Event::Unreadable(error) => seen.push(error.to_string()),
                _ => {}
            }
        }
        assert_eq!(seen, ["a 1", "a 2", "unplugged", "b 1"]);
    }
}

#[test]
fn an_error_from_the_callback_stops_an_endless_input() {
    let text = sample().repeat(2);
    let endless = Input::reader("", text.as_bytes().chain(io::repeat(b'\n')));
    let replayer = Replayer::new().threads(3.try_into().unwrap());
    assert_eq!(replayer.run_in_batches([endless], drop, |()| Err("stop")), Err("stop"));
}

/// An endless text, whose channel closes when the replay lets go of it.
struct Endless {
    _alive: mpsc::Sender<()>,
}

impl Read for Endless {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        sample().as_bytes().read(buffer)
    }
}

#[test]
fn dropping_a_replay_stops_an_endless_input() {
    let (_alive, closed) = mpsc::channel();
    let mut replay = Replayer::new().reports([Input::reader("", Endless { _alive })]).unwrap();
    assert!(replay.any(|report| report.game == 1000));
    drop(replay);
    assert!(closed.recv().is_err());
}

#[test]
#[should_panic(expected = "waited for ever")]
fn a_panic_in_a_replay_does_not_pass_for_its_end() {
    Replayer::new().reports([Input::reader("", Silent)]).unwrap().for_each(drop);
}

#[test]
fn parsing_keeps_the_games_that_replaying_would_play() {
    let text = (sample() + &sample().replace('w', "x")).repeat(3000);
    let games = Replayer::new().parse(Input::reader("", text.as_bytes())).unwrap();
    let played: Vec<_> = games.into_iter().map(|game| game?.replay(Default::default())).collect();
    assert_eq!(played, replay(text));
}

/// Stands for a pipe whose writer has gone quiet.
struct Silent;

impl Read for Silent {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        panic!("this read would have waited for ever")
    }
}

#[test]
fn finished_games_are_reported_before_a_read_that_may_wait() {
    for games in [2, 100_000] {
        let text = sample().repeat(games);
        let input = Input::reader("", text.as_bytes().chain(Silent));
        let has_last = |batch: Batch| {
            !batch
                .filter(|report| {
                    matches!(report.event, Event::Finished(_)) && report.game == games as u64 - 1
                })
                .is_empty()
        };
        let stop = |has_last| if has_last { Err("stop") } else { Ok(()) };
        let result = Replayer::new().threads(4.try_into().unwrap()).run_in_batches([input], has_last, stop);
        assert_eq!(result, Err("stop"));
    }
}

#[cfg(unix)]
#[test]
fn a_file_that_shrinks_is_named_for_that_once() {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(sample().repeat(100_000).as_bytes()).unwrap();
    let mut errors = Vec::new();
    let digest = |batch: Batch| batch.filter(|_| true);
    let result = Replayer::new().run_in_batches([Input::path(file.path())], digest, |reports| {
        for report in reports {
            if let Event::Unreadable(error) = report.event {
                errors.push(error.to_string());
            }
        }
        file.as_file().set_len(0)
    });
    assert!(result.is_ok() && errors == ["the file shrank while it was being read"], "{errors:?}");
}

#[test]
fn passages_hold_every_step_of_a_game_of_any_length() {
    let game = tilt2048_engine::Generator::new(1).reach(131_072).unwrap();
    let text = game.to_text(tilt2048_engine::Format::Script).unwrap();
    let mut board = *game.start();
    let mut steps = game.steps();
    let mut passages = 0;
    for report in crate::reports(Replayer::new().passages(true), &text) {
        if let Event::Passage(passage) = report.event {
            assert_eq!(passage.before().board, board);
            let trace = passage.trace();
            for (index, (played, step)) in passage.moves().zip(&mut steps).enumerate() {
                let columns =
                    (trace.directions[index], trace.rewards[index], &trace.boards[16 * index + 16..][..16]);
                assert_eq!(columns, (step.direction, played.reward, played.outcome.board.exponents()));
                let reward = board.slide(step.direction);
                assert!(board.spawn(step.cell, step.spawn));
                assert_eq!((played.step, played.reward, played.outcome.board), (Some(step), reward, board));
            }
            passages += 1;
        }
    }
    assert!(passages > 1 && steps.next().is_none());
}

#[test]
fn games_are_parsed_from_the_named_field_of_a_log() {
    let boards = |seed| Generator::new(seed).game(0).positions().take(40).collect::<Vec<Grid>>();
    let line =
        |(a, b): (Grid, Grid)| format!("{{\"mine\": {:?}, \"yours\": {:?}}}\n", a.exponents(), b.exponents());
    let text: String = boards(1).into_iter().zip(boards(2)).map(line).collect();
    let parse = |field| -> Result<Vec<Game>, _> {
        Replayer::new()
            .boards_field(field)
            .parse(Input::reader("", text.as_bytes()))
            .unwrap()
            .into_iter()
            .collect()
    };
    for (field, seed) in [("mine", 1), ("yours", 2)] {
        assert_eq!(parse(field).unwrap().iter().flat_map(Game::positions).collect::<Vec<_>>(), boards(seed));
    }
    assert_eq!(parse("theirs").unwrap_err().kind(), ErrorKind::NoGame);
}
