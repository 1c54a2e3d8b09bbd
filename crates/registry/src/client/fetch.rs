//! From an id to descriptors.

use std::collections::{HashSet, VecDeque};

use base64::prelude::{BASE64_STANDARD, Engine};
use protomirror::compile::Compiler;
use protomirror::descriptor::proto::FileDescriptorProto;
use protomirror::prelude::*;
use protomirror::{Error, ErrorKind, Result};
use serde_json::Value;

use super::http::{Http, segment};
use super::{Schema, built_in, subjects};
use crate::SchemaId;
use crate::indexes::Counting;

/// So that a registry cannot go on for ever.
const MAX_REFERENCES: usize = 2000;

/// The most source of a schema and all that it imports.
const MAX_SOURCE_BYTES: usize = 64 << 20;

/// `counting` is how the producers count message indexes, if the user has said so.
pub(super) fn schema(
    http: &Http,
    context: &str,
    id: SchemaId,
    counting: Option<Counting>,
) -> Result<Schema> {
    let invalid =
        |problem| Error::new(ErrorKind::DescriptorValidation, format!("schema {id} {problem}"));
    let root = http.request(&subjects::path_of(context, id, "")?, None)?;
    let root = root.ok_or_else(|| http.lacks(&format!("schema with the id {id}")))?;
    // Avro came first, so it goes without saying.
    match root["schemaType"].as_str().unwrap_or("AVRO") {
        "PROTOBUF" => {}
        other => return Err(invalid(format!("is {other:?}, not protobuf"))),
    }
    let (mut compiler, name) = (built_in::compiler(), format!("schema-{id}.proto"));
    let spells_entries = add(&mut compiler, &name, &root, http)?;
    let (mut size, mut uses_meta, mut declares_meta) = (0, false, false);
    // Of two versions of one import, the one that is nearer to the root wins.
    let (mut pending, mut seen) = (VecDeque::from([(context.to_owned(), root)]), HashSet::new());
    while let Some((context, importer)) = pending.pop_front() {
        let source = importer["schema"].as_str().unwrap_or_default();
        uses_meta |= source.contains("confluent.");
        declares_meta |= source.contains("package confluent;");
        // A reference is to a subject in its importer's context.
        let context = importer["subject"]
            .as_str()
            .map(subjects::context_of)
            .filter(|it| !it.is_empty())
            .unwrap_or(&context);
        for reference in importer["references"].as_array().into_iter().flatten() {
            let parts = reference["name"].as_str().zip(reference["subject"].as_str());
            let ((import, subject), version) = (parts.zip(reference["version"].as_i64()))
                .ok_or_else(|| http.fault("gave a malformed reference"))?;
            if !seen.insert(import.to_owned()) {
                continue;
            }
            if seen.len() > MAX_REFERENCES {
                return Err(invalid(format!("has more than {MAX_REFERENCES} references")));
            }
            // Old records still need a version that has been deleted since.
            let subject = subjects::qualified(context, subject);
            let path = format!("/subjects/{}/versions/{version}?deleted=true", segment(&subject)?);
            let found = http.request(&path, None)?;
            let found = found.ok_or_else(|| {
                http.lacks(&format!("version {version} of {subject:?}, which schema {id} imports"))
            })?;
            size += found["schema"].as_str().map_or(0, str::len);
            if size > MAX_SOURCE_BYTES {
                return Err(invalid(format!(
                    "imports more than {MAX_SOURCE_BYTES} bytes of source"
                )));
            }
            add(&mut compiler, import, &found, http)?;
            pending.push_back((subjects::context_of(&subject).to_owned(), found));
        }
    }
    // Kafka Connect uses Confluent's options without importing them.
    let implied = (uses_meta && !declares_meta).then_some("confluent/meta.proto");
    let pool = compiler.compile(implied.into_iter().chain([&*name])).and_then(|it| it.to_pool());
    let pool = pool.map_err(|error| invalid(format!("does not compile:\n{error}")))?;
    let file = pool.find_file_by_name(&name).expect("an input is in its pool").clone();
    let counting = spells_entries.then_some(Counting::WithMapEntries).or(counting);
    Ok(Schema { id, extensions: (&pool).into(), pool, file, counting })
}

/// Adds the schema in `answer`, which is source or a descriptor in base64. Returns whether it spells
/// out the entry types of its maps, which every client then counts.
fn add(compiler: &mut Compiler, name: &str, answer: &Value, http: &Http) -> Result<bool> {
    let text =
        answer["schema"].as_str().ok_or_else(|| http.fault("gave an answer with no schema"))?;
    let bytes = BASE64_STANDARD.decode(text.trim()).ok();
    if let Some(mut file) = bytes.and_then(|it| FileDescriptorProto::parse_from(it).ok()) {
        file.set_name(name.to_owned());
        compiler.descriptor(file);
        return Ok(true);
    }
    compiler.source(name, text);
    Ok(text.split("option map_entry").skip(1).any(|it| it.trim_start().starts_with('=')))
}
