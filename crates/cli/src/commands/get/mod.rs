//! `protomirror get`

mod rows;
mod values;

use std::path::PathBuf;

use protomirror::prelude::*;
use rows::Rows;
use values::Getter;

use crate::failure::{Failure, Outcome, refusal};
use crate::io::{Format, Layout};
use crate::records::filter::FilterArgs;
use crate::records::pipeline::{self, Job, RejectArgs};
use crate::records::read::{InputArgs, Inputs};
use crate::records::values::outside_brackets;
use crate::records::write::{Purpose, WriteArgs};
use crate::schema::Subject;

#[derive(clap::Args)]
#[command(after_help = "\
A string is printed as it is, and a list as one element after another. With --to json each value is
JSON, and with --to binpb it is written raw. Several paths give CSV with a header.

Examples:
  protomirror get --proto shop.proto --type Order 'items[*].name' orders.tfrecord
  protomirror get --proto protos -t Order 'id,labels[gift]' orders.jsonl --where 'status == PAID'")]
pub struct Args {
    /// Field paths with commas between, such as items[0].name, labels[key] or items[*].name
    paths: String,
    /// The inputs, which may be compressed [default: standard input]
    files: Vec<PathBuf>,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    rejects: RejectArgs,
    #[command(flatten)]
    filter: FilterArgs,
    #[command(flatten)]
    write: WriteArgs,
}

pub fn run(args: &'static Args) -> Outcome<()> {
    let (inputs, paths) =
        (Inputs::open(&args.input, &args.files)?, crate::forever(split(&args.paths)));
    let purpose = match paths.len() {
        _ if args.filter.count => Purpose::Count,
        1 => Purpose::Values,
        _ => Purpose::Rows,
    };
    let mut sink = args.write.open(&inputs, &args.input.read, purpose)?;
    let (rejects, layout) = (args.rejects.open(&inputs, args.write.file())?, sink.layout);
    let make_job =
        crate::forever(move |subject: &'static Subject| job(args, paths, subject, layout));
    if layout.format.is_rows_of_text() {
        // A path that does not fit must leave no header behind.
        inputs.types.and_then(|it| it.fixed()).map(make_job).transpose()?;
        sink.put(&rows::header(paths, layout.format))?;
    }
    pipeline::run(inputs, Some(&args.filter), make_job, sink, rejects)
}

fn split(paths: &str) -> Vec<&str> {
    let commas = outside_brackets(paths).filter(|&(_, it)| it == ',').map(|(at, _)| at);
    let mut start = 0;
    commas
        .chain([paths.len()])
        .map(|end| paths[std::mem::replace(&mut start, end + 1)..end].trim())
        .collect()
}

fn job(
    args: &Args,
    paths: &'static [&str],
    subject: &'static Subject,
    layout: Layout,
) -> Outcome<Job> {
    let has_rows = paths.len() > 1 || layout.format.is_rows_of_text();
    let getter = |path: &&str| {
        let mut encoder = args.write.encoder(&subject.schema, &args.input.read, layout);
        if has_rows {
            encoder.format = Format::Json;
            encoder.json = encoder.json.omitting_insignificant_whitespace();
        }
        if layout.format.is_rows_of_text() {
            encoder.json = encoder.json.printing_int64_as_numbers();
        }
        let path = subject.schema.path(&subject.root, path)?;
        let is_hex = path
            .field()
            .is_some_and(|it| args.input.read.json_parser(&subject.schema).reads_hex(it));
        Ok(Getter::new(path, encoder, is_hex))
    };
    let mut getters = paths.iter().map(getter).collect::<Outcome<Vec<_>>>()?;
    if has_rows {
        let rows = Rows { names: paths, getters, format: layout.format };
        return Ok(Box::new(move |decoded, pieces| {
            rows.print(decoded.message.as_message_ref(), pieces).map(|()| true)
        }));
    }
    let getter = getters.remove(0);
    if layout.format == Format::Binpb && !layout.is_stream() && getter.is_plural() {
        return Err(Failure::usage("the path leads to many values; give --out-framing"));
    }
    Ok(Box::new(move |decoded, pieces| {
        match getter.print(decoded.message.as_message_ref(), pieces)? || getter.has_wildcard {
            true => Ok(true),
            false => Err(refusal(format!("there is no value at {}", getter.path))),
        }
    }))
}
