//! Output that lands on an input, or on a file that is there already.
#![cfg(unix)]

use std::{fs, os::unix::fs::PermissionsExt, path::Path};

use assert_cmd::Command;

use crate::{RESULT, Run, SAMPLE, finish, review::folder};

const GAME: &str = "4x4-1_00003g00R01y\n";

/// Runs a line of the shell, in which `tilt2048` is the program.
fn shell(folder: impl AsRef<Path>, line: &str) -> Run {
    let script = format!(r#"tilt2048() {{ "$0" "$@"; }}; {line}"#);
    finish(Command::new("sh").args(["-c", &script, env!("CARGO_BIN_EXE_tilt2048")]).current_dir(folder))
}

fn read(folder: impl AsRef<Path>, name: &str) -> String {
    fs::read_to_string(folder.as_ref().join(name)).unwrap()
}

fn skipped(name: &str) -> String {
    format!("{name}: warning: skipped, as this command's output goes to it\n")
}

#[test]
fn a_folder_is_converted_into_itself_once() {
    let folder = folder(&[]);
    (0..600).for_each(|number| fs::write(folder.path().join(format!("{number}.txt")), SAMPLE).unwrap());
    let run = shell(&folder, "tilt2048 convert --to script . > all.txt");
    assert_eq!((run.status, run.err), (0, skipped("./all.txt")));
    assert_eq!(read(&folder, "all.txt"), SAMPLE.repeat(600));
}

#[test]
fn no_command_reads_its_output_under_any_name() {
    for command in ["replay", "verify", "stats", "audit", "convert --to boards"] {
        let clean = folder(&[("d/a", GAME)]);
        let alone = shell(&clean, &format!("tilt2048 {command} d/a"));
        for (inputs, name) in
            [("d", "d/link"), ("d/a out", "out"), ("d/link d/a", "d/link"), ("d/a - < out", "-")]
        {
            let folder = folder(&[("d/a", GAME), ("out", GAME)]);
            let run = shell(&folder, &format!("ln out d/link; tilt2048 {command} {inputs} >> out"));
            assert_eq!((run.status, run.err), (0, skipped(name) + &alone.err), "{command} {inputs}");
            assert_eq!(read(&folder, "out"), GAME.to_owned() + &alone.out);
        }
        let folder = folder(&[("d/a", GAME), ("d/log", GAME)]);
        let run = shell(&folder, &format!("tilt2048 {command} d 2>> d/log"));
        assert_eq!((run.status, run.out), (0, alone.out));
        assert_eq!(read(&folder, "d/log"), GAME.to_owned() + &skipped("d/log") + &alone.err);
    }
}

#[test]
fn the_inputs_after_a_skipped_one_keep_their_names() {
    let folder = folder(&[("a", SAMPLE), ("out", "")]);
    shell(&folder, "tilt2048 stats --by path --lenient --json - out a < out >> out");
    assert!(read(&folder, "out").starts_with(r#"{"file":"a","games":1,"#));
}

#[test]
fn with_no_input_but_the_output_a_command_fails() {
    for (words, name) in [("verify a", "a"), ("replay < a", "-"), ("view a -o -", "a")] {
        let folder = folder(&[("a", SAMPLE)]);
        let run = shell(&folder, &format!("tilt2048 {words} >> a"));
        let error = "tilt2048: error: no input is left to read; send the output to another file\n";
        assert_eq!((run.status, run.err, read(&folder, "a")), (2, skipped(name) + error, SAMPLE.into()));
    }
}

#[test]
fn a_pipe_or_a_device_is_never_taken_for_the_output() {
    let folder = folder(&[("a", SAMPLE)]);
    let run = shell(&folder, "mkfifo pipe; cat a > pipe & cat a | tilt2048 replay pipe - > out");
    assert_eq!((run.status, read(&folder, "out")), (0, RESULT.repeat(2)));
    assert_eq!(shell(&folder, "tilt2048 replay /dev/null > /dev/null").status, 1);
}

const WRITERS: [&str; 2] = ["tilt2048 view game -o", "tilt2048 masks atlas"];

#[test]
fn a_failed_write_leaves_the_old_file_and_no_other() {
    for writer in WRITERS {
        let folder = folder(&[("game", GAME), ("old", "mine")]);
        for name in ["old", "new"] {
            let run = shell(&folder, &format!("trap '' XFSZ; ulimit -f 1; {writer} {name}"));
            assert!(run.status == 2 && run.err.starts_with(&format!("{name}: error: ")), "{run:?}");
        }
        assert_eq!(shell(&folder, "ls -A; cat old").out, "game\nold\nmine");
    }
}

#[test]
fn a_written_file_keeps_its_permissions_and_its_symbolic_links() {
    for writer in WRITERS {
        let folder = folder(&[("game", GAME), ("d/old", "mine")]);
        let text = shell(&folder, &format!("{writer} -")).out;
        let links = "ln -s old d/link; ln -s d/link far; ln -s d/new dangling; ln -s loop loop";
        let run = shell(
            &folder,
            &format!("{links}; chmod 604 d/old; umask 027; {writer} far && {writer} dangling"),
        );
        assert_eq!(run.status, 0, "{run:?}");
        for (name, mode) in [("d/old", 0o604), ("d/new", 0o640)] {
            assert_eq!(read(&folder, name), text);
            assert_eq!(fs::metadata(folder.path().join(name)).unwrap().permissions().mode() & 0o777, mode);
        }
        assert!(["d/link", "far", "dangling"].iter().all(|name| folder.path().join(name).is_symlink()));
        assert_eq!(shell(&folder, &format!("{writer} loop")).status, 2);
    }
}

#[test]
fn pipes_and_open_files_are_written_in_place() {
    for writer in WRITERS {
        let folder = folder(&[("game", GAME), ("held", "")]);
        let text = shell(&folder, &format!("{writer} -")).out;
        for line in [
            format!("{writer} /dev/stdout"),
            format!("mkfifo pipe; {writer} pipe & cat pipe; test -p pipe"),
            format!("ln held twin; {writer} /dev/stdout > held && cat twin"),
        ] {
            let run = shell(&folder, &line);
            assert!(run.status == 0 && run.out == text, "{line}: {}", run.err);
        }
    }
}

#[test]
fn a_page_never_replaces_its_input() {
    let folder = folder(&[("game", GAME)]);
    shell(&folder, "ln game hard; ln -s game soft");
    for words in [
        "- -o game < game",
        "game -o hard",
        "game -o soft",
        "- -o hard < soft",
        "game -o /dev/stdout >> game",
    ] {
        let run = shell(&folder, &format!("tilt2048 view {words}"));
        assert!(run.status == 2 && run.err.contains("this is the input"), "{words}: {run:?}");
        assert_eq!([read(&folder, "game"), read(&folder, "hard")], [GAME; 2]);
    }
}
