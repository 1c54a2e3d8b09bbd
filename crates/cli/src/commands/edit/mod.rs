//! `protomirror edit`

mod edits;
mod verbatim;

use std::sync::Arc;

use clap::ArgMatches;
use edits::{EditArgs, Script};
use protomirror::prelude::*;
use protomirror::reflect::MessageRef;
use protomirror::util::Document;

use crate::args::{FilterArgs, InputConfig, OutputConfig, Purpose, StreamArgs};
use crate::failure::Outcome;
use crate::io::{Format, Framing, Layout};
use crate::records::pipeline::{self, Job, Task};
use crate::records::{Decoded, Encoder, Inputs, Rejects, Sink};
use crate::schema::Subject;

#[derive(clap::Args)]
#[command(after_help = "\
Edits apply in the order given, to every message. A VALUE is in the text format, but a string
needs no quotes, and a time or a wrapper is typed as in JSON. Text and JSON keep their layout.

Examples:
  protomirror edit --proto shop.proto -t Order order.binpb --set due=2024-05-01T00:00:00Z -o order.binpb
  protomirror edit --proto shop.proto -t Order log.jsonl --redact --add 'items={name: \"tea\"}'")]
pub struct Args {
    #[command(flatten)]
    edits: EditArgs,
    #[command(flatten)]
    stream: StreamArgs,
}

pub fn run(Args { edits, stream }: Args, matches: &ArgMatches) -> Outcome<()> {
    let script = edits.resolve(matches);
    let (mut input, output) =
        stream.resolve(Purpose::Edit, FilterArgs::default(), script.has_values())?;
    // An edit may supply a required field, so those are checked afterwards.
    input.read.partial = true;
    let (inputs, output) = (Inputs::open(input)?, Arc::new(output));
    let (config, layout) = (inputs.config.clone(), output.layout(inputs.joint_layout())?);
    let Some(subject) =
        inputs.subject().filter(|_| keeps_layout(&inputs, &output, layout)).cloned()
    else {
        return pipeline::run(inputs, output, Editor { script, config });
    };
    let (Subject { schema, root }, read) = (&*subject, &config.read);
    let mut edits = script.parse(&subject, &config)?;
    let (sink, rejects) = (Sink::open(&output, &inputs)?, Rejects::open(&output, &inputs)?);
    verbatim::rewrite(inputs, sink, rejects, |text| {
        let mut document = match layout.format {
            Format::Json => Document::parse_json(root, text, read.json_parser(schema)),
            _ => Document::parse_text(root, text, read.text_parser(schema)),
        }?;
        edits.iter_mut().try_for_each(|edit| edit.apply_to_document(&mut document))?;
        check_required(document.message().as_message_ref(), &output)?;
        Ok(document.as_bytes().to_vec())
    })
}

/// Whether the input's own text can be patched, in place of printing each message afresh.
fn keeps_layout(inputs: &Inputs, config: &OutputConfig, output: Layout) -> bool {
    let is_text =
        matches!(output.format, Format::Txtpb | Format::Json) && output.encoding.is_none();
    // An element that is set aside would leave its comma behind.
    let may_leave_comma = config.rejects.is_some() && output.framing == Framing::Array;
    inputs.config.files.len() == 1
        && inputs.layout == output
        && is_text
        && !may_leave_comma
        && !config.write.has_style()
}

fn check_required(message: MessageRef<'_>, config: &OutputConfig) -> protomirror::Result<()> {
    if config.read.partial { Ok(()) } else { message.check_initialized() }
}

/// Edits each message, and prints it afresh.
struct Editor {
    script: Script,
    config: Arc<InputConfig>,
}

impl Task for Editor {
    fn job<'s>(&'s self, subject: &'s Subject, encoder: Encoder<'s>) -> Outcome<Job<'s>> {
        let mut edits = self.script.parse(subject, &self.config)?;
        Ok(Box::new(move |Decoded { message, header }, pieces| {
            let mut builder = message.into_builder();
            edits.iter_mut().try_for_each(|edit| edit.apply(&mut builder))?;
            check_required(builder.as_message_ref(), encoder.config)?;
            pieces.record(|out| encoder.encode(&header, builder.as_message_ref(), out))
        }))
    }
}
