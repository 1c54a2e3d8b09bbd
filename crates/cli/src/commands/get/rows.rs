//! Prints several columns as a row of CSV or TSV, or as a JSON object.

use protomirror::Result;
use protomirror::reflect::MessageRef;
use serde_json::Value;

use crate::io::Format;
use crate::records::pipeline::Pieces;

/// One of the things that `get` prints of each record: a path or an expression.
pub trait Column {
    /// Prints each value on its own.
    fn print(&self, message: MessageRef<'_>, pieces: &mut Pieces) -> Result<()>;

    /// All the values, for a row.
    fn cell(&self, message: MessageRef<'_>) -> Result<Cell>;
}

pub struct Cell {
    pub json: String,
    /// Whether the JSON may be any string at all.
    pub is_free_text: bool,
}

pub fn header(names: &[String], format: Format, verbatim: bool) -> Vec<u8> {
    let cell = |name: &String| {
        if !verbatim && is_formula(name) { format!("'{name}") } else { name.clone() }
    };
    line(&names.iter().map(cell).collect::<Vec<_>>(), format)
}

pub fn print_object(
    names: &[String],
    columns: &[impl Column],
    message: MessageRef<'_>,
    pieces: &mut Pieces,
) -> Result<()> {
    let member = |(name, column): (&String, _)| {
        Ok(format!("{}:{}", Value::from(&**name), Column::cell(column, message)?.json))
    };
    let members: Vec<_> = names.iter().zip(columns).map(member).collect::<Result<_>>()?;
    pieces.record_of(format!("{{{}}}", members.join(",")));
    Ok(())
}

/// Unless `verbatim`, free text that a spreadsheet would run gets an apostrophe. Base64, a duration
/// and `-Infinity` may start like a formula too, but nobody can write one in them.
pub fn print_csv(
    columns: &[impl Column],
    message: MessageRef<'_>,
    format: Format,
    verbatim: bool,
    pieces: &mut Pieces,
) -> Result<()> {
    let mut changed_cells = 0;
    let cell = |column| {
        let Cell { json, is_free_text } = Column::cell(column, message)?;
        let text = match json.as_bytes() {
            [b'"', ..] => serde_json::from_str(&json).unwrap_or(json),
            b"null" => return Ok(String::new()),
            _ => return Ok(json),
        };
        let is_changed = !verbatim && is_free_text && is_formula(&text);
        changed_cells += u32::from(is_changed);
        Ok(if is_changed { format!("'{text}") } else { text })
    };
    let cells: Vec<_> = columns.iter().map(cell).collect::<Result<_>>()?;
    pieces.row(line(&cells, format), changed_cells);
    Ok(())
}

/// Whether a spreadsheet would run `text` as a formula.
fn is_formula(text: &str) -> bool {
    let starts = ['=', '+', '-', '@', '\u{ff1d}', '\u{ff0b}', '\u{ff0d}', '\u{ff20}'];
    text.starts_with(['\t', '\r', '\n']) || text.trim_start().starts_with(starts)
}

/// One line of `cells`, without its ending.
fn line(cells: &[String], format: Format) -> Vec<u8> {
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
    let line = writer.write_record(cells).ok().and_then(|()| writer.into_inner().ok());
    let mut line = line.expect("a vector takes any bytes");
    line.pop();
    line
}
