//! The type of a plain scalar. The schema decides it, so `1.10` and `no` stay text in a string field.

/// The kind of scalar that the schema expects.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Wanted {
    String,
    Bool,
    /// A number, or an enum value that may be given as one.
    Number,
    /// A `Value`, whose type YAML's core schema decides.
    Any,
}

pub(super) fn is_null(text: &str) -> bool {
    matches!(text, "" | "~" | "null" | "Null" | "NULL")
}

/// The JSON for a plain scalar, or `None` if it is a string.
pub(super) fn literal(text: &str, wanted: Wanted) -> Result<Option<String>, &'static str> {
    let word = |word: &str| Ok(Some(word.to_owned()));
    match (text, wanted) {
        _ if is_null(text) => word("null"),
        (_, Wanted::String) => Ok(None),
        ("true" | "True" | "TRUE", Wanted::Bool | Wanted::Any) => word("true"),
        ("false" | "False" | "FALSE", Wanted::Bool | Wanted::Any) => word("false"),
        // YAML 1.1 has these too, and underscores between digits.
        ("yes" | "Yes" | "YES" | "on" | "On" | "ON", Wanted::Bool) => word("true"),
        ("no" | "No" | "NO" | "off" | "Off" | "OFF", Wanted::Bool) => word("false"),
        (_, Wanted::Bool) => Ok(None),
        (_, Wanted::Number) if !text.starts_with('_') => number(&text.replace('_', ""), wanted),
        _ => number(text, wanted),
    }
}

fn number(text: &str, wanted: Wanted) -> Result<Option<String>, &'static str> {
    let (sign, rest) =
        text.strip_prefix('-').map_or(("", text.strip_prefix('+').unwrap_or(text)), |it| ("-", it));
    let are_digits = |text: &str| text.bytes().all(|it| it.is_ascii_digit());
    let in_radix = |prefix, radix| {
        let digits = rest.strip_prefix(prefix).filter(|it| !it.starts_with('+'))?;
        u128::from_str_radix(digits, radix).ok()
    };
    let binary = || in_radix("0b", 2).filter(|_| wanted == Wanted::Number);
    if let Some(value) = in_radix("0x", 16).or_else(|| in_radix("0o", 8)).or_else(binary) {
        return Ok(Some(integer(format!("{sign}{value}"), wanted)));
    }
    let special = match rest {
        ".inf" | ".Inf" | ".INF" => Some(format!("\"{sign}Infinity\"")),
        ".nan" | ".NaN" | ".NAN" => Some("\"NaN\"".to_owned()),
        _ => None,
    };
    if special.is_some() {
        return if wanted == Wanted::Any {
            Err("a Value holds only finite numbers")
        } else {
            Ok(special)
        };
    }
    let (mantissa, exponent) = rest.split_at(rest.find(['e', 'E']).unwrap_or(rest.len()));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    if !are_digits(whole) || !are_digits(fraction) || rest.parse::<f64>().is_err() {
        return Ok(None);
    }
    let trimmed = Some(whole.trim_start_matches('0')).filter(|it| !it.is_empty()).unwrap_or("0");
    if whole == rest && trimmed != whole && trimmed.len() > 1 {
        return Err(
            "a number with a leading zero is octal in YAML 1.1 but not in 1.2; write 0o before it, or drop the zero",
        );
    }
    let point = if fraction.is_empty() { "" } else { "." };
    let json = format!("{sign}{trimmed}{point}{fraction}{exponent}");
    Ok(Some(if whole == rest { integer(json, wanted) } else { json }))
}

/// A `Value` holds a number as a double. An integer that this would round, in memory or when it is
/// printed, keeps its digits in a string, as it does in Envoy and buf.
fn integer(digits: String, wanted: Wanted) -> String {
    let is_exact = |it: f64| format!("{it:.0}") == digits && it.to_string() == digits;
    match wanted != Wanted::Any || digits.len() <= 15 || digits.parse().is_ok_and(is_exact) {
        true => digits,
        false => format!("\"{digits}\""),
    }
}
