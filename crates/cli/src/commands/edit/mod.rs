//! `protomirror edit`

mod assignment;
mod target;
mod verbatim;

use std::path::PathBuf;

use assignment::Assignment;
use clap::ArgMatches;
use protomirror::descriptor::Descriptor;
use protomirror::prelude::*;
use protomirror::reflect::MessageRef;
use protomirror::util::{Document, FieldPath, Redactor, field_mask};
use protomirror::well_known::FieldMask;
use target::Target;

use crate::failure::{Failure, Outcome};
use crate::io::{Format, Framing, Layout};
use crate::records::pipeline::{self, Job, RejectArgs};
use crate::records::read::{Decoded, InputArgs, Inputs, Types};
use crate::records::values::ValueParser;
use crate::records::write::{Purpose, WriteArgs};
use crate::schema::{Schema, Subject};

#[derive(clap::Args)]
#[command(after_help = "\
Edits apply in the order given, to every message. A VALUE is in the text format, but a string
needs no quotes, and a time or a wrapper is typed as in JSON. Text and JSON keep their layout.

Examples:
  protomirror edit --proto shop.proto -t Order order.binpb --set due=2024-05-01T00:00:00Z -o order.binpb
  protomirror edit --proto shop.proto -t Order log.jsonl --redact --add 'items={name: \"tea\"}'")]
pub struct Args {
    /// The inputs, which may be compressed [default: standard input]
    files: Vec<PathBuf>,
    #[command(flatten)]
    edits: EditArgs,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    rejects: RejectArgs,
    #[command(flatten)]
    write: WriteArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Edits")]
struct EditArgs {
    /// Set a field, an element or the value under a key
    #[arg(long, value_name = "PATH=VALUE")]
    set: Vec<String>,
    /// Append to a repeated field
    #[arg(long, value_name = "PATH=VALUE")]
    add: Vec<String>,
    /// Unset a field, or remove an element or a map's entry
    #[arg(long, value_name = "PATH")]
    clear: Vec<String>,
    /// Keep only these fields: a field mask, such as id,buyer.name; several masks unite
    #[arg(long, value_name = "PATHS")]
    mask: Vec<String>,
    /// Remove the fields with debug_redact or this option, and all that the schema lacks
    #[arg(
        long,
        value_name = "OPTION[=VALUE]",
        num_args = 0..=1,
        require_equals = true,
        default_missing_value = ""
    )]
    redact: Vec<String>,
    /// Let --redact keep what it has no schema for, which may hold secrets
    #[arg(long, requires = "redact")]
    keep_unknown: bool,
}

enum Edit<'s> {
    Set(Assignment),
    Add(Assignment),
    Clear(FieldPath),
    Mask(FieldMask),
    Redact(Redactor<'s>),
}

pub fn run(args: &'static Args, matches: &'static ArgMatches) -> Outcome<()> {
    let (mut inputs, read) = (Inputs::open(&args.input, &args.files)?, &args.input.read);
    let subject = inputs.types.and_then(Types::fixed);
    let edits = subject.map(|subject| parse_edits(args, matches, subject)).transpose()?;
    let sink = args.write.open(&inputs, read, Purpose::Edit)?;
    let (rejects, layout) = (args.rejects.open(&inputs, args.write.file())?, sink.layout);
    // An edit may supply a required field, so those are checked afterwards.
    let check = |it: MessageRef<'_>| if read.partial { Ok(()) } else { it.check_initialized() };
    if let Some((Subject { schema, root }, mut edits)) = subject.zip(edits)
        && keeps_layout(args, &inputs, layout, rejects.is_some())
    {
        return verbatim::rewrite(inputs, sink, rejects, |text| {
            let mut document = match layout.format {
                Format::Json => Document::parse_json(root, text, read.json_parser(schema)),
                _ => Document::parse_text(root, text, read.text_parser(schema)),
            }?;
            edits.iter_mut().try_for_each(|edit| edit.apply(&mut document))?;
            check(document.message().as_message_ref())?;
            Ok(document.as_bytes().to_vec())
        });
    }
    inputs.allow_partial();
    let make_job = move |subject: &'static Subject| -> Outcome<Job> {
        let mut edits = parse_edits(args, matches, subject)?;
        let encoder = args.write.encoder(&subject.schema, read, layout);
        Ok(Box::new(move |Decoded { message, header, .. }, pieces| {
            let mut builder = message.into_builder();
            edits.iter_mut().try_for_each(|edit| edit.apply(&mut builder))?;
            check(builder.as_message_ref())?;
            pieces
                .record(|out| encoder.encode_after(&header, builder.as_message_ref(), out))
                .map(|()| true)
        }))
    };
    pipeline::run(inputs, None, crate::forever(make_job), sink, rejects)
}

fn keeps_layout(args: &Args, inputs: &Inputs, output: Layout, has_rejects: bool) -> bool {
    let is_text =
        matches!(output.format, Format::Txtpb | Format::Json) && output.encoding.is_none();
    // An element that is set aside would leave its comma behind.
    let may_leave_comma = has_rejects && output.framing == Framing::Array;
    inputs.paths.len() == 1
        && inputs.layout == output
        && is_text
        && !may_leave_comma
        && !args.write.asks_to_print(output.format)
}

/// The edits in the order of the command line.
fn parse_edits<'s>(
    args: &Args,
    matches: &ArgMatches,
    subject: &'s Subject,
) -> Outcome<Vec<Edit<'s>>> {
    let Subject { schema, root } = subject;
    let EditArgs { set, add, clear, mask, redact, .. } = &args.edits;
    let masks: Vec<_> = mask.iter().map(|text| parse_mask(root, text)).collect::<Outcome<_>>()?;
    let parser = ValueParser::new(&args.input.read, schema);
    let assignment = |text: &str| Assignment::parse(text, subject, parser);
    type Parse<'p, 's> = &'p dyn Fn(&str) -> Outcome<Edit<'s>>;
    let flags: [(&str, &[String], Parse<'_, 's>); 5] = [
        ("set", set, &|text| assignment(text).map(Edit::Set)),
        ("add", add, &|text| assignment(text).and_then(Assignment::for_list).map(Edit::Add)),
        ("clear", clear, &|text| schema.path(root, text).map(Edit::Clear)),
        ("mask", mask, &|_| Ok(Edit::Mask(field_mask::union(&masks)))),
        ("redact", redact, &|text| redactor(args, text, schema).map(Edit::Redact)),
    ];
    let mut edits = Vec::new();
    for (flag, texts, parse) in flags {
        for (position, text) in matches.indices_of(flag).into_iter().flatten().zip(texts) {
            edits.push((position, parse(text)?));
        }
    }
    edits.sort_by_key(|&(position, _)| position);
    Ok(edits.into_iter().map(|(_, edit)| edit).collect())
}

fn parse_mask(root: &Descriptor, text: &str) -> Outcome<FieldMask> {
    let paths = text.split(',').map(str::trim);
    let mask = field_mask::from_string_list_for(root, paths).map_err(Failure::usage)?;
    match mask.paths.is_empty() {
        true => Err(Failure::usage("the mask is empty, so it would remove every field")),
        false => Ok(mask),
    }
}

/// `rule` is empty, an option's name, or that with `=VALUE`.
fn redactor<'s>(args: &Args, rule: &str, schema: &'s Schema) -> Outcome<Redactor<'s>> {
    let redactor = Redactor::new().using_type_registry(&schema.types);
    let redactor = redactor.using_extension_registry(&schema.extensions);
    let redactor = if args.edits.keep_unknown { redactor.keeping_unknown() } else { redactor };
    if rule.is_empty() {
        return Ok(redactor);
    }
    let (name, value) = rule.split_once('=').map_or((rule, None), |(name, it)| (name, Some(it)));
    let options =
        schema.extensions.get_all_extensions_by_extended_type("google.protobuf.FieldOptions");
    let options = options.into_iter().map(|option| (option.get_full_name(), option));
    let option =
        args.input.schema.source.find("field option", name.trim_matches(['(', ')']), options)?;
    let redactor = match value {
        None => redactor.with_option(option),
        Some(text) => (ValueParser::new(&args.input.read, schema).parse_field(option, text)?)
            .into_iter()
            .try_fold(redactor, |redactor, value| redactor.with_option_value(option, value)),
    };
    redactor.map_err(Failure::usage)
}

impl Edit<'_> {
    fn apply(&mut self, target: &mut impl Target) -> protomirror::Result<()> {
        match self {
            Self::Set(assignment) => assignment.set(target),
            Self::Add(assignment) => assignment.add(target),
            Self::Clear(path) => target.unset(path),
            Self::Redact(redactor) => target.redact(redactor),
            Self::Mask(mask) => target.trim(mask),
        }
    }
}
