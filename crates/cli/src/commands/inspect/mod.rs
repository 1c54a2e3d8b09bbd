//! `protomirror inspect`: shows binary data as a tree of fields with their offsets.

mod identify;
mod kubernetes;
mod scan;
mod sizes;
mod tree;
mod value;

use std::io::Read;
use std::path::PathBuf;

use sizes::Sizes;
use tree::Tree;

use crate::args::FramingArgs;
use crate::failure::{Failure, Outcome};
use crate::io::{Format, Framing, Input, Output, file_of};
use crate::records::{Raw, Records, split_header};
use crate::schema::SchemaArgs;
use crate::terminal::BOLD;

#[derive(clap::Args)]
#[command(after_help = "\
Each line has the offset of a field's tag. Without a schema, what a field holds is a guess. Damage \
is marked where it is, and the exit status is then 1. Input in another format, such as Parquet or JSON, is named, \
and the exit status is 2.

Examples:
  protomirror inspect mystery.bin
  protomirror inspect --proto onnx.proto --type ModelProto model.onnx --depth 0")]
pub struct Args {
    /// The binary input, which may be compressed [default: standard input]
    file: Option<PathBuf>,
    #[command(flatten)]
    framing: FramingArgs,
    /// Show only this many levels of the tree; 0 leaves just the table of sizes
    #[arg(long, value_name = "LEVELS")]
    depth: Option<usize>,
    /// Write to this file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    schema: SchemaArgs,
}

pub fn run(args: &Args) -> Outcome<()> {
    let file = file_of(args.file.as_deref());
    let layout =
        args.framing.given(Some(Format::Binpb), file).or(Format::Binpb, Framing::None).checked()?;
    let has_schema = args.schema.source.is_given() || args.schema.type_name.is_some();
    let name = args
        .schema
        .type_name
        .as_deref()
        .ok_or_else(|| Failure::usage("name the message's type with --type NAME"));
    let subject = has_schema.then(|| args.schema.load_type(name?)).transpose()?;
    let mut input = Input::open(file, layout)?;
    let name = input.name.clone();
    let other_format =
        |what: &str| Failure::usage(format_args!("{name} is not one binary message: it is {what}"));
    let is_bare = layout.framing == Framing::None && !layout.has_header;
    if is_bare {
        // A table may be far larger than any message, so it is named before it is read.
        let mut start = Vec::new();
        input.peek(|bytes| bytes.take(identify::SIGNATURE_LEN).read_to_end(&mut start))?;
        identify::by_signature(&start).map_or(Ok(()), |what| Err(other_format(what)))?;
    }
    let mut records = Records::new(input, layout.framing);
    let mut output = Output::open(args.output.as_deref())?;
    if layout.is_stream() {
        output.keep_pace_with(file);
    }
    let (mut sizes, mut damage) = (Sizes::default(), None);
    let shown_levels = args.depth.unwrap_or(usize::MAX);
    for number in 1_u64.. {
        let message = |Raw { bytes, place }| {
            let split = place.unwrap(bytes.into(), layout).and_then(|it| split_header(it, layout));
            split.map_err(|error| place.locate(error, layout))
        };
        let bytes = match records.next().and_then(|raw| raw.map(message).transpose()) {
            Ok(Some((_, bytes))) => bytes,
            Ok(None) => break,
            Err(error) => {
                damage.get_or_insert(Failure::at(&name, error));
                break;
            }
        };
        if is_bare && !bytes.starts_with(kubernetes::MAGIC) {
            identify::by_content(&bytes).map_or(Ok(()), |what| Err(other_format(&what)))?;
        }
        let place =
            || if layout.is_stream() { format!("record {number}: ") } else { String::new() };
        if layout.is_stream() && shown_levels > 0 {
            output.line(&[(BOLD, &format_args!("{}{} bytes", place(), bytes.len()))])?;
        }
        let tree = Tree::new(&bytes, &mut output, &mut sizes, shown_levels);
        let fault = tree.show(subject.as_ref().map(|it| (&it.schema, &it.root)))?;
        damage =
            damage.or(fault.map(|fault| Failure::at(&name, format_args!("{}{fault}", place()))));
    }
    if has_schema || shown_levels == 0 {
        sizes.show(&mut output, shown_levels > 0)?;
    }
    // A report of damage is still a report, so a file gets it.
    output.finish()?;
    damage.map_or(Ok(()), Err)
}
