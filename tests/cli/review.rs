//! `stats`, `audit`, `--csv` and `--game`.

use std::{fs, io::Write, path::Path};

use flate2::{Compression, write::GzEncoder};
use serde_json::Value;
use tilt2048_engine::{Format, Game};

use crate::{
    Run, SAMPLE, finish, game, program, run, snapshot, snapshot_in,
    verify::{scripts, timed_verse},
};

fn text(games: impl IntoIterator<Item = Game>) -> String {
    games.into_iter().map(|game| game.to_text(Format::Script).unwrap()).collect()
}

pub(crate) fn folder(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, text)).unwrap();
    }
    folder
}

#[test]
fn stats() {
    snapshot("stats", &["stats", "stats --json", "stats --lenient --json", "stats --csv"], scripts());
    snapshot("stats_of_nothing", &["stats", "stats --json", "stats --csv"], "");
}

#[cfg(unix)]
#[test]
fn groups() {
    let [a, b, c] = [(1..5, 150), (5..7, 90), (7..12, 400)]
        .map(|(seeds, moves)| text(seeds.map(|seed| game(seed, moves + 10 * seed as usize))));
    let folder = folder(&[("old/a", &a), ("old/日本", &b), ("new", &c), ("bad", "?")]);
    let commands = [
        "stats --by path old new",
        "stats --by path old new --json",
        "stats --by file old new bad missing",
        "stats --by file --csv old new bad",
        "stats --by file new new --game 2",
    ];
    snapshot_in(folder.path(), "stats_by", &commands, "");
}

#[test]
fn cut_games_are_told_from_whole_ones() {
    let whole = text([1, 2, 3].map(|seed| game(seed, usize::MAX)));
    let folder = folder(&[("whole", &whole), ("mixed", &(text([game(4, 30)]) + &whole))]);
    let stats = |words: &str| finish(program(&format!("stats {words}")).current_dir(&folder));
    let [whole, mixed] = ["whole --json", "mixed --json"].map(|words| stats(words).records().remove(0));
    assert_eq!(mixed["mean_score_finished"], whole["mean_score"]);
    assert_eq!(stats("mixed --json --finished").records(), [whole]);
    let commands = ["stats --by file whole mixed", "stats --by file whole mixed --finished"];
    snapshot_in(folder.path(), "stats_cut", &commands, "");
}

#[test]
fn audits() {
    let only_fours = "4 4 0 0 0 0 0 0 0 0 0 0 0 0 0 0".to_owned() + &" a 16 4".repeat(12) + "\n";
    let games = text([game(1, 300), game(2, 300), game(1, 300), game(2, 50)]) + &only_fours + SAMPLE;
    snapshot(
        "audit",
        &["audit", "audit --json", "audit --game 2", "audit --game 2 --four-chance 0.5"],
        games,
    );
    assert_eq!(run("audit --four-chance 10", "").status, 2);
}

#[test]
fn files_whose_games_begin_alike_get_one_finding_that_blames_neither() {
    let ann = text([game(1, 300), game(2, 40), game(3, 90), game(4, 50)]);
    let bob = text([game(3, 25), game(5, 60), game(2, 70), game(1, 100)]);
    let folder = folder(&[("ann", &ann), ("bob", &bob), ("cy", &text([game(4, 30)]))]);
    let commands = ["audit ann bob cy", "audit bob ann", "audit ann bob cy --json", "audit ann bob cy --csv"];
    snapshot_in(folder.path(), "audit_pairs", &commands, "");
}

fn rows(run: &Run) -> Vec<Vec<(String, String)>> {
    let mut reader = csv::Reader::from_reader(run.out.as_bytes());
    let names = reader.headers().unwrap().clone();
    let named = |row: csv::StringRecord| {
        names.iter().zip(&row).map(|(name, cell)| (name.into(), cell.into())).collect()
    };
    reader.records().map(|row| named(row.unwrap())).collect()
}

fn leaves(name: &str, value: &Value, found: &mut Vec<String>) {
    match value {
        Value::Object(fields) => {
            fields.iter().for_each(|(key, value)| leaves(&format!("{name}.{key}"), value, found))
        }
        Value::Null => {}
        _ => found.push(name[1..].into()),
    }
}

#[test]
fn a_sheet_has_a_column_for_every_field_of_the_json() {
    let mismatch = "0,2,0,0,0,0,0,0,0,2,0,0,0,0,0,0\n0,4,0,0,0,0,0,0,0,0,0,0,0,0,0,2\n4,2,0,0,0,0,0,0,0,0,0,0,2,0,0,0\n\
        1024,0,0,4,0,0,0,0,4,0,0,0,2,2,0,0\n";
    let commands = [
        "replay",
        "replay --trace",
        "verify --score 4 --tile 8 --finished --from-opening --size 4x4",
        "stats --by file",
        "audit",
    ];
    for input in [scripts(), timed_verse(300).repeat(2), mismatch.into()] {
        for words in commands {
            let [json, sheet] = ["--json", "--csv"].map(|form| run(&format!("{words} {form}"), &input));
            assert_eq!(
                (json.status, &json.err, json.records().len()),
                (sheet.status, &sheet.err, rows(&sheet).len())
            );
            for (record, row) in json.records().iter().zip(rows(&sheet)) {
                let mut fields = Vec::new();
                leaves("", record, &mut fields);
                for field in fields {
                    assert!(
                        row.iter().any(|(name, cell)| *name == field && !cell.is_empty()),
                        "{words}: {field}"
                    );
                }
            }
        }
    }
    snapshot("sheets", &["replay --csv", "verify --csv --tile 64"], text([game(1, 30)]) + SAMPLE);
}

#[cfg(unix)]
#[test]
fn a_name_is_never_a_formula() {
    let names = ["\t=1", " =1", "+1", "-1", "=HYPERLINK(\"a\",\"b\")", "@A1", "a\n=1", "a,=1"];
    let folder = folder(&names.map(|name| (name, SAMPLE)));
    let sheet = finish(program("replay --csv --").args(names).current_dir(&folder));
    let cells: Vec<String> = rows(&sheet).into_iter().map(|row| row[0].1.clone()).collect();
    assert_eq!(cells, [r"'\t=1", "' =1", "'+1", "'-1", "'=HYPERLINK(\"a\",\"b\")", "'@A1", r"a\n=1", "a,=1"]);
}

#[test]
fn one_game_is_picked_under_every_command() {
    let second = text([game(2, 300)]);
    for words in
        ["replay", "replay --trace", "stats --json", "convert --to verse --utf8", "convert --to script"]
    {
        assert_eq!(run(&format!("{words} --game 2"), scripts()), run(words, &second), "{words}");
    }
    snapshot(
        "one_game",
        &["verify --game 2", "verify --game 4", "verify --game 7 --json", "verify --game 0"],
        scripts(),
    );
}

#[test]
fn a_damaged_file_fails_whichever_game_is_picked() {
    let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
    gzip.write_all(scripts().as_bytes()).unwrap();
    let mut bytes = gzip.finish().unwrap();
    let checksum = bytes.len() - 8;
    bytes[checksum] ^= 1;
    let run = run("verify --game 1", bytes);
    assert!(run.status == 1 && run.err.contains("may be wrong"), "{run:?}");
}

fn data(page: &str) -> Value {
    let start = page.split_once(r#"id="data">"#).unwrap().1;
    serde_json::from_str(start.split_once("</script>").unwrap().0).unwrap()
}

#[test]
fn a_page_holds_every_position_and_the_verdict() {
    use base64::{Engine, engine::general_purpose::STANDARD};

    let page = run("view - --game 3 --output -", scripts());
    let boards: Vec<u8> = game(3, 5000).positions().flat_map(|board| board.exponents().to_vec()).collect();
    assert_eq!(STANDARD.decode(data(&page.out)["boards"].as_str().unwrap()).unwrap(), boards);
    assert_eq!((page.status, &data(&page.out)["verdict"]["word"]), (0, &"legal".into()));

    let illegal = run("view - --output -", SAMPLE);
    let data = data(&illegal.out);
    assert_eq!((illegal.status, &data["directions"]), (1, &"dsa".into()));
    assert_eq!(data["verdict"]["detail"], "Move 4: cell 9 is taken after sliding up (line 2, column 19).");
}

#[test]
fn a_page_replaces_only_a_page_unless_told_to() {
    let good = text([game(1, 30)]);
    let folder =
        folder(&[("logs/a.txt", &good), ("b.txt", &good), ("b.html", "mine"), ("c.html", &good), ("d", "?")]);
    let status = |words: &str| finish(program(&format!("view {words}")).current_dir(&folder)).status;
    let read = |name: &str| fs::read_to_string(folder.path().join(Path::new(name))).ok();
    assert_eq!(["logs/a.txt", "logs/a.txt", "b.txt --game 1"].map(status), [0; 3]);
    assert_eq!(data(&read("a.html").unwrap())["file"], "a.txt");
    assert!(read("b-1.html").is_some());
    assert_eq!(
        ["b.txt", "c.html", "b.txt -o ./b.txt", "logs", "missing", "b.txt -o no/page"].map(status),
        [2; 6]
    );
    assert_eq!([read("b.html"), read("c.html")], [Some("mine".into()), Some(good)]);
    assert_eq!((status("d"), status("b.txt --game 2"), read("d.html"), read("b-2.html")), (1, 1, None, None));
}

#[test]
fn a_page_replaces_that_of_another_game_only_if_told_to() {
    let [one, other, longer] = [(1, 30), (2, 30), (1, 31)].map(|(seed, moves)| text([game(seed, moves)]));
    let folder = folder(&[("one/a.txt", &one), ("two/a.txt", &other), ("a.log", &longer), ("a.copy", &one)]);
    let view = |words: &str| finish(program(&format!("view {words}")).current_dir(&folder));
    let page = || fs::read_to_string(folder.path().join("a.html")).unwrap();
    assert_eq!(view("one/a.txt").status, 0);
    let first = page();
    for refused in ["two/a.txt", "a.log"].map(view) {
        assert!(refused.status == 2 && refused.err.contains("the page of another game"), "{refused:?}");
        assert!(page() == first);
    }
    assert_eq!(view("a.copy --analyse --depth 1").status, 0);
    assert!(data(&page())["analysis"].is_object());
    assert_eq!(view("two/a.txt -o a.html").status, 0);
    assert_eq!(["two/a.txt", "one/a.txt"].map(|path| view(path).status), [0, 2]);
}

#[test]
fn completions_know_the_commands_and_their_flags() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = run(&format!("completions {shell}"), "").out;
        assert!(script.contains("audit") && script.contains("four-chance"), "{shell}");
    }
}
