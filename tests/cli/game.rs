//! `game`, played in a pseudo-terminal.
#![cfg(target_os = "linux")]

use std::{fs, os::unix::process::ExitStatusExt};

use rustix::process::Signal;
use tempfile::TempDir;
use tilt2048_engine::{Direction, Format, Game, LiveGame, Shape};

use crate::{finish, program, review::folder, run, snapshot_text, terminal::Terminal};

const KEYS: &str = "wasdwasdwasd";
const BOARD: &str = "0 0 0 0/2 0 0 0/8 4 2 0/1024 512 256 131072";

fn open(folder: &TempDir, words: &str, more: &[&str]) -> Terminal {
    let arguments =
        Vec::from_iter(["game"].into_iter().chain(words.split_whitespace()).chain(more.iter().copied()));
    Terminal::run(folder, &arguments, &[])
}

/// Presses the keys and quits.
fn play(folder: &TempDir, words: &str, keys: &str) {
    assert!(open(folder, words, &[]).wait_for("q: quit").press(keys).press("q").finish().success());
}

/// The game that these keys make on the seed 7.
fn dealt(shape: Shape, keys: &str) -> Game {
    let mut game = LiveGame::of_size(shape, 7, 0).unwrap();
    keys.chars().for_each(|key| _ = game.play(key.to_string().parse::<Direction>().unwrap()));
    game.record().clone()
}

fn script(keys: &str) -> String {
    dealt(Shape::CLASSIC, keys).to_text(Format::Script).unwrap()
}

fn read(folder: &TempDir, name: &str) -> String {
    fs::read_to_string(folder.path().join(name)).unwrap()
}

#[test]
fn letters_capitals_and_arrows_slide_and_other_keys_do_nothing() {
    let others = "x1 \t\r\x04\x01\x13\x1a\x1bw\x1b[1;5A\x1b[15~é";
    let arrows = "\x1b[A\x1b[D\x1bOB\x1bOC".repeat(3);
    for keys in [KEYS.into(), KEYS.to_uppercase(), arrows, format!("{}{KEYS}", others.repeat(100))] {
        let folder = folder(&[]);
        play(&folder, "--seed 7 --record mine", &keys);
        assert_eq!(read(&folder, "mine"), script(KEYS), "{keys:?}");
    }
}

#[test]
fn a_record_has_the_steps_that_stand_and_says_what_help_was_used() {
    for (size, name) in [("4x4", "mine"), ("3x5", "mine.gz")] {
        let folder = folder(&[]);
        play(&folder, &format!("--seed 7 --size {size} --record {name}"), &format!("uadhhuu{KEYS}"));
        let run = |words: &str| finish(program(&format!("{words} {name}")).current_dir(&folder));
        let game = dealt(size.parse().unwrap(), KEYS);
        assert_eq!(run("verify --seed 7 --json").records()[0]["claim"]["holds"], true);
        assert_eq!(run("convert --to boards").out, game.to_text(Format::Boards).unwrap());
        if name == "mine" {
            assert_eq!(read(&folder, name), format!("# 1 hint asked for, 2 undos used\n{}", script(KEYS)));
        }
    }
}

#[test]
fn however_it_ends_the_game_is_recorded() {
    let last = format!("  {} moves", dealt(Shape::CLASSIC, KEYS).steps().len());
    for ending in ["Ctrl-C", "TERM", "QUIT", "closed"] {
        if ending == "QUIT" && crate::signals::is_ignored(ending) {
            continue;
        }
        let folder = folder(&[]);
        let mut terminal = open(&folder, "--seed 7 --record mine", &[]);
        terminal.wait_for("q: quit").press(KEYS).wait_for(&last);
        match ending {
            "Ctrl-C" => assert_eq!(terminal.press("\x03").finish().signal(), Some(Signal::INT.as_raw())),
            // Half of a key's bytes leave the reader waiting for the rest.
            "TERM" => assert_eq!(
                terminal.press("\x1b[").signal(Signal::TERM).finish().signal(),
                Some(Signal::TERM.as_raw())
            ),
            "QUIT" => assert!(!terminal.signal(Signal::QUIT).finish().success()),
            _ => assert!(!terminal.close().success()),
        }
        assert_eq!(read(&folder, "mine"), script(KEYS), "{ending}");
    }
}

#[test]
fn a_file_that_changes_during_the_game_does_not_lose_it() {
    for (new_text, is_fit) in [("# mine\n", true), ("3x3-1_00003g\n", false)] {
        let folder = folder(&[("new", new_text)]);
        let spare = tempfile::tempdir().unwrap();
        let variables = [("TMPDIR", spare.path().to_str().unwrap())];
        let mut terminal = Terminal::run(&folder, &["game", "--seed", "7", "--record", "mine"], &variables);
        terminal.wait_for("q: quit").press(KEYS);
        fs::rename(folder.path().join("new"), folder.path().join("mine")).unwrap();
        assert_eq!(terminal.press("q").finish().success(), is_fit);
        let rescued =
            fs::read_dir(&spare).unwrap().map(|entry| fs::read_to_string(entry.unwrap().path()).unwrap());
        let texts = (read(&folder, "mine"), String::from_iter(rescued));
        let game = script(KEYS);
        assert_eq!(
            texts,
            if is_fit { (format!("{new_text}{game}"), String::new()) } else { (new_text.into(), game) }
        );
    }
}

#[test]
fn a_game_from_a_file_goes_on_with_its_steps_and_its_seed() {
    let earlier = dealt(Shape::CLASSIC, "adws");
    let other = crate::game(1, 9).to_text(Format::Script).unwrap();
    let longer = script("adwsadws");
    for (text, options) in [
        (format!("{other}{}", script("adws")), String::new()),
        (format!("{}{other}", script("adws")), "--game 1".into()),
        (format!("{longer} x"), format!("--at {}", earlier.steps().len())),
        (earlier.to_text(Format::Boards).unwrap(), String::new()),
    ] {
        let folder = folder(&[("old", &text)]);
        play(&folder, &format!("--seed 7 --from old --record new {options}"), KEYS);
        let comment = format!("# {} steps kept from an earlier record\n", earlier.steps().len());
        assert_eq!(read(&folder, "new"), comment + &script(&format!("adws{KEYS}")));
    }
}

#[test]
fn a_game_that_is_over_can_be_undone() {
    let folder = folder(&[("old", &script(&KEYS.repeat(300)))]);
    let mut terminal = open(&folder, "--from old", &[]);
    terminal.wait_for("game over").press("huh").wait_for("hint: ").press("q").finish();
    assert!(terminal.screen().contains("to go on"), "{}", terminal.screen());
}

#[test]
fn the_screen_follows_the_window_and_the_last_words_say_how_to_go_on() {
    let mut terminal = Terminal::run(".", &["game", "--seed", "1", "--from", BOARD], &[("NO_COLOR", "1")]);
    let mut screens = vec![terminal.wait_for("q: quit").press("h").wait_for(")\narrows").screen()];
    screens.push(terminal.resize(14, 30).wait_for("slide\nh: hint  u: undo  q: quit").screen());
    screens.push(terminal.resize(5, 20).wait_for("window\nq: quit").screen());
    terminal.resize(24, 80).wait_for("undo  q: quit").press("dq").finish();
    screens.push(terminal.screen());
    snapshot_text("game_screens", &screens.join("\n\n"));
    assert!(!String::from_utf8_lossy(&terminal.written).contains("[38;"));
}

#[test]
fn blind_tiles_are_all_alike() {
    let drawn = |board: &str, blind: &[&str]| {
        let mut terminal = Terminal::run(".", &[&["game", "--from", board], blind].concat(), &[]);
        let screen = terminal.wait_for("q: quit").emulator.screen().clone();
        terminal.press("q").finish();
        (screen.contents(), screen.contents_formatted())
    };
    let same_mask = "0 0 0 0/4 0 0 0/2 2 2 0/2 4 1073741824 2";
    let blind = drawn(BOARD, &["--blind"]);
    assert_eq!(blind, drawn(same_mask, &["--blind"]));
    assert!(
        blind.0.contains("mask 08ef: edge-aligned") && drawn(BOARD, &[]).0.contains("131072"),
        "{}",
        blind.0
    );
}

#[test]
fn what_cannot_be_played_is_refused_with_its_cause() {
    let refused = run("game", "wasd");
    assert!(refused.status == 2 && refused.err.contains("needs a terminal"));
    let folder = folder(&[("lenient", crate::SAMPLE), ("good", &script("a")), ("notes", "to do")]);
    let mut said = String::new();
    for (words, from) in [
        ("", "missing.txt"),
        ("", "2 2 2/2 2"),
        ("", "2 4/4 2"),
        ("", "."),
        ("", "lenient"),
        ("", "notes"),
        ("--at 1", BOARD),
        ("--at 2", "good"),
        ("--game 2", "good"),
        ("--size 3x3", "good"),
        ("--record notes", "good"),
        ("--record new", "2 2 2/0 0 0"),
    ] {
        let mut terminal = open(&folder, words, &["--from", from]);
        let status = terminal.finish().code().unwrap();
        said += &format!("$ tilt2048 game --from '{from}' {words}\n{}\n[exit {status}]\n", terminal.screen());
    }
    snapshot_text("game_refusals", &said);
}
