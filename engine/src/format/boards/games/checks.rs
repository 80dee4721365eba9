//! Compares a game's steps with the scores, rewards and direction words that its log states.

use super::*;

impl GameBuilder {
    /// Counts the direction words that do not fit a slide in one of these ways.
    pub(super) fn check_words(&mut self, ways: Directions, context: &mut Context<'_>) {
        let earlier = self.ledger.last_ways.unwrap_or(Directions::ANY);
        for (index, figure) in context.layout.figures.iter().enumerate() {
            let Meaning::Words(field) = &figure.meaning else { continue };
            self.ledger.last_ways = Some(ways);
            let before = std::mem::take(&mut self.ledger.latest[index]);
            let word = if field.timing == Timing::Before { before } else { context.marks.stated[index] };
            let ways = if field.timing == Timing::Late { earlier } else { ways };
            if word.symbol().is_some_and(|word| field.meanings[word.index()].and(ways) == Directions::NONE) {
                context.tape.notes.add(Note::WrongWords(figure.name.to_string()), context.place);
            }
        }
    }

    /// `reward` is that of the slide to this board, if one led to it.
    pub(super) fn check_figures(&mut self, marks: &Marks, reward: Option<u64>, context: &mut Context<'_>) {
        if let Some((index, found)) = self.ledger.take(&context.layout.figures, &marks.stated, reward) {
            // A late figure tells of the step before this board's.
            let is_late = context.layout.figures[index].is_late() && reward.is_some();
            self.refute(index, found.stated, found.expected, is_late, context);
        }
    }

    pub(super) fn close_scores(&mut self, marks: &Marks, test: fn(&Figure) -> bool, at: &mut Context<'_>) {
        at.layout.scores(test).for_each(|index| self.close_score(index, marks.stated[index], at));
    }

    /// Takes a score that stands after the game's last board. It may count a last slide that no board shows, and a 0 may
    /// open the next game.
    pub(in super::super) fn close_score(&mut self, index: usize, value: Value, context: &mut Context<'_>) {
        let is_due = self.state == State::Playing && value.real().is_some_and(|real| real != 0.0);
        let Some(last) = self.chain.last.filter(|_| is_due) else { return };
        let Some(expected) = self.ledger.running_score(&context.layout.figures, index) else {
            return self.ledger.claim(index, value);
        };
        let mut rewards = last.moves().map(|(.., reward)| reward).chain([0]);
        if !rewards.any(|reward| value.number() == expected.checked_add(reward)) {
            self.refute(index, value, expected, false, context);
        }
    }

    /// A wrong score fails its game, and a wrong reward gets a warning.
    #[cold]
    fn refute(&mut self, index: usize, stated: Value, expected: u64, is_late: bool, at: &mut Context<'_>) {
        let Context { place, layout, tape, .. } = at;
        let words = format!("{} is {stated}, where the rules give {expected}", layout.figures[index].name);
        if !layout.figures[index].is_score() {
            return tape.notes.add_detail(Note::HighReward, words, *place);
        }
        self.write(tape);
        // A slide alone is not yet on the tape.
        let steps = tape.steps_in_run() + u64::from(self.slide.take().is_some());
        let error = Error::new(ErrorKind::Score, words).at(*place);
        let step = steps.saturating_sub(is_late.into());
        tape.fail(if self.chain.steps > 0 { error.in_move(step) } else { error });
        self.state = State::Failed;
    }
}
