use std::fs;

use tilt2048_engine::{Backend, Format, Rules};
use tilt2048_review::grading::GradingCase;

use crate::{finish, program, run, snapshot_text};

#[test]
fn the_cases() {
    let line = |case: &GradingCase| {
        let end = case.game.replay(Rules::Lenient).unwrap();
        let script = case.game.to_text(Format::Script).unwrap().replace('\n', " ");
        let script = if end.moves > 1 { format!("{} steps ", end.moves) } else { script };
        format!("{}: {script}-> {}\n", case.rule.name(), end.board)
    };
    snapshot_text("grade_cases", &GradingCase::all(Rules::Lenient).iter().map(line).collect::<String>());
}

#[test]
fn written_cases_are_scripts_with_their_answers() {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(finish(program("grade --strict --write").arg(folder.path())).status, 0);
    let mut files: Vec<_> = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    files.sort();
    assert_eq!(files.len(), 2 * GradingCase::all(Rules::Strict).len());
    let answers: String =
        files.iter().skip(1).step_by(2).map(|file| fs::read_to_string(file).unwrap()).collect();
    assert_eq!(finish(program("replay").args(files.iter().step_by(2))).out, answers);
}

#[test]
fn cases_are_not_written_into_a_used_folder() {
    let folder = crate::review::folder(&[("probe-01.in", "old")]);
    let refused = finish(program("grade --write").arg(folder.path()));
    assert!(refused.status == 2 && refused.err.contains("not empty"), "{refused:?}");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    assert_eq!(fs::read_to_string(folder.path().join("probe-01.in")).unwrap(), "old");
}

#[test]
fn a_right_program_passes_and_a_missing_one_is_a_failure() {
    let right =
        finish(program("grade --").args([env!("CARGO_BIN_EXE_tilt2048"), "replay", "--threads", "1"]));
    assert_eq!(right.status, 0);
    snapshot_text("grade_right", &right.out);
    let missing = run("grade -- ./no-such-program", "");
    assert!(missing.status == 2 && missing.out.is_empty() && missing.err.contains("cannot run it"));
}

#[test]
fn every_back_end_has_the_one_signature() {
    let records = run("bench --json", "").records();
    assert_eq!(records.len(), Backend::available().len());
    assert!(records.iter().all(|record| record["signature"] == records[0]["signature"]));
    snapshot_text("bench", &format!("{} moves, signature {}", records[0]["moves"], records[0]["signature"]));
}

#[cfg(unix)]
mod shell_programs {
    use super::*;
    use crate::{Run, review::folder};

    /// In the script, `$0` is this program.
    fn grade(options: &str, script: &str) -> Run {
        finish(program(&format!("grade {options} -- sh -c")).args([script, env!("CARGO_BIN_EXE_tilt2048")]))
    }

    #[test]
    fn the_simplest_failure_is_drawn_and_a_game_is_cut_to_its_first() {
        let stops_early =
            grade("--strict", r#""$0" replay --at 70 2>/dev/null | sed 's/^0 0 0 4 /0 0 4 0 /; s/ /|/g'"#);
        assert_eq!(stops_early.status, 1);
        snapshot_text("grade_wrong", &stops_early.out);
    }

    #[test]
    fn each_way_of_giving_no_board_has_its_reason() {
        for (script, reason) in [
            ("true", "it printed nothing"),
            ("yes", "it printed more than 64 KiB"),
            (r"printf '\033[31m 1 2'", r"[31m 1 2`, which has no board"),
            ("echo 2 -2 0 0 0 0 0 0 0 0 0 0 0 0 0 0", "no board of 16 tiles"),
            ("echo Traceback >&2; echo oops >&2; exit 3", "`oops`\nits stderr ends:\n  Traceback\n  oops\n"),
            ("kill -9 $$", "it failed"),
        ] {
            let result = grade("--strict", script);
            assert!(
                result.status == 1
                    && result.out.is_empty()
                    && result.err.contains(reason)
                    && !result.err.contains('\x1b'),
                "{result:?}"
            );
        }
        let noisy = grade("--json --timeout 0.1", "yes >&2").records();
        assert_eq!(noisy[0]["example"]["reason"], "it did not end within 0.1 s");
        assert!(noisy.iter().all(|record| record["failed"] == record["cases"]));
    }

    fn failed_rules(result: &Run) -> Vec<String> {
        let failed = result.records().into_iter().filter(|record| record["failed"] != 0);
        failed.map(|record| record["rule"].as_str().unwrap().into()).collect()
    }

    /// An engine that gets the script after `edit`, a command of sed, has changed it.
    fn edited(edit: &str) -> String {
        format!(r#"sed -E '{edit}' | "$0" replay --threads 1"#)
    }

    #[test]
    fn a_wrong_spawn_is_blamed_on_the_spawn_alone() {
        let always_the_first_cell = grade("--json", &edited("2s/([wasd]) [0-9]+/\\1 1/g"));
        assert_eq!(failed_rules(&always_the_first_cell), ["spawn", "probe", "games"]);
        // Only the cases of large tiles show this fault, and it is still the spawn's.
        let four_beside_65536 = grade("--json --strict", &edited("N; /65536/s/2$/4/"));
        assert_eq!(failed_rules(&four_beside_65536), ["spawn"]);
    }

    #[test]
    fn timeouts_end_only_their_own_rule() {
        let hangs =
            r#"script=$(cat); case $script in *65536*) sleep 600;; esac; echo "$script" | "$0" replay"#;
        assert_eq!(failed_rules(&grade("--json --strict --timeout 1", hangs)), ["large-tiles"]);
    }

    /// Grades on a file of a short game, a bad one and one of 300 steps.
    fn grade_own(options: &str, script: &str) -> Run {
        let [short, long] = [5, 300].map(|moves| crate::game(1, moves).to_text(Format::Script).unwrap());
        let folder = folder(&[("mine", &format!("{short}{} x 1 2\n{long}", "2 ".repeat(16)))]);
        let mut command = program(&format!("grade --games mine {options} -- sh -c"));
        finish(command.args([script, env!("CARGO_BIN_EXE_tilt2048"), "{}"]).current_dir(&folder))
    }

    /// An engine that runs `fault` in place of its answer if `test` holds for the number of `$steps`.
    fn wrong_if(test: &str, fault: &str) -> String {
        let count = r#"script=$(cat); set -- $script; steps=$((($# - 16) / 3))"#;
        format!(r#"{count}; if {test}; then {fault}; else echo "$script" | "$0" replay --threads 1; fi"#)
    }

    #[test]
    fn the_first_wrong_step_of_an_own_game_is_found_though_it_heals() {
        let engine = wrong_if("[ $steps = 90 -o $steps -ge 200 ]", "echo 2 2 2 2 0 0 0 0 0 0 0 0 0 0 0 4");
        let [words, class, hasty, hasty_class] =
            ["--search 999", "--search 999 --each ann", "--search 0.001", "--search 0.001 --each ann"]
                .map(|options| grade_own(options, &engine));
        snapshot_text("grade_own", &[words.err, words.out, class.out, hasty.out, hasty_class.out].concat());
        let example = &grade_own("--search 999 --json", &engine).records()[0]["example"];
        assert_eq!([&example["move"], &example["untried"], &example["game"]], [90, 0, 3]);
        assert_eq!(example["script"], crate::game(1, 90).to_text(Format::Script).unwrap());
    }

    #[test]
    fn a_crash_or_a_hang_in_the_only_game_has_its_step() {
        for (fault, reason) in [("exit 3", "exit status: 3"), ("sleep 600", "within 1 s")] {
            let result = grade_own("--game 3 --timeout 1", &wrong_if("[ $steps -ge 3 ]", fault));
            assert!(
                result.out.contains("step 3 of mine game 3") && result.out.contains(reason),
                "{result:?}"
            );
        }
    }

    #[test]
    fn an_engine_may_print_every_board_of_a_long_game() {
        let chatty = grade_own("--game 3", r#""$0" replay --trace | sed "s/^/$(printf %300s)/""#);
        assert_eq!((chatty.status, &*chatty.out), (0, "pass  games: 1 case\n"));
    }

    #[test]
    fn no_game_to_test_with_is_no_pass() {
        assert_eq!(["--game 2", "--game 4"].map(|options| grade_own(options, "true").status), [2, 2]);
        assert_eq!(run("grade --games - -- true", "3x3-1_00003g").status, 2);
    }

    #[test]
    fn a_class_is_graded_side_by_side_and_printed_in_order() {
        // The first can answer only once the second has run.
        let first =
            format!("until [ -e ran ]; do sleep 0.01; done; {} replay", env!("CARGO_BIN_EXE_tilt2048"));
        let folder = folder(&[("first", &first), ("second", "touch ran")]);
        let class =
            finish(program("grade --strict --threads 2 --each first second -- sh {}").current_dir(&folder));
        assert!(class.out.starts_with("pass  first: 7 of 7 rules\nFAIL  second"), "{class:?}");
    }

    #[test]
    fn a_class_gets_one_sheet() {
        let right =
            format!("printf 'Enter 16 tiles: '; {} replay; echo Score: 8", env!("CARGO_BIN_EXE_tilt2048"));
        let folder = folder(&[("ann.sh", &right), ("=bob.sh", "echo 2; echo oops >&2; exit 1")]);
        let grade = |words: &str| finish(program(&format!("grade --strict {words}")).current_dir(&folder));
        let words = grade("--each ann.sh =bob.sh -- sh {}");
        let sheet = grade("--csv --each =bob.sh missing -- {}");
        snapshot_text("grade_class", &format!("{}\n{}{}", words.out, sheet.out, sheet.err));
        assert_eq!([words.status, sheet.status, grade("--each ann.sh -- sh").status], [1, 2, 2]);
    }
}
