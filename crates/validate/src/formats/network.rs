//! Host names, email addresses and IP addresses.

use std::net::{Ipv4Addr, Ipv6Addr};

/// Letters, digits and inner hyphens, up to 63 of them.
fn is_label(label: &[u8]) -> bool {
    matches!(label.len(), 1..=63)
        && !matches!(label, [b'-', ..] | [.., b'-'])
        && label.iter().all(|it| it.is_ascii_alphanumeric() || *it == b'-')
}

/// A name by RFC 1034, which may end with a dot. Its last label is no number, so it is no IP address.
pub(crate) fn is_hostname(text: &str) -> bool {
    let name = text.strip_suffix('.').unwrap_or(text).as_bytes();
    let mut labels = name.split(|&it| it == b'.');
    name.len() <= 253
        && labels
            .next_back()
            .is_some_and(|last| is_label(last) && !last.iter().all(u8::is_ascii_digit))
        && labels.all(is_label)
}

/// An address as HTML's forms take it.
pub(crate) fn is_email(text: &str) -> bool {
    let is_local = |it: &u8| it.is_ascii_alphanumeric() || b".!#$%&'*+/=?^_`{|}~-".contains(it);
    let len = text.bytes().take_while(is_local).count();
    let domain = text.as_bytes()[len..].strip_prefix(b"@");
    len > 0 && domain.is_some_and(|it| it.split(|&it| it == b'.').all(is_label))
}

/// An address of the IP version 4 or 6, or with 0 of either. One of version 6 may have a zone.
pub(crate) fn is_ip(text: &str, version: i64) -> bool {
    let is_v6 = || {
        let (address, zone) = text.split_once('%').unwrap_or((text, "none"));
        !zone.is_empty() && !zone.contains('\0') && address.parse::<Ipv6Addr>().is_ok()
    };
    (matches!(version, 0 | 4) && text.parse::<Ipv4Addr>().is_ok())
        || (matches!(version, 0 | 6) && is_v6())
}

/// A number in decimal, with no sign and no leading zero.
fn decimal<T: std::str::FromStr>(text: &str) -> Option<T> {
    text.parse().ok().filter(|_| text == "0" || !text.starts_with(['0', '+']))
}

/// An address and the length of its prefix. If `is_strict`, the bits after the prefix must be zero.
pub(crate) fn is_ip_prefix(text: &str, version: i64, is_strict: bool) -> bool {
    let Some((address, len)) = text.split_once('/') else { return false };
    let v4 = || address.parse::<Ipv4Addr>().ok().filter(|_| matches!(version, 0 | 4));
    let v6 = || address.parse::<Ipv6Addr>().ok().filter(|_| matches!(version, 0 | 6));
    let parsed =
        v4().map(|it| (it.to_bits().into(), 32)).or_else(|| v6().map(|it| (it.to_bits(), 128)));
    parsed.zip(decimal::<u32>(len)).is_some_and(|((bits, width), len): ((u128, u32), _)| {
        len <= width && (!is_strict || bits.trailing_zeros() >= width - len)
    })
}

/// A host name, an address of version 4, or one of version 6 in brackets, and then a port.
pub(crate) fn is_host_and_port(text: &str, needs_port: bool) -> bool {
    let (is_host, rest) = match text.strip_prefix('[').and_then(|it| it.rsplit_once(']')) {
        Some((address, rest)) => (is_ip(address, 6), rest),
        None => {
            let (host, rest) = text.split_at(text.rfind(':').unwrap_or(text.len()));
            (is_hostname(host) || is_ip(host, 4), rest)
        }
    };
    is_host
        && rest
            .strip_prefix(':')
            .map_or(rest.is_empty() && !needs_port, |it| decimal::<u16>(it).is_some())
}
