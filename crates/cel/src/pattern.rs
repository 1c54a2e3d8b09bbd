//! Regular expressions in RE2's syntax, which CEL and protovalidate use.

use protomirror::{Error, ErrorKind, Result};
use regex::{Regex, RegexBuilder};

/// The most memory that one compiled pattern may take.
const SIZE_LIMIT: usize = 4 << 20;

/// Compiles a pattern as RE2 reads it.
///
/// The `regex` crate differs in that its `\d`, `\s`, `\w` and `\b` know Unicode, its classes nest and
/// have set operators, and it has no `\Q`.
pub fn compile_pattern(pattern: &str) -> Result<Regex> {
    let built = RegexBuilder::new(&translate(pattern)).octal(true).size_limit(SIZE_LIMIT).build();
    built.map_err(|error| {
        // The lines before the cause show the translated pattern.
        let text = error.to_string();
        let cause = text.lines().last().unwrap_or_default().trim_start_matches("error: ");
        Error::new(ErrorKind::Parse, format!("the regular expression is not valid: {cause}"))
    })
}

fn translate(mut rest: &str) -> String {
    let (mut out, mut in_class) = (String::new(), false);
    while let Some(letter) = rest.chars().next() {
        let (len, replacement) = match (letter, in_class) {
            ('\\', _) => escape(rest),
            ('[', false) => {
                in_class = true;
                let caret = usize::from(rest.starts_with("[^"));
                (1 + caret + usize::from(rest[1 + caret..].starts_with(']')), None)
            }
            ('[', true) => match rest.find(":]").filter(|_| rest.starts_with("[:")) {
                Some(end) => (end + 2, None),
                None => (1, Some(r"\[".into())),
            },
            (']', true) => {
                in_class = false;
                (1, None)
            }
            ('&' | '~', true) => (1, Some(format!("\\{letter}"))),
            ('-', true) if out.ends_with('-') || (out.ends_with(']') && !out.ends_with("\\]")) => {
                (1, Some(r"\-".into()))
            }
            ('{', false) if !starts_repetition(rest) => (1, Some(r"\{".into())),
            _ => (letter.len_utf8(), None),
        };
        out.push_str(replacement.as_deref().unwrap_or(&rest[..len]));
        rest = &rest[len..];
    }
    out
}

/// The length of the escape at the start of `rest`, and its translation if it needs one.
fn escape(rest: &str) -> (usize, Option<String>) {
    let Some(letter) = rest[1..].chars().next() else { return (1, None) };
    let translation = match letter {
        'd' => "[0-9]",
        'D' => "[^0-9]",
        's' => r"[\t\n\f\r ]",
        'S' => r"[^\t\n\f\r ]",
        'w' => "[0-9A-Za-z_]",
        'W' => "[^0-9A-Za-z_]",
        'b' => r"(?-u:\b)",
        'B' => r"(?-u:\B)",
        '<' => "<",
        '>' => ">",
        'Q' => {
            let literal = rest[2..].split(r"\E").next().unwrap_or_default();
            return (rest.len().min(literal.len() + 4), Some(regex::escape(literal)));
        }
        'p' | 'P' | 'x' if rest[2..].starts_with('{') => {
            return (rest.find('}').map_or(rest.len(), |end| end + 1), None);
        }
        _ => return (1 + letter.len_utf8(), None),
    };
    (2, Some(translation.into()))
}

/// Whether `rest` starts with `{n}`, `{n,}` or `{n,m}`. In RE2, any other brace is itself.
fn starts_repetition(rest: &str) -> bool {
    let after = rest[1..].trim_start_matches(|it: char| it.is_ascii_digit() || it == ',');
    rest[1..].starts_with(|it: char| it.is_ascii_digit()) && after.starts_with('}')
}
