//! `protomirror convert`

use std::path::PathBuf;

use protomirror::prelude::*;

use crate::failure::Outcome;
use crate::records::filter::FilterArgs;
use crate::records::pipeline::{self, Job, RejectArgs};
use crate::records::read::{InputArgs, Inputs};
use crate::records::write::{Purpose, WriteArgs};
use crate::schema::Subject;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  protomirror convert --proto shop.proto --type Order order.binpb --to json
  protomirror convert --proto protos -t Order orders.tfrecord-* --where 'total > 100' -o big.parquet")]
pub struct Args {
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

pub fn run(Args { files, input, rejects, filter, write }: &'static Args) -> Outcome<()> {
    let inputs = Inputs::open(input, files)?;
    let sink = write.open(
        &inputs,
        &input.read,
        if filter.count { Purpose::Count } else { Purpose::Messages },
    )?;
    let (rejects, layout) = (rejects.open(&inputs, write.file())?, sink.layout);
    let make_job = move |subject: &'static Subject| -> Outcome<Job> {
        let encoder = write.encoder(&subject.schema, &input.read, layout);
        Ok(Box::new(move |decoded, pieces| {
            pieces
                .record(|out| {
                    encoder.encode_after(&decoded.header, decoded.message.as_message_ref(), out)
                })
                .map(|()| true)
        }))
    };
    pipeline::run(inputs, Some(filter), crate::forever(make_job), sink, rejects)
}
