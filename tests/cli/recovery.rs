//! Files as people leave them: no game pays for its neighbour.

use std::io::Write;

use flate2::{Compression, write::GzEncoder};
use serde_json::json;

use crate::{RESULT, Run, SAMPLE, run, snapshot};

fn gzip(text: &str, level: Compression) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), level);
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn headings_between_games_get_one_warning() {
    for heading in ["Game 2\n", "Score: 84\n\n=====\n2048 run 7\n", "2026-01-31 12:00\n"] {
        for text in [format!("{heading}{SAMPLE}").repeat(3), format!("{SAMPLE}{heading}").repeat(3)] {
            let Run { status, out, err } = run("replay", &text);
            assert_eq!((status, out, err.lines().count()), (0, RESULT.repeat(3), 1), "{text}{err}");
        }
    }
}

#[test]
fn a_line_that_may_be_a_step_or_has_steps_after_it_is_no_heading() {
    for line in ["lefft 5 2\n", "d:5:2\n", "Then\na 3 2\n", "x\n4\n2\n"] {
        let records = run("replay --json", format!("{SAMPLE}{line}{SAMPLE}")).records();
        assert_eq!(
            (records.len(), &records[0]["error"]["line"], &records[1]["score"]),
            (2, &json!(3), &json!(84)),
            "{line}"
        );
    }
}

#[test]
fn each_bad_board_is_one_failed_game() {
    for first in ["3", "O", "-2"] {
        let bad = format!("{first}{}", &SAMPLE[1..]).repeat(1000);
        for (good, text) in [(2, format!("{SAMPLE}{bad}{SAMPLE}")), (0, bad)] {
            let totals = &run("stats --lenient --json", text).records()[0];
            assert_eq!((&totals["games"], &totals["failed"]), (&json!(1000 + good), &json!(1000)), "{first}");
        }
    }
}

#[test]
fn a_script_whose_starts_follow_one_another_by_chance_stays_one() {
    let good = "2 2 0 0 0 0 0 0 0 0 0 0 0 0 0 0 a 16 2\n";
    let records = run("verify --json", format!("{good}3{}{good}", &good[1..])).records();
    assert_eq!((records.len(), &records[2]["format"]), (3, &json!("script")));
}

#[test]
fn dashes_dots_and_underscores_are_empty_cells() {
    assert_eq!(run("replay", SAMPLE.replacen("0 0 0", "- . _", 1).repeat(2)).out, RESULT.repeat(2));
}

#[test]
fn padding_after_gzip_costs_no_game() {
    let packed = gzip(SAMPLE, Compression::default());
    let padded = run("replay", [&packed[..], &[0; 512], &packed, &[0; 70_000], b"\r\n"].concat());
    assert_eq!((padded.status, padded.out, padded.err), (0, RESULT.repeat(2), String::new()));
}

#[test]
fn a_failed_checksum_casts_doubt_on_the_earlier_results() {
    let mut packed = gzip(&SAMPLE.repeat(3), Compression::none());
    packed[15] ^= 2;
    assert!(run("replay", packed).err.contains("the earlier results from this file may be wrong"));
}

#[test]
fn recordings_in_their_rarer_forms() {
    for (text, expected) in [
        ("replay_!\"@1|", json!(["verse-old", 4, 3, 4])),
        ("replay!\"@1|", json!(["verse-old", 4, 3, 4])),
        ("replay_3x3 !@", json!(["verse-old", 3, 1, 0])),
        ("replay_ '|猫", json!(["verse-old", 4, 2, 4])),
        ("replay of Ann\nreplay_bot@1|0111#L[4]|a@2", json!(["tcg", 4, 1, 4])),
        ("replay: my best\n4x4-1_00003g00R01y", json!(["verse", 4, 2, 4])),
    ] {
        let run = run("verify --json", text);
        let fields = ["format", "rows", "moves", "score"].map(|field| run.records()[0][field].clone());
        assert_eq!((run.status, json!(fields)), (0, expected), "{text}");
    }
    snapshot("only_comments", &["replay", "replay --format tcg"], "#a@1|0111|a@2\n");
}

#[test]
fn foreign_files_get_one_error_that_names_them() {
    let tar = [&[b'a'; 257][..], b"ustar\x0000\n", SAMPLE.as_bytes()].concat();
    let files: [(&[u8], &str); 12] = [
        (b"\xfd7zXZ\0\0", "xz"),
        (b"\x28\xb5\x2f\xfd", "zstd"),
        (b"BZh91AY&SY", "bzip2"),
        (b"PK\x03\x04", "zip"),
        (&tar, "tar"),
        (b"\x93NUMPY\x01", "Python package"),
        (b"PAR1\x15\x04", "Parquet"),
        (b"REPLAY_v1RPL_B64_AAAA\nREPLAY_v1RPL_B64_AAAA\n", "RPL1"),
        (b"REPLAY_v4C_AAAA", "2048next"),
        (b"replay_fib_(!@1\n", "Fibonacci"),
        (b"\x80\x04\x95\x01\0\0\0", "pickle"),
        (b"\x7fELF\x01\0\0\0", "binary"),
    ];
    for (bytes, name) in files {
        let Run { status, out, err } = run("replay", bytes);
        assert!(
            status == 1 && out.is_empty() && err.lines().count() == 1 && err.contains(name),
            "{name}: {err}"
        );
    }
}
