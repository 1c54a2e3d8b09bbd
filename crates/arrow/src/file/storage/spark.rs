//! What Spark's keys in a footer say of the calendar of each column.

use arrow_schema::{DataType, Field, Metadata};

use crate::encode::Calendar;

/// The names that Java has for UTC.
const UTC: [&str; 8] = ["UTC", "Etc/UTC", "GMT", "Etc/GMT", "Z", "+00:00", "Universal", "Zulu"];

/// The calendar of `leaf`, if Spark would read it in its legacy one.
pub(super) fn calendar(metadata: &Metadata, leaf: &Field, is_int96: bool) -> Option<Calendar> {
    let get = |name| metadata.get(&format!("org.apache.spark.{name}")).map(String::as_str);
    let mut version = get("version")?.split('.').map(|it| it.parse::<u32>().ok());
    let version = (version.next()??, version.next()??);
    let is_legacy = match is_int96 {
        true => version < (3, 1) || get("legacyINT96").is_some(),
        false => version < (3, 0) || get("legacyDateTime").is_some(),
    };
    let is_instant = is_int96 || matches!(leaf.data_type(), DataType::Timestamp(_, Some(_)));
    match leaf.data_type() {
        _ if !is_legacy => None,
        DataType::Date32 => Some(Calendar::Julian),
        _ if !is_instant => None,
        _ if get("timeZone").is_some_and(|it| UTC.contains(&it)) => Some(Calendar::Julian),
        _ => Some(Calendar::JulianInZone),
    }
}
