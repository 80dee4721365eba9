use crate::{Run, run, snapshot};

#[test]
fn the_census() {
    snapshot("masks_table", &["masks"], "");
    let census = run("masks --json", "");
    assert_eq!(run("masks --json --threads 1", ""), census);
    // One record to a line would be unreadable in a diff.
    crate::snapshot_text(
        "masks_json",
        &census.out.replace(",\"up_to", ",\n\"up_to").replace("{\"tiles", "\n{\"tiles"),
    );
}

#[test]
fn the_lists() {
    for class in ["edge-aligned", "one-off", "opening-only", "unreachable"] {
        snapshot(&format!("masks_list_{}", class.replace('-', "_")), &[&format!("masks list {class}")], "");
    }
}

#[test]
fn explanations_and_witnesses() {
    let masks = ["0000 0010 0011 1111", "0x0421", "00f0", "00f2", "0660", "0600", "1000", "ffff", "0000"];
    for command in ["explain", "witness"] {
        let commands = masks.map(|mask| format!("masks {command} {mask}"));
        snapshot(&format!("masks_{command}"), &commands.each_ref().map(String::as_str), "");
    }
}

#[test]
fn all_the_witnesses_verify() {
    let totals = &run("stats --json", run("masks witness --all", "").out).records()[0];
    assert_eq!((totals["games"].as_u64(), totals["failed"].as_u64()), (Some(11_697), Some(0)));
}

#[test]
fn the_atlas_draws_each_family_once() {
    let atlas = run("masks atlas -", "").out;
    let count = |text| atlas.matches(text).count();
    assert_eq!((count("<g "), count("</g>"), count(", unreachable</title>")), (1521, 1521, 8));
    let one_off = atlas.lines().filter(|line| line.contains(": one-off"));
    assert_eq!(
        (count(r#"class="odd""#), one_off.filter(|line| line.contains(r#"class="odd""#)).count()),
        (1222, 1222)
    );
    // Only without its cell 15 is this mask packed against an edge.
    let drawn = atlas.lines().find(|line| line.contains("<title>00f2")).unwrap();
    assert!(drawn.contains(r#"class="odd" d="M12 18h5v5h-5z""#), "{drawn}");
}

#[test]
fn the_first_layers() {
    snapshot(
        "states",
        &[
            "states --max-sum 24",
            "states --max-sum 8 --json",
            "states --below 8",
            "states --max-sum 99 --max-memory 64K",
        ],
        "",
    );
}

#[test]
fn small_boards_in_full() {
    snapshot("states_2x2", &["states --size 2x2"], "");
    snapshot("states_2x3", &["states --size 2x3"], "");
    assert_eq!(run("states --size 3x2 --json", ""), run("states --size 2x3 --json", ""));
}

#[test]
fn a_malformed_argument_is_shown_the_accepted_forms() {
    for (words, form) in [
        ("masks explain 23f", "0x023f"),
        ("masks witness 0101 01", "16 binary digits"),
        ("masks list aligned", "edge-aligned, one-off"),
        ("states", "--max-sum <N>|--below <TILE>"),
        ("states --size 4x4", "--max-sum or --below"),
        ("states --size 5x2", "from 2 to 4"),
        ("states --size 1x3", "from 2 to 4"),
        ("states --size 3", "such as 3x3"),
        ("states --below 12", "a power of two from 8"),
        ("states --below -8", "a power of two from 8"),
        ("states --max-sum many", "such as 24"),
        ("states --below 8 --max-memory lots", "512M"),
    ] {
        let Run { status, out, err } = run(words, "");
        assert!(status == 2 && out.is_empty() && err.contains(form), "{words}: {err}");
    }
}
