//! `protomirror convert`

use protomirror::prelude::*;

use crate::args::{FilterArgs, Purpose, StreamArgs};
use crate::failure::Outcome;
use crate::records::pipeline::{self, Job, Task};
use crate::records::{Decoded, Encoder, Inputs};
use crate::schema::Subject;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  protomirror convert --proto shop.proto --type Order order.binpb --to json
  protomirror convert --proto protos -t Order orders.tfrecord-* --where 'total > 100' -o big.parquet")]
pub struct Args {
    #[command(flatten)]
    stream: StreamArgs,
    #[command(flatten)]
    filter: FilterArgs,
}

pub fn run(Args { stream, filter }: Args) -> Outcome<()> {
    let (input, output) = stream.resolve(Purpose::Messages, filter, false)?;
    pipeline::run(Inputs::open(input)?, output.into(), Convert)
}

struct Convert;

impl Task for Convert {
    fn job<'s>(&'s self, _: &'s Subject, encoder: Encoder<'s>) -> Outcome<Job<'s>> {
        Ok(Box::new(move |Decoded { message, envelope, .. }, pieces| {
            pieces.record(|out| encoder.encode_record(&envelope, message.as_message_ref(), out))
        }))
    }
}
