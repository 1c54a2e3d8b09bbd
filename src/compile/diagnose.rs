//! Gives each problem its line, column and excerpt of source.

use super::parse::{Detail, Position, parse};
use crate::Problem;
use crate::descriptor::source::SourceIndex;

/// How many bytes of a long line are shown on each side of the fault.
const CONTEXT: usize = 100;

/// Gives the problems of one file their lines, columns and excerpts, and sorts them by place.
///
/// The file is parsed again for its locations, so that files without problems need none.
pub(super) fn diagnose(name: &str, source: &[u8], mut problems: Vec<Problem>) -> Vec<Problem> {
    if problems.iter().any(|problem| problem.line().is_none())
        && let Ok(mut parsed) = parse(name, source, Detail::Diagnostic, true)
    {
        parsed.proto.source_code_info = parsed.source_info.into();
        let index = SourceIndex::default();
        let place =
            |it: Problem| if it.line().is_some() { it } else { index.place(&parsed.proto, it) };
        problems = problems.into_iter().map(place).collect();
    }
    problems.sort_by_key(|problem| (problem.line(), problem.column()));

    // One pass over the source serves all problems, since they are in order.
    let (mut offset, mut line_start, mut position) = (0, 0, Position::default());
    let quote = |problem: Problem| {
        let Some(place) = problem.line().zip(problem.column()) else { return problem };
        while offset < source.len() && (position.line + 1, position.column + 1) < place {
            position = position.after(source[offset]);
            offset += 1;
            if position.column == 0 {
                line_start = offset;
            }
        }
        let before = printable(&source[line_start.max(offset.saturating_sub(CONTEXT))..offset]);
        let after =
            source[offset..].iter().take(CONTEXT).take_while(|&&byte| byte != b'\n').count();
        let line = format!("{before}{}", printable(&source[offset..offset + after]));
        problem.with_excerpt(line.trim_end().to_owned(), before.chars().count())
    };
    problems.into_iter().map(quote).collect()
}

/// Source as an excerpt shows it. Control characters become spaces, so that the caret lines up and
/// no escape sequence reaches a terminal.
fn printable(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).replace('\u{feff}', "").replace(char::is_control, " ")
}
