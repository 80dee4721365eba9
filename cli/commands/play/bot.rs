//! Someone else's program as the player. It gets a line for each move, and answers with a line.

use std::{
    ffi::OsString,
    io::{self, Write},
    mem,
    time::{Duration, Instant},
};

use tilt2048_engine::{Direction, Grid, LiveGame, Shape};

use crate::{
    child::{Child, MAX_OUTPUT, excerpt},
    output::{console::Console, games::in_rows, page::escaped},
};

/// Why a bot lost its game.
pub(super) struct Forfeit {
    /// `no_change`, `syntax`, `timeout` or `crash`.
    pub(super) kind: &'static str,
    pub(super) message: String,
}

pub(super) struct Bot<'a> {
    words: &'a [OsString],
    /// What stands before each line of its own that is shown.
    label: &'a str,
    timeout: Duration,
    /// `None` after a forfeit, until the next game.
    child: Option<Child>,
    /// Whether the bot has ever answered, in any game.
    has_answered: bool,
    /// The bytes of stdout and of stderr that have been taken since the bot was last asked.
    printed: [usize; 2],
    /// Whether it has not been asked since it was started. Its first answer waits for the start, and so is not timed.
    is_fresh: bool,
    timed_moves: u64,
    thinking: Duration,
}

impl<'a> Bot<'a> {
    /// `words` holds the program's name and its arguments. `timeout` is for each move.
    pub(super) fn start(words: &'a [OsString], label: &'a str, timeout: Duration) -> io::Result<Self> {
        Ok(Self {
            words,
            label,
            timeout,
            child: Some(Child::start(words)?),
            has_answered: false,
            printed: [0; 2],
            is_fresh: true,
            timed_moves: 0,
            thinking: Duration::ZERO,
        })
    }

    /// The mean time from a question to its answer, if any has been timed.
    pub(super) fn pace(&self) -> Option<Duration> {
        (self.timed_moves > 0).then(|| self.thinking.div_f64(self.timed_moves as f64))
    }

    /// Plays a game until it is over or the bot forfeits it. It fails only if the bot cannot be run.
    pub(super) fn play(&mut self, game: &mut LiveGame, console: &mut Console) -> io::Result<Option<Forfeit>> {
        self.is_fresh |= self.child.is_none();
        let mut child = self.child.take().map_or_else(|| Child::start(self.words), Ok)?;
        let mut question = Vec::new();
        while let board = game.board()
            && !board.is_over()
        {
            question.clear();
            if board.shape() == Shape::CLASSIC {
                write!(question, "{board}")?;
            } else {
                question.extend(in_rows(&board, " / ").bytes());
            }
            board.legal_directions().try_for_each(|direction| write!(question, " {direction}"))?;
            question.push(b'\n');
            let forfeit = match self.ask(&question, &mut child, console)? {
                Ok(direction) if game.play(direction).is_some() => continue,
                Ok(direction) => idle(direction, &board),
                Err(forfeit) => forfeit,
            };
            self.pass_on_rest(&mut child, console);
            return Ok(Some(forfeit));
        }
        self.child = Some(child);
        Ok(None)
    }

    /// Closes the bot's stdin, and gives it the time of one move to end by itself.
    pub(super) fn finish(&mut self, console: &mut Console) -> io::Result<()> {
        let Some(mut child) = self.child.take() else { return Ok(()) };
        child.end_input();
        // With no question left, an answer means nothing, and any forfeit only ends the wait.
        let deadline = Instant::now() + self.timeout;
        while self.answer_by(deadline, &mut child, console)?.is_ok() && Instant::now() < deadline {}
        self.pass_on_rest(&mut child, console);
        Ok(())
    }

    fn ask(
        &mut self,
        question: &[u8],
        child: &mut Child,
        console: &mut Console,
    ) -> io::Result<Result<Direction, Forfeit>> {
        self.printed = [0; 2];
        let asked = Instant::now();
        child.send(question);
        let answer = self.answer_by(asked + self.timeout, child, console)?;
        if !mem::take(&mut self.is_fresh) && answer.is_ok() {
            self.timed_moves += 1;
            self.thinking += asked.elapsed();
        }
        Ok(answer)
    }

    fn answer_by(
        &mut self,
        deadline: Instant,
        child: &mut Child,
        console: &mut Console,
    ) -> io::Result<Result<Direction, Forfeit>> {
        let mut is_late = false;
        loop {
            while let Some(line) = take_line(&mut child.output.stderr) {
                self.pass_on(STDERR, &line, console);
            }
            while let Some(line) = take_line(&mut child.output.stdout) {
                if let Some(answer) = read_answer(&line) {
                    self.has_answered = true;
                    return Ok(answer);
                }
                self.pass_on(STDOUT, &line, console);
            }
            if self.printed[STDOUT] + child.output.stdout.len() >= MAX_OUTPUT {
                return Ok(Err(self.silence(&format!("printed {} KiB with no answer", MAX_OUTPUT >> 10))));
            }
            if is_late {
                return Ok(Err(
                    self.silence(&format!("gave no answer within {} s", self.timeout.as_secs_f64()))
                ));
            }
            if let Some(status) = child.listen(deadline)? {
                return Ok(Err(Forfeit { kind: "crash", message: format!("the bot ended ({status})") }));
            }
            is_late = Instant::now() >= deadline;
        }
    }

    fn silence(&self, what: &str) -> Forfeit {
        let advice = "; it must print a line that holds only a direction, and flush its output after each";
        Forfeit {
            kind: "timeout",
            message: format!("the bot {what}{}", if self.has_answered { "" } else { advice }),
        }
    }

    /// Shows a line that is no answer, unless its stream has said too much for one move.
    fn pass_on(&mut self, stream: usize, line: &str, console: &mut Console) {
        let before = self.printed[stream];
        self.printed[stream] += line.len();
        if self.printed[stream] <= MAX_OUTPUT {
            console.remark(format_args!("{}: {}", self.label, escaped(line.trim_end())));
        } else if before <= MAX_OUTPUT {
            console.remark(format_args!(
                "{} printed too much for this move, so the rest is left out",
                self.label
            ));
        }
        console.flush();
    }

    /// Shows what a bot that is about to be killed has left unread.
    fn pass_on_rest(&mut self, child: &mut Child, console: &mut Console) {
        let output = mem::take(&mut child.output);
        for (stream, text) in [(STDOUT, output.stdout), (STDERR, output.stderr)] {
            String::from_utf8_lossy(&text)
                .split_inclusive('\n')
                .for_each(|line| self.pass_on(stream, line, console));
        }
    }
}

/// The indexes of the two streams in [`Bot::printed`].
const STDOUT: usize = 0;
const STDERR: usize = 1;

/// Removes the first line with its end, or the whole text if it has grown too long for a line.
fn take_line(text: &mut Vec<u8>) -> Option<String> {
    let end = text.iter().position(|&byte| byte == b'\n').map(|end| end + 1);
    let end = end.or((text.len() > MAX_OUTPUT).then_some(text.len()))?;
    Some(String::from_utf8_lossy(text.drain(..end).as_slice()).into())
}

/// `None` if the line is not meant as an answer.
fn read_answer(line: &str) -> Option<Result<Direction, Forfeit>> {
    let word = line.trim_start_matches('\u{feff}').trim();
    if word.parse().is_ok_and(f64::is_finite) {
        let message = format!(
            "the bot answered `{}`; programs number the directions differently, so a word is needed, such as `left`",
            excerpt(word)
        );
        return Some(Err(Forfeit { kind: "syntax", message }));
    }
    word.parse().ok().map(Ok)
}

fn idle(direction: Direction, board: &Grid) -> Forfeit {
    Forfeit {
        kind: "no_change",
        message: format!("the bot chose {direction}, which changes nothing on {board}"),
    }
}
