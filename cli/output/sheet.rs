//! Records as CSV. A cell is the JSON's value of that name, so the two cannot disagree.

use serde::Serialize;
use serde_json::Value;

use super::page::{Page, escaped};

/// A spreadsheet would take a cell that starts with one of these for a formula.
const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

pub(crate) struct Sheet {
    /// The names of the columns. A name such as `error.kind` is a path into the JSON record.
    columns: Vec<String>,
}

impl Sheet {
    /// Prints the header.
    pub(crate) fn start(columns: impl IntoIterator<Item = impl Into<String>>, page: &mut Page) -> Self {
        let columns: Vec<String> = columns.into_iter().map(Into::into).collect();
        print_row(&columns, page);
        Self { columns }
    }

    pub(crate) fn print(&self, page: &mut Page, record: &impl Serialize) {
        let record = serde_json::to_value(record).expect("a record has only text and numbers for keys");
        print_row(
            self.columns.iter().map(|name| cell(name.split('.').fold(&record, |value, key| &value[key]))),
            page,
        );
    }
}

fn print_row(cells: impl IntoIterator<Item = impl AsRef<[u8]>>, page: &mut Page) {
    let mut writer = csv::WriterBuilder::new().buffer_capacity(256).from_writer(&mut page.out);
    writer.write_record(cells).expect("a Vec takes any bytes");
}

fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        // A lone `-`, which is stdin, is text to a spreadsheet too.
        Value::String(text) if text != "-" && text.trim_start().starts_with(FORMULA_STARTS) => {
            format!("'{}", escaped(text))
        }
        Value::String(text) => escaped(text).into(),
        Value::Array(items) if items.iter().all(Value::is_number) => {
            value.to_string().trim_matches(['[', ']']).replace(',', " ")
        }
        _ => value.to_string(),
    }
}
