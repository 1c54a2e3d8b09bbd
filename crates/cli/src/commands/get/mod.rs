//! `protomirror get`

mod getter;
mod rows;

use getter::Getter;
use protomirror::prelude::*;
use protomirror::util::FieldPath;

use crate::args::{FilterArgs, Purpose, StreamArgs, check_read_flags};
use crate::failure::{Failure, Outcome};
use crate::io::Format;
use crate::records::pipeline::{self, Job, Task};
use crate::records::{Encoder, Inputs};
use crate::schema::Subject;

#[derive(clap::Args)]
#[command(
    after_help = "\
A string is printed as it is, and a list as one element after another. With --to json each value is
JSON, and with --to binpb it is written raw. Several paths give CSV with a header.

Examples:
  protomirror get --proto shop.proto --type Order 'items[*].name' orders.tfrecord
  protomirror get --proto protos -t Order 'id,labels[gift]' orders.jsonl --where 'status == PAID'",
    mut_arg("columns", |it| it.hide(true)),
    mut_arg("table", |it| it.hide(true)),
    mut_arg("compression", |it| it.hide(true)),
    mut_arg("partition_by", |it| it.hide(true))
)]
#[cfg_attr(feature = "registry", command(mut_arg("subject", |it| it.hide(true))))]
pub struct Args {
    /// Field paths with commas between, such as items[0].name, labels[key] or items[*].name
    paths: String,
    #[command(flatten)]
    stream: StreamArgs,
    /// In CSV and TSV, put no apostrophe before a string that a spreadsheet would run
    #[arg(long, help_heading = "Output")]
    verbatim: bool,
    #[command(flatten)]
    filter: FilterArgs,
}

pub fn run(Args { paths, stream, verbatim, filter }: Args) -> Outcome<()> {
    let paths = split(&paths)?;
    let purpose = if paths.len() > 1 { Purpose::Rows } else { Purpose::Values };
    let (input, output) = stream.resolve(purpose, filter, true)?;
    let (format, has_values) = (output.format, !output.filter.conditions.is_empty());
    let unused_hex =
        check_read_flags(&input.read, &input.formats(), Some(format), has_values).err();
    if verbatim && !format.is_rows_of_text() {
        return Err(Failure::usage(
            "--verbatim is for CSV and TSV; no other output changes a string",
        ));
    }
    pipeline::run(
        Inputs::open(input)?,
        output.into(),
        Get { paths, format, verbatim, unused_hex: unused_hex.map(|it| it.to_string()) },
    )
}

fn split(mut text: &str) -> Outcome<Vec<String>> {
    let mut paths = Vec::new();
    loop {
        let (path, rest) = FieldPath::split_prefix(text.trim_start());
        paths.push(path.to_owned());
        match rest.trim_start().strip_prefix(',') {
            Some(rest) => text = rest,
            None if rest.trim().is_empty() => return Ok(paths),
            None => {
                return Err(Failure::usage(format_args!(
                    "expected a comma after the path {path}, found {rest:?}"
                )));
            }
        }
    }
}

struct Get {
    paths: Vec<String>,
    format: Format,
    verbatim: bool,
    /// The refusal of `--hex`, if nothing but the text of a field that it names could use it.
    unused_hex: Option<String>,
}

impl Task for Get {
    fn job<'s>(&'s self, subject: &'s Subject, encoder: Encoder<'s>) -> Outcome<Job<'s>> {
        let getters = self.paths.iter().map(|path| Getter::new(path, subject, encoder));
        let getters = getters.collect::<Outcome<Vec<_>>>()?;
        if let Some(problem) = &self.unused_hex
            && !(getters[0].is_hex && self.format == Format::Txtpb)
        {
            return Err(Failure::usage(problem));
        }
        Ok(match (self.format, &getters[..]) {
            (Format::Csv | Format::Tsv, _) => Box::new(move |decoded, pieces| {
                rows::print_csv(
                    &getters,
                    decoded.message.as_message_ref(),
                    self.format,
                    self.verbatim,
                    pieces,
                )
            }),
            (Format::Binpb, [only]) if only.path.is_plural() && !encoder.layout.is_stream() => {
                return Err(Failure::usage("the path leads to many values; give --out-framing"));
            }
            (_, [_]) => {
                Box::new(move |it, pieces| getters[0].print(it.message.as_message_ref(), pieces))
            }
            _ => Box::new(move |it, pieces| {
                rows::print_object(&self.paths, &getters, it.message.as_message_ref(), pieces)
            }),
        })
    }

    fn reads_values(&self) -> bool {
        true
    }

    fn paths_read(&self, Subject { schema, root }: &Subject) -> Outcome<Option<Vec<FieldPath>>> {
        self.paths.iter().map(|it| schema.path(root, it)).collect::<Outcome<_>>().map(Some)
    }

    fn header(&self) -> Option<Vec<u8>> {
        self.format.is_rows_of_text().then(|| rows::header(&self.paths, self.format, self.verbatim))
    }
}
