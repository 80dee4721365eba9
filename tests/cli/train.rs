//! `train`, and the files that it keeps.

use std::fs;

use crate::{finish, program};

#[test]
fn training_goes_on_from_a_file_and_refuses_what_cannot_work() {
    let folder = tempfile::tempdir().unwrap();
    let run = |words: &str| finish(program(words).current_dir(&folder));
    let mean = |words: &str| run(words).records()[0]["mean_score"].as_f64().unwrap();
    let first = mean("train --network 0123,4567 --moves 100k --threads 1 --json -o a.w.gz");
    assert!(mean("train --weights a.w.gz --moves 100k --threads 1 --json --pack 30k -o b.w.gz") > first);
    assert!(fs::metadata(folder.path().join("b.w.gz")).unwrap().len() <= 30_000);
    assert_eq!(run("play --weights b.w.gz --ply 1 --games 1").status, 0);
    let huge = (0..8)
        .flat_map(|a| (8..16).map(move |b| format!("{:x}{b:x}", 0x0123_4567_u32.rotate_left(4 * a) >> 4)));
    let huge: Vec<String> = huge.map(|pattern| format!("{pattern:0>8}")).collect();
    for (words, cause) in [
        ("train -o missing/c.w".into(), "missing/c.w: error"),
        ("train --network 0123,048c -o c.w".into(), "rotation or reflection"),
        ("train --network 0120 -o c.w".into(), "different cells"),
        (format!("train --shared-symmetries --network {} -o c.w", huge.join(",")), "needs 3.00 TiB"),
    ] {
        let refused = run(&words);
        assert!(refused.status == 2 && refused.err.contains(cause), "{}", refused.err);
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
}

#[test]
fn a_network_is_replaced_only_on_request() {
    let folder = tempfile::tempdir().unwrap();
    let train = |words: &str| finish(program(&format!("train --threads 1 {words}")).current_dir(&folder));
    let file = || fs::read(folder.path().join("a.w")).unwrap();
    assert_eq!(train("--network 01,12 --moves 9k -o a.w").status, 0);
    let first = file();
    for (words, cause) in [
        ("--network 01 --moves 9k -o a.w", "--force"),
        ("--weights a.w --moves 9k --pack 9k -o ./a.w", "--force"),
        ("--weights a.w --no-coherence --rate 1 --save-every 0 -o a.w", "diverged"),
    ] {
        let refused = train(words);
        assert!(refused.status == 2 && refused.err.contains(cause) && file() == first, "{}", refused.err);
    }
    assert!(train("--weights a.w --moves 9k -o ./a.w").status == 0 && file() != first);
    assert_eq!(train("--network 01,12 --moves 9k -o a.w --force").status, 0);
    assert_eq!(file(), first);
    // The name has no `.gz`, so the file starts as a plain one does.
    assert_eq!((train("--weights a.w --moves 9k --pack 9k -o a.w --force").status, file()[0]), (0, 0));
}

#[test]
fn twin_patterns_need_the_word_that_they_share_symmetries() {
    let folder = tempfile::tempdir().unwrap();
    let status = |words: &str| finish(program(words).current_dir(&folder)).status;
    assert_eq!(status("train --network 01,04 --moves 9k -o a.w --shared-symmetries"), 0);
    assert_eq!(["", "--shared-symmetries"].map(|more| status(&format!("hint --weights a.w {more}"))), [2, 0]);
}

#[cfg(unix)]
#[test]
fn training_is_saved_after_an_interrupt_and_when_its_reader_leaves() {
    use std::{
        io::{BufRead, BufReader},
        os::unix::process::ExitStatusExt,
        process::{Command, Stdio},
    };

    use rustix::process::{Pid, Signal, kill_process};

    for signal in [Signal::TERM, Signal::PIPE] {
        let folder = tempfile::tempdir().unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_tilt2048"));
        command.args("train --network 0123 --moves 20M --threads 1 -o a.w".split(' ')).current_dir(&folder);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        assert!(lines.next().unwrap().unwrap().starts_with("400,000 moves: mean score"));
        match signal {
            Signal::PIPE => drop(lines),
            _ => kill_process(Pid::from_child(&child), signal).unwrap(),
        }
        assert_eq!(child.wait().unwrap().signal(), Some(signal.as_raw()));
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
        assert_eq!(finish(program("play --games 1 --weights a.w").current_dir(&folder)).status, 0);
    }
}

#[test]
fn a_file_that_appears_during_training_is_kept() {
    use std::{
        io::{BufRead, BufReader},
        process::{Command, Stdio},
    };

    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_tilt2048"));
    command.args("train --network 0123 --moves 50M --threads 1 -o a.w".split(' ')).current_dir(&folder);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    lines.next();
    fs::write(folder.path().join("a.w"), "precious").unwrap();
    drop(lines);
    child.wait().unwrap();
    assert_eq!(fs::read(folder.path().join("a.w")).unwrap(), b"precious");
    assert_eq!(finish(program("hint --weights new-a.w").current_dir(&folder)).status, 0);
}

#[test]
fn checkpoints_are_the_networks_of_shorter_runs_and_are_never_replaced_unasked() {
    let folder = tempfile::tempdir().unwrap();
    let run = |words: &str| finish(program(words).current_dir(&folder));
    let train = |words: &str| run(&format!("train --threads 1 --network 2X4patt {words}"));
    let file = |name: &str| fs::read(folder.path().join(name)).unwrap();
    let records = train("--moves 50k --checkpoint-every 20k -o n{}.w --json").records();
    assert_eq!(Vec::from_iter(records.iter().map(|record| &record["moves"])), [20_000, 40_000, 50_000]);
    let [low, mean, high] = ["_low", "", "_high"].map(|end| records[1][format!("mean_score{end}")].as_f64());
    assert!(low < mean && mean < high && records[1]["reach_rate"]["32768"] == 0.0);
    train("--moves 40k -o whole.w");
    assert!(file("n40000.w") == file("whole.w") && file("n50000.w") != file("whole.w"));
    for (words, cause) in [
        ("--moves 40k --checkpoint-every 10k -o n{}.w", "n20000.w: error: the file exists"),
        ("--moves 40k --checkpoint-every 10k -o m.w", "needs {}"),
        ("--checkpoint-every 10 -o m{}.w", "50,000,000 files"),
    ] {
        let refused = train(words);
        assert!(refused.status == 2 && refused.err.contains(cause), "{}", refused.err);
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 4);
}

#[test]
fn inspect_describes_weight_files_among_games() {
    let folder = tempfile::tempdir().unwrap();
    let run = |words: &str| finish(program(words).current_dir(&folder));
    run("train --threads 1 --network 0123,45 --moves 50k --pack 9k -o a.dense");
    run("train --weights a.dense --moves 0 -o a.w");
    run("train --network 012 --moves 0 -o new.w.gz");
    fs::write(folder.path().join("game"), crate::SAMPLE).unwrap();
    let mut records = run("inspect --json a.dense game a.w new.w.gz").records();
    let formats = Vec::from_iter(records.iter().map(|record| &record["format"]));
    assert_eq!(formats, ["weights", "script", "weights", "weights"]);
    assert!(records[0]["patterns"][1] == "45" && records[0]["weights"] == 65536 + 256);
    assert!(
        records[0]["largest_trained_tile"].as_u64() >= Some(256)
            && records[3]["largest_trained_tile"].is_null()
    );
    records[0]["file"] = "a.w".into();
    assert_eq!(records[0], records[2]);
}
