//! Takes over the terminal, turns its keys into inputs, and gives it back.

use std::{
    io::{self, BufWriter, IsTerminal, Write},
    panic,
    sync::{
        atomic::{AtomicBool, Ordering},
        mpsc::Sender,
    },
    thread,
};

use crossterm::{
    cursor::{Hide, MoveTo, Show},
    event::{self, Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers},
    execute, queue,
    style::Print,
    terminal::{
        self, Clear, ClearType, DisableLineWrap, EnableLineWrap, EnterAlternateScreen, LeaveAlternateScreen,
    },
};
use tilt2048_engine::{Direction, Grid};

use super::{Ending, sitting::Advice};

/// The columns and rows that are assumed of a terminal that does not tell.
const USUAL_SIZE: (u16, u16) = (80, 24);

/// A frame of up to this size is written at once, so that it does not flicker.
const FRAME_BYTES: usize = 1 << 16;

static IS_TAKEN: AtomicBool = AtomicBool::new(false);

/// Anything that the game has to act on.
pub(super) enum Input {
    Slide(Direction),
    Undo,
    AskHint,
    Advice(Grid, Advice),
    Resize,
    End(io::Result<Ending>),
}

/// The terminal in raw mode, on a screen of its own. Dropping it restores what was there, and so does any panic.
pub(super) struct Terminal(());

impl Terminal {
    /// Whether stdin and stdout are a terminal. One that has been closed no longer counts.
    pub(super) fn is_there() -> bool {
        io::stdin().is_terminal() && io::stdout().is_terminal()
    }

    pub(super) fn take(inputs: Sender<Input>) -> io::Result<Self> {
        let (report, on_panic) = (panic::take_hook(), inputs.clone());
        panic::set_hook(Box::new(move |panic| {
            // The message would vanish with the game's screen.
            restore();
            report(panic);
            _ = on_panic.send(Input::End(Ok(Ending::Panic)));
        }));
        terminal::enable_raw_mode()?;
        IS_TAKEN.store(true, Ordering::SeqCst);
        let taken = Self(());
        execute!(io::stdout(), EnterAlternateScreen, DisableLineWrap, Hide)?;
        // Reading can wait for ever, on half of a key's bytes or on a closed terminal, so it has a thread to itself.
        thread::Builder::new().spawn(move || read_keys(&inputs))?;
        Ok(taken)
    }

    /// The number of columns and of rows.
    pub(super) fn size(&self) -> (usize, usize) {
        let size = terminal::size().ok().filter(|&(columns, rows)| columns > 0 && rows > 0);
        let (columns, rows) = size.unwrap_or(USUAL_SIZE);
        (columns.into(), rows.into())
    }

    /// Replaces what is on the screen. There must be no more lines than rows.
    pub(super) fn draw(&self, lines: &[String]) -> io::Result<()> {
        let mut out = BufWriter::with_capacity(FRAME_BYTES, io::stdout().lock());
        // Another thread's panic may have given the terminal back, and its message must stay.
        if !IS_TAKEN.load(Ordering::SeqCst) {
            return Ok(());
        }
        for (row, line) in (0..).zip(lines) {
            queue!(out, MoveTo(0, row), Clear(ClearType::UntilNewLine), Print(line))?;
        }
        out.flush()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        restore();
    }
}

fn restore() {
    // The lock keeps this from cutting into a frame.
    let mut out = io::stdout().lock();
    if IS_TAKEN.swap(false, Ordering::SeqCst) {
        // These fail only if the terminal is gone.
        _ = execute!(out, Show, EnableLineWrap, LeaveAlternateScreen);
        _ = terminal::disable_raw_mode();
    }
}

fn read_keys(inputs: &Sender<Input>) {
    loop {
        let input = match event::read() {
            Ok(event) => meaning(event),
            Err(error) => Some(Input::End(Err(error))),
        };
        // What is typed after the end is for the shell.
        let is_last = matches!(input, Some(Input::End(_)));
        if input.is_some_and(|input| inputs.send(input).is_err()) || is_last {
            return;
        }
    }
}

fn meaning(event: Event) -> Option<Input> {
    if let Event::Resize(..) = event {
        return Some(Input::Resize);
    }
    let KeyEvent { code, modifiers, .. } =
        event.as_key_event().filter(|key| key.kind != KeyEventKind::Release)?;
    let letter = code.as_char().map(|letter| letter.to_ascii_lowercase());
    Some(match (code, letter) {
        // In raw mode it is only a key, and sends no signal.
        (_, Some('c')) if modifiers == KeyModifiers::CONTROL => Input::End(Ok(Ending::CtrlC)),
        _ if !KeyModifiers::SHIFT.contains(modifiers) => return None,
        (KeyCode::Up, _) | (_, Some('w')) => Input::Slide(Direction::Up),
        (KeyCode::Left, _) | (_, Some('a')) => Input::Slide(Direction::Left),
        (KeyCode::Down, _) | (_, Some('s')) => Input::Slide(Direction::Down),
        (KeyCode::Right, _) | (_, Some('d')) => Input::Slide(Direction::Right),
        (_, Some('h')) => Input::AskHint,
        (_, Some('u')) => Input::Undo,
        (_, Some('q')) => Input::End(Ok(Ending::Quit)),
        _ => return None,
    })
}
