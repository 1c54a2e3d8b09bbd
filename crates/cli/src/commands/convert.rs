//! `protomirror convert`

use protomirror::prelude::*;
use protomirror::util::FieldPath;

use crate::args::{FilterArgs, Purpose, StreamArgs, WriteArgs};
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
    /// Count a record that breaks a rule of its schema as a bad one
    #[cfg_attr(feature = "rules", arg(long, help_heading = "Records"))]
    #[cfg_attr(not(feature = "rules"), arg(skip))]
    validate: bool,
}

pub fn run(Args { stream, filter, validate }: Args) -> Outcome<()> {
    let (input, mut output) = stream.resolve(Purpose::Messages, filter, false)?;
    output.validates = validate;
    let WriteArgs { columns, partition_by, .. } = &output.write;
    let paths = (!columns.is_empty()).then(|| [&columns[..], partition_by].concat());
    let inputs = Inputs::open(input)?;
    #[cfg(feature = "rules")]
    validate.then(|| inputs.check_rules()).transpose()?;
    pipeline::run(inputs, output.into(), Convert { paths })
}

struct Convert {
    /// The paths of the output's columns, if it has only some.
    paths: Option<Vec<String>>,
}

impl Task for Convert {
    fn job<'s>(&'s self, _: &'s Subject, encoder: Encoder<'s>) -> Outcome<Job<'s>> {
        Ok(Box::new(move |Decoded { message, envelope, .. }, pieces| {
            pieces.record(|out| encoder.encode_record(&envelope, message.as_message_ref(), out))
        }))
    }

    fn paths_read(&self, Subject { schema, root }: &Subject) -> Outcome<Option<Vec<FieldPath>>> {
        let parse = |paths: &Vec<String>| paths.iter().map(|it| schema.path(root, it)).collect();
        self.paths.as_ref().map(parse).transpose()
    }
}
