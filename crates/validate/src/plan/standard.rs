//! Turns each standard rule into its test, with protovalidate's id and message.

use std::ops::Bound::{self, Excluded, Included, Unbounded};
use std::sync::Arc;

use memchr::memmem::Finder;
use protomirror::descriptor::FieldDescriptor;
use protomirror::reflect::ValueRef;
use protomirror::well_known::{durations, timestamps};
use protomirror_cel::compile_pattern;

use super::options::{Planned, Rules, elements, unknown};
use crate::formats::{self, is_ip, is_ip_prefix};
use crate::rule::Rule;
use crate::test::{Test, bytes, float, integer, paths};

/// A test, the end of its rule's id, and its message.
type Check = (Test, String, String);

/// The checks for the standard rule `field` of `rules`, which are those of a `kind` such as `string`.
pub(super) fn checks(
    kind: &str,
    rules: &Rules<'_>,
    field: &FieldDescriptor,
    value: ValueRef<'_>,
) -> Planned<Vec<(Test, Arc<Rule>)>> {
    let name = field.get_name();
    let found = match (kind, name) {
        // The caller reads these, or another rule does. No map has a missing value.
        (_, "example" | "ignore_empty" | "required") | ("string", "strict") => Some(Vec::new()),
        ("repeated", "items") | ("map", "keys" | "values" | "no_sparse") => Some(Vec::new()),
        (_, "lt" | "lte" | "gt" | "gte") => Some(Vec::from_iter(range(rules, name, value))),
        ("string", "well_known_regex") => header(rules, integer(value)),
        ("string", "pattern") | ("bytes", "pattern") => {
            let test =
                Test::Pattern(compile_pattern(&show(value)).map_err(|it| it.message().to_owned())?);
            let verb = if kind == "string" { "does not match" } else { "must match" };
            Some(vec![(test, name.into(), format!("{verb} regex pattern `{}`", show(value)))])
        }
        _ => format(kind, name).or_else(|| {
            single(kind, name, value).map(|(test, message)| vec![(test, name.into(), message)])
        }),
    };
    let rule =
        |id, message| Rule { id: format!("{kind}.{id}"), message, path: rules.path_to(name) };
    // A rule such as `email: false` asks for nothing.
    let is_off = value == ValueRef::Bool(false) && name != "const";
    Ok(found
        .ok_or_else(|| unknown(field))?
        .into_iter()
        .filter(|_| !is_off)
        .map(|(test, id, message)| (test, rule(id, message).into()))
        .collect())
}

/// A rule's value as CEL's `format` shows it.
fn show(value: ValueRef<'_>) -> String {
    match value {
        ValueRef::String(_) | ValueRef::Bytes(_) => String::from_utf8_lossy(bytes(value)).into(),
        ValueRef::F32(_) | ValueRef::F64(_) => float(value).to_string().replace("inf", "Infinity"),
        ValueRef::Bool(it) => it.to_string(),
        ValueRef::List(list) => format!("[{}]", Vec::from_iter(list.iter().map(show)).join(", ")),
        ValueRef::Message(it) => {
            match timestamps::to_string(it).or_else(|_| durations::to_string(it)) {
                Ok(time) => without_trailing_zeros(&time),
                Err(_) => format!("[{}]", Vec::from_iter(paths(value)).join(", ")),
            }
        }
        _ => integer(value).to_string(),
    }
}

/// `1.500s` as `1.5s`.
fn without_trailing_zeros(time: &str) -> String {
    let (number, unit) = time.split_at(time.len() - 1);
    [if number.contains('.') { number.trim_end_matches('0') } else { number }, unit].concat()
}

/// The test and the message of a rule that needs no other.
fn single(kind: &str, name: &str, value: ValueRef<'_>) -> Option<(Test, String)> {
    let (shown, count) = (show(value), integer(value) as u64);
    let is_text = kind == "string";
    let quoted = match is_text {
        true => format!("`{shown}`"),
        false => bytes(value).iter().map(|it| format!("{it:02x}")).collect(),
    };
    let (range, bound) = match name.split('_').next()? {
        "min" => (count..=u64::MAX, "at least "),
        "max" => (0..=count, "at most "),
        _ => (count..=count, ""),
    };
    let finder = || Box::new(Finder::new(bytes(value)).into_owned());
    let strings = || elements(value).map(show).collect();
    let among = |is_in| match kind {
        "float" | "double" => Test::FloatIn(elements(value).map(float).collect(), is_in),
        "string" | "bytes" | "any" => {
            Test::BytesIn(sorted(elements(value).map(|it| bytes(it).into())), is_in)
        }
        _ => Test::IntegerIn(sorted(elements(value).map(integer)), is_in),
    };
    Some(match (kind, name) {
        ("field_mask", "const") => (
            Test::Paths(paths(value).map(str::to_owned).collect()),
            format!("must equal paths {shown}"),
        ),
        ("field_mask", "in") => {
            (Test::PathsIn(strings(), true), format!("must only contain paths in {shown}"))
        }
        ("field_mask", "not_in") => {
            (Test::PathsIn(strings(), false), format!("must not contain any paths in {shown}"))
        }
        ("any", "in") => (among(true), "type URL must be in the allow list".into()),
        ("any", "not_in") => (among(false), "type URL must not be in the block list".into()),
        ("string", "const") => (among(true), format!("must equal {quoted}")),
        ("bytes", "const") => (among(true), format!("must be {quoted}")),
        (_, "const") => (among(true), format!("must equal {shown}")),
        (_, "in") => (among(true), format!("must be in list {shown}")),
        (_, "not_in") => (among(false), format!("must not be in list {shown}")),
        (_, "finite") => (Test::Finite, "must be finite".into()),
        ("enum", "defined_only") => {
            (Test::DefinedOnly, "value must be one of the defined enum values".into())
        }
        ("string", "len" | "min_len" | "max_len") => {
            (Test::Characters(range), format!("must be {bound}{count} characters"))
        }
        ("string", "len_bytes" | "min_bytes" | "max_bytes")
        | ("bytes", "len" | "min_len" | "max_len") => {
            (Test::Size(range), format!("must be {bound}{count} bytes"))
        }
        (_, "prefix") => {
            (Test::Prefix(bytes(value).into()), format!("does not have prefix {quoted}"))
        }
        (_, "suffix") => {
            (Test::Suffix(bytes(value).into()), format!("does not have suffix {quoted}"))
        }
        ("string", "contains") => {
            (Test::Contains(finder(), true), format!("does not contain substring {quoted}"))
        }
        ("bytes", "contains") => {
            (Test::Contains(finder(), true), format!("does not contain {quoted}"))
        }
        ("string", "not_contains") => {
            (Test::Contains(finder(), false), format!("contains substring {quoted}"))
        }
        ("repeated", "min_items") => {
            (Test::Size(range), format!("must contain at least {count} item(s)"))
        }
        ("repeated", "max_items") => {
            (Test::Size(range), format!("must contain no more than {count} item(s)"))
        }
        ("repeated", "unique") => (Test::Unique, "repeated value must contain unique items".into()),
        ("map", "min_pairs" | "max_pairs") => {
            (Test::Size(range), format!("map must be {bound}{count} entries"))
        }
        ("timestamp", "lt_now") => (Test::FromNow(i128::MIN..=0), "must be less than now".into()),
        ("timestamp", "gt_now") => {
            (Test::FromNow(0..=i128::MAX), "must be greater than now".into())
        }
        ("timestamp", "within") => (
            Test::FromNow(-integer(value)..=integer(value)),
            format!("must be within {shown} of now"),
        ),
        _ => return None,
    })
}

fn sorted<T: Ord>(values: impl Iterator<Item = T>) -> Box<[T]> {
    let mut values: Box<[T]> = values.collect();
    values.sort();
    values
}

/// The check for a bound. A lower one takes in the upper one, which then has no check of its own. If
/// the upper one is the lesser, the value must lie outside them.
fn range(rules: &Rules<'_>, name: &str, value: ValueRef<'_>) -> Option<Check> {
    let find =
        |names: [&'static str; 2]| names.into_iter().find_map(|it| Some((it, rules.get(it)?)));
    let (lower, upper) = (find(["gt", "gte"]), find(["lt", "lte"]));
    if lower.is_some_and(|it| it.0 != name) {
        return None;
    }
    let is_float = matches!(value, ValueRef::F32(_) | ValueRef::F64(_));
    let is_outside = lower.zip(upper).is_some_and(|((_, lower), (_, upper))| {
        if is_float { float(upper) < float(lower) } else { integer(upper) < integer(lower) }
    });
    // The values that fail a range that is outside are those between its bounds.
    let bound = |it: Option<(&str, _)>| match it {
        Some((name, value)) if name.ends_with('e') != is_outside => Included(value),
        Some((_, value)) => Excluded(value),
        None => Unbounded,
    };
    let [start, end] = if is_outside { [upper, lower] } else { [lower, upper] }.map(bound);
    let inclusive = |it: Bound<ValueRef<'_>>, inward: i128, none| match it.map(integer) {
        Included(it) => it,
        Excluded(it) => it + inward,
        Unbounded => none,
    };
    let test = match is_float {
        true => Test::Float((start.map(float), end.map(float)), !is_outside),
        false => Test::Integer(
            inclusive(start, 1, i128::MIN)..=inclusive(end, -1, i128::MAX),
            !is_outside,
        ),
    };
    let bounds = || lower.into_iter().chain(upper);
    let phrase = |(name, value): (&str, _)| {
        let side = if name.starts_with('g') { "greater" } else { "less" };
        format!(
            "{side} than {}{}",
            if name.ends_with('e') { "or equal to " } else { "" },
            show(value)
        )
    };
    let id =
        Vec::from_iter(bounds().map(|it| it.0).chain(is_outside.then_some("exclusive"))).join("_");
    let phrases =
        Vec::from_iter(bounds().map(phrase)).join(if is_outside { " or " } else { " and " });
    Some((test, id, format!("must be {phrases}")))
}

/// The checks for a format: one for an empty value, and one for any other.
fn format(kind: &str, name: &str) -> Option<Vec<Check>> {
    let text = |has_format: fn(&str) -> bool| Test::Format(has_format);
    let (test, what) = match (kind, name) {
        ("bytes", "ip") => (Test::SizeIn(&[0, 4, 16]), "IP address"),
        ("bytes", "ipv4") => (Test::SizeIn(&[0, 4]), "IPv4 address"),
        ("bytes", "ipv6") => (Test::SizeIn(&[0, 16]), "IPv6 address"),
        ("bytes", "uuid") => (Test::SizeIn(&[0, 16]), "UUID"),
        (_, "email") => (text(formats::is_email), "email address"),
        (_, "hostname") => (text(formats::is_hostname), "hostname"),
        (_, "ip") => (text(|it| is_ip(it, 0)), "IP address"),
        (_, "ipv4") => (text(|it| is_ip(it, 4)), "IPv4 address"),
        (_, "ipv6") => (text(|it| is_ip(it, 6)), "IPv6 address"),
        (_, "uri") => (text(formats::is_uri), "URI"),
        (_, "uri_ref") => {
            return Some(vec![(
                text(formats::is_uri_ref),
                name.into(),
                "must be a valid URI Reference".into(),
            )]);
        }
        (_, "address") => {
            (text(|it| formats::is_hostname(it) || is_ip(it, 0)), "hostname, or ip address")
        }
        (_, "uuid") => (text(formats::is_uuid), "UUID"),
        (_, "tuuid") => (text(formats::is_trimmed_uuid), "trimmed UUID"),
        (_, "ulid") => (text(formats::is_ulid), "ULID"),
        (_, "ip_with_prefixlen") => (text(|it| is_ip_prefix(it, 0, false)), "IP prefix"),
        (_, "ipv4_with_prefixlen") => {
            (text(|it| is_ip_prefix(it, 4, false)), "IPv4 address with prefix length")
        }
        (_, "ipv6_with_prefixlen") => {
            (text(|it| is_ip_prefix(it, 6, false)), "IPv6 address with prefix length")
        }
        (_, "ip_prefix") => (text(|it| is_ip_prefix(it, 0, true)), "IP prefix"),
        (_, "ipv4_prefix") => (text(|it| is_ip_prefix(it, 4, true)), "IPv4 prefix"),
        (_, "ipv6_prefix") => (text(|it| is_ip_prefix(it, 6, true)), "IPv6 prefix"),
        (_, "host_and_port") => (
            text(|it| formats::is_host_and_port(it, true)),
            "host (hostname or IP address) and port pair",
        ),
        (_, "protobuf_fqn") => (text(formats::is_full_name), "fully-qualified Protobuf name"),
        (_, "protobuf_dot_fqn") => (
            text(|it| it.strip_prefix('.').is_some_and(formats::is_full_name)),
            "fully-qualified Protobuf name with a leading dot",
        ),
        _ => return None,
    };
    Some(with_empty(test, name, what).into())
}

fn with_empty(test: Test, id: &str, what: &str) -> [Check; 2] {
    let empty = format!(
        "value is empty, which is not a valid {}",
        what.replace(" (hostname or IP address)", "")
    );
    [
        (test, id.into(), format!("must be a valid {what}")),
        (Test::Size(1..=u64::MAX), format!("{id}_empty"), empty),
    ]
}

/// The checks for the `KnownRegex` with this number.
fn header(rules: &Rules<'_>, number: i128) -> Option<Vec<Check>> {
    let is_strict = rules.get("strict") != Some(ValueRef::Bool(false));
    let (part, has_format): (_, fn(&str) -> bool) = match number {
        0 => return Some(Vec::new()),
        1 => ("name", formats::is_header_name),
        2 => ("value", formats::is_header_value),
        _ => return None,
    };
    let test = Test::Format(if is_strict { has_format } else { formats::is_one_line });
    let checks = with_empty(
        test,
        &format!("well_known_regex.header_{part}"),
        &format!("HTTP header {part}"),
    );
    // Envoy counts on the older rule taking an empty name unless it is strict.
    let takes_empty = number == 2 || (rules.are_legacy() && !is_strict);
    Some(checks.into_iter().take(if takes_empty { 1 } else { 2 }).collect())
}
