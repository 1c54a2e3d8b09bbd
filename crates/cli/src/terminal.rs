//! Colours, diagnostics, and keeping data from acting on a terminal.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};

pub const PLAIN: Style = Style::new();
pub const FAINT: Style = Style::new().dimmed();
pub const BOLD: Style = Style::new().bold();
pub const RED: Style = AnsiColor::Red.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();
pub const CYAN: Style = AnsiColor::Cyan.on_default();

pub fn error(problem: &str) {
    report(RED.bold(), "error:", problem);
}

pub fn note(text: &str) {
    report(YELLOW, "note:", text);
}

/// Writes `text` to standard error, after a label in `style`.
pub fn report(style: Style, label: &str, text: &str) {
    _ = write!(anstream::stderr(), "{style}{label}{style:#} ");
    write_error_line(text);
}

/// Writes a line to standard error. It always escapes, since a log is often shown on a terminal
/// later.
pub fn write_error_line(text: &str) {
    let mut line = Vec::new();
    // If standard error is gone, there is nobody left to tell.
    _ = write_escaped(&mut line, format!("{text}\n").as_bytes())
        .and_then(|()| io::stderr().write_all(&line));
}

/// Whether a terminal would obey `letter` instead of showing it.
fn is_active(letter: char) -> bool {
    let sets_direction = matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    sets_direction || (letter.is_control() && !matches!(letter, '\n' | '\t'))
}

/// Writes `data` with its control characters as `\uXXXX`, which JSON and the text format both read.
pub fn write_escaped(out: &mut dyn Write, data: &[u8]) -> io::Result<()> {
    for chunk in data.utf8_chunks() {
        for run in chunk.valid().split_inclusive(is_active) {
            match run.char_indices().next_back().filter(|&(_, last)| is_active(last)) {
                Some((at, last)) => write!(out, "{}\\u{:04x}", &run[..at], u32::from(last))?,
                None => out.write_all(run.as_bytes())?,
            }
        }
        chunk.invalid().iter().try_for_each(|byte| write!(out, "\\{byte:03o}"))?;
    }
    Ok(())
}
