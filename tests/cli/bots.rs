//! `play -- COMMAND`, and what it shares with `grade`: the ending of other people's programs.
#![cfg(unix)]

use std::{fs, io, os::unix::process::ExitStatusExt, process::Command};

use rustix::process::Signal;
use serde_json::json;

use crate::{Run, finish, program, run, snapshot_text};

const PROGRAM: &str = env!("CARGO_BIN_EXE_tilt2048");

/// A shell bot that runs `body` for each move, with the first legal direction in `$way` and a count in `$turn`.
pub(crate) fn bot(body: &str) -> String {
    format!("turn=0; while read _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ way _; do {body}; turn=$((turn + 1)); done")
}

fn play(options: &str, script: &str) -> Run {
    finish(program(&format!("play {options} -- sh -c")).arg(script))
}

#[test]
fn a_bot_meets_the_games_of_the_seed() {
    let options = "play --json --games 1 --seed 6";
    let own = run(&format!("{options} --ply 1"), "");
    assert_eq!(finish(program(options).args(["--", PROGRAM, "hint", "--ply", "1"])), own);
}

#[test]
fn the_manual_shows_the_example_bot() {
    let (_, code) = include_str!("../../engine/examples/bot.py").split_once("\n\n").unwrap();
    assert!(include_str!("../../docs/contests.md").contains(code));
}

#[test]
fn other_lines_are_passed_on_as_harmless_text() {
    let chatter = r"printf 'Left looks \033[2Jgood\n\377\n'; echo thinking >&2";
    let script = format!(r"echo Bot 2.0; {}; printf bye", bot(&format!(r"{chatter}; printf ' %s\r\n' $way")));
    let options = "--csv --games 2 --seed 0";
    let chatty = play(options, &script);
    assert_eq!((chatty.status, &chatty.out), (0, &play(options, &bot("echo $way")).out));
    for line in ["bot: Bot 2.0", r"bot: Left looks \u{1b}[2Jgood", "bot: thinking", "bot: bye"] {
        assert!(chatty.err.lines().any(|shown| shown == line), "{line}");
    }
}

#[test]
fn each_fault_loses_one_game_with_its_own_kind() {
    let faults = [
        ("no_change", "echo UP; continue", "the bot chose up, which changes nothing on "),
        ("syntax", "echo 2", "a word is needed"),
        ("timeout", "sleep 600", "no answer within 1 s"),
        ("timeout", "exec >&- 2>&-; sleep 600", "no answer within 1 s"),
        ("timeout", "yes thinking >&2", "no answer within 1 s"),
        ("timeout", "cat /dev/zero", "printed 64 KiB with no answer"),
        ("crash", "exit 3", "exit status: 3"),
        ("crash", "sleep 600 & kill -9 $$", "signal: 9"),
    ];
    std::thread::scope(|scope| {
        for (kind, fault, words) in faults {
            scope.spawn(move || {
                let folder = tempfile::tempdir().unwrap();
                let path = folder.path().join("games.txt");
                let options = format!("--json --games 2 --seed 0 --timeout 1 --record {}", path.display());
                let result =
                    play(&options, &bot(&format!("if [ $turn -ge 9 ]; then {fault}; fi; echo $way")));
                let recorded = finish(program("verify --json --seed 0").arg(&path));
                assert!(result.status == 1 && result.err.len() < 1 << 20 && recorded.status == 0, "{fault}");
                assert_eq!(result.records().len(), 2);
                for (record, recorded) in result.records().iter().zip(recorded.records()) {
                    let moves = record["moves"].as_u64().unwrap();
                    assert!(
                        moves >= 9 && record["error"]["message"].as_str().unwrap().contains(words),
                        "{record}"
                    );
                    assert_eq!(
                        json!([
                            record["error"]["kind"],
                            record["error"]["move"],
                            record["over"],
                            record["board"]
                        ]),
                        json!([kind, moves + 1, false, recorded["board"]])
                    );
                }
            });
        }
    });
}

#[test]
fn a_bot_that_never_moves_stops_the_run() {
    let silent = play("--seed 0 --timeout 0.05", "sleep 600");
    snapshot_text("play_silent", &format!("{}{}[exit {}]", silent.out, silent.err, silent.status));
    let missing = run("play --csv -- ./no-such-program", "");
    assert!(missing.status == 2 && missing.out.is_empty() && missing.err.contains("cannot run it"));
    assert_eq!([run("play --ply 1 -- sh", "").status, run("play --timeout 1", "").status], [2, 2]);
}

#[test]
fn the_record_of_a_bot_that_never_moves_is_read_back() {
    let folder = tempfile::tempdir().unwrap();
    let run = |words: &str| finish(program(words).current_dir(&folder));
    assert_eq!(run("play --seed 3 --record games.txt -- true").status, 1);
    let stats = &run("stats --json games.txt").records()[0];
    assert_eq!(json!([stats["games"], stats["failed"], stats["moves"]]), json!([3, 0, 0]));
    assert_eq!(run("verify --seed 3 games.txt").status, 0);
}

#[test]
fn nothing_is_left_running() {
    let folder = tempfile::tempdir().unwrap();
    let pipe = folder.path().join("pipe");
    assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    // Reading it ends only when every process that holds it open has.
    let holder = fs::File::options().read(true).write(true).open(&pipe).unwrap();
    let mut reader = fs::File::open(&pipe).unwrap();
    let launch = |words: &str, script: &str| {
        let script = format!("exec 3>{}; sleep 600 & {script}", pipe.display());
        let mut command = Command::new(PROGRAM);
        command.args(words.split(' ')).args(["--", "sh", "-c", &script, PROGRAM]).current_dir(&folder);
        command
    };
    let status = |words: &str, script: &str| launch(words, script).output().unwrap().status;
    assert_eq!(status("grade --strict", r#""$0" replay"#).code(), Some(0));
    assert_eq!(status("play --games 1 --timeout 1", &format!("{}; wait", bot("echo $way"))).code(), Some(0));
    for command in ["grade", "play"] {
        assert_eq!(status(&format!("{command} --timeout 0.05"), "wait").code(), Some(1));
        assert_eq!(status(command, "kill -TERM $PPID; wait").signal(), Some(Signal::TERM.as_raw()));
    }
    let closed = io::pipe().unwrap().1;
    let cut =
        launch("play --json --games 9999", &format!("{}; wait", bot("echo $way"))).stdout(closed).status();
    assert_eq!(cut.unwrap().signal(), Some(Signal::PIPE.as_raw()));
    drop(holder);
    assert_eq!(io::copy(&mut reader, &mut io::sink()).unwrap(), 0);
}

#[test]
#[cfg(target_os = "linux")]
fn a_signal_that_was_ignored_stays_so() {
    let script = format!("kill -HUP $PPID; sleep 0.1; {}", bot("echo $way"));
    let mut nohup = Command::new("sh");
    nohup.args(["-c", r#"trap '' HUP; exec "$0" play --games 1 -- sh -c "$1""#, PROGRAM, &script]);
    assert_eq!(nohup.output().unwrap().status.code(), Some(0));
}
