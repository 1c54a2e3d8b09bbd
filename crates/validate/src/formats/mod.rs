//! The formats of strings that rules can ask for. No check allocates.

mod network;
mod uri;

pub(crate) use network::{is_email, is_host_and_port, is_hostname, is_ip, is_ip_prefix};
pub(crate) use uri::{is_uri, is_uri_ref};

pub(crate) fn is_uuid(text: &str) -> bool {
    const SHAPE: &[u8; 36] = b"00000000-0000-0000-0000-000000000000";
    let fits = |(byte, shape): (&u8, &u8)| {
        if *shape == b'-' { byte == shape } else { byte.is_ascii_hexdigit() }
    };
    // With no early exit, the loop becomes vector instructions.
    text.len() == 36 && text.as_bytes().iter().zip(SHAPE).fold(true, |all, it| all & fits(it))
}

/// A UUID without its dashes.
pub(crate) fn is_trimmed_uuid(text: &str) -> bool {
    text.len() == 32 && text.bytes().all(|it| it.is_ascii_hexdigit())
}

/// 128 bits in Crockford's base 32.
pub(crate) fn is_ulid(text: &str) -> bool {
    let is_digit =
        |it: u8| it.is_ascii_alphanumeric() && !b"ilou".contains(&it.to_ascii_lowercase());
    text.len() == 26 && matches!(text.as_bytes()[0], b'0'..=b'7') && text.bytes().all(is_digit)
}

/// Identifiers with dots between them.
pub(crate) fn is_full_name(text: &str) -> bool {
    text.split('.').all(|part| {
        part.starts_with(|it: char| !it.is_ascii_digit())
            && part.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'_')
    })
}

/// A token of HTTP, or a pseudo-header. The rule's own pattern lets a comma through too.
pub(crate) fn is_header_name(text: &str) -> bool {
    let name = text.strip_prefix(':').unwrap_or(text);
    !name.is_empty()
        && name.bytes().all(|it| it.is_ascii_alphanumeric() || b"!#$%&'*+,-.^_|~`".contains(&it))
}

pub(crate) fn is_header_value(text: &str) -> bool {
    text.bytes().all(|it| !it.is_ascii_control() || it == b'\t')
}

/// What a header's name or value must be without `strict`: unable to end its line.
pub(crate) fn is_one_line(text: &str) -> bool {
    memchr::memchr3(0, b'\n', b'\r', text.as_bytes()).is_none()
}
