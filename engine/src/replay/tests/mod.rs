//! The tuned path against the plain one, wherever a chunk is cut.

mod guesses;
mod samples;

use std::{fs, io::Write, num::NonZeroUsize};

use flate2::{Compression, write::GzEncoder};
use proptest::{
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed},
};

use self::samples::{GAMES, as_tcg, as_verse_old, boards, damaged, script, tcg, text, verse, verse_old};
use super::{Replayer, join::CONFIRMED_GUESSES};
use crate::{
    format::{FAST_STEPS, Format},
    input::Input,
    play::{Backend, Game},
    rules::Rules,
};

fn threads(count: usize) -> NonZeroUsize {
    NonZeroUsize::new(count).unwrap()
}

fn replayer() -> impl Strategy<Value = Replayer> {
    (select(vec![Rules::Lenient, Rules::Strict]), select(vec![u64::MAX, u64::MAX, 0, 20]), any::<[bool; 2]>())
        .prop_map(|(rules, moves, [timed, passages])| {
            Replayer::new().rules(rules).stop_after(moves).timed(timed).passages(passages && timed)
        })
}

/// Each board of each good game stands in the text, in its order, as a naive reader of numbers sees it. Where the log
/// has a board for every position, a game that skips or makes up a step cannot pass.
fn assert_boards_are_in_the_text(text: &[u8]) {
    let words =
        text.split(|byte| !byte.is_ascii_digit()).filter_map(|word| str::from_utf8(word).ok()?.parse().ok());
    let numbers: Vec<u64> = words.filter(|&number| number != 0).collect();
    let mut rest = &numbers[..];
    for game in
        Replayer::new().format(Format::Boards).parse(Input::reader("", text)).unwrap().iter().flatten()
    {
        for board in game.positions().take(1 + game.steps().len()) {
            let tiles: Vec<u64> = board.values().filter(|&tile| tile != 0).collect();
            let start = rest.windows(tiles.len()).position(|window| window == tiles);
            rest = &rest[start.unwrap_or_else(|| panic!("{board} is not in\n{}", text.escape_ascii()))
                + tiles.len()..];
        }
    }
}

proptest! {
    #![proptest_config(Config { cases: 300, rng_seed: RngSeed::Fixed(2048), failure_persistence: None, ..Config::default() })]

    #[test]
    fn damaged_scripts_read_alike(text in damaged(script()), replayer in replayer(), chunk in 600..3000_usize, count in 1..4_usize) {
        replayer.assert_agreement(&text, &[chunk, 1 << 16], threads(count));
    }

    #[test]
    fn damaged_logs_read_alike(text in (0..5_usize).prop_flat_map(|form| damaged(boards(form))), replayer in replayer(), chunk in 300..3000_usize) {
        replayer.format(Format::Boards).inspecting(true).assert_agreement(&text, &[chunk], threads(2));
        assert_boards_are_in_the_text(&text);
    }

    #[test]
    fn damaged_recordings_read_alike(text in prop_oneof![damaged(verse()), damaged(verse_old()), damaged(tcg())], replayer in replayer(), chunk in 600..3000_usize) {
        replayer.assert_agreement(&text, &[chunk, 1 << 16], threads(1));
    }
}

#[test]
fn a_cut_may_fall_on_any_byte() {
    let game = |index| text(index, 25, Format::Script);
    let forms = [
        format!("\u{feff}A title\n{}", game(0)),
        game(1).replace('\n', "\r\n"),
        game(2).replace(' ', "\n") + "a\n4\n",
        game(3).replace(" 2 ", "\u{a0}\u{ff12} "),
        game(4) + "d 5\n2 0 0 0 0 0 0 0 0 0 0 0 0 0 0 2\n",
        format!("# {}{}", game(5).replace('\n', " "), "\r"),
        game(6).replace(" a ", " x "),
    ];
    let text = forms.concat().repeat(2);
    let sizes: Vec<usize> = (1..=text.len()).collect();
    Replayer::new().rules(Rules::Strict).assert_agreement(text.as_bytes(), &sizes, threads(1));
}

#[test]
fn any_byte_in_a_step_reads_alike_at_any_alignment() {
    let board = "2 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0";
    let mut text = Vec::new();
    let places = [&b"s 16 4 d 9 2 "[..], b"down 010,4 up\xc2\xa09 02 "]
        .map(|step| (0..step.len()).map(move |index| (step, index)));
    for (byte, (step, index)) in
        (0..=255).flat_map(|byte| places.clone().into_iter().flatten().map(move |place| (byte, place)))
    {
        let mut odd = step.to_vec();
        let shift = "a 1 2 a 11 2 ".repeat(text.len() % 23);
        odd[index] = byte;
        text.extend([board.as_bytes(), b"\na 1 2 ", shift.as_bytes(), step, &odd, step, b"\n"].concat());
    }
    Replayer::new().assert_agreement(&text, &[1 << 20], threads(1));
}

#[test]
fn more_games_than_a_chunk_may_hold() {
    let text = "0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 2\n".repeat(10_000) + "3\n";
    Replayer::new().assert_agreement(text.as_bytes(), &[1 << 20, 200_000], threads(2));
}

#[test]
fn damaged_gzip_keeps_the_same_games_on_any_chunk() {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    (0..40).for_each(|index| {
        encoder.write_all(text(index % 8, 999 + index, Format::Script).as_bytes()).unwrap()
    });
    encoder.flush().unwrap();
    // A block of the reserved type.
    let gzip = [encoder.get_ref(), &[0xff; 8][..]].concat();
    Replayer::new().assert_agreement(&gzip, &[1000, 50_000, 1 << 20], threads(1));
    let games = Replayer::new().replay(Input::reader("", &gzip[..])).unwrap();
    assert!(
        games.len() > 30
            && games.last().unwrap().as_ref().is_err_and(|error| error.message().contains("gzip"))
    );
}

#[test]
fn files_of_every_kind_read_as_their_streams_do() {
    let folder = tempfile::tempdir().unwrap();
    let mut files = Vec::new();
    for number in 0..60 {
        let format = if number % 4 == 0 { Format::Verse } else { Format::Script };
        let mut bytes = (text(number % 8, 40 * number, format) + "x\n").repeat(number % 7).into_bytes();
        // Large enough to be read in chunks by any thread, unless it is in gzip.
        match number {
            30 => bytes = text(0, 0, format).repeat(30_000).into_bytes(),
            31 | 32 => bytes = bytes.repeat(1 + 600_000 / bytes.len()),
            _ => {}
        }
        let path = folder.path().join(format!("{number:02}{}", if number % 3 == 0 { ".gz" } else { "" }));
        if number % 3 == 0 || number % 5 == 0 {
            let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
            encoder.write_all(&bytes).unwrap();
            bytes = encoder.finish().unwrap();
        }
        fs::write(&path, &bytes).unwrap();
        files.push((path, bytes));
    }
    let streams = files.iter().map(|(path, bytes)| Input::reader(path.to_str().unwrap(), &bytes[..]));
    let expected = Replayer::new().backend(Backend::PLAIN).transcript(streams);
    for (count, chunk) in [(1, 1000), (3, 5000), (2, 70_000), (64, usize::MAX)] {
        let replayer = Replayer::new().threads(threads(count)).chunk_bytes(chunk);
        assert!(
            replayer.transcript([Input::path(folder.path())]) == expected,
            "{count} threads, chunks of {chunk}"
        );
    }
}

#[test]
fn games_are_read_whole_on_any_chunk_and_only_those_asked_for() {
    let illegal =
        Game::new(*GAMES[1].start(), GAMES[1].steps().rev().collect::<Vec<_>>().repeat(40)).unwrap();
    let games = [GAMES[0].clone(), illegal, GAMES[2].clone()];
    let text: String = games.iter().map(|game| game.to_text(Format::Script).unwrap()).collect();
    for chunk in [700, 1 << 20] {
        let replayer = Replayer::new().rules(Rules::Strict).stop_after(3).chunk_bytes(chunk);
        let parse = |replayer: &Replayer| replayer.parse(Input::reader("", text.as_bytes())).unwrap();
        assert_eq!(parse(&replayer), games.clone().map(Ok));
        assert_eq!(parse(&replayer.only_game(2.try_into().unwrap())), [Ok(games[1].clone())]);
    }
}

#[test]
fn an_array_reads_as_its_nested_lists_do() {
    let mut boards: Vec<Vec<u32>> = (0..5000)
        .flat_map(|game| GAMES[game % 8].positions().take(3 + 200 * usize::from(game < 3)))
        .map(|board| board.values().map(|value| value as u32).collect())
        .collect();
    boards[50][3] = 3;
    boards[300][0] = 1024;
    let lines: String = boards.iter().map(|board| format!("{:?}\n", board.as_chunks::<4>().0)).collect();
    let replayer = Replayer::new().rules(Rules::Strict);
    let found = replayer.transcript([Input::array("", crate::rules::Shape::CLASSIC, boards.concat())]);
    assert!(found.len() > 4096 && found == replayer.transcript([Input::reader("", lines.as_bytes())]));
}

#[test]
fn the_fast_path_of_each_recording_takes_nearly_all_steps() {
    for line in [text(0, 500, Format::Verse), as_verse_old(0, 500), as_tcg(0, 500, 999), as_tcg(0, 30, 1)] {
        let steps = line.parse::<Game>().unwrap().steps().len();
        for backend in Backend::available().into_iter().filter(|backend| backend.vectors().is_some()) {
            let fast_steps = |games: usize| {
                FAST_STEPS.set(0);
                Replayer::new()
                    .backend(backend)
                    .parse(Input::reader("", line.repeat(games).as_bytes()))
                    .unwrap();
                FAST_STEPS.get()
            };
            // The difference leaves out what detection reads.
            let taken = (fast_steps(20) - fast_steps(10)) / 10;
            assert!(taken + 10 > steps, "{backend} took {taken} of {steps} in {line}");
        }
    }
}

#[test]
fn nearly_every_guess_at_a_cut_is_confirmed() {
    const CHUNK_BYTES: usize = 16 << 10;
    let one_game = text(0, 0, Format::Script) + &"a 1 2 w 16 4 ".repeat(30_000);
    let many = [Format::Script, Format::Verse, Format::Boards].map(|format| text(0, 200, format));
    for game in many.into_iter().chain([as_verse_old(0, 200), as_tcg(0, 200, 9), one_game]) {
        let games = game.repeat(1 + 30 * CHUNK_BYTES / game.len());
        CONFIRMED_GUESSES.set(0);
        Replayer::new()
            .threads(threads(2))
            .chunk_bytes(CHUNK_BYTES)
            .replay(Input::reader("", games.as_bytes()))
            .unwrap();
        assert!(CONFIRMED_GUESSES.get() >= 25, "{} in {}", CONFIRMED_GUESSES.get(), &game[..20]);
    }
}
