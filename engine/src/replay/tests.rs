//! The tuned path against the plain one, wherever a chunk is cut.

use std::{fs, io::Write, num::NonZeroUsize};

use flate2::{Compression, write::GzEncoder};
use once_cell::sync::Lazy;
use proptest::{
    prelude::*,
    sample::{Index, select},
    test_runner::{Config, RngSeed},
};

use super::Replayer;
use crate::{
    format::Format,
    input::Input,
    live::Generator,
    play::{Backend, Game},
    rules::{Direction, Rules, Step},
};

static GAMES: Lazy<Vec<Game>> = Lazy::new(|| (0..8).map(|index| Generator::new(1).game(index)).collect());

fn threads(count: usize) -> NonZeroUsize {
    NonZeroUsize::new(count).unwrap()
}

fn text(game: usize, moves: usize, format: Format) -> String {
    Game::new(*GAMES[game].start(), GAMES[game].steps().take(moves)).unwrap().to_text(format).unwrap()
}

/// A game with its tokens set apart in one of many styles.
fn script() -> impl Strategy<Value = String> {
    let separators = vec![
        " ",
        " ",
        " ",
        " ",
        " ",
        "\n",
        "\r\n",
        "\r",
        ", ",
        "\t",
        " # a 1 2\n",
        "\u{3000}",
        "][",
        " 0",
        " 00",
        "\u{a0}",
    ];
    let style = prop::collection::vec(select(separators), 1..8);
    (0..GAMES.len(), select(vec![0, 1, 3, 30, 90]), prop::option::of(style)).prop_map(
        |(game, moves, style)| {
            let text = text(game, moves, Format::Script);
            let Some(style) = style else { return text };
            let text = if style.len() % 3 == 0 {
                text.replace('d', "Right").replace('w', "up").replace('a', "LEFT").replace('s', "down")
            } else {
                text
            };
            text.split_whitespace()
                .zip(style.iter().cycle())
                .flat_map(|(a, b)| [a, b])
                .chain(["\n"])
                .collect()
        },
    )
}

fn verse() -> impl Strategy<Value = String> {
    (0..GAMES.len(), 0..700_usize).prop_map(|(game, moves)| text(game, moves, Format::Verse))
}

/// Each in one line, with times on some steps.
fn tcg() -> impl Strategy<Value = String> {
    (0..GAMES.len(), 0..700_usize, select(vec![1, 9, 999])).prop_map(|(game, moves, gap)| {
        let (game, place) = (&GAMES[game], |cell: usize, value: u64| format!("{cell:X}{}", value / 2));
        let mut board = *game.start();
        let mut text: String = board
            .values()
            .enumerate()
            .filter(|tile| tile.1 > 0)
            .map(|(cell, value)| place(cell, value))
            .collect();
        for (index, Step { direction, cell, spawn }) in game.steps().take(moves).enumerate() {
            let reward = board.slide(direction);
            assert!(board.spawn(cell, spawn));
            text += ["#L", "#U", "#R", "#D"][direction as usize];
            text.extend((reward > 0).then(|| format!("[{reward}]")));
            let time = if index % gap == 0 { format!("({})", index.pow(4)) } else { String::new() };
            text.extend([time.clone(), place(cell.index(), spawn.value()), time]);
        }
        format!("a@1|{text}|a@2\n")
    })
}

fn verse_old() -> impl Strategy<Value = String> {
    let alphabet: Vec<char> = (' '..='~').chain("ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜø£Ø×ƒá".chars()).collect();
    (0..GAMES.len(), 0..400_usize).prop_map(move |(game, moves)| {
        let record = |direction: Direction, cell: usize, value: u64| {
            alphabet[((direction as usize + 3) % 4) << 5
                | (value as usize / 4) << 4
                | (cell % 4) << 2
                | (cell / 4)]
        };
        let tiles = GAMES[game].start().values().enumerate().filter(|tile| tile.1 > 0);
        let opening = tiles.map(|(cell, value)| record(Direction::Up, cell, value));
        let steps = GAMES[game]
            .steps()
            .take(moves)
            .map(|step| record(step.direction, step.cell.index(), step.spawn.value()));
        format!("replay_{}\n", opening.chain(steps).collect::<String>())
    })
}

/// A table, JSON or printed grids, with directions.
fn boards(form: usize) -> impl Strategy<Value = String> {
    (0..GAMES.len(), 0..30_usize).prop_map(move |(game, moves)| {
        let rows = text(game, moves, Format::Boards);
        let rows = rows.lines().skip(1).map(|row| row.split(',').collect::<Vec<_>>());
        let write = |row: Vec<&str>| match (form, row[2..18].join(","), row[18]) {
            (0, ..) => row.join(",") + "\n",
            (1, tiles, way) => format!("\"a\nb\";\"[{tiles}]\";{way}\r\n"),
            (2, tiles, way) => format!("{{\"way\": \"{way}\", \"board\": [{tiles}]}}\n"),
            (3, _, way) => {
                format!("{way} 7 {:?}\n", row[2..18].chunks(4).collect::<Vec<_>>()).replace('"', "")
            }
            (_, _, way) => row[2..18]
                .chunks(4)
                .map(|row| row.join(" | ") + "\n")
                .chain([way.to_owned() + "\n"])
                .collect(),
        };
        rows.map(write).collect()
    })
}

/// Games joined, with some bytes cut out and some put in.
fn damaged(game: impl Strategy<Value = String>) -> impl Strategy<Value = Vec<u8>> {
    let scraps = "|\n|\r|\r\n| |#|0|1|2|4|7|16|a|W|up|x|-|\u{feff}|\u{ff12}|\0|\n2\n|\nA title\n|a 5\n|4x4-1_|00|right|\u{a0}|é|ƒ|[|[8]|(5)|\"|{";
    let edit = (any::<Index>(), 0..4_usize, select(scraps.split('|').collect::<Vec<_>>()));
    (prop::collection::vec(game, 1..24), prop::collection::vec(edit, 0..12)).prop_map(|(games, edits)| {
        let mut text = games.concat().into_bytes();
        for (place, cut, scrap) in edits {
            let start = place.index(text.len());
            text.splice(start..text.len().min(start + cut), scrap.bytes());
        }
        text
    })
}

fn replayer() -> impl Strategy<Value = Replayer> {
    (select(vec![Rules::Lenient, Rules::Strict]), select(vec![u64::MAX, u64::MAX, 0, 20]), any::<[bool; 2]>())
        .prop_map(|(rules, moves, [timed, traced])| {
            Replayer::new().rules(rules).stop_after(moves).timed(timed).traced(traced && timed)
        })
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
        let (mut odd, shift) = (step.to_vec(), "a 1 2 a 11 2 ".repeat(text.len() % 23));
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
        if number == 30 {
            bytes = text(0, 0, format).repeat(30_000).into_bytes();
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
    let illegal = Game::new(*GAMES[1].start(), GAMES[1].steps().rev()).unwrap();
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
    (boards[50][3], boards[300][0]) = (3, 1024);
    let lines: String = boards.iter().map(|board| format!("{:?}\n", board.as_chunks::<4>().0)).collect();
    let replayer = Replayer::new().rules(Rules::Strict);
    let found = replayer.transcript([Input::array("", [4, 4], boards.concat())]);
    assert!(found.len() > 4096 && found == replayer.transcript([Input::reader("", lines.as_bytes())]));
}
