//! What to try when an input does not parse: the flags and the types under which it would.

use std::cmp::Reverse;
use std::sync::PoisonError;

use protomirror::bytes::Bytes;
use protomirror::descriptor::Descriptor;
use protomirror::dynamic::DynamicMessage;
use protomirror::prelude::*;
use protomirror::util::Flow;
use protomirror::{Error, ErrorKind, Refusal};

use super::{Decoder, Origin, Place, ReadArgs, Records, split_header};
use crate::failure::Failure;
use crate::io::{Encoding, Format, Framing, Input, Layout, SAMPLE_SIZE, name_of};
use crate::schema::{Schema, SourceArgs, Wanted};

/// How many records decide whether a layout or a type fits.
const TRIED_RECORDS: usize = 10;
const SHOWN_TYPES: usize = 5;

impl Origin {
    /// For a fault in the framing, or in reading.
    pub fn broken(&self, error: &Error) -> Failure {
        let advice = self.other_layout(&self.sample()).unwrap_or_default();
        Failure::at(&self.name, format_args!("{error}{advice}"))
    }

    /// For a fault in a record's message.
    pub fn failure(&self, error: Error, record: &Bytes, place: Place) -> Failure {
        let advice = match error.refusal() {
            Some(Refusal::FieldNumber) => "\nTo allow them, give --lossless.".to_owned(),
            Some(Refusal::RecursionLimit) => "\n--recursion-limit raises it.".to_owned(),
            Some(Refusal::SingularOverwrite) => "\nIf the later value is to win, give --merge. If each line is a \
                                                 message, give --in-framing lines."
                .to_owned(),
            _ if error.missing_type().is_some() => {
                "\nGive the schema of that type too. To print such an Any as its bytes, give --raw-any.".to_owned()
            }
            _ if matches!(error.kind(), ErrorKind::InvalidProtocolBuffer | ErrorKind::Parse) => {
                let is_as_read = matches!(place, Place::Whole) && self.layout.encoding.is_none();
                let sample = if is_as_read { (record.clone(), true) } else { self.sample() };
                (self.other_layout(&sample).or_else(|| self.other_types(record, place)))
                    .unwrap_or_else(|| other_format(&error, self.layout, &sample.0).to_owned())
            }
            _ => String::new(),
        };
        Failure::at(&self.name, format_args!("{}{advice}", place.locate(error, self.layout)))
    }

    /// The start of the input, and whether that is all that has been read.
    fn sample(&self) -> (Bytes, bool) {
        let sample = self.sample.lock().unwrap_or_else(PoisonError::into_inner);
        (sample.clone().into(), sample.len() < SAMPLE_SIZE && !self.layout.is_stream())
    }

    fn other_layout(&self, sample: &(Bytes, bool)) -> Option<String> {
        let flags = match &sample.0[..] {
            _ if self.layout.format.is_table() => return None,
            [b'P', b'A', b'R', b'1', ..] => "--from parquet".to_owned(),
            [b'A', b'R', b'R', b'O', b'W', b'1', ..] => "--from arrow".to_owned(),
            // If the records before the fault are good, the layout is right.
            _ if self.layout.is_stream() && self.fits(self.layout, sample, 1) => return None,
            _ => flags_of(
                layouts().find(|&it| it != self.layout && self.fits(it, sample, TRIED_RECORDS))?,
                self.layout,
            ),
        };
        Some(format!("\nThe input can be read with {flags}."))
    }

    /// Whether the first records are messages with no unknown fields, and are not all empty.
    fn fits(&self, layout: Layout, (sample, is_whole): &(Bytes, bool), count: usize) -> bool {
        let (Some(subject), Ok(input)) =
            (self.types.fixed(), Input::of_bytes("", sample.clone(), layout))
        else {
            return false;
        };
        let (schema, message_type) = (&subject.schema, &subject.root);
        let decoder =
            Decoder { args: &strict(self.args), schema, message_type, format: layout.format };
        let (messages, is_sound) = first_messages(input, layout, count);
        let scores: Option<Vec<_>> = messages.iter().map(|it| score(decoder, it)).collect();
        (is_sound || !is_whole) && scores.is_some_and(|it| it.iter().any(|&(values, _)| values > 0))
    }

    fn other_types(&self, record: &Bytes, place: Place) -> Option<String> {
        let subject = self.types.fixed().filter(|_| !self.layout.format.is_table())?;
        let message =
            split_header(place.unwrap(record.clone(), self.layout).ok()?, self.layout).ok()?.1;
        let whole =
            self.source.is_tree().then(|| self.source.load(Wanted::All, false).ok()).flatten();
        let ranked = rank(
            whole.as_ref().unwrap_or(&subject.schema),
            self.args,
            self.layout.format,
            &[message],
        );
        let is_another = ranked.iter().all(|it| it != subject.root.get_full_name());
        (is_another && !ranked.is_empty()).then(|| listed(&ranked))
    }
}

pub fn for_missing_type(
    input: Option<Input>,
    layout: Layout,
    args: &ReadArgs,
    source: &SourceArgs,
) -> Failure {
    let mut problem = "name the message's type with --type NAME".to_owned();
    if let Some(input) = input {
        let schema = match source.load(Wanted::All, false) {
            Ok(schema) => schema,
            Err(failure) => return failure,
        };
        // A live stream may have no more than one record for a long time.
        let count = if input.len.is_some() { TRIED_RECORDS } else { 1 };
        problem +=
            &match rank(&schema, args, layout.format, &first_messages(input, layout, count).0) {
                ranked if ranked.is_empty() => {
                    "\nThe data fits no type best; `protomirror describe` lists them.".to_owned()
                }
                ranked => listed(&ranked),
            };
    }
    Failure::Usage(problem)
}

fn listed(ranked: &[String]) -> String {
    let shown: String = ranked.iter().take(SHOWN_TYPES).map(|name| format!("\n  {name}")).collect();
    match ranked.len().saturating_sub(SHOWN_TYPES) {
        0 => format!("\nThe data fits these types, the best first:{shown}"),
        more => format!("\nThe data fits these types, the best first:{shown}\n  and {more} more"),
    }
}

/// Up to `count` messages, and whether the input had no fault before them.
fn first_messages(input: Input, layout: Layout, count: usize) -> (Vec<Bytes>, bool) {
    let (mut records, mut messages) = (Records::new(input, layout.framing), Vec::new());
    while messages.len() < count {
        let Some(raw) = records.next().transpose() else { break };
        match raw.and_then(|it| split_header(it.place.unwrap(it.bytes.into(), layout)?, layout)) {
            Ok((_, message)) => messages.push(message),
            Err(_) => return (messages, false),
        }
    }
    (messages, true)
}

fn strict(args: &ReadArgs) -> ReadArgs {
    ReadArgs { ignore_unknown: false, ..args.clone() }
}

/// The types that all of `messages` fit: first those that find the most values in them, and then those
/// that have the fewest fields left over.
fn rank(schema: &Schema, args: &ReadArgs, format: Format, messages: &[Bytes]) -> Vec<String> {
    let args = &strict(args);
    let is_own = |it: &&Descriptor| {
        !it.is_map_entry() && !it.get_file().get_name().starts_with("google/protobuf/")
    };
    let scored = schema.pool.all_message_types().filter(is_own).filter_map(|message_type| {
        let scores =
            messages.iter().map(|it| score(Decoder { args, schema, message_type, format }, it));
        let (values, unused) =
            scores.reduce(|a, b| a.zip(b).map(|(a, b)| (a.0 + b.0, a.1 + b.1)))??;
        (values > 0).then_some((Reverse(values), unused, message_type.get_full_name()))
    });
    let mut scored: Vec<_> = scored.collect();
    scored.sort_unstable();
    scored.into_iter().map(|(.., name)| name.to_owned()).collect()
}

/// How many values a message has, and how many of its type's fields it leaves unset, if it fits.
fn score(decoder: Decoder<'_>, bytes: &Bytes) -> Option<(usize, usize)> {
    if decoder.format == Format::Binpb && !knows_first_fields(decoder, bytes) {
        return None;
    }
    let message: DynamicMessage = decoder.decode(bytes.clone()).ok()?;
    let (walker, mut values) = (decoder.schema.walker(), 0);
    walker.find_unknown_fields(&message).ok()?.is_none().then_some(())?;
    let counted = walker.walk(&message, |visit| {
        // An enum's number with no name, or a string that is no text, is a sign of another type.
        let is_text = |it: &str| {
            !it.starts_with('\n') && it.chars().all(|it| !it.is_control() || it.is_whitespace())
        };
        let is_plausible = visit.value().as_enum().is_none_or(|it| it.get_index().is_some())
            && visit.value().as_str().is_none_or(is_text);
        // A map's entry is a message with a key in it, and counts as that would.
        values += usize::from(is_plausible) + 2 * usize::from(visit.key().is_some());
        Flow::Continue
    });
    counted.ok()?;
    Some((
        values,
        decoder.message_type.get_fields().len().saturating_sub(message.get_all_fields().count()),
    ))
}

/// Spares a large message most of the thousands of types that a tree may have.
fn knows_first_fields(decoder: Decoder<'_>, bytes: &[u8]) -> bool {
    let mut input = protomirror::wire::CodedInputStream::from_bytes(bytes);
    (0..32).all(|_| match input.read_tag() {
        Ok(0) => true,
        Ok(tag) => {
            let (owner, number) =
                (decoder.message_type, protomirror::wire::get_tag_field_number(tag));
            (owner.find_field_by_number(number).is_some() || owner.is_extension_number(number))
                && input.skip_field(tag).is_ok()
        }
        Err(_) => false,
    })
}

/// The stricter come first: a run of zeros is also a stream of empty, delimited messages, and hex is
/// also base64.
fn layouts() -> impl Iterator<Item = Layout> {
    use Framing::*;
    let framings = [Tfrecord, Grpc, Confluent, Be32, Delimited, None, Lines];
    let binary = [Option::None, Some(Encoding::Hex), Some(Encoding::Base64)].into_iter().flat_map(
        move |encoding| {
            let layouts = framings
                .map(|it| Layout { encoding, ..Layout::new(Format::Binpb, it) })
                .into_iter();
            layouts
                .flat_map(|it| [it, Layout { has_header: true, ..it }])
                .filter(|it| it.checked().is_ok())
        },
    );
    let textual = [
        (Format::Json, Values),
        (Format::Json, Array),
        (Format::Txtpb, None),
        (Format::Yaml, Documents),
    ];
    textual.map(|(format, framing)| Layout::new(format, framing)).into_iter().chain(binary)
}

fn flags_of(layout: Layout, current: Layout) -> String {
    let mut flags = Vec::new();
    if layout.format != current.format {
        flags.push(format!("--from {}", name_of(&layout.format)));
    }
    flags.extend(layout.encoding.map(|it| format!("--in-encoding {}", name_of(&it))));
    let goes_without_saying = layout.format != Format::Binpb && !current.is_stream();
    if layout.framing != current.framing && !goes_without_saying {
        flags.push(format!("--in-framing {}", name_of(&layout.framing)));
    }
    if layout.has_header && layout.framing != Framing::Confluent {
        flags.push("--confluent".to_owned());
    }
    if current.encoding.is_some() && layout.encoding.is_none() {
        flags.push("no --in-encoding".to_owned());
    }
    if flags.is_empty() { "no --confluent".to_owned() } else { flags.join(" ") }
}

/// A guess, for an input that fits in no way.
fn other_format(error: &Error, layout: Layout, start: &[u8]) -> &'static str {
    let is_binary =
        start.iter().take(256).any(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace());
    match (layout.format.is_binary(), is_binary) {
        _ if layout.is_stream()
            || layout.encoding.is_some()
            || (error.offset().is_none() && error.line().is_none()) =>
        {
            ""
        }
        (true, false) => "\nIf the input is text, give --from txtpb or --from json.",
        (false, true) => "\nIf the input is binary, give --from binpb.",
        _ => "",
    }
}
