use tilt2048_engine::Format;

use crate::{SAMPLE, game, recordings, run, snapshot, verify::timed_verse};

#[test]
fn every_format_converts_to_the_same_game() {
    let game = game(6, 150);
    let [script, verse] = [Format::Script, Format::Verse].map(|format| game.to_text(format).unwrap());
    for source in [&script, &verse, &recordings::verse_old(&game), &recordings::tcg(&game)] {
        assert_eq!(run("convert --to script", source).out, script);
        assert_eq!(run("convert --to verse", source).out, verse);
    }
}

#[test]
fn verse_keeps_its_times() {
    assert_eq!(run("convert --to verse", timed_verse(250)).out, timed_verse(250));
}

#[test]
fn what_the_target_cannot_hold_is_refused_and_the_rest_is_written() {
    let opening = "2 2 0 0 0 0 0 0 0 0 0 0 0 0 0 0";
    let scripts = format!("{SAMPLE}{opening} a 16 2 a 16 2 w 1 2\n{opening} w 16 2\n{opening} a 16 2\n");
    snapshot("convert_scripts", &["convert --to verse", "convert --to script"], scripts);
    snapshot(
        "convert_verse",
        &["convert --to script", "convert --to verse"],
        "3x3-x_00000g02y\n4x4-1_00003g00R\n",
    );
}

#[test]
fn a_game_too_long_to_hold_in_memory_is_still_all_or_nothing() {
    let long = format!("{}{}\n", SAMPLE.trim_end(), " a 16 2".repeat(1_300_000));
    let converted = run("convert --to script", format!("{long}x 5 2\n{long}"));
    assert!(converted.status == 1 && converted.out == long);
}
