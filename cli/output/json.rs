//! JSON lines.

use std::io::{self, Write};

use serde::{Serialize, Serializer};

use super::page::{Page, escaped};

pub(crate) fn print(page: &mut Page, record: &impl Serialize) {
    let out = &mut page.out;
    let serializer = &mut serde_json::Serializer::with_formatter(&mut *out, TerminalSafe);
    record.serialize(serializer).expect("a record has only text for keys, and a Vec takes any bytes");
    out.push(b'\n');
}

/// Compact JSON that also escapes the control characters past ASCII.
struct TerminalSafe;

impl serde_json::ser::Formatter for TerminalSafe {
    #[inline]
    fn write_string_fragment<W: ?Sized + Write>(&mut self, out: &mut W, text: &str) -> io::Result<()> {
        if text.bytes().all(|byte| byte < 0x7f) {
            return out.write_all(text.as_bytes());
        }
        text.chars().try_for_each(|c| {
            let is_unsafe = escaped(c.encode_utf8(&mut [0; 4])).len() != c.len_utf8();
            if is_unsafe { write!(out, "\\u{:04x}", c as u32) } else { write!(out, "{c}") }
        })
    }
}

/// Pairs that become a JSON object in this order.
pub(crate) struct Object<K, V>(pub(crate) Vec<(K, V)>);

impl<K: Serialize, V: Serialize> Serialize for Object<K, V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}
