//! Each line of a recording has its own character set.

use tilt2048_engine::{Backend, Error, Format, Game, Input, Replayer};

use crate::{formats::legal_game, game, recordings};

const CODE_PAGE_850: &str = "ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜø£Ø×ƒá";

type Encoder = fn(&str) -> Vec<u8>;

const UTF_8: Encoder = |text| text.into();
const WINDOWS_1252: Encoder = |text| text.chars().map(|c| if c == 'ƒ' { 0x83 } else { c as u8 }).collect();
const IN_CODE_PAGE: Encoder = |text| {
    let byte =
        |c| CODE_PAGE_850.chars().position(|wide| wide == c).map_or(c as u8, |index| 0x80 + index as u8);
    text.chars().map(byte).collect()
};
const THROUGH_GBK: Encoder = |text| encoding_rs::GBK.decode(text.as_bytes()).0.as_bytes().into();

/// The same on every back end.
fn parse(bytes: &[u8]) -> Vec<Result<Game, Error>> {
    let parse = |backend| Replayer::new().backend(backend).parse(Input::reader("", bytes)).unwrap();
    let games = parse(Backend::PLAIN);
    Backend::available().into_iter().for_each(|backend| assert_eq!(parse(backend), games, "{backend}"));
    games
}

#[test]
fn no_line_has_a_say_in_how_another_is_read() {
    let game = game(4, 60);
    for (line, encoders) in [
        (recordings::verse_old(&game), &[UTF_8, WINDOWS_1252, IN_CODE_PAGE, THROUGH_GBK][..]),
        (game.to_text(Format::Verse).unwrap(), &[UTF_8, WINDOWS_1252]),
    ] {
        for encode in encoders {
            let comment = encode(&format!("# {}\n", "déjà vu ".repeat(100)));
            let text = [comment, encoders.iter().flat_map(|encode| encode(&line)).collect()].concat();
            assert_eq!(parse(&text), vec![Ok(game.clone()); encoders.len()]);
        }
    }
}

#[test]
fn every_character_alone_is_read_in_every_set() {
    for wide in CODE_PAGE_850.chars() {
        let line = format!("replay_ '{wide}");
        for (index, encode) in [UTF_8, WINDOWS_1252, IN_CODE_PAGE, THROUGH_GBK].into_iter().enumerate() {
            let meant = if index == 1 { line.replace('ƒ', "â") } else { line.clone() };
            assert_eq!(parse(&encode(&line)), [Ok(meant.parse().unwrap())], "{line}");
        }
    }
}

#[test]
fn a_line_is_utf_8_only_if_all_that_is_tested_is() {
    // In single bytes, `Ç£` and `Ã¤` are also UTF-8.
    for line in
        ["replay_ 'Ç£|è", "replay_ 'ƒƒƒƒ|è", "5x5-1_00000g00Ã¤02¾00", "5x5-1_¾00¾0g¾0Ã", "8x8-1_¾ø0¾øÃ¾øÃ¾ø0"]
    {
        for encode in [UTF_8, WINDOWS_1252] {
            assert_eq!(parse(&encode(line)), [Ok(line.parse().unwrap())], "{line}");
        }
    }
}

#[test]
fn a_line_of_latin_1_that_is_utf_8_by_chance_is_still_read() {
    // Each last record has a time and a cell whose digits are one character of UTF-8.
    for steps in ["Ã¤2", "Ä¾2", "002ä¤¾", "002Â¤2Ã¾2"] {
        for end in ["", "\n", " \r\n"] {
            let bytes = WINDOWS_1252(&format!("8x8-1_00000g{steps}{end}"));
            assert!(str::from_utf8(&bytes).is_ok());
            assert_eq!(parse(&bytes), parse(&UTF_8(&format!("8x8-1_00000g{steps}"))), "{steps}");
        }
    }
    assert_eq!(parse(&WINDOWS_1252("5x5-1_00000gÃ¤02")), [Ok("5x5-1_00000gä02".parse().unwrap())]);
}

#[test]
fn a_character_may_straddle_the_end_of_the_tested_bytes() {
    for length in 500..520 {
        let line = format!("replay_ 'è{}üü", "|".repeat(length));
        let expected = parse(&IN_CODE_PAGE(&line));
        assert!(expected[0].is_ok());
        for encode in [UTF_8, WINDOWS_1252, THROUGH_GBK] {
            assert_eq!(parse(&encode(&line)), expected, "{length}");
        }
    }
}

#[test]
fn the_set_is_told_however_late_ascii_ends() {
    for length in (0..70).chain(2020..2070).chain([5000]) {
        for line in [
            format!("replay_ '{}èü|", "|".repeat(length)),
            format!("4x4-1_00003g{}¾ú0", "00R".repeat(length)),
        ] {
            let expected = vec![Ok(line.parse().unwrap()); 2];
            assert_eq!(parse(&[UTF_8(&line), WINDOWS_1252(&line)].join(&b'\n')), expected);
        }
    }
}

#[test]
fn a_damaged_byte_fails_its_line_and_is_placed_once_the_set_is_known() {
    let small = game(5, 500);
    let large = legal_game(8, 8, &(0..120).map(|turn| turn * 1237 % 4096).collect::<Vec<_>>());
    let timed = small.to_timed_text(Format::Verse, (0..).map(|turn| turn * 37).map(Some)).unwrap();
    let old = recordings::verse_old(&small);
    let verse = large.to_text(Format::Verse).unwrap();
    // No damage here is a character in the line's own set, and most are in another.
    for (line, encode, damages) in [
        (&old, UTF_8, &[0xe9, 0x8c, 0xff][..]),
        (&old, THROUGH_GBK, &[0xff]),
        (&old, WINDOWS_1252, &[0x87, 0xc3]),
        (&old, IN_CODE_PAGE, &[0xe9, 0xc3]),
        (&verse, UTF_8, &[0xff, b'!']),
        (&timed, UTF_8, &[0xff, b'!']),
        (&verse, WINDOWS_1252, &[0x87, b'!']),
    ] {
        let line = line.trim_end_matches('\n');
        let header = line.find('_').unwrap();
        let mut cases = encode(line);
        let mut columns = Vec::new();
        for ((start, character), column) in line.char_indices().zip(1..).skip(header + 1).step_by(7) {
            let first = encode(&line[..start]).len();
            // Damage among the tested bytes hides UTF-8. Any other set is told by the first bytes past ASCII.
            let is_set_known = match str::from_utf8(&encode(line)) {
                Ok(_) => encode(line[..start].trim_start_matches(|c: char| c.is_ascii())).len() >= 512,
                Err(_) => {
                    line[..start].chars().filter(|&c| !c.is_ascii() && c != 'ƒ' && c != 'â').count() >= 2
                }
            };
            for offset in first..first + encode(&character.to_string()).len() {
                for &damage in damages {
                    let mut bytes = encode(line);
                    bytes[offset] = damage;
                    cases.extend([b'\n'].into_iter().chain(bytes));
                    columns.push(is_set_known.then_some(column));
                }
            }
        }
        let games = parse(&cases);
        assert_eq!(games.len(), 1 + columns.len(), "{line}");
        for ((game, column), number) in games[1..].iter().zip(&columns).zip(2..) {
            let place = game.as_ref().unwrap_err().place().unwrap();
            assert_eq!((place.line, place.column), (number, column.unwrap_or(place.column)), "{line}");
        }
        assert!(columns.iter().any(Option::is_some), "{line}");
    }
}
