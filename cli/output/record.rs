//! Records. A command describes one once, field by field, and that writes it as a line of JSON or as a row of CSV.

use std::iter::repeat_n;

use serde::Serialize;

use super::{
    page::Page,
    value::{Value, write_cell, write_json},
};

const MAX_NAME_BYTES: usize = 28;

// The flags that ask for records in place of text. Clap would take a doc comment here for the summary of a command.
#[derive(clap::Args)]
#[group(id = "form", multiple = false)]
pub(crate) struct FormFlags {
    /// Print records as JSON lines
    #[arg(long)]
    json: bool,
    /// Print records as CSV, under a header with the JSON's names
    #[arg(long)]
    csv: bool,
}

impl FormFlags {
    /// Prints the header, if there is one. `None` means text. The columns have spaces between them, and one such as
    /// `error.kind` is for a field of an inner object.
    pub(crate) fn start(&self, columns: &[&str], page: &mut Page) -> Option<Form> {
        if !self.csv {
            return self.json.then_some(Form::JSON);
        }
        let names: Vec<&str> = columns.iter().flat_map(|group| group.split_whitespace()).collect();
        writeln!(page, "{}", names.join(","));
        let paths = names.into_iter().map(|name| name.split_once('.').unwrap_or(("", name)));
        Some(Form { columns: paths.map(|(object, name)| (object.into(), name.into())).collect() })
    }
}

/// How records are printed.
pub(crate) struct Form {
    /// The object and the name of each column's field. JSON has no columns.
    columns: Vec<(String, String)>,
}

impl Form {
    pub(crate) const JSON: Self = Self { columns: Vec::new() };

    pub(crate) fn has_columns(&self) -> bool {
        !self.columns.is_empty()
    }

    #[inline(always)]
    pub(crate) fn print(&self, page: &mut Page, describe: impl FnOnce(&mut Record<'_>)) {
        let mut record = Record { out: &mut page.out, columns: &self.columns, object: "", next: 0 };
        if self.has_columns() {
            describe(&mut record);
            record.go_to(self.columns.len() - 1);
        } else {
            record.in_braces(describe);
        }
        page.out.push(b'\n');
    }
}

/// A record that is being written.
pub(crate) struct Record<'a> {
    out: &'a mut Vec<u8>,
    columns: &'a [(String, String)],
    /// The name of the inner object that is being described, if one is.
    object: &'a str,
    /// The first column that the row has not reached.
    next: usize,
}

impl<'a> Record<'a> {
    /// Adds a field. `None` is `null` in JSON, and blank in CSV. A field that has no column is left out of CSV.
    #[inline(always)]
    pub(crate) fn field(&mut self, name: &str, value: impl Value) -> &mut Self {
        if self.columns.is_empty() {
            self.key(name);
            value.write(false, self.out);
        } else if self.columns.get(self.next).is_some_and(|(object, own)| own == name && self.is_in(object)) {
            self.out.extend((self.next > 0).then_some(b','));
            self.next += 1;
            value.write(true, self.out);
        } else {
            self.cell_out_of_turn(name, &|out| value.write(true, out));
        }
        self
    }

    /// Adds a field that JSON leaves out if it is `None`.
    #[inline(always)]
    pub(crate) fn optional(&mut self, name: &str, value: Option<impl Value>) -> &mut Self {
        if let Some(value) = value { self.field(name, value) } else { self }
    }

    /// Adds an inner object.
    #[inline(always)]
    pub(crate) fn object(&mut self, name: &'a str, describe: impl FnOnce(&mut Self)) -> &mut Self {
        if self.columns.is_empty() {
            self.key(name);
            self.in_braces(describe);
        } else {
            self.object = name;
            describe(self);
            self.object = "";
        }
        self
    }

    /// Adds a list of objects. In CSV it is one cell of JSON, or a blank if it is empty.
    pub(crate) fn list<T>(
        &mut self,
        name: &str,
        items: impl IntoIterator<Item = T>,
        describe: impl Fn(&mut Record<'_>, T),
    ) -> &mut Self {
        let mut text = vec![b'['];
        for item in items {
            text.extend((text.len() > 1).then_some(b','));
            Record { out: &mut text, columns: &[], object: "", next: 0 }
                .in_braces(|record| describe(record, item));
        }
        text.push(b']');
        if self.columns.is_empty() {
            self.key(name);
            self.out.extend(text);
        } else if text != b"[]" {
            self.cell_out_of_turn(name, &|out| write_cell(&text, out));
        }
        self
    }

    /// Adds the fields of a record that a library describes. They must be the last.
    pub(crate) fn fields_of(&mut self, record: &impl Serialize) {
        if self.columns.is_empty() {
            let start = self.out.len();
            write_json(record, self.out);
            self.out[start] = b',';
            self.out.pop();
            return;
        }
        let record = serde_json::to_value(record).expect("a record has only text and numbers for keys");
        for (index, (object, name)) in self.columns.iter().enumerate().skip(self.next) {
            self.go_to(index);
            (if object.is_empty() { &record } else { &record[object] })[name].write(true, self.out);
        }
    }

    /// Every key has a comma before it, and that of an object's first becomes its brace.
    #[inline(always)]
    fn key(&mut self, name: &str) {
        // The compiler puts a constant name together beforehand.
        let mut key = [b'"'; MAX_NAME_BYTES + 4];
        (key[0], key[name.len() + 3]) = (b',', b':');
        key[2..][..name.len()].copy_from_slice(name.as_bytes());
        self.out.extend_from_slice(&key[..name.len() + 4]);
    }

    #[inline(always)]
    fn in_braces(&mut self, describe: impl FnOnce(&mut Self)) {
        let start = self.out.len();
        describe(self);
        match self.out.get_mut(start) {
            Some(comma) => *comma = b'{',
            None => self.out.push(b'{'),
        }
        self.out.push(b'}');
    }

    #[inline(always)]
    fn is_in(&self, object: &str) -> bool {
        object.len() == self.object.len() && (object.is_empty() || object == self.object)
    }

    /// Leaves the cells before this column blank.
    #[inline(always)]
    fn go_to(&mut self, column: usize) {
        self.out.extend(repeat_n(b',', column + 1 - self.next.max(1)));
        self.next = column + 1;
    }

    /// New columns go at the end of a header, so their order is not always that of the fields.
    fn cell_out_of_turn(&mut self, name: &str, write: &dyn Fn(&mut Vec<u8>)) {
        let is_wanted = |(object, own): &(String, String)| own == name && self.is_in(object);
        let Some(column) = self.columns.iter().rposition(is_wanted) else { return };
        if column >= self.next {
            self.go_to(column);
            return write(self.out);
        }
        // The cell is written at the end, and then moved back past the later ones.
        let mut is_quoted = false;
        let mut commas = self.out.iter().enumerate().rev().filter(|&(_, &byte)| {
            is_quoted ^= byte == b'"';
            byte == b',' && !is_quoted
        });
        let end = self.out.len();
        let place = (self.next - 1 - column).checked_sub(1).and_then(|later| commas.nth(later));
        let place = place.map_or(end, |(place, _)| place);
        write(self.out);
        self.out[place..].rotate_left(end - place);
    }
}
