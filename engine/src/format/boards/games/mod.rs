//! Writes boards that come in order of play onto the tape, as games.
//!
//! `chain.rs` says what each board is. This module turns its verdicts into steps and errors. After an error it
//! passes over the rest of that game, so that one bad board costs one game.

mod checks;

use super::*;

/// Builds one game after another.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct GameBuilder {
    state: State,
    pub(super) chain: Chain,
    pub(super) ledger: Ledger,
    /// The first board and its place, until the game is on the tape, which is not before it has a step.
    start: Option<Start>,
    /// The steps and the idle moves that are not yet on the tape.
    pub(super) steps: Columns,
    idle_moves: u64,
    /// The memory that those steps took at the end of its last turn, if other games are going on.
    pub(super) held_bytes: usize,
    /// The slide to the last board, if no spawn has come after it yet, with the board before it.
    slide: Option<Box<(Grid, Direction, Place)>>,
    /// What the log says of the slide from the last board.
    direction: Option<Directions>,
    /// Where the last board is, if it began a game that was not announced, after one that was not over.
    unexplained_start: Option<Place>,
    /// How often that board has come again.
    repeats: u32,
}

/// A board, its place, and whether the log announces a game there.
type Start = (Grid, Place, bool);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum State {
    #[default]
    BetweenGames,
    Playing,
    Failed,
}

impl GameBuilder {
    pub(super) fn has_failed(&self) -> bool {
        self.state == State::Failed
    }

    pub(super) fn is_unused(&self) -> bool {
        self.chain.last.is_none() && !self.has_failed()
    }

    /// The size of a game that has begun on the tape and not ended.
    pub(super) fn game_on_tape(&self) -> Option<Shape> {
        (self.state == State::Playing && self.start.is_none()).then_some(self.chain.last?.shape())
    }

    /// Whether a game is well under way, and nothing here holds a place in the text.
    pub(super) fn is_in_mid_game(&self) -> bool {
        self.game_on_tape().is_some() && self.slide.is_none() && self.chain.steps == ESTABLISHED_STEPS
    }

    /// The fast path of `take`: in mid-game, a 4x4 board repeats the last or follows it by a step. For any other
    /// board it does nothing, and returns false.
    #[inline(always)]
    pub(super) fn take_usual(&mut self, next: Cells, context: &mut Context<'_>) -> bool {
        let allowed = self.allowed(context);
        let is_usual = self.state == State::Playing && self.chain.steps > 0 && self.slide.is_none();
        let last = self.chain.last.as_mut().filter(|_| is_usual && !is_own_start(context));
        let Some(cells) = last.and_then(Grid::as_4x4_mut) else { return false };
        let mut slide = None;
        if next != *cells {
            let Some((last, board)) = packed(*cells).zip(Board::from_exponents(next)) else { return false };
            let Some((step, ways)) = packed_step(last, board, allowed) else { return false };
            *cells = next;
            self.chain.count_step();
            self.add_step(Shape::CLASSIC, step, ways);
            slide = Some((last, step.direction, ways));
        }
        self.note_board(slide.is_none(), context);
        let figures = &context.layout.figures;
        if figures.iter().all(|one| matches!(one.meaning, Meaning::GameNumber | Meaning::MoveCount)) {
            self.ledger.note(figures, &context.marks.stated);
        } else {
            slide.inspect(|&(.., ways)| self.check_words(ways, context));
            let reward = slide.and_then(|(last, way, _)| Some(last.slide(way).ok()?.1));
            self.check_figures(context.marks, reward, context);
        }
        context.tape.notes.boards_found += 1;
        context.tape.notes.boards_checked += 1;
        true
    }

    /// The directions that the log allows for the slide to this board.
    fn allowed(&self, context: &Context<'_>) -> Directions {
        let is_after = context.layout.direction.as_ref().is_some_and(|field| field.timing == Timing::After);
        if is_after { context.marks.direction } else { self.direction }.unwrap_or(Directions::ANY)
    }

    pub(super) fn take(&mut self, board: Result<Grid, Error>, context: &mut Context<'_>) {
        let was_playing = self.state == State::Playing;
        let (figures, stated) = (&context.layout.figures, &context.marks.stated);
        let [said, said_later] = [false, true].map(|hindsight| self.ledger.says(figures, stated, hindsight));
        if let Some(place) = self.unexplained_start.take().filter(|_| said_later == Said::SameGame) {
            let reason = "the game starts afresh here, but its number stays and its count of moves goes on";
            self.fail(Error::new(ErrorKind::Mismatch, reason).at(place), context.tape);
        }
        match board {
            Ok(board) if is_own_start(context) => self.start(board, true, context),
            // Arrays of games are padded with empty boards, and a table's closing row has none.
            Ok(board) if board.is_empty() => return self.close_scores(context.marks, |_| true, context),
            Ok(board) => self.take_board(board, said, context),
            Err(error) => self.take_damage(error, said == Said::NewGame, context),
        }
        if self.has_failed() {
            self.ledger.take(figures, stated, None);
        }
        context.tape.notes.boards_found += 1;
        context.tape.notes.boards_checked += u64::from(was_playing || !self.has_failed());
    }

    fn take_board(&mut self, next: Grid, said: Said, context: &mut Context<'_>) {
        let (before, is_announced) = (self.chain, said == Said::NewGame);
        let last = before.last.unwrap_or(next);
        let mut verdict = self.chain.take(&next, self.allowed(context), said);
        // A log that shows every slide may begin with the first one, and then the game begins after its spawn.
        let is_first_spawn = verdict == Verdict::Break(Link::Spawn) && before.steps == 0;
        if is_first_spawn && context.layout.has_slides && follows_an_opening(&next) {
            (verdict, self.chain) = (Verdict::SecondTile, Chain::starting_at(next));
        }
        let mut reward = None;
        match verdict {
            Verdict::Start if self.may_start(&before, &next, is_announced, context) => {
                let is_unexplained = self.state == State::Playing && !is_announced && !before.is_over();
                (self.chain, self.unexplained_start) = (before, is_unexplained.then_some(context.place));
                return self.start(next, is_announced, context);
            }
            _ if self.state != State::Playing => return,
            Verdict::Start | Verdict::Repeat => {}
            Verdict::SecondTile => self.start = self.start.map(|(_, place, said)| (next, place, said)),
            Verdict::Step(ways) | Verdict::Slide(ways) => {
                let direction = ways.first().expect("a link has a direction");
                self.check_words(ways, context);
                let mut slid = last;
                reward = Some(slid.slide(direction));
                match link::new_tile(&slid, &next) {
                    Some((cell, spawn)) => self.add_step(next.shape(), Step { direction, cell, spawn }, ways),
                    None => self.slide = Some(Box::new((last, direction, context.place))),
                }
            }
            Verdict::Spawn(cell, spawn) => {
                let (_, direction, _) = *self.slide.take().expect("a spawn comes after a slide");
                self.steps.push(next.shape(), Step { direction, cell, spawn }.into());
            }
            Verdict::Break(_) if let Some(&(before, direction, place)) = self.slide.as_deref() => {
                let reason = format!("no tile appears after sliding {direction}, yet the game goes on");
                let error = refusal(ErrorKind::Mismatch, &reason, before, last).at(place);
                return self.fail(error, context.tape);
            }
            Verdict::Break(link) => {
                self.chain = before;
                self.take_damage(break_between(last, link, next), false, context);
                self.chain.last = Some(next);
                return self.chain.count_step();
            }
        }
        self.note_board(verdict == Verdict::Repeat, context);
        self.check_figures(context.marks, reward, context);
    }

    /// Whether a board that looks like a start is one. It may be the second board of a game whose first is wrong.
    fn may_start(&mut self, before: &Chain, next: &Grid, is_said: bool, context: &mut Context<'_>) -> bool {
        let Some(last) = before.last else { return !self.has_failed() || next.is_opening() || is_said };
        let is_alone = before.steps <= self.slide.is_some().into() && self.idle_moves == 0;
        let is_doubtful = |(first, _, was_said): Start| !(first.is_opening() || (was_said && is_said));
        if is_alone && self.start.is_some_and(is_doubtful) {
            self.fail(break_between(last, Link::Mismatch, *next).at(context.place), context.tape);
        }
        let is_second = before.steps < 2 && last.tile_count() <= 4 && follows_an_opening(next);
        is_said || !(self.has_failed() && is_second)
    }

    fn add_step(&mut self, shape: Shape, step: Step, ways: Directions) {
        if ways.count() > 1 {
            self.steps.mark_next_as_guess();
        }
        self.steps.push(shape, step.into());
    }

    /// A repeat is an idle move, unless the log repeats every board so often or the game is over.
    #[inline(always)]
    fn note_board(&mut self, is_repeat: bool, context: &Context<'_>) {
        self.direction = context.marks.direction.or(self.direction.filter(|_| is_repeat));
        self.repeats = if is_repeat && self.repeats < context.layout.echoes { self.repeats + 1 } else { 0 };
        self.ledger.last_ways.take_if(|_| is_repeat);
        let is_idle = is_repeat && self.repeats == 0 && self.slide.is_none();
        self.idle_moves += u64::from(is_idle && !self.chain.is_over());
    }

    fn start(&mut self, board: Grid, is_announced: bool, context: &mut Context<'_>) {
        // A direction in front of a board that a step has made belongs to that step.
        let direction = context.marks.direction.filter(|_| board.is_opening());
        self.end_game(&Marks { direction, ..*context.marks }, context);
        (self.state, self.chain) = (State::Playing, Chain::starting_at(board));
        self.start = Some((board, context.place, is_announced));
        self.note_board(false, context);
        self.ledger.start_game(&context.layout.figures, &board);
        let mut timely = *context.marks;
        timely.retain(context.layout, |figure| !figure.is_late() && !is_of_game_before(figure));
        self.check_figures(&timely, None, context);
    }

    /// Puts what it has of a game that has a step on the tape.
    pub(super) fn flush(&mut self, tape: &mut Tape) {
        if !self.steps.packed.is_empty() || self.game_on_tape().is_some() {
            self.write(tape);
        }
    }

    fn write(&mut self, tape: &mut Tape) {
        if let Some((board, place, _)) = self.start.take() {
            tape.begin(&board, place);
        }
        tape.columns.append_steps(&mut self.steps);
        tape.add_idle_moves(std::mem::take(&mut self.idle_moves));
    }

    /// `after` is what the log states after the game's last board.
    pub(super) fn end_game(&mut self, after: &Marks, context: &mut Context<'_>) {
        let Some(mut last) = self.chain.last.filter(|_| self.state == State::Playing) else { return };
        let layout = context.layout;
        self.check_words(Directions::ANY, context);
        // The log may name a move for the last board, although no board shows its result.
        let named = layout.direction.as_ref().and_then(|field| match field.timing {
            Timing::Before => self.direction,
            _ => after.direction.filter(|_| field.is_trailing),
        });
        let named =
            named.and_then(Directions::only).filter(|&way| self.slide.is_none() && last.slid(way) != last);
        self.slide = self.slide.take().or(named.map(|way| Box::new((last, way, context.place))));
        let mut trailing = *after;
        trailing.retain(layout, |figure| figure.is_trailing && figure.is_late());
        self.check_figures(&trailing, named.map(|way| last.slide(way)), context);
        self.close_scores(after, is_of_game_before, context);
        match (self.slide.take().map(|slide| *slide), self.start) {
            _ if self.has_failed() => return,
            (Some((.., place)), _) if layout.request.drops_last_slides => {
                context.tape.notes.add(Note::LastSlide, place);
                self.ledger.claims = Default::default();
            }
            (Some((_, direction, _)), _) => {
                self.steps.push(last.shape(), Record { direction, tile: None, millis: None, reward: None });
            }
            (None, Some((_, place, _))) if self.chain.steps == 0 && !layout.is_own => {
                context.tape.notes.add(Note::Stepless, place);
            }
            (None, _) => {}
        }
        self.write(context.tape);
        let claim = |(Figure { name, .. }, value): (&Figure, Value)| {
            Some(Claim { figure: value.figure()?.to_string(), field: name.to_string(), place: context.place })
        };
        let claims = layout.figures.iter().zip(self.ledger.claims).filter_map(claim).collect();
        context.tape.end_with_claims(claims);
        self.state = State::BetweenGames;
    }

    /// Takes a board that cannot be read or does not follow. It fails the game in play. If that is over, or the log
    /// announces another, the board was meant to start the next game, and fails that one.
    pub(super) fn take_damage(&mut self, error: Error, is_announced: bool, context: &mut Context<'_>) {
        let error = error.at(context.place);
        let is_next_game = is_announced || (self.chain.steps > 0 && self.chain.is_over());
        match self.state {
            State::Playing if !is_next_game => self.fail(error, context.tape),
            State::Failed if !is_announced => {}
            _ => {
                self.end_game(&Marks::default(), context);
                context.tape.fail(error);
                (self.state, self.chain) = (State::Failed, Chain::default());
            }
        }
    }

    #[cold]
    fn fail(&mut self, error: Error, tape: &mut Tape) {
        self.write(tape);
        tape.fail_step(error);
        (self.state, self.slide) = (State::Failed, None);
    }
}

/// Whether a figure is a game's final score on a line of its own, which is read with the next game's first board.
fn is_of_game_before(figure: &Figure) -> bool {
    figure.is_trailing && figure.meaning == Meaning::FinalScore
}

/// In our own CSV, whose first figures are the game's number and the move's, move 0 starts a game whatever its board.
fn is_own_start(Context { layout, marks, .. }: &Context<'_>) -> bool {
    layout.is_own && marks.stated[0] != Value::BLANK && marks.stated[1].number() == Some(0)
}

#[cold]
fn break_between(last: Grid, link: Link, next: Grid) -> Error {
    match link {
        Link::Spawn => refusal(ErrorKind::NoChange, "a tile appears, but nothing slides", last, next),
        Link::Step(ways) | Link::Slide(ways) if let Some(way) = ways.first() => {
            let reason = format!("the boards show a slide {way}, but the log has another direction");
            refusal(ErrorKind::Mismatch, &reason, last, next)
        }
        _ => refusal(ErrorKind::Mismatch, "no slide and spawn lead to this board", last, next),
    }
}

#[cold]
fn refusal(kind: ErrorKind, reason: &str, before: Grid, after: Grid) -> Error {
    // With no tiles after it, the reason has to say which board it means.
    let alone = reason.replace("this board", "the board in the log");
    Error::new(kind, format!("{reason}: from {before} to {after}")).on(before).leading_to(after, alone)
}
