//! The small parsers: whatever they accept, they read back from its own text.
#![no_main]

use std::{
    fmt::{Debug, Display},
    str::FromStr,
};

use tilt2048_engine::{Backend, Board, Format, Grid, Mask};

fn round_trip<T: FromStr + Display + Debug + PartialEq>(text: &str) {
    if let Ok(value) = text.parse::<T>() {
        assert_eq!(value.to_string().parse().ok(), Some(value));
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    round_trip::<Mask>(text);
    round_trip::<Board>(text);
    // A grid's one line of tiles does not give its shape, but its drawing does.
    if let Ok(grid) = text.parse::<Grid>() {
        assert_eq!(format!("{grid:#}").parse(), Ok(grid));
    }
    round_trip::<Format>(text);
    round_trip::<Backend>(text);
});
