//! `protomirror edit`

mod edits;

use std::sync::Arc;

use clap::ArgMatches;
use edits::{Edit, EditArgs, Script};
use protomirror::prelude::*;
use protomirror::reflect::MessageRef;
use protomirror::util::FieldPath;

use crate::args::{FilterArgs, InputConfig, InputFile, OutputConfig, Purpose, StreamArgs};
use crate::failure::{Failure, Outcome};
use crate::io::{Format, Framing, Layout};
use crate::records::pipeline::{self, Job, Task};
use crate::records::{Decoded, Decoder, Encoder, Inputs};
use crate::schema::Subject;

#[derive(clap::Args)]
#[command(after_help = "\
Edits apply in the order given, to every message. A VALUE is in the text format, but a string
needs no quotes, and a time or a wrapper is typed as in JSON. Every other byte stays as it is.

Examples:
  protomirror edit --proto shop.proto -t Order order.binpb --set due=2024-05-01T00:00:00Z -o order.binpb
  protomirror edit --proto shop.proto -t Order log.jsonl --redact --add 'items={name: \"tea\"}'")]
pub struct Args {
    #[command(flatten)]
    edits: EditArgs,
    /// Edit only the records where this CEL expression holds; the others are written as they are
    #[cfg_attr(feature = "rules", arg(long, value_name = "EXPR", help_heading = "Edits"))]
    #[cfg_attr(not(feature = "rules"), arg(skip))]
    filter: Vec<String>,
    #[command(flatten)]
    stream: StreamArgs,
}

pub fn run(Args { edits, filter, stream }: Args, matches: &ArgMatches) -> Outcome<()> {
    let script = edits.resolve(matches);
    if script.redacts() && !filter.is_empty() {
        return Err(Failure::usage(
            "with --filter, --redact would write the other records with their secrets; to leave those out, choose with `convert --filter` first",
        ));
    }
    let (mut input, output) =
        stream.resolve(Purpose::Edit, FilterArgs::default(), script.has_values())?;
    if output.rewrites_table && input.read.ignore_unknown && script.removes_unknown() {
        return Err(Failure::usage(
            "in place, a table keeps the columns that --ignore-unknown passes over; to mask or redact it, write to another file",
        ));
    }
    // An edit may supply a required field, so those are checked afterwards.
    input.read.partial = true;
    let (inputs, output) = (Inputs::open(input)?, Arc::new(output));
    let (config, layout) = (inputs.config.clone(), output.layout(inputs.joint_layout())?);
    let patched = Some(layout.format).filter(|_| keeps_layout(&inputs, &output, layout));
    let has_one_input = config.files.len() == 1;
    pipeline::run(inputs, output, Editor { script, filter, config, patched, has_one_input })
}

/// Whether each record's own bytes can be patched, in place of writing each message afresh.
fn keeps_layout(inputs: &Inputs, config: &OutputConfig, output: Layout) -> bool {
    // One message after Confluent's header has two spellings as a layout.
    let plain =
        |it: Layout| if it.is_stream() { it } else { Layout { framing: Framing::None, ..it } };
    let drops_unknown = output.format == Format::Binpb && config.read.ignore_unknown;
    // A whole file does not fit on a line.
    let fits = |it: &InputFile| {
        it.layout.format == output.format
            && (inputs.config.files.len() == 1
                || output.framing != Framing::Lines
                || output.encoding.is_some()
                || it.layout.framing == Framing::Lines)
    };
    inputs.config.files.iter().all(fits)
        && plain(inputs.joint_layout()) == plain(output)
        && !output.format.is_table()
        && !drops_unknown
        && !config.has_subject
        && !config.write.has_style()
}

fn check_required(message: MessageRef<'_>, config: &OutputConfig) -> protomirror::Result<()> {
    if config.read.partial { Ok(()) } else { message.check_initialized() }
}

/// Applies the edits to each message.
struct Editor {
    script: Script,
    /// The expressions that choose the records to edit.
    filter: Vec<String>,
    config: Arc<InputConfig>,
    /// The format of the records, if they are patched and not written afresh.
    patched: Option<Format>,
    has_one_input: bool,
}

impl Task for Editor {
    fn job<'s>(&'s self, subject: &'s Subject, encoder: Encoder<'s>) -> Outcome<Job<'s>> {
        let mut edits = self.script.parse(subject, &self.config)?;
        let decoder = Decoder { read: &self.config.read, schema: &subject.schema };
        #[cfg(feature = "rules")]
        let filter = crate::schema::Filter::compile(subject, &self.filter)?;
        Ok(Box::new(move |Decoded { message, envelope, bytes, .. }, pieces| {
            #[cfg(feature = "rules")]
            let edits =
                if filter.holds(message.as_message_ref())? { &mut edits[..] } else { &mut [] };
            let Some(format) = self.patched else {
                let before = encoder.config.rewrites_table.then(|| message.clone());
                let mut builder = message.into_builder();
                edits.iter_mut().try_for_each(|edit| edit.apply(&mut builder))?;
                check_required(builder.as_message_ref(), encoder.config)?;
                // A row's own bytes show the writer that it has not changed.
                if before.is_some_and(|it| it.as_message_ref() == builder.as_message_ref()) {
                    pieces.record_of(bytes);
                    return Ok(());
                }
                return pieces
                    .record(|out| encoder.encode_record(&envelope, builder.as_message_ref(), out));
            };
            drop(message);
            let mut document = decoder.document(&subject.root, format, &bytes)?;
            edits.iter_mut().try_for_each(|edit| edit.apply_to_document(&mut document))?;
            check_required(document.message().as_message_ref(), encoder.config)?;
            if document.as_bytes() != bytes || !self.has_one_input {
                pieces.record(|out| envelope.wrap(document.as_bytes(), out))?;
            }
            Ok(())
        }))
    }

    fn reads_values(&self) -> bool {
        !self.filter.is_empty()
    }

    fn paths_written(&self, subject: &Subject) -> Outcome<Vec<FieldPath>> {
        let path = |edit| {
            if let Edit::Set(path, _) | Edit::Add(path, _) = edit { Some(path) } else { None }
        };
        Ok(self.script.parse(subject, &self.config)?.into_iter().filter_map(path).collect())
    }

    fn patches_input(&self) -> bool {
        self.patched.is_some() && self.has_one_input
    }
}
