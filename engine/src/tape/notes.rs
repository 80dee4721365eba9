//! What a reader has to say of a text as a whole. Each chunk has its own, and they add up.

use std::{collections::BTreeMap, mem::discriminant};

use crate::rules::{Direction, Place};

/// The most side fields and fields of boards that are told apart.
const MAX_NAMES: usize = 16;

/// Something that gets one warning, however often it occurs.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Note {
    SideField(String),
    /// Tiles that no layout reads.
    Unread,
    Stepless,
    /// A reward is higher than its slide's score.
    HighReward,
    /// A game's score is not the highest figure in this field, which cannot be checked step by step.
    FinalScore(String),
    /// This field has scores or directions that cannot be compared with any step.
    Unchecked(String),
    /// A direction word in this field does not fit its step.
    WrongWords(String),
    /// A last slide was left out, since the format that is being written cannot hold it.
    LastSlide,
    /// Direction words, each with what it was read as.
    Exchanged(String),
}

/// Where a log has its boards and directions. Names from the text are escaped, so they are safe to print.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LogLayout {
    /// How tiles are written: `values`, `exponents` or `nibbles`.
    pub tiles: Vec<&'static str>,
    /// The first 16 fields or runs of columns that hold the games' boards.
    pub board_fields: Vec<String>,
    /// The field that holds the directions, if one does.
    pub direction_field: Option<String>,
    /// Each symbol in that field whose meaning is known, with its direction.
    pub directions: Vec<(&'static str, Direction)>,
    /// How many games are interleaved in the log, as those of a vector environment are.
    pub lanes: usize,
}

impl LogLayout {
    pub(crate) fn merge(&mut self, later: Self) {
        fn add_new<T: PartialEq>(list: &mut Vec<T>, more: Vec<T>) {
            for item in more {
                if list.len() < MAX_NAMES && !list.contains(&item) {
                    list.push(item);
                }
            }
        }
        add_new(&mut self.tiles, later.tiles);
        add_new(&mut self.board_fields, later.board_fields);
        add_new(&mut self.directions, later.directions);
        self.direction_field = self.direction_field.take().or(later.direction_field);
        self.lanes = self.lanes.max(later.lanes);
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Notes {
    counts: BTreeMap<Note, Occurrences>,
    pub(crate) layout: LogLayout,
    pub(crate) boards_found: u64,
    pub(crate) boards_checked: u64,
}

#[derive(Clone, Debug)]
struct Occurrences {
    first: Place,
    /// The details of the first occurrence.
    detail: String,
    count: u64,
}

impl Notes {
    pub(crate) fn is_empty(&self) -> bool {
        self.counts.is_empty() && self.boards_found == 0 && self.layout.lanes == 0
    }

    #[cold]
    pub(crate) fn add(&mut self, note: Note, place: Place) {
        self.boards_found += u64::from(matches!(note, Note::SideField(_)));
        self.add_detail(note, String::new(), place);
    }

    #[cold]
    pub(crate) fn add_detail(&mut self, note: Note, detail: String, place: Place) {
        self.count(note, Occurrences { first: place, detail, count: 1 });
    }

    fn count(&mut self, note: Note, more: Occurrences) {
        let known = self.counts.entry(note).or_insert(Occurrences { count: 0, ..more.clone() });
        let count = known.count + more.count;
        if more.first < known.first {
            *known = more;
        }
        known.count = count;
    }

    pub(crate) fn merge(&mut self, later: Self) {
        for (note, occurrences) in later.in_order() {
            let mut note = note.clone();
            let alike = self.counts.keys().filter(|known| discriminant(*known) == discriminant(&note));
            if alike.count() >= MAX_NAMES
                && !self.counts.contains_key(&note)
                && let Note::SideField(name) | Note::Unchecked(name) = &mut note
            {
                *name = "further fields".into();
            }
            self.count(note, occurrences.clone());
        }
        self.layout.merge(later.layout);
        self.boards_found += later.boards_found;
        self.boards_checked += later.boards_checked;
    }

    pub(crate) fn places_mut(&mut self) -> impl Iterator<Item = &mut Place> {
        self.counts.values_mut().map(|occurrences| &mut occurrences.first)
    }

    fn in_order(&self) -> Vec<(&Note, &Occurrences)> {
        let mut notes: Vec<_> = self.counts.iter().collect();
        notes.sort_by_key(|(_, occurrences)| occurrences.first);
        notes
    }

    pub(crate) fn side_fields(&self) -> impl Iterator<Item = (&str, u64)> {
        self.counts.iter().filter_map(|(note, occurrences)| match note {
            Note::SideField(name) => Some((name.as_str(), occurrences.count)),
            _ => None,
        })
    }

    /// The warnings, each with its place. `has_step` says whether any game of the text has a step; if none has, another
    /// warning says so.
    pub(crate) fn warnings(&self, has_step: bool) -> Vec<(String, Place)> {
        let warning = |(note, Occurrences { first, detail, count }): (&Note, &Occurrences)| {
            let counted = |noun: &str| format!("{count} {noun}{}", if *count == 1 { "" } else { "s" });
            let in_all =
                |noun: &str| if *count == 1 { String::new() } else { format!(" ({} in all)", counted(noun)) };
            let message = match note {
                Note::SideField(name) => {
                    format!(
                        "left out {} in {name}, a field that takes no part in the games",
                        counted("board")
                    )
                }
                Note::Unread => format!(
                    "skipped numbers that look like tiles, but make no board that can be read{}",
                    in_all("place")
                ),
                Note::Stepless if has_step => {
                    format!("read {} that no step leads to or from as a game with no move", counted("board"))
                }
                Note::Stepless => return None,
                Note::HighReward => format!("a reward is too high: {detail}{}", in_all("step")),
                Note::FinalScore(name) => {
                    format!("{name} is not the score of the game that ends here: {detail}{}", in_all("game"))
                }
                Note::Unchecked(name) => {
                    format!("could not check {name} against the boards{}", in_all("place"))
                }
                Note::WrongWords(name) => {
                    format!(
                        "{name} does not agree with the boards in {}, so it is not taken for the direction",
                        counted("step")
                    )
                }
                Note::LastSlide => format!(
                    "left out the last move of {}, since the log shows no spawn after it",
                    counted("game")
                ),
                Note::Exchanged(words) => {
                    format!("the directions fit the boards only if some are exchanged, so read {words}")
                }
            };
            Some((message, *first))
        };
        self.in_order().into_iter().filter_map(warning).collect()
    }
}
