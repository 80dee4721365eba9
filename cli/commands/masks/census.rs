//! The census of masks, as a table and as JSON.

use indicatif::HumanCount;
use tilt2048_engine::Mask;
use tilt2048_enumerate::{Census, Class, Group};

use crate::output::{
    page::Page,
    record::{Form, Record},
};

const ALIGNED: Group = Group::Class(Class::EdgeAligned);
const ONE_OFF: Group = Group::Class(Class::OneOff);
const OPENING: Group = Group::Class(Class::OpeningOnly);
const OTHER: Group = Group::Class(Class::Other);
const CLASSES: &[Group] = &[ALIGNED, ONE_OFF, OPENING, OTHER];

/// Each group's masks: all of them, then one of each family.
struct MasksByGroup(Vec<(Group, [Vec<Mask>; 2])>);

impl MasksByGroup {
    fn new() -> Self {
        let census = Census::take();
        let members = |group| [census.masks(group).collect(), census.canonical_masks(group).collect()];
        Self(Group::ALL.iter().map(|&group| (group, members(group))).collect())
    }

    /// The masks of these groups: all or with so many tiles, and all or up to symmetry.
    fn count(&self, groups: &[Group], tiles: Option<u32>, up_to_symmetry: bool) -> usize {
        let chosen = self.0.iter().filter(|(group, _)| groups.contains(group));
        let masks = chosen.flat_map(|(_, [all, canonical])| if up_to_symmetry { canonical } else { all });
        masks.filter(|mask| tiles.is_none_or(|tiles| mask.tiles() == tiles)).count()
    }

    fn describe(&self, tiles: Option<u32>, up_to_symmetry: bool, record: &mut Record<'_>) {
        for &group in Group::ALL {
            record.field(&group.name().replace('-', "_"), self.count(&[group], tiles, up_to_symmetry));
        }
        record.field("total", self.count(CLASSES, tiles, up_to_symmetry));
    }
}

pub(crate) fn print_json(page: &mut Page) {
    let tally = MasksByGroup::new();
    Form::JSON.print(page, |record| {
        tally.describe(None, false, record);
        record.object("up_to_symmetry", |record| tally.describe(None, true, record));
        record.list("by_tiles", 0..=16, |record, tiles| {
            tally.describe(Some(tiles), false, record.field("tiles", u64::from(tiles)));
            record.field("legal_up_to_symmetry", tally.count(&[Group::Legal], Some(tiles), true));
        });
    });
}

pub(crate) fn print_table(page: &mut Page) {
    let tally = MasksByGroup::new();
    let rows: [(&str, &[Group]); 9] = [
        ("edge-aligned", &[ALIGNED]),
        ("one-off", &[ONE_OFF]),
        ("  these two", &[ALIGNED, ONE_OFF]),
        ("opening-only", &[OPENING]),
        ("legal", &[Group::Legal]),
        ("  reachable", &[Group::Reachable]),
        ("  unreachable", &[Group::Unreachable]),
        ("other", &[OTHER]),
        ("total", CLASSES),
    ];
    writeln!(page, "{:<14} {:>7} {:>15}", "class", "masks", "up to symmetry");
    for (label, groups) in rows {
        let [masks, families] = [false, true].map(|symmetry| grouped(tally.count(groups, None, symmetry)));
        writeln!(page, "{label:<14} {masks:>7} {families:>15}");
    }

    let columns = [ALIGNED, ONE_OFF, OPENING, OTHER, Group::Legal, Group::Unreachable];
    let width = |group: Group| group.name().len().max(6) + 2;
    write!(page, "\ntiles");
    columns.into_iter().for_each(|group| write!(page, "{group:>0$}", width(group)));
    writeln!(page, "  legal up to symmetry");
    for tiles in 0..=16 {
        write!(page, "{tiles:>5}");
        for group in columns {
            write!(page, "{:>1$}", grouped(tally.count(&[group], Some(tiles), false)), width(group));
        }
        writeln!(page, "{:>22}", grouped(tally.count(&[Group::Legal], Some(tiles), true)));
    }
}

/// Returns a count with commas between the thousands, as text that can be padded.
fn grouped(count: usize) -> String {
    HumanCount(count as u64).to_string()
}
