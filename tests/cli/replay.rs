use std::fs;

use crate::{RESULT, Run, SAMPLE, finish, program, run, snapshot};

#[test]
fn the_views() {
    let views = [
        "",
        " --json",
        " --grid",
        " --trace",
        " --at 0",
        " --at 9",
        " --at 1 --trace --grid",
        " --at 2 --trace --json",
    ];
    let commands = views.map(|view| format!("replay{view}"));
    snapshot("replay", &commands.each_ref().map(String::as_str), SAMPLE);
}

#[test]
fn bad_games_among_good_ones() {
    let text = format!("My games\n{SAMPLE}{}{SAMPLE}2 4 6", SAMPLE.replace("a 8", "l 8"));
    snapshot("replay_errors", &["replay", "replay --json"], text);
}

#[test]
fn the_example_in_the_readme() {
    let Run { status, out, .. } = run("replay engine/examples/games.txt", "");
    assert_eq!(status, 0);
    assert!(include_str!("../../README.md").contains(&out), "{out}");
}

#[test]
fn the_example_in_the_help_is_true() {
    for help in ["--help", "replay --help"] {
        let help = run(help, "").out;
        let (script, after) = help.split_once("echo '").unwrap().1.split_once('\'').unwrap();
        assert_eq!(after.lines().nth(1).map(str::trim), Some(run("replay", script).out.trim_end()));
    }
}

#[test]
fn folders_are_walked_in_name_order_without_hidden_files() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["b.txt", "a/z.txt", "a/.hidden", ".git/x", "c/d/e"] {
        fs::create_dir_all(folder.path().join(name).parent().unwrap()).unwrap();
        fs::write(folder.path().join(name), SAMPLE).unwrap();
    }
    let records =
        finish(program("replay --json . - a/.hidden").current_dir(&folder).write_stdin(SAMPLE)).records();
    let files: Vec<_> =
        records.iter().map(|record| record["file"].as_str().unwrap().replace('\\', "/")).collect();
    assert_eq!(files, ["./a/z.txt", "./b.txt", "./c/d/e", "-", "a/.hidden"]);
}

#[test]
fn a_bad_path_costs_no_other_result() {
    let folder = tempfile::tempdir().unwrap();
    let missing = run("replay no-such-file -", SAMPLE);
    assert!(missing.status == 2 && missing.out == RESULT && missing.err.starts_with("no-such-file: error:"));
    let empty = finish(program("replay . -").current_dir(&folder).write_stdin(SAMPLE));
    assert!(empty.status == 1 && empty.out == RESULT && empty.err.contains("a folder with no files"));
}

#[cfg(unix)]
#[test]
fn names_stay_text_and_links_cannot_trap_the_walk() {
    let folder = tempfile::tempdir().unwrap();
    let name = "./a\u{1b}[2J\u{9b}\n\"é";
    fs::write(folder.path().join(name), format!("{SAMPLE}3")).unwrap();
    std::os::unix::fs::symlink(".", folder.path().join("loop")).unwrap();
    std::os::unix::fs::symlink("nowhere", folder.path().join(".#lock")).unwrap();
    for words in ["replay --json .", "replay --grid .", "verify ."] {
        let Run { status, out, err } = finish(program(words).current_dir(&folder));
        assert!(status == 2 && err.contains("./loop: error") && !err.contains("lock"), "{err}");
        assert!(!(out + &err).contains(['\u{1b}', '\u{9b}']));
    }
    assert_eq!(finish(program("replay --json .").current_dir(&folder)).records()[0]["file"], name);
}

#[test]
fn wrong_usage() {
    for words in [
        "",
        "replay --threads 0",
        "replay --at x",
        "replay --format csv",
        "replay --backend gpu",
        "convert",
        "generate",
        "generate --reach 6",
    ] {
        let Run { status, out, err } = run(words, SAMPLE);
        assert!(status == 2 && out.is_empty() && !err.is_empty(), "{words}");
    }
}

#[test]
fn the_readmes_commands_run_on_the_repositorys_files() {
    let root = env!("CARGO_MANIFEST_DIR");
    let folder = tempfile::tempdir().unwrap();
    let readme = include_str!("../../README.md");
    let commands: Vec<&str> = readme.split('`').filter_map(|code| code.strip_prefix("tilt2048 ")).collect();
    assert!(
        commands.len() > 5 && readme.contains(RESULT) && SAMPLE.lines().all(|line| readme.contains(line))
    );
    // `grade` is shown with the reader's own program.
    for words in commands.into_iter().filter(|words| !words.starts_with("grade")) {
        let in_root = |word: &str| if word.contains('/') { format!("{root}/{word}") } else { word.into() };
        let run = finish(program("").args(words.split(' ').map(in_root)).current_dir(&folder));
        assert!(run.status == 0 && run.out.len() + run.err.len() > 0, "{words}: {run:?}");
    }
}
