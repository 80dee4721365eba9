//! Whole numbers as spreadsheets show them: `12008`, `12,008`, `12.008`, `12 008`, `12008.0` or `12.008,00`.

/// What may stand between groups of digits.
const GROUP_MARKS: [char; 8] = [',', '.', '\'', '’', ' ', '\u{a0}', '\u{202f}', '\u{2009}'];

const NOT_WHOLE: &str = "is not a whole number in digits, such as 12008";

/// Parses a cell as a whole number. The error completes a sentence about the cell. `separator` is the one between the
/// sheet's cells.
pub(super) fn whole_number(cell: &str, separator: u8) -> Result<u64, &'static str> {
    let with_zero_fraction = cell.rsplit_once(['.', ',']).and_then(|(whole, fraction)| {
        let mark = cell[whole.len()..].chars().next()?;
        let is_zero = fraction.bytes().all(|digit| digit == b'0');
        (is_zero && !whole.contains(mark)).then(|| integer(whole))?
    });
    // Sheets have semicolons where the comma is the decimal mark, and there the point parts thousands.
    let usual_group_mark = if separator == b';' { '.' } else { ',' };
    match (integer(cell), with_zero_fraction) {
        (Some(_), Some(_)) if !cell.contains(usual_group_mark) => {
            Err("may have thousands or decimals after its mark; write it in plain digits")
        }
        (grouped, with_zero_fraction) => grouped.or(with_zero_fraction).ok_or(NOT_WHOLE),
    }
}

/// Digits, perhaps in groups of three with one kind of mark between them. In India, all but the last have two.
fn integer(text: &str) -> Option<u64> {
    let Some(mark) = text.chars().find(|c| GROUP_MARKS.contains(c)) else { return text.parse().ok() };
    let groups: Vec<&str> = text.split(mark).collect();
    let [first, middle @ .., last] = &groups[..] else { return None };
    let is_grouped = (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && middle.iter().all(|group| (2..=3).contains(&group.len()))
        && last.len() == 3;
    groups.concat().parse().ok().filter(|_| is_grouped)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_usual_spelling_is_read() {
        for separator in *b",;\t" {
            for cell in [
                "12008",
                "12,008",
                "12.008",
                "12 008",
                "12\u{202f}008",
                "12'008",
                "12008.0",
                "12008,000",
                "12,008.00",
                "12.008,00",
            ] {
                assert_eq!(whole_number(cell, separator), Ok(12008), "{cell}");
            }
            for cell in ["1,200,000", "1.200.000", "12,00,000", "1 200 000,0"] {
                assert_eq!(whole_number(cell, separator), Ok(1_200_000), "{cell}");
            }
        }
    }

    #[test]
    fn three_zeros_are_thousands_only_after_the_usual_mark() {
        assert_eq!([whole_number("12,000", b','), whole_number("12.000", b';')], [Ok(12000); 2]);
        for read in [whole_number("12.000", b','), whole_number("12,000", b';')] {
            assert!(read.unwrap_err().contains("thousands or decimals"));
        }
    }

    #[test]
    fn nothing_else_is_a_number() {
        for cell in
            ["12008.5", "1.2E+06", "-4", "12,08", "0,512", "1,200.000.0", "12k", ".", "99999999999999999999"]
        {
            assert_eq!(whole_number(cell, b','), Err(NOT_WHOLE), "{cell}");
        }
    }
}
