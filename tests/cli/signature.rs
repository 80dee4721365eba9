//! One fixed workload, whose results every back end and thread count must reproduce.

use std::fs;

use tilt2048_engine::Backend;

use crate::{finish, program, run, snapshot_text};

fn crc32(text: &str) -> u32 {
    let mut crc = flate2::Crc::new();
    crc.update(text.as_bytes());
    crc.sum()
}

#[test]
fn the_signature() {
    let games = run("generate --seed 2048 --games 200", "").out;
    let workload = games.repeat(2) + &run("generate --seed 2048 --reach 65536", "").out + &games.repeat(2);
    assert!(games.starts_with(&run("generate --seed 2048 --games 9 --threads 1", "").out));
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("games"), &workload).unwrap();

    let output = |words: &str| finish(program(words).arg("games").current_dir(&folder)).out;
    let verdicts = output("verify --json --backend plain");
    for (backend, threads) in
        Backend::available().into_iter().flat_map(|backend| [1, 2, 7].map(|threads| (backend, threads)))
    {
        assert!(
            output(&format!("verify --json --backend {backend} --threads {threads}")) == verdicts,
            "{backend} {threads}"
        );
    }
    let text = crc32(&workload);
    let results = crc32(&output("replay"));
    let sums =
        format!("text: {} bytes, CRC-32 {text:08x}\nfinal boards: CRC-32 {results:08x}\n", workload.len());
    snapshot_text("signature", &(sums + &output("stats")));
}
