//! The header `grpc-timeout`: a number of at most eight digits, and a letter for its unit.

use std::time::Duration;

use tonic::codegen::http::{HeaderMap, HeaderName, HeaderValue};

const NAME: HeaderName = HeaderName::from_static("grpc-timeout");
const MAX_COUNT: u128 = 99_999_999;
const UNITS: [(char, Duration); 6] = [
    ('n', Duration::from_nanos(1)),
    ('u', Duration::from_micros(1)),
    ('m', Duration::from_millis(1)),
    ('S', Duration::from_secs(1)),
    ('M', Duration::from_secs(60)),
    ('H', Duration::from_secs(3600)),
];

pub(crate) fn read(headers: &HeaderMap) -> Option<Duration> {
    let text = headers.get(NAME)?.to_str().ok()?;
    let (count, unit) = UNITS.iter().find_map(|it| Some((text.strip_suffix(it.0)?, it.1)))?;
    unit.checked_mul(count.parse().ok()?)
}

/// Writes `timeout` in the finest unit that can hold it. One too long for any is left out.
pub(crate) fn write(timeout: Duration, headers: &mut HeaderMap) {
    let mut counts =
        UNITS.iter().map(|(letter, unit)| (timeout.as_nanos() / unit.as_nanos(), letter));
    if let Some((count, letter)) = counts.find(|it| it.0 <= MAX_COUNT) {
        let value = HeaderValue::try_from(format!("{count}{letter}"));
        headers.insert(NAME, value.expect("digits and a letter are a valid value"));
    }
}
