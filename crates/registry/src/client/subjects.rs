//! Subjects, their versions, and the contexts that they belong to.
//!
//! A context is a registry of its own inside another. The subject `:.eu:orders` is in the context `.eu`.

use protomirror::Result;
use serde_json::Value;

use super::http::{Http, segment};
use crate::SchemaId;

/// Each version takes two requests, and records of older ones are still read.
const MAX_VERSIONS: usize = 100;

/// The start of `subject` that names its context, such as `:.eu:`, or nothing.
pub(super) fn context_of(subject: &str) -> &str {
    let len = subject.strip_prefix(":.").and_then(|it| it.find(':')).map_or(0, |at| at + 3);
    &subject[..len]
}

/// `subject` in `context`, unless it names its own.
pub(super) fn qualified(context: &str, subject: &str) -> String {
    [if context_of(subject).is_empty() { context } else { "" }, subject].concat()
}

/// The path of the schema `id`, with `rest` after it.
pub(super) fn path_of(context: &str, id: SchemaId, rest: &str) -> Result<String> {
    Ok(match id {
        SchemaId::Guid(_) => format!("/schemas/guids/{id}{rest}"),
        SchemaId::Number(_) if context.is_empty() => format!("/schemas/ids/{id}{rest}"),
        SchemaId::Number(_) => format!("/schemas/ids/{id}{rest}?subject={}", segment(context)?),
    })
}

pub(super) fn list(http: &Http, context: &str) -> Result<Vec<String>> {
    let path = match context {
        "" => "/subjects".to_owned(),
        _ => format!("/subjects?subjectPrefix={}", segment(context)?),
    };
    let mut names = elements(http, &path, |it| it.as_str().map(str::to_owned))?;
    names.sort();
    Ok(names)
}

pub(super) fn id_of(http: &Http, subject: &str, version: &str) -> Result<SchemaId> {
    let answer =
        http.request(&format!("/subjects/{}/versions/{version}", segment(subject)?), None)?;
    let answer = answer.ok_or_else(|| http.lacks(&format!("subject {subject:?}")))?;
    http.number(&answer, "id").map(SchemaId::Number)
}

pub(super) fn versions_with(http: &Http, context: &str, id: SchemaId) -> Result<Vec<SchemaId>> {
    // The registry lists subjects only for numbers.
    let SchemaId::Number(_) = id else { return Ok(Vec::new()) };
    let subject = |it: &Value| it["subject"].as_str().map(|it| qualified(context, it));
    let subjects = elements(http, &path_of(context, id, "/versions")?, subject)?;
    let Some(subject) = subjects.into_iter().min() else { return Ok(Vec::new()) };
    let path = format!("/subjects/{}/versions", segment(&subject)?);
    let mut versions = elements(http, &path, Value::as_u64)?;
    versions.sort_unstable();
    let newest = &versions[versions.len().saturating_sub(MAX_VERSIONS)..];
    newest.iter().map(|it| id_of(http, &subject, &it.to_string())).collect()
}

/// The elements of the array at `path`. What the registry lacks is an empty one.
fn elements<T>(http: &Http, path: &str, read: impl Fn(&Value) -> Option<T>) -> Result<Vec<T>> {
    let Some(answer) = http.request(path, None)? else { return Ok(Vec::new()) };
    let elements = answer.as_array().and_then(|it| it.iter().map(read).collect());
    elements.ok_or_else(|| http.fault("gave an answer that is not the list asked for"))
}
