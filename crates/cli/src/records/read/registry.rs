//! Finds the schema that wrote a record, by its header, and the one that the command reads it with.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};

use protomirror::Result;
use protomirror::bytes::Bytes;
use protomirror::descriptor::Descriptor;
use protomirror::util::Resolution;
use protomirror_registry::{Client, Header, SchemaId};

use super::records::{Raw, Records, split_header};
use crate::args::{InputConfig, InputFile};
use crate::failure::{Failure, Outcome, lock, refusal};
use crate::io::{Input, file_size};
use crate::schema::{Schema, Subject, position_of};

/// A registry's client, and the types that it has given so far.
pub struct Registry {
    client: Client,
    /// The type that the command line names. Without one, each type gets a reader that holds all its
    /// versions.
    pub given: Option<Arc<Subject>>,
    /// The schemas in the inputs, oldest first, each with the name of a type that a record has. It is
    /// `None` if an input cannot be read twice.
    scanned: Option<Vec<(SchemaId, String)>>,
    known: Mutex<Known>,
}

#[derive(Default)]
struct Known {
    /// By the writer's type.
    readings: HashMap<Descriptor, Reading>,
    /// By the type's name and the versions that the reader holds.
    readers: HashMap<(String, Vec<SchemaId>), Arc<Subject>>,
    /// The versions of each subject that the registry has listed.
    listings: Vec<Vec<SchemaId>>,
}

/// The reader's type for one writer's, and the ways there and back.
#[derive(Clone)]
pub struct Reading {
    pub reader: Arc<Subject>,
    pub to_reader: Arc<Resolution>,
    pub to_writer: Arc<Resolution>,
}

impl Registry {
    pub fn new(client: Client, given: Option<Arc<Subject>>, config: &InputConfig) -> Self {
        let needs_versions = given.is_none() && !config.schema.source.is_given();
        let scanned = match &config.files[..] {
            [only] if !only.layout.is_stream() => Some(Vec::new()),
            files => needs_versions.then(|| scan(&client, files)).flatten(),
        };
        Self { client, given, scanned, known: Mutex::default() }
    }

    /// How to read the `message` that follows `header`. With `--type`, any other type is an error.
    pub fn reading(&self, header: &[u8], message: &[u8], config: &InputConfig) -> Result<Reading> {
        let header = Header::parse(header)?.0;
        let schema = self.client.schema(header.schema_id)?;
        let root = schema.find_type(&header, message).map_err(|error| {
            match error.message().contains("Go's") {
                true => refusal(format!(
                    "{error}\nSay which wrote it, with --indexes go or --indexes java."
                )),
                false => error,
            }
        })?;
        let mut known = lock(&self.known);
        if let Some(reading) = known.readings.get(root) {
            return Ok(reading.clone());
        }
        let (name, forced) = (root.get_full_name(), config.headers.force_type);
        let wanted = self.given.as_ref().map(|it| it.root.get_name());
        let wanted = wanted.or(config.schema.type_name.as_deref());
        let is_wanted = |it: &str| position_of("type", it, &[name]).is_ok();
        if let Some(wanted) = wanted.filter(|it| !is_wanted(it) && !forced) {
            return Err(refusal(format!("the record is a {name}, not a {wanted}")));
        }
        let writer = Subject { schema: Schema::from(&*schema), root: root.clone() };
        let reader = match (&self.given, wanted.filter(|_| forced)) {
            (Some(given), _) => given.clone(),
            (None, Some(wanted)) => {
                let root = config.schema.source.find_type(&writer.schema, wanted);
                self.reader(
                    header.schema_id,
                    root.map_err(refusal)?.get_full_name(),
                    &mut known,
                    config,
                )?
            }
            (None, None) => self.reader(header.schema_id, name, &mut known, config)?,
        };
        // A forced type takes the bytes as they are, since the header is known to be wrong.
        let writer = if wanted.is_none_or(is_wanted) { &writer } else { &*reader };
        let [to_reader, to_writer] = [(writer, &*reader), (&*reader, writer)]
            .map(|(from, to)| from.resolution_to(to, config.read.recursion_limit).into());
        let reading = Reading { reader, to_reader, to_writer };
        Ok(known.readings.entry(root.clone()).or_insert(reading).clone())
    }

    /// The reader for the type `name` of the schema `id`: the local type of that name, or else one that
    /// holds every version.
    fn reader(
        &self,
        id: SchemaId,
        name: &str,
        known: &mut Known,
        config: &InputConfig,
    ) -> Result<Arc<Subject>> {
        let is_local = config.schema.source.is_given();
        let key =
            (name.to_owned(), if is_local { Vec::new() } else { self.versions(id, name, known) });
        if let Some(reader) = known.readers.get(&key) {
            return Ok(reader.clone());
        }
        let version = |id: &SchemaId| {
            let schema = self.client.schema(*id).ok()?;
            let root = schema.pool().find_message_type_by_name(name)?.clone();
            Some(Subject { schema: Schema::from(&*schema), root })
        };
        let versions: Vec<_> = key.1.iter().filter_map(version).collect();
        let Subject { schema, root } = match is_local {
            true => config.schema.load_type(name).map_err(refusal)?,
            false => Subject::uniting(&Vec::from_iter(&versions))?,
        };
        let schema = schema.with_hex(&config.read.hex, &root).map_err(refusal)?;
        Ok(known.readers.entry(key).or_insert(Subject { schema, root }.into()).clone())
    }

    /// The versions of the type `name` that the input may have, oldest first. `id` is among them.
    fn versions(&self, id: SchemaId, name: &str, known: &mut Known) -> Vec<SchemaId> {
        let mut versions = match (&self.scanned, known.listings.iter().find(|it| it.contains(&id)))
        {
            (Some(scanned), _) => scanned.iter().filter(|it| it.1 == name).map(|it| it.0).collect(),
            (None, Some(listed)) => listed.clone(),
            (None, None) => {
                // A consumer may have no right to list. Each record then keeps its own version.
                let listed = self.client.versions_with(id).unwrap_or_default();
                known.listings.push(listed.clone());
                listed
            }
        };
        if !versions.contains(&id) {
            versions.insert(0, id);
        }
        versions
    }
}

/// The type and the header of the records that `--subject` produces. The `local` type is registered.
pub fn producer(
    client: &Client,
    subject: &str,
    local: Option<Subject>,
    config: &InputConfig,
) -> Outcome<(Subject, Bytes)> {
    if let Some(local) = local {
        let header = client.register(subject, &local.root).map_err(Failure::data)?;
        return Ok((local, header.to_bytes().into()));
    }
    let latest = client.latest(subject).map_err(Failure::data)?;
    let (schema, types) = (Schema::from(&*latest), latest.file().get_message_types());
    let root = match (&config.schema.type_name, types.first()) {
        (Some(name), _) => config.schema.source.find_type(&schema, name)?,
        // As for Confluent's own console producer, the first message is the subject's.
        (None, Some(first)) => first.clone(),
        (None, None) => return Err(Failure::at(&schema.name, "it declares no message")),
    };
    let header = latest.header(&root).map_err(Failure::usage)?;
    Ok((Subject { schema, root }, header.to_bytes().into()))
}

/// Reads the headers of `files` ahead of their records. A fault is left for the real reading to report.
fn scan(client: &Client, files: &[InputFile]) -> Option<Vec<(SchemaId, String)>> {
    let paths =
        files.iter().map(|it| it.path.as_deref().filter(|&it| file_size(Some(it)).is_some()));
    let (mut seen, mut found) = (HashSet::new(), Vec::new());
    for (path, &InputFile { layout, .. }) in
        paths.collect::<Option<Vec<_>>>()?.into_iter().zip(files)
    {
        let mut records = Records::new(Input::open(Some(path), layout).ok()?, layout.framing);
        while let Ok(Some(Raw { bytes, place })) = records.next() {
            let record = place.unwrap(bytes.into(), layout).and_then(|it| split_header(it, layout));
            let Some((header, message)) = record.ok().filter(|it| !seen.contains(&it.0[..])) else {
                continue;
            };
            seen.insert(header.to_vec());
            let header = Header::parse(&header).ok()?.0;
            match client.schema(header.schema_id) {
                Ok(schema) => found.extend(
                    (schema.find_type(&header, &message).ok())
                        .map(|it| (header.schema_id, it.get_full_name().to_owned())),
                ),
                Err(error) if error.kind() == protomirror::ErrorKind::Io => return Some(found),
                Err(_) => {}
            }
        }
    }
    // A registry gives ascending numbers. GUIDs stay in the order of the input.
    found.sort_by_key(|(id, _)| if let SchemaId::Number(number) = id { *number } else { u32::MAX });
    found.dedup();
    Some(found)
}
