use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};
use tilt2048_engine::Format;

use crate::{SAMPLE, formats::legal_game, game, program, recordings, run, snapshot, verify::timed_verse};

#[test]
fn every_format_converts_to_the_same_game() {
    let game = game(6, 150);
    let [script, verse] = [Format::Script, Format::Verse].map(|format| game.to_text(format).unwrap());
    for source in [&script, &verse, &recordings::verse_old(&game)] {
        assert_eq!(run("convert --to script", source).out, script);
        assert_eq!(run("convert --to verse --utf8", source).out, verse);
    }
    assert_eq!(run("convert --to script", recordings::tcg(&game)).out, script);
}

#[test]
fn the_times_of_tcg_are_kept_as_nearly_as_the_target_can() {
    let tcg = "a:b@1000|0111#L[4](700)F1(2)#R01#D(9999999)01|a@3000\n";
    let times = |source: &str| -> Vec<String> {
        let table = run("convert --to boards", source).out;
        table.lines().skip(1).map(|row| row.rsplit(',').next().unwrap().into()).collect()
    };
    assert_eq!(times(tcg), ["702", "0", "9999999", ""]);
    assert_eq!(times(&run("convert --to verse --utf8", tcg).out), ["703", "0", "4174318", ""]);
}

#[test]
fn verse_keeps_its_times() {
    assert_eq!(run("convert --to verse --utf8", timed_verse(250)).out, timed_verse(250));
}

#[test]
fn what_the_target_cannot_hold_is_refused_and_the_rest_is_written() {
    let opening = "2 2 0 0 0 0 0 0 0 0 0 0 0 0 0 0";
    let scripts = format!("{SAMPLE}{opening} a 16 2 a 16 2 w 1 2\n{opening} w 16 2\n{opening} a 16 2\n");
    snapshot("convert_scripts", &["convert --to verse --utf8", "convert --to script"], scripts);
    snapshot(
        "convert_verse",
        &["convert --to script", "convert --to verse --utf8"],
        "3x3-x_00000g02y\n4x4-1_00003g00R\n",
    );
}

#[test]
fn a_game_too_long_to_hold_in_memory_is_still_all_or_nothing() {
    let long = format!("{}{}\n", SAMPLE.trim_end(), " a 16 2".repeat(1_300_000));
    let converted = run("convert --to script", format!("{long}x 5 2\n{long}"));
    assert!(converted.status == 1 && converted.out == long);
}

fn latin_1(text: &str) -> Vec<u8> {
    program("convert --to verse").write_stdin(text).assert().success().get_output().stdout.clone()
}

#[test]
fn verse_keeps_the_tag_of_each_game() {
    let tagged = |tag: &str| timed_verse(20).replacen("-1_", &format!("-{tag}_"), 1);
    let games = ["2", "1", "", "Zoë-3 x", "日本é"].map(tagged).concat();
    assert_eq!(run("convert --to verse --utf8", &games).out, games);
    assert_eq!(run("convert --to verse --utf8", latin_1(&games)).out, games);
    assert!(latin_1(&tagged("Zoë")).starts_with(b"4x4-Zo\xeb_"));
    assert_eq!(run("convert --to verse --utf8", tagged("\x1b[2J")).out, tagged("?[2J"));
}

#[test]
fn verse_is_written_in_latin_1() {
    assert_eq!(latin_1("2 2 0 0 0 0 0 0 0 0 0 0 0 0 0 0 a 16 2"), b"4x4-1_\xbe\xfa0\xbe\xfag\xbe\xfdO\n");
}

proptest! {
    #![proptest_config(Config { cases: 40, rng_seed: RngSeed::Fixed(2048), failure_persistence: None, ..Config::default() })]

    #[test]
    fn latin_1_reads_back_on_every_board(
        choices in prop::collection::vec(0..4096_usize, 2..100),
        times in prop::collection::vec(prop::option::of((0..23_u32, any::<u64>()).prop_map(|(bits, time)| time % (1 << bits))), 100),
    ) {
        let mut text = String::new();
        for (rows, cols) in (1..=8).flat_map(|rows| (1..=8).map(move |cols| (rows, cols))).skip(1) {
            for length in [2, 3, choices.len()] {
                let game = legal_game(rows, cols, &choices[..length.min(choices.len())]);
                text += &game.to_timed_text(Format::Verse, times.iter().copied()).unwrap();
            }
        }
        let bytes = latin_1(&text);
        prop_assert_eq!(&bytes.iter().map(|&byte| char::from(byte)).collect::<String>(), &text);
        prop_assert_eq!(run("convert --to verse --utf8", bytes).out, text);
    }
}
