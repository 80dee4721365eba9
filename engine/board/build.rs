//! Writes the row tables, so that no run of a program has to work them out.

#[path = "src/line.rs"]
mod line;

use std::{env, fs, io, path::Path};

/// What a row slides to, and a quarter of its score. A row that would make 65536 slides to 0.
fn slide(row: u16, is_to_the_right: bool) -> (u16, u16) {
    let shifts = if is_to_the_right { [12, 8, 4, 0] } else { [0, 4, 8, 12] };
    let mut tiles = shifts.map(|shift| (row >> shift & 0xf) as u8);
    let score = line::slide_line(&mut tiles);
    let slid = tiles.iter().zip(shifts).map(|(&tile, shift)| u16::from(tile) << shift);
    (if tiles.contains(&16) { 0 } else { slid.sum() }, (score / 4) as u16)
}

fn main() -> io::Result<()> {
    let left = (0..=u16::MAX).map(|row| slide(row, false));
    let right = (0..=u16::MAX).map(|row| slide(row, true));
    let entries = left.clone().chain(right).map(|(slid, _)| slid).chain(left.map(|(_, score)| score));
    let folder = env::var_os("OUT_DIR").expect("cargo sets it");
    println!("cargo::rerun-if-changed=src/line.rs");
    fs::write(Path::new(&folder).join("tables"), entries.flat_map(u16::to_le_bytes).collect::<Vec<_>>())
}
