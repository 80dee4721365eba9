//! `verify --claims`.

use std::{fs, io::Write, path::Path};

use flate2::{Compression, write::GzEncoder};
use serde_json::json;
use tilt2048_engine::Format;

use crate::{Run, SAMPLE, finish, game, program, review::folder, snapshot_in};

/// It scores 13,032, with a 1024.
fn long() -> String {
    game(1, 700).to_text(Format::Script).unwrap()
}

fn entries() -> tempfile::TempDir {
    let short = game(2, 10).to_text(Format::Verse).unwrap();
    folder(&[("list/in/a.txt", &long()), ("list/in/zoë.vrs", &short.repeat(2)), ("list/in/bad.txt", SAMPLE)])
}

fn check(folder: impl AsRef<Path>, sheet: impl AsRef<[u8]>) -> Run {
    fs::write(folder.as_ref().join("list/claims.csv"), sheet).unwrap();
    finish(program("verify --claims list/claims.csv --json").current_dir(folder))
}

#[cfg(unix)]
#[test]
fn each_row_gets_a_result_and_a_bad_one_costs_no_other() {
    let folder = entries();
    let sheet = "Player,File,Game,Score,Tile,Best tile\n\
        Ann,in/a.txt,,13032,1024\n\
        \n\
        Bob,in/zoë.vrs,2,5000,\n\
        Cy,in/missing.txt,,4\n\
        Di,in/bad.txt,,84\n\
        Ed,in/zoë.vrs,,4\n\
        Flo,in/zoë.vrs,3,4\n\
        Gus,in/a.txt,,a\x1blot\n\
        \"Hal,in/a.txt,,13032\n\
        \"Ivy\nLee\",in/a.txt,1,,2048\n\
        Jo,,,13032\n\
        Kim,in,,4\n\
        Lu,in/a.txt,,13,032,1024,1024\n\
        Late entries\n\
        Mo,in/a.txt,1\n";
    fs::write(folder.path().join("list/claims.csv"), sheet).unwrap();
    let commands = ["", " --json", " --csv --size 4x4 --tile 512"]
        .map(|more| format!("verify --claims list/claims.csv{more}"));
    snapshot_in(folder.path(), "verify_sheet", &commands.each_ref().map(String::as_str), "");
}

#[test]
fn a_sheet_is_read_however_it_was_saved() {
    let folder = entries();
    let clean = "file,game,score\nin/a.txt,1,13032\nin/zoë.vrs,2,4\n";
    let results = |sheet: &[u8]| -> Vec<_> {
        let records = check(&folder, sheet).records();
        records.iter().map(|record| json!([record["file"], record["game"], record["claim"]])).collect()
    };
    let expected = results(clean.as_bytes());
    assert_eq!([&expected[0][2]["holds"], &expected[1][2]["holds"]], [true, false]);
    for sheet in [
        clean.replace(',', ";").replace("13032", "13.032,00"),
        clean.replace(',', "\t").replace("13032", "13,032"),
        clean.replace(',', " | "),
        clean.replace('\n', ",,\r\n,,,,\r\n"),
        clean.replace('\n', "\r").replace('/', "\\"),
        clean.replace("13032", "\"13,032\"").replace(",2,", ",2.0,"),
        clean.replace("file,game,score", "\u{feff}FILE,Game,\"Score \""),
        clean.replace("in/zoë.vrs,2,4", "\nScore,File,Game\n4,in/zoë.vrs,2"),
        format!("sep=;\nMarch, by score;;\n\n{}", clean.replace(',', ";")),
    ] {
        assert_eq!(results(sheet.as_bytes()), expected, "{sheet}");
    }
    let utf_16: Vec<u8> = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(results(&utf_16), expected);
    let western = check(&folder, b"name,file,score\nZo\xeb,in/a.txt,13032\nZo\xeb,in/zo\xeb.vrs,4\n");
    assert!(
        western.records()[0]["claim"]["holds"] == true && western.err.contains("CSV UTF-8"),
        "{western:?}"
    );
}

#[test]
fn the_status_is_that_of_the_worst_row() {
    let folder = entries();
    let status = |row| check(&folder, format!("file,score\nin/a.txt,13032\n{row}\n")).status;
    assert_eq!(
        ["", "in/a.txt,4", "in/a.txt,x", "in/bad.txt,84", "gone,4", "-,4"].map(status),
        [0, 1, 1, 1, 2, 2]
    );
}

#[test]
fn a_score_or_a_tile_counts_only_from_an_opening() {
    let invented = "65536 65536 0 0 0 0 0 0 0 0 0 0 0 0 0 0 a 16 2";
    let folder =
        folder(&[("a.txt", invented), ("claims.csv", "file,score,tile\na.txt,131072,\na.txt,,65536\n")]);
    for (option, holds) in [("", false), ("--any-start", true)] {
        let run =
            finish(program(&format!("verify --json --claims claims.csv {option}")).current_dir(&folder));
        let rulings: Vec<_> = run.records().iter().map(|record| record["claim"]["holds"].clone()).collect();
        assert_eq!(rulings, [holds; 2]);
        assert_eq!((run.status == 0, run.err.contains("`--any-start`")), (holds, !holds));
    }
}

#[cfg(unix)]
#[test]
fn a_row_reaches_only_the_sheets_folder_and_the_current_one() {
    let secret = "2 2 0 0 0 0 0 0 0 0 0 0 0 0 0 0 a 16 2 password";
    let folder = folder(&[
        ("list/a.txt", &long()),
        ("here/b.txt", &long()),
        ("private.txt", secret),
        ("list2/c.txt", secret),
    ]);
    let root = folder.path();
    let links = [("out", "../private.txt"), ("up", ".."), ("dangling", "../missing.txt"), ("in", "a.txt")];
    for (link, target) in links {
        std::os::unix::fs::symlink(target, root.join("list").join(link)).unwrap();
    }
    let absolute = |name: &str| root.join(name).display().to_string();
    let kind = |file: &str| {
        fs::write(root.join("list/claims.csv"), format!("file,score\n{file},13032\n")).unwrap();
        let run = finish(program("verify --json --claims ../list/claims.csv").current_dir(root.join("here")));
        assert!(!run.out.contains("password") && !run.err.contains("password"), "{run:?}");
        json!([run.status, run.records()[0]["error"]["kind"]])
    };
    for file in ["a.txt", "in", "../list/a.txt", "up/list/a.txt", "../here/b.txt", &absolute("list/a.txt")] {
        assert_eq!(kind(file), json!([0, null]), "{file}");
    }
    let private = absolute("private.txt");
    for file in [
        "../private.txt",
        r"..\private.txt",
        "../list2/c.txt",
        "../missing.txt",
        &private,
        "out",
        "up/private.txt",
        "dangling",
    ] {
        assert_eq!(kind(file), json!([1, "bad_row"]), "{file}");
    }
    assert_eq!(kind("missing/a.txt"), json!([2, "unreadable"]));
}

#[test]
fn a_sheet_that_is_of_no_use_is_refused_with_the_cause() {
    let folder = entries();
    for (sheet, cause) in [
        ("", "a column named `file`"),
        ("path,score\nin/a.txt,4\n", "a column named `file`"),
        ("file,score\n,\n", "no row below the header"),
        ("file,score,Score\nin/a.txt,4,8\n", "row 1: two columns are named `score`"),
        (&" ".repeat(17 << 20), "at most 16 MiB"),
    ] {
        let run = check(&folder, sheet);
        assert!(run.status == 2 && run.out.is_empty() && run.err.contains(cause), "{run:?}");
    }
    assert!(check(&folder, "file,points\nin/a.txt,4\n").err.contains("no row has a `score` or a `tile`"));
}

#[test]
fn damage_anywhere_in_a_file_fails_each_of_its_rows() {
    let folder = entries();
    let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
    gzip.write_all(long().repeat(3).as_bytes()).unwrap();
    let mut bytes = gzip.finish().unwrap();
    let checksum = bytes.len() - 8;
    bytes[checksum] ^= 1;
    fs::write(folder.path().join("list/all.gz"), bytes).unwrap();
    let run = check(&folder, "file,game,score\nall.gz,1,13032\n");
    assert!(run.status == 1 && run.records()[0]["error"]["message"].to_string().contains("gzip"), "{run:?}");
}
