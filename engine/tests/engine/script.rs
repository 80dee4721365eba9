//! The forms that a script may take, and what is said of a bad one.

use tilt2048_engine::{ErrorKind, Event, Replayer};

use crate::{BOARD, RESULT, STEPS, replay, sample};

/// Each game's board, or the place of its error.
fn summary(text: impl AsRef<[u8]>) -> Vec<String> {
    let games = replay(text).into_iter();
    games
        .map(|game| {
            game.map_or_else(|error| error.place().unwrap().to_string(), |good| good.board.to_string())
        })
        .collect()
}

#[test]
fn ordinary_forms_read_as_the_clean_file() {
    let clean = sample();
    let full_width =
        |c: char| if c.is_ascii_graphic() { char::from_u32(c as u32 + 0xfee0).unwrap() } else { c };
    let mut forms = vec![
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace('\n', " # w 1 2, é\n\n \n"),
        clean.replace('\n', "#\n"),
        clean.to_uppercase(),
        format!("\u{feff}{clean}"),
        format!("[{}]\n{STEPS}\n", BOARD.replace(' ', ",")),
        format!("{BOARD} Right 05 002 DOWN 4 4 left 8 4 uP 9 2\n"),
        format!("{BOARD}\nd5 2 S4,4\nleft08 4\nｗ９ 2\n"),
        clean.replace(' ', ",").chars().map(full_width).collect(),
    ];
    forms.extend(
        ["\t", ", ", ";", "][", "\u{a0}", "\u{202f}", "\u{3000}", "\n", "\r\n"]
            .map(|gap| clean.replace(' ', gap)),
    );
    for form in forms {
        assert_eq!(summary(form.trim_end()), [RESULT], "{form:?}");
        assert_eq!(summary(form.repeat(20)), [RESULT; 20], "{form:?}");
    }
}

#[test]
fn titles_are_skipped_with_one_warning() {
    let text = format!("\n2048 replay, game 1\n2026-01-31 4x4 down 1 2 3\n{}", sample());
    let mut warnings = Vec::new();
    for report in crate::reports(Replayer::new(), &text) {
        if let Event::Warning { message, place, .. } = report.event {
            warnings.push(format!("{place}: {message}"));
        }
    }
    assert_eq!(warnings, ["2:1: skipped 2 title lines"]);
    assert_eq!(summary(&text), [RESULT]);
    assert_eq!(summary(format!("replay: my best\n{}", sample())), [RESULT]);
}

#[test]
fn what_is_no_title_is_an_error() {
    assert_eq!(summary(format!("game 2 4 8 16\n{}", sample())), ["1:1", RESULT]);
    assert_eq!(summary(format!("w 1 2\n{}", sample())), ["1:1", RESULT]);
    assert_eq!(summary(format!("title {}\n{}", "=".repeat(65), sample())), ["1:7", RESULT]);
    assert_eq!(summary(format!("{0}Game 2 4\n{0}", sample())), ["3:1", RESULT]);
}

#[test]
fn a_line_that_may_be_steps_fails_its_game_and_no_other() {
    let lines = "w92|up92|w-9-2|w:9:2|W(9,2)|(w,9,2)|4. w 9 2|4 2 w9 2|w9/2|w 9 two|l9 2|e9 2|←9 2|Move: w:9:2|ｗ：９\
        |then s44 a84|dir=s cell=4 v=4|('w', 9)";
    for line in lines.split('|') {
        let games = summary(format!("{0}{line}\n{0}", sample()));
        assert!(games.len() == 2 && games[0].starts_with("3:") && games[1] == RESULT, "{line}: {games:?}");
        assert!(replay(format!("{}{line}", sample()))[0].is_err(), "{line}");
    }
    for heading in [
        "Game 2",
        "Score: 84",
        "Día 2",
        "Game 3/4",
        "2nd game",
        "done # w 9 2",
        "Won: a 2048",
        "Ann's 2nd game",
    ] {
        assert_eq!(summary(format!("{0}{heading}\n{0}", sample())), [RESULT; 2], "{heading}");
    }
}

#[test]
fn an_error_says_what_was_found_and_what_was_expected() {
    let long_number = format!("a {}5 2", "0".repeat(64));
    for (step, column, words) in [
        ("x 5 2", 25, "found `x`, expected a direction"),
        ("l 5 2", 25, "d would be ambiguous"),
        ("Ｒ 5 2", 25, "d would be ambiguous"),
        ("upright 5 2", 25, "found `upright`"),
        ("\0\0\0\0a 5 2", 25, r"found `\0\0\0\0a`"),
        ("\u{1b}[2J", 25, r"found `\u{1b}`"),
        ("4", 25, "found `4`, expected a direction"),
        ("a\u{3000}0 2", 27, "found `0`, expected a cell"),
        ("a 17 2", 27, "found `17`"),
        ("a -1 2", 27, "found `-1`"),
        ("a 4294967301 2", 27, "found `4294967301`"),
        ("a 18446744073709551621 2", 27, "found `18446744073709551621`"),
        (&long_number, 27, "more than 64 bytes"),
        ("a 5 8", 29, "found `8`, expected a spawn value"),
        ("a 5 2.0", 29, "found `2.0`"),
        ("a 5", 29, "found `d`, expected a spawn value"),
    ] {
        let text = format!("{0}{BOARD}\n{STEPS} {step} {STEPS}\n{0}", sample());
        assert_eq!(summary(&text), [RESULT, &format!("4:{column}"), RESULT], "{step}");
        let error = replay(&text).remove(1).unwrap_err();
        assert_eq!((error.kind(), error.move_number()), (ErrorKind::Syntax, Some(5)));
        assert!(error.message().contains(words), "{error}");
    }
}

#[test]
fn a_bad_board_costs_only_its_own_game() {
    for (first, place) in
        [("", "4:1"), ("0 0", "3:35"), ("1", "3:1"), ("3", "3:1"), ("-2", "3:1"), ("2147483648", "3:1")]
    {
        let text = format!("{0}{first}{1}\n{STEPS}\n{0}", sample(), &BOARD[1..]);
        assert_eq!(summary(text), [RESULT, place, RESULT], "{first}");
    }
}

#[test]
fn a_game_cut_short_does_not_eat_the_next_board() {
    let next = "2 2 0 0 0 0 0 0 0 0 0 0 0 0 0 0";
    for cut in ["0 0 0", &format!("{BOARD} {STEPS} a"), &format!("{BOARD} {STEPS} a 5")] {
        let games = summary(format!("{cut}\n{next}\n{}", sample().repeat(9)));
        assert_eq!(games[1..3], [next, RESULT], "{cut}");
    }
}

#[test]
fn reading_does_not_resume_inside_the_failed_game() {
    let tall = sample().replace(' ', "\n");
    assert_eq!(summary(format!("{BOARD}\nx\n4\n2\n{tall}")), ["2:1", RESULT]);
    let rows = "2 0 0 0\n0 4 0 0\n0 0 8 0\n0 0 0 16\n";
    let board = "2 0 0 0 0 4 0 0 0 0 8 0 0 0 0 16";
    assert_eq!(summary(rows.replacen('2', "3", 1) + rows + rows), ["1:1", board, board]);
}

#[test]
fn an_input_with_no_good_game_has_one_error() {
    let prose = "Nothing to see here.\n1 2 3 4 5\n".repeat(100);
    for text in ["", "\n\n", "# only this", "A title", STEPS, &BOARD[..9], &sample()[..54], &prose] {
        let games = replay(text);
        assert!(
            matches!(&games[..], [Err(error)] if matches!(error.kind(), ErrorKind::Syntax | ErrorKind::NoGame)),
            "{text:?}: {games:?}"
        );
    }
    assert!(replay("\nA title")[0].as_ref().unwrap_err().to_string().starts_with("1:1: found no board"));
    assert!(
        replay(prose)[0]
            .as_ref()
            .unwrap_err()
            .message()
            .ends_with("script, verse, verse-old, tcg and boards")
    );
}
