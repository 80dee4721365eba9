//! A pseudo-terminal, with the program running in it.
#![cfg(target_os = "linux")]

use std::{
    fs::File,
    io::{Read, Write},
    os::fd::OwnedFd,
    path::Path,
    process::{Child, Command, ExitStatus},
};

use rustix::{
    event::{PollFd, PollFlags, Timespec, poll},
    process::{Pid, Signal, kill_process},
    pty::{OpenptFlags, ioctl_tiocgptpeer, openpt, unlockpt},
    termios::{Winsize, tcgetattr, tcsetwinsize},
};

/// A test fails, and does not hang, if the program is silent for so long.
const PATIENCE: Timespec = Timespec { tv_sec: 120, tv_nsec: 0 };

pub(crate) struct Terminal {
    /// The person's side.
    keyboard: File,
    child: Child,
    settings: String,
    /// All that the program has written, and the screen that it makes.
    pub(crate) written: Vec<u8>,
    pub(crate) emulator: vt100::Parser,
}

impl Terminal {
    pub(crate) fn run(folder: impl AsRef<Path>, arguments: &[&str], variables: &[(&str, &str)]) -> Self {
        let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
        let keyboard = openpt(flags).unwrap();
        unlockpt(&keyboard).unwrap();
        set_size(&keyboard, 24, 80);
        let terminal: OwnedFd = ioctl_tiocgptpeer(&keyboard, flags).unwrap();
        let settings = format!("{:?}", tcgetattr(&keyboard).unwrap());
        // In a session of its own, the program has this terminal as its own, and not the one that runs the tests.
        let child = Command::new("setsid")
            .args(["-c", env!("CARGO_BIN_EXE_tilt2048")])
            .args(arguments)
            .current_dir(folder)
            .env_clear()
            .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
            .env("TERM", "xterm")
            .envs(variables.iter().copied())
            .stdin(terminal.try_clone().unwrap())
            .stdout(terminal.try_clone().unwrap())
            .stderr(terminal)
            .spawn()
            .unwrap();
        Self {
            keyboard: keyboard.into(),
            child,
            settings,
            written: Vec::new(),
            emulator: vt100::Parser::new(24, 80, 0),
        }
    }

    pub(crate) fn screen(&self) -> String {
        self.emulator.screen().contents()
    }

    /// Reads what comes next, and says whether anything did. The end of a terminal's text is an error.
    fn read(&mut self) -> bool {
        let ready = poll(&mut [PollFd::new(&self.keyboard, PollFlags::IN)], Some(&PATIENCE)).unwrap();
        assert_eq!(ready, 1, "nothing more came after:\n{}", self.screen());
        let mut block = [0; 1 << 16];
        let length = self.keyboard.read(&mut block).unwrap_or(0);
        self.written.extend(&block[..length]);
        self.emulator.process(&block[..length]);
        length > 0
    }

    pub(crate) fn wait_for(&mut self, text: &str) -> &mut Self {
        while !self.screen().contains(text) {
            assert!(self.read(), "it ended without `{text}`:\n{}", self.screen());
        }
        self
    }

    pub(crate) fn press(&mut self, keys: &str) -> &mut Self {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }

    pub(crate) fn resize(&mut self, rows: u16, columns: u16) -> &mut Self {
        self.emulator.screen_mut().set_size(rows, columns);
        set_size(&self.keyboard, rows, columns);
        self
    }

    pub(crate) fn signal(&mut self, signal: Signal) -> &mut Self {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
        self
    }

    /// Waits for the program's end, and checks that it has left the terminal as it was.
    pub(crate) fn finish(&mut self) -> ExitStatus {
        while self.read() {}
        let screen = self.emulator.screen();
        assert!(!screen.alternate_screen() && !screen.hide_cursor());
        assert_eq!(format!("{:?}", tcgetattr(&self.keyboard).unwrap()), self.settings);
        self.child.wait().unwrap()
    }

    /// Closes the window, and waits for the program's end.
    pub(crate) fn close(mut self) -> ExitStatus {
        drop(self.keyboard);
        self.child.wait().unwrap()
    }
}

fn set_size(terminal: impl std::os::fd::AsFd, rows: u16, columns: u16) {
    tcsetwinsize(terminal, Winsize { ws_row: rows, ws_col: columns, ws_xpixel: 0, ws_ypixel: 0 }).unwrap();
}
