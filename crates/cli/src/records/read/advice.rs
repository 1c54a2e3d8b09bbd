//! Searches for the flags or the types under which an input that failed would parse.
//!
//! The search runs after the error has been printed, and is bounded in time and in memory.

use std::io::Read;
use std::sync::Arc;
use std::time::Duration;

use protomirror::bytes::Bytes;
use protomirror::descriptor::Descriptor;
use protomirror::dynamic::DynamicMessage;
use protomirror::util::rank_types;
use protomirror::wire::{CodedInputStream, get_tag_field_number};

use super::decoder::Decoder;
use super::records::{Place, Records, split_header};
use crate::args::{InputConfig, ReadArgs};
use crate::failure::Failure;
use crate::io::{Encoding, Format, Framing, Input, Layout, SAMPLE_SIZE, name_of};
use crate::schema::{Schema, Subject, Wanted};

/// The time for advice. It is doubled when `--type` is missing, since the ranking is then the
/// answer.
const TIME: Duration = Duration::from_secs(1);
/// The most binary data that is tried, and the most that its messages may take once parsed. Text
/// takes up to 40 times its size, so it is held to `SAMPLE_SIZE`.
const BINARY_SIZE: usize = 64 << 20;
/// How many records decide whether a layout or a type fits.
const TRIED_RECORDS: usize = 10;
const SHOWN_TYPES: usize = 5;

/// The evidence about an input that failed.
pub struct Advisor {
    pub config: Arc<InputConfig>,
    /// The layout and the type under which it failed.
    pub layout: Layout,
    pub subject: Option<Arc<Subject>>,
    /// The start of the input, and whether that is all of it.
    pub sample: Bytes,
    pub is_whole: bool,
}

impl Advisor {
    pub fn suggest_layout(self, failure: Failure) -> Failure {
        Failure::Advised(failure.into(), Box::new(move || self.other_layout()), TIME)
    }

    /// `is_syntax` says whether `record` failed at a place in its bytes, as another format would.
    pub fn suggest_layout_or_type(
        self,
        failure: Failure,
        record: Bytes,
        place: Place,
        is_syntax: bool,
    ) -> Failure {
        // Text names its fields, so the records before this one have shown that the type is right.
        let doubts_type = self.layout.format.is_binary() || place.number() == 1;
        let advise = move || {
            (self
                .other_layout()
                .or_else(|| doubts_type.then(|| self.other_types(record, place))?))
            .or_else(|| self.other_format().filter(|_| is_syntax).map(str::to_owned))
        };
        Failure::Advised(failure.into(), Box::new(advise), TIME)
    }

    fn other_layout(&self) -> Option<String> {
        let flags = match &self.sample[..] {
            _ if self.layout.format.is_table() => return None,
            [b'P', b'A', b'R', b'1', ..] => "--from parquet".to_owned(),
            [b'A', b'R', b'R', b'O', b'W', b'1', ..] => "--from arrow".to_owned(),
            // If the records before the fault are good, the layout is right.
            _ if self.layout.is_stream() && self.fits(self.layout, 1) => return None,
            _ => flags_of(
                layouts().find(|&it| it != self.layout && self.fits(it, TRIED_RECORDS))?,
                self.layout,
            ),
        };
        Some(format!("The input can be read with {flags}."))
    }

    /// Whether the first `count` records in `layout` fit the type.
    fn fits(&self, layout: Layout, count: usize) -> bool {
        let sample = self.sample.slice(..self.sample.len().min(size_limit(layout)));
        let is_whole = self.is_whole && sample.len() == self.sample.len();
        let (Some(subject), Ok(input)) = (&self.subject, Input::of_bytes("", sample, layout))
        else {
            return false;
        };
        let (messages, is_sound) = first_messages(input, layout, count);
        let ranked =
            || rank([&subject.root], &subject.schema, &self.config.read, layout, &messages);
        (is_sound || !is_whole) && !ranked().is_empty()
    }

    fn other_types(&self, record: Bytes, place: Place) -> Option<String> {
        let Self { config, layout, .. } = self;
        let subject = self.subject.as_ref().filter(|_| !layout.format.is_table())?;
        let message = place.unwrap_up_to(size_limit(*layout) as u64, record, *layout).ok()?;
        let message = split_header(message, *layout).ok()?.1;
        let source = &config.schema.source;
        // Of a folder, only the files that the type needs have been compiled.
        let whole = source.is_tree().then(|| source.load(Wanted::All, false).ok()).flatten();
        let schema = whole.as_ref().unwrap_or(&subject.schema);
        let ranked = rank(own_types(schema), schema, &config.read, *layout, &[message]);
        listed(&ranked)
            .filter(|_| ranked.iter().all(|it| it.get_full_name() != subject.root.get_full_name()))
    }

    /// Guesses text or binary by the first bytes, for an input that fits in no way.
    fn other_format(&self) -> Option<&'static str> {
        let is_control = |byte: &u8| byte.is_ascii_control() && !byte.is_ascii_whitespace();
        match (self.layout.format.is_binary(), self.sample.iter().take(256).any(is_control)) {
            _ if self.layout.is_stream() || self.layout.encoding.is_some() => None,
            (true, false) => Some("If the input is text, give --from txtpb or --from json."),
            (false, true) => Some("If the input is binary, give --from binpb."),
            _ => None,
        }
    }
}

/// The failure for a missing `--type`. If there is an `input`, the advice ranks the types that fit
/// it.
pub fn missing_type(input: Option<Input>, layout: Layout, config: Arc<InputConfig>) -> Failure {
    let problem = "name the message's type with --type NAME; `protomirror describe` lists them";
    let advise = move || {
        // A live stream may have no more than one record for a long time.
        let count = if input.as_ref()?.len.is_some() { TRIED_RECORDS } else { 1 };
        let schema = match config.schema.source.load(Wanted::All, false) {
            Ok(schema) => schema,
            Err(failure) => return Some(failure.to_string()),
        };
        let messages = first_messages(input?, layout, count).0;
        listed(&rank(own_types(&schema), &schema, &config.read, layout, &messages))
    };
    Failure::Advised(Failure::usage(problem).into(), Box::new(advise), 2 * TIME)
}

fn size_limit(layout: Layout) -> usize {
    if layout.format == Format::Binpb && layout.encoding.is_none() {
        BINARY_SIZE
    } else {
        SAMPLE_SIZE
    }
}

/// Up to `count` messages within the size limit, and whether the input had no fault before them.
fn first_messages(mut input: Input, layout: Layout, count: usize) -> (Vec<Bytes>, bool) {
    let limit = size_limit(layout) as u64;
    (input.bytes, input.len) = (Box::new(input.bytes.take(limit)), None);
    let (mut records, mut messages) = (Records::new(input, layout.framing), Vec::new());
    while messages.len() < count
        && let Some(raw) = records.next().transpose()
    {
        let record =
            raw.and_then(|it| it.place.unwrap_up_to(limit / count as u64, it.bytes.into(), layout));
        match record.and_then(|it| split_header(it, layout)) {
            Ok((_, message)) => messages.push(message),
            Err(_) => return (messages, false),
        }
    }
    (messages, true)
}

fn own_types(schema: &Schema) -> impl Iterator<Item = &Descriptor> {
    let is_built_in = |it: &Descriptor| it.get_file().get_name().starts_with("google/protobuf/");
    schema.pool.all_message_types().filter(move |it| !it.is_map_entry() && !is_built_in(it))
}

fn rank<'t>(
    candidates: impl IntoIterator<Item = &'t Descriptor>,
    schema: &Schema,
    read: &ReadArgs,
    layout: Layout,
    messages: &[Bytes],
) -> Vec<&'t Descriptor> {
    let read = &ReadArgs { ignore_unknown: false, ..read.clone() };
    let options = read.parse_options().registry(&schema.extensions).memory_limit(BINARY_SIZE);
    rank_types(candidates, messages, schema.walker(), |root, bytes| match layout.format {
        _ if bytes.len() > size_limit(layout) => None,
        Format::Binpb if !knows_first_fields(root, bytes) => None,
        Format::Binpb => DynamicMessage::parse_from_with(root, bytes.clone(), options).ok(),
        format => Decoder { read, schema }.decode(root, format, bytes.clone()).ok(),
    })
}

/// Whether `root` has the numbers of the first fields. This spares a large message most of the
/// thousands of types that a folder may have.
fn knows_first_fields(root: &Descriptor, bytes: &[u8]) -> bool {
    let mut input = CodedInputStream::from_bytes(bytes);
    let knows =
        |number| root.find_field_by_number(number).is_some() || root.is_extension_number(number);
    (0..32).all(|_| match input.read_tag() {
        Ok(tag) => tag == 0 || (knows(get_tag_field_number(tag)) && input.skip_field(tag).is_ok()),
        Err(_) => false,
    })
}

fn listed(ranked: &[&Descriptor]) -> Option<String> {
    let mut lines: Vec<_> = ranked.iter().take(SHOWN_TYPES).map(|it| it.get_full_name()).collect();
    let more = format!("and {} more", ranked.len() - lines.len());
    lines.extend((ranked.len() > SHOWN_TYPES).then_some(&*more));
    let list = format!("The data fits these types, the best first:\n  {}", lines.join("\n  "));
    (!ranked.is_empty()).then_some(list)
}

/// The layouts to try, the stricter first: a run of zeros is also a stream of empty, delimited
/// messages, and hex is also base64.
fn layouts() -> impl Iterator<Item = Layout> {
    use Format::{Binpb, Json, Txtpb, Yaml};
    use Framing::{Array, Be32, Confluent, Delimited, Documents, Grpc, Lines, Tfrecord, Values};
    let textual = [(Json, Values), (Json, Array), (Txtpb, Framing::None), (Yaml, Documents)];
    let framings = [Tfrecord, Grpc, Confluent, Be32, Delimited, Framing::None, Lines];
    let binary = ([None, Some(Encoding::Hex), Some(Encoding::Base64)].into_iter())
        .flat_map(move |encoding| framings.map(|it| Layout { encoding, ..Layout::new(Binpb, it) }))
        .flat_map(|it| [it, Layout { has_header: true, ..it }])
        .filter(|it| it.checked().is_ok());
    textual.map(|(format, framing)| Layout::new(format, framing)).into_iter().chain(binary)
}

/// The flags that turn the layout `current` into `wanted`.
fn flags_of(wanted: Layout, current: Layout) -> String {
    // JSON and YAML find their own framing.
    let needs_framing = wanted.format == Format::Binpb || current.is_stream();
    let flags = [
        (wanted.format != current.format).then(|| format!("--from {}", name_of(&wanted.format))),
        wanted.encoding.map(|it| format!("--in-encoding {}", name_of(&it))),
        (wanted.framing != current.framing && needs_framing)
            .then(|| format!("--in-framing {}", name_of(&wanted.framing))),
        (wanted.has_header && wanted.framing != Framing::Confluent).then(|| "--confluent".into()),
        (current.encoding.is_some() && wanted.encoding.is_none())
            .then(|| "no --in-encoding".into()),
    ];
    let flags: Vec<_> = flags.into_iter().flatten().collect();
    if flags.is_empty() { "no --confluent".to_owned() } else { flags.join(" ") }
}
