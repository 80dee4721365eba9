//! When a terminal gets colour.
#![cfg(target_os = "linux")]

use std::{fs::File, io::Read, process::Command};

use rustix::pty::{OpenptFlags, ioctl_tiocgptpeer, openpt, unlockpt};

/// Whether a verdict on stdout, and an error on stderr, come in colour on a terminal.
fn has_colour(variables: &[(&str, &str)]) -> [bool; 2] {
    ["engine/examples/logs/ann.txt", "missing"].map(|path| {
        let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
        let screen = openpt(flags).unwrap();
        unlockpt(&screen).unwrap();
        let terminal = ioctl_tiocgptpeer(&screen, flags).unwrap();
        Command::new(env!("CARGO_BIN_EXE_tilt2048"))
            .args(["verify", path])
            .env_clear()
            .env("TERM", "xterm")
            .envs(variables.iter().copied())
            .stdout(terminal.try_clone().unwrap())
            .stderr(terminal)
            .status()
            .unwrap();
        let mut shown = String::new();
        // The end of a terminal's text is an error.
        File::from(screen).read_to_string(&mut shown).unwrap_err();
        assert!(shown.contains(path), "{shown}");
        shown.contains("\x1b[3")
    })
}

#[test]
fn the_usual_variables_turn_colour_off() {
    assert_eq!(has_colour(&[]), [true; 2]);
    for variable in [("TERM", "dumb"), ("CLICOLOR", "0"), ("NO_COLOR", "1")] {
        assert_eq!(has_colour(&[variable]), [false; 2], "{variable:?}");
    }
}
