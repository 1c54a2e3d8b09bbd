//! The values at several paths, as a row of CSV or TSV or as a JSON object.

use protomirror::Result;
use protomirror::reflect::MessageRef;
use serde_json::Value;

use super::values::Getter;
use crate::io::Format;
use crate::records::pipeline::Pieces;

pub struct Rows {
    pub names: &'static [&'static str],
    /// They print JSON on one line.
    pub getters: Vec<Getter>,
    pub format: Format,
}

pub fn header(names: &[&str], format: Format) -> Vec<u8> {
    row(names.iter().map(|name| as_text(name.to_string())), format)
}

impl Rows {
    pub fn print(&self, message: MessageRef<'_>, pieces: &mut Pieces) -> Result<()> {
        let cells =
            self.getters.iter().map(|it| json_of(it, message)).collect::<Result<Vec<_>>>()?;
        if self.format == Format::Json {
            let members = self
                .names
                .iter()
                .zip(cells)
                .map(|(&name, cell)| format!("{}:{cell}", Value::from(name)));
            pieces.record_of(format!("{{{}}}", members.collect::<Vec<_>>().join(",")));
            return Ok(());
        }
        let plain = |json: String| match json.as_bytes() {
            b"null" => String::new(),
            [b'"', ..] => as_text(serde_json::from_str(&json).unwrap_or(json)),
            _ => json,
        };
        let line = row(cells.into_iter().map(plain), self.format);
        pieces.line(&line[..line.len() - 1]);
        Ok(())
    }
}

/// What `[*]` leads to is an array, and what is not there is null.
fn json_of(getter: &Getter, message: MessageRef<'_>) -> Result<String> {
    let mut found = Pieces::default();
    getter.print(message, &mut found)?;
    let values: Vec<_> =
        (0..found.len()).map(|index| String::from_utf8_lossy(found.get(index))).collect();
    Ok(match (getter.has_wildcard, &values[..]) {
        (true, _) => format!("[{}]", values.join(",")),
        (false, [only]) => only.to_string(),
        (false, _) => "null".to_owned(),
    })
}

/// A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
fn as_text(text: String) -> String {
    let starts = ['=', '+', '-', '@', '\u{ff1d}', '\u{ff0b}', '\u{ff0d}', '\u{ff20}'];
    match text.starts_with(['\t', '\r', '\n']) || text.trim_start().starts_with(starts) {
        true => format!("'{text}"),
        false => text,
    }
}

fn row(cells: impl Iterator<Item = String>, format: Format) -> Vec<u8> {
    let cells: Vec<_> = cells.collect();
    // Where a semicolon or a tab parts cells, what follows one must not become a cell of its own.
    let is_risky = cells.iter().any(|it| it.contains([';', '\t']));
    let mut writer = csv::WriterBuilder::new()
        .delimiter(if format == Format::Tsv { b'\t' } else { b',' })
        .quote_style(if is_risky {
            csv::QuoteStyle::NonNumeric
        } else {
            csv::QuoteStyle::Necessary
        })
        .buffer_capacity(256)
        .from_writer(Vec::new());
    writer
        .write_record(cells)
        .ok()
        .and_then(|()| writer.into_inner().ok())
        .expect("a vector takes any bytes")
}
