//! When a terminal gets colour.
#![cfg(target_os = "linux")]

use crate::terminal::Terminal;

/// Whether a verdict on stdout, and an error on stderr, come in colour on a terminal.
fn has_colour(variables: &[(&str, &str)]) -> [bool; 2] {
    ["engine/examples/logs/ann.txt", "missing"].map(|path| {
        let mut terminal = Terminal::run(".", &["verify", path], variables);
        terminal.finish();
        let shown = String::from_utf8(terminal.written).unwrap();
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
