//! The syntax of a URI by RFC 3986, with the zones of RFC 6874.

use std::net::Ipv6Addr;

/// The characters besides letters and digits that stand for themselves in every part.
const UNRESERVED: &[u8] = b"-._~";
const SUB_DELIMITERS: &[u8] = b"!$&'()*+,;=";

/// A URI with a scheme.
pub(crate) fn is_uri(text: &str) -> bool {
    let is_scheme = |it: &str| {
        it.starts_with(|it: char| it.is_ascii_alphabetic())
            && it.bytes().all(|it| it.is_ascii_alphanumeric() || b"+-.".contains(&it))
    };
    text.split_once(':').is_some_and(|(scheme, rest)| is_scheme(scheme) && is_after_scheme(rest))
}

/// A URI, or a reference relative to one.
pub(crate) fn is_uri_ref(text: &str) -> bool {
    // A colon in the first segment would end a scheme.
    let first_segment = text.split(['/', '?', '#']).next().unwrap_or_default();
    if first_segment.contains(':') { is_uri(text) } else { is_after_scheme(text) }
}

fn is_after_scheme(text: &str) -> bool {
    let (text, fragment) = text.split_once('#').unwrap_or((text, ""));
    let (authority, path_and_query) = match text.strip_prefix("//") {
        Some(rest) => rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len())),
        None => ("", text),
    };
    is_authority(authority) && is_encoded(path_and_query, b":@/?") && is_encoded(fragment, b":@/?")
}

fn is_authority(text: &str) -> bool {
    let (user, rest) = text.split_once('@').unwrap_or(("", text));
    let (is_host, port) = match rest.strip_prefix('[').and_then(|it| it.split_once(']')) {
        Some((literal, port)) => (is_ip_literal(literal), port),
        None => {
            let (name, port) = rest.split_at(rest.find(':').unwrap_or(rest.len()));
            (is_encoded(name, b"") && decodes_to_utf8(name), port)
        }
    };
    let is_port = port
        .strip_prefix(':')
        .map_or(port.is_empty(), |it| it.bytes().all(|it| it.is_ascii_digit()));
    is_encoded(user, b":") && is_host && is_port
}

fn is_ip_literal(text: &str) -> bool {
    if let Some((version, address)) =
        text.strip_prefix(['v', 'V']).and_then(|it| it.split_once('.'))
    {
        let is_version = !version.is_empty() && version.bytes().all(|it| it.is_ascii_hexdigit());
        return is_version
            && !address.is_empty()
            && !address.contains('%')
            && is_encoded(address, b":");
    }
    let (address, zone) = text.split_once("%25").unwrap_or((text, "none"));
    let is_zone = is_encoded(zone, b"") && !zone.bytes().any(|it| SUB_DELIMITERS.contains(&it));
    address.parse::<Ipv6Addr>().is_ok() && !zone.is_empty() && is_zone && decodes_to_utf8(zone)
}

/// Whether `text` has only the characters of every part, those in `others`, and whole escapes.
fn is_encoded(text: &str, others: &[u8]) -> bool {
    let mut bytes = text.bytes();
    while let Some(byte) = bytes.next() {
        let is_allowed = match byte {
            b'%' => bytes.by_ref().take(2).filter(u8::is_ascii_hexdigit).count() == 2,
            _ => {
                byte.is_ascii_alphanumeric()
                    || [UNRESERVED, others, SUB_DELIMITERS].iter().any(|it| it.contains(&byte))
            }
        };
        if !is_allowed {
            return false;
        }
    }
    true
}

/// Whether the escapes of a host, which are whole, stand for UTF-8.
fn decodes_to_utf8(text: &str) -> bool {
    let (mut character, mut len) = ([0; 4], 0);
    for escape in text.split('%').skip(1) {
        character[len] = u8::from_str_radix(&escape[..2], 16).unwrap_or_default();
        len = match str::from_utf8(&character[..=len]) {
            Ok(_) => 0,
            Err(error) if error.error_len().is_none() && escape.len() == 2 => len + 1,
            Err(_) => return false,
        };
    }
    len == 0
}
