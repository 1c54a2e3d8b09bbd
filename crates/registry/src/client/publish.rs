//! From descriptors to an id.

use std::collections::HashMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use protomirror::descriptor::proto::DescriptorProto;
use protomirror::descriptor::{Descriptor, FileDescriptor, default_json_name};
use protomirror::prelude::*;
use protomirror::{Error, ErrorKind, Result, util};
use serde_json::{Value, json};

use super::http::{Http, segment};
use super::{built_in, subjects};
use crate::indexes::{self, Counting};
use crate::{Header, SchemaId};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    Register,
    LookUp,
}

pub(super) fn header(
    http: &Http,
    subject: &str,
    message_type: &Descriptor,
    mode: Mode,
) -> Result<Header> {
    let root = message_type.get_file();
    let mut publisher = Publisher { http, mode, versions: HashMap::new() };
    let mut pending: Vec<_> = imports(root).collect();
    while let Some(&file) = pending.last() {
        match imports(file).find(|it| !publisher.versions.contains_key(it)) {
            Some(import) => pending.push(import),
            None => {
                if !publisher.versions.contains_key(file) {
                    let subject =
                        subjects::qualified(subjects::context_of(subject), file.get_name());
                    let version = publisher.version_of(&subject, file)?;
                    publisher.versions.insert(file, version);
                }
                pending.pop();
            }
        }
    }
    let Published { id, counting, .. } = publisher.publish(subject, root)?;
    Ok(Header { schema_id: SchemaId::Number(id), indexes: indexes::of(message_type, counting) })
}

/// Those that need a reference.
fn imports(file: &FileDescriptor) -> impl Iterator<Item = &FileDescriptor> {
    let all = file.get_dependencies().iter().chain(file.get_option_dependencies());
    all.filter(|it| !built_in::has(it.get_name()))
}

struct Publisher<'a> {
    http: &'a Http,
    mode: Mode,
    versions: HashMap<&'a FileDescriptor, u32>,
}

struct Published {
    id: u32,
    /// Only newer registries give it in the answer to registering.
    version: Option<u32>,
    counting: Counting,
}

impl Publisher<'_> {
    /// Publishes an import, whose importers refer to it by its version.
    fn version_of(&self, subject: &str, file: &FileDescriptor) -> Result<u32> {
        let version = match self.publish(subject, file)?.version {
            None => {
                Self { mode: Mode::LookUp, versions: self.versions.clone(), ..*self }
                    .publish(subject, file)?
                    .version
            }
            known => known,
        };
        version.ok_or_else(|| self.http.fault("gave an answer with no version"))
    }

    /// It looks first, for the form that we register and for the one that other clients do. So it adds no
    /// version that differs only in its spelling, and needs no right to write if the schema is there.
    fn publish(&self, subject: &str, file: &FileDescriptor) -> Result<Published> {
        let path = format!("/subjects/{}", segment(subject)?);
        let reference = |it: &FileDescriptor| json!({"name": it.get_name(), "subject": it.get_name(), "version": self.versions[it]});
        let references: Vec<_> = imports(file).map(reference).collect();
        let body =
            |schema| json!({"schemaType": "PROTOBUF", "schema": schema, "references": references});
        let source = body(source_of(file)?);
        if let Some(found) = self.post(&path, &source, Counting::WithoutMapEntries)? {
            return Ok(found);
        }
        match self.post(&path, &body(descriptor_of(file)), Counting::WithMapEntries) {
            Ok(Some(found)) => return Ok(found),
            Err(error) if error.kind() == ErrorKind::Io => return Err(error),
            // Some registries take only source.
            _ => {}
        }
        if self.mode == Mode::Register {
            // A look-up might go to a node that has not heard of the schema yet.
            let found =
                self.post(&format!("{path}/versions"), &source, Counting::WithoutMapEntries)?;
            return found.ok_or_else(|| self.http.lacks(&format!("place for {subject:?}")));
        }
        let problem = format!(
            "the registry at {} does not have {:?} under {subject:?}",
            self.http.urls(),
            file.get_name()
        );
        Err(Error::new(ErrorKind::IllegalArgument, problem))
    }

    fn post(&self, path: &str, body: &Value, counting: Counting) -> Result<Option<Published>> {
        let Some(answer) = self.http.request(path, Some(body))? else { return Ok(None) };
        let (id, version) =
            (self.http.number(&answer, "id")?, self.http.number(&answer, "version"));
        Ok(Some(Published { id, version: version.ok(), counting }))
    }
}

/// Each message's nested types come before its maps, so that both ways of counting them agree.
fn source_of(file: &FileDescriptor) -> Result<String> {
    fn maps_last(message: &mut DescriptorProto) {
        message.nested_type.sort_by_key(|it| it.options.map_entry());
        message.nested_type.iter_mut().for_each(maps_last);
    }
    let mut proto = file.to_proto().clone();
    // With comments, a pool and generated code would register different texts.
    proto.source_code_info.clear();
    proto.message_type.iter_mut().for_each(maps_last);
    let imports = [file.get_dependencies(), file.get_option_dependencies()].concat();
    util::print_source(&FileDescriptor::build_from(proto, &imports)?)
}

/// As generated code of other languages has it, which leaves out the JSON names that go without saying.
fn descriptor_of(file: &FileDescriptor) -> String {
    fn plain(message: &mut DescriptorProto) {
        for field in message.field.iter_mut().chain(&mut message.extension) {
            let usual = default_json_name(field.name());
            field.json_name.take_if(|name| *name == usual);
        }
        message.nested_type.iter_mut().for_each(plain);
    }
    let mut proto = file.to_proto().clone();
    proto.source_code_info.clear();
    proto.message_type.iter_mut().for_each(plain);
    proto.extension.iter_mut().for_each(|it| it.clear_json_name());
    BASE64_STANDARD.encode(proto.to_byte_array())
}
