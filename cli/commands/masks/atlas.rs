//! The legal masks up to symmetry, as one SVG picture.

use std::fmt::{self, Display, Formatter};

use indicatif::HumanCount;
use tilt2048_engine::Mask;
use tilt2048_enumerate::{Census, Class, Explanation, Group, is_reachable};

use crate::output::numbers::Counted;

const CELL: usize = 6;
const BOARD: usize = 4 * CELL - 1;
const PITCH: usize = BOARD + 9;
const PER_ROW: usize = 40;
const MARGIN: usize = 24;
const WIDTH: usize = 2 * MARGIN + (PER_ROW - 1) * PITCH + BOARD;
const HEADER: usize = 112;
const HEADING: usize = 36;

/// From the Okabe-Ito palette, which stays distinct under colour blindness.
const COLOURS: [(Class, &str); 3] =
    [(Class::EdgeAligned, "#0072b2"), (Class::OneOff, "#e69f00"), (Class::OpeningOnly, "#009e73")];
const ODD_COLOUR: &str = "#000";

pub(crate) struct Atlas {
    /// The masks, sorted by number of tiles and then by class.
    masks: Vec<Mask>,
}

impl Atlas {
    pub(crate) fn new() -> Self {
        let mut masks: Vec<Mask> = Census::take().canonical_masks(Group::Legal).collect();
        masks.sort_by_key(|&mask| (mask.tiles(), Class::of(mask)));
        Self { masks }
    }

    fn groups(&self) -> impl Iterator<Item = &[Mask]> {
        self.masks.chunk_by(|a, b| a.tiles() == b.tiles())
    }

    fn legend(&self, f: &mut Formatter<'_>) -> fmt::Result {
        const ENTRY_WIDTH: usize = 205;
        let top = HEADER - 42;
        let baseline = HEADER - 25;
        let count = |test: &dyn Fn(Mask) -> bool| {
            HumanCount(self.masks.iter().filter(|&&mask| test(mask)).count() as u64)
        };
        let mut x = MARGIN;
        for (class, colour) in COLOURS {
            let masks = count(&|mask| Class::of(mask) == class);
            writeln!(f, r#"<rect x="{x}" y="{top}" width="{BOARD}" height="{BOARD}" fill="{colour}"/>"#)?;
            writeln!(f, r#"<text x="{}" y="{baseline}">{class} ({masks})</text>"#, x + PITCH)?;
            x += ENTRY_WIDTH;
        }
        writeln!(f, r#"<rect x="{x}" y="{top}" width="{BOARD}" height="{BOARD}" fill="{ODD_COLOUR}"/>"#)?;
        writeln!(f, r#"<text x="{}" y="{baseline}">a one-off's odd tile</text>"#, x + PITCH)?;
        x += ENTRY_WIDTH;
        let masks = count(&|mask| !is_reachable(mask));
        writeln!(f, r##"<use xlink:href="#ring" x="{x}" y="{top}"/>"##)?;
        writeln!(
            f,
            r#"<text x="{}" y="{baseline}">unreachable: no strict game shows it ({masks})</text>"#,
            x + PITCH + 2
        )
    }
}

fn group_height(masks: &[Mask]) -> usize {
    HEADING + masks.len().div_ceil(PER_ROW) * PITCH
}

impl Display for Atlas {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let height = HEADER + self.groups().map(group_height).sum::<usize>() + MARGIN;
        let title = format!(
            "The {} legal occupancy masks of 2048, up to symmetry",
            HumanCount(self.masks.len() as u64)
        );
        let empty = Cells(Mask::from_bits(u16::MAX));
        let ring = BOARD + 6;
        writeln!(
            f,
            r##"<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}" font-family="sans-serif" font-size="15">
<title>{title}</title>
<defs>
<path id="board" d="{empty}" fill="#e8e8e8"/>
<rect id="ring" x="-3" y="-3" width="{ring}" height="{ring}" rx="3" fill="none" stroke="#c00" stroke-width="2.5"/>
</defs>
<rect width="{WIDTH}" height="{height}" fill="#fff"/>
<text x="{MARGIN}" y="46" font-size="24" font-weight="bold">{title}</text>"##
        )?;
        self.legend(f)?;
        let mut top = HEADER;
        for masks in self.groups() {
            let tiles = Counted(masks[0].tiles().into(), "tile");
            let count = Counted(masks.len() as u64, "mask");
            writeln!(
                f,
                r#"<text x="{MARGIN}" y="{}" font-weight="bold">{tiles}: {count}</text>"#,
                top + HEADING - 12
            )?;
            for (index, &mask) in masks.iter().enumerate() {
                draw(f, mask, MARGIN + index % PER_ROW * PITCH, top + HEADING + index / PER_ROW * PITCH)?;
            }
            top += group_height(masks);
        }
        writeln!(f, "</svg>")
    }
}

fn draw(f: &mut Formatter<'_>, mask: Mask, x: usize, y: usize) -> fmt::Result {
    let Explanation { class, odd_tiles, reachable, .. } = Explanation::of(mask);
    let colour = COLOURS.iter().find(|(coloured, _)| *coloured == class).map_or("#000", |(_, colour)| colour);
    let (note, ring) = if reachable { ("", "") } else { (", unreachable", r##"<use xlink:href="#ring"/>"##) };
    write!(f, r#"<g transform="translate({x} {y})"><title>{mask}: {class}{note}</title>"#)?;
    write!(f, r##"<use xlink:href="#board"/><path d="{}" fill="{colour}"/>"##, Cells(mask))?;
    // Where several could be the odd one, marking them all would hide the edge.
    if let Some(odd) = odd_tiles.first() {
        let tile = Mask::from_bits(mask.bits() ^ mask.without(odd.cell).bits());
        write!(f, r#"<path class="odd" d="{}" fill="{ODD_COLOUR}"/>"#, Cells(tile))?;
    }
    writeln!(f, "{ring}</g>")
}

/// Path data: a square for each tile.
struct Cells(Mask);

impl Display for Cells {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let side = CELL - 1;
        let mut corners = self.0.cells().map(|cell| (cell.index() % 4 * CELL, cell.index() / 4 * CELL));
        corners.try_for_each(|(x, y)| write!(f, "M{x} {y}h{side}v{side}h-{side}z"))
    }
}
