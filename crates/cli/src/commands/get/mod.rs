//! `protomirror get`

#[cfg(feature = "rules")]
mod computed;
mod getter;
mod rows;

use std::ffi::OsString;

use getter::Getter;
use protomirror::prelude::*;
use protomirror::util::FieldPath;
use rows::Column;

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
    #[cfg_attr(feature = "rules", arg(required_unless_present = "expr"))]
    #[cfg_attr(not(feature = "rules"), arg(required = true))]
    paths: Option<OsString>,
    /// Print the value of this CEL expression, in which the record is `this`, and take no PATHS
    #[cfg_attr(feature = "rules", arg(long, value_name = "EXPR", allow_hyphen_values = true))]
    #[cfg_attr(not(feature = "rules"), arg(skip))]
    expr: Vec<String>,
    #[command(flatten)]
    stream: StreamArgs,
    /// In CSV and TSV, put no apostrophe before a string that a spreadsheet would run
    #[arg(long, help_heading = "Output")]
    verbatim: bool,
    #[command(flatten)]
    filter: FilterArgs,
}

pub fn run(Args { paths, expr, mut stream, verbatim, filter }: Args) -> Outcome<()> {
    let are_computed = !expr.is_empty();
    let columns = if are_computed {
        stream.files.splice(..0, paths.map(Into::into));
        expr
    } else {
        split(&paths.unwrap_or_default().to_string_lossy())?
    };
    let purpose = if columns.len() > 1 { Purpose::Rows } else { Purpose::Values };
    let (input, output) = stream.resolve(purpose, filter, !are_computed)?;
    let (format, has_values) = (output.format, !output.filter.conditions.is_empty());
    let unused_hex =
        check_read_flags(&input.read, &input.formats(), Some(format), has_values).err();
    if verbatim && !format.is_rows_of_text() {
        return Err(Failure::usage(
            "--verbatim is for CSV and TSV; no other output changes a string",
        ));
    }
    let unused_hex = unused_hex.map(|it| it.to_string());
    let get = Get { columns, are_computed, format, verbatim, unused_hex };
    pipeline::run(Inputs::open(input)?, output.into(), get)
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
    /// The paths, or the expressions.
    columns: Vec<String>,
    #[cfg_attr(not(feature = "rules"), allow(dead_code))]
    are_computed: bool,
    format: Format,
    verbatim: bool,
    /// The refusal of `--hex`, if nothing but the text of a field that it names could use it.
    unused_hex: Option<String>,
}

impl Get {
    fn printing<'s>(&'s self, columns: Vec<impl Column + 's>) -> Job<'s> {
        let Self { columns: names, format, verbatim, .. } = self;
        Box::new(move |decoded, pieces| match (decoded.message.as_message_ref(), &columns[..]) {
            (message, _) if format.is_rows_of_text() => {
                rows::print_csv(&columns, message, *format, *verbatim, pieces)
            }
            (message, [only]) => only.print(message, pieces),
            (message, _) => rows::print_object(names, &columns, message, pieces),
        })
    }
}

impl Task for Get {
    fn job<'s>(&'s self, subject: &'s Subject, encoder: Encoder<'s>) -> Outcome<Job<'s>> {
        #[cfg(feature = "rules")]
        if self.are_computed {
            let expressions = subject.expressions("--expr", &self.columns)?.into_iter();
            let column = |expression| computed::Computed { expression, encoder };
            return Ok(self.printing(expressions.map(column).collect()));
        }
        let getters = self.columns.iter().map(|path| Getter::new(path, subject, encoder));
        let getters = getters.collect::<Outcome<Vec<_>>>()?;
        if let Some(problem) = &self.unused_hex
            && !(getters[0].is_hex && self.format == Format::Txtpb)
        {
            return Err(Failure::usage(problem));
        }
        if self.format == Format::Binpb
            && getters[0].path.is_plural()
            && !encoder.layout.is_stream()
        {
            return Err(Failure::usage("the path leads to many values; give --out-framing"));
        }
        Ok(self.printing(getters))
    }

    fn reads_values(&self) -> bool {
        true
    }

    fn paths_read(&self, subject: &Subject) -> Outcome<Option<Vec<FieldPath>>> {
        #[cfg(feature = "rules")]
        if self.are_computed {
            return Ok(subject.paths_read(&subject.expressions("--expr", &self.columns)?));
        }
        self.columns
            .iter()
            .map(|it| subject.schema.path(&subject.root, it))
            .collect::<Outcome<_>>()
            .map(Some)
    }

    fn header(&self) -> Option<Vec<u8>> {
        self.format
            .is_rows_of_text()
            .then(|| rows::header(&self.columns, self.format, self.verbatim))
    }
}
