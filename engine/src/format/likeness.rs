use std::cmp::Reverse;

/// How much a text looks like one format, from the least to the most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Likeness {
    None,
    /// It is some text. A log of boards may have any amount of that before its first board.
    #[default]
    Text,
    /// It has nothing but a script's comments.
    Comments,
    /// It has one board.
    OneBoard,
    /// A line near the top is a script's board with a mistake in it.
    BadBoard,
    /// It is past a limit of this format, and in no other.
    PastLimit,
    /// A line starts with a recording's header. A title such as `replay: game 1` does too, so what counts first is
    /// how far a game after it is legal.
    Header {
        legal_steps: Option<usize>,
        line_start: Reverse<usize>,
    },
    /// A line near the top starts a script's board.
    Board,
    /// It has one board many times over, as from an agent that is stuck.
    Stuck,
    /// It is a script of games without steps, with mistakes or in a form that is more like a log's.
    LooseStepless,
    /// It is a good script of games without steps.
    Stepless,
    /// It has different boards, of which few or none follow one another. Under lenient rules, a script stays one.
    Scattered,
    /// It has a script's steps.
    Steps,
    /// It has boards that follow one another.
    Log {
        is_settled: bool,
    },
    /// It is a good script of openings without steps, too few of which follow one another to be a log.
    Openings,
    /// No other format could have this.
    Certain,
}

impl Likeness {
    /// This many legal steps after a header prove that it is a real header.
    pub(super) const ENOUGH_STEPS: usize = 16;

    pub(super) fn is_conclusive(self) -> bool {
        matches!(self, Self::Certain | Self::Header { legal_steps: Some(Self::ENOUGH_STEPS), .. })
    }

    pub(super) fn shows_games(self) -> bool {
        self > Self::PastLimit && !matches!(self, Self::Header { legal_steps: None, .. })
    }
}
