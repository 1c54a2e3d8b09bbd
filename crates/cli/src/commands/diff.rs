//! `protomirror diff`

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use protomirror::bytes::Bytes;
use protomirror::descriptor::{Descriptor, FieldDescriptor};
use protomirror::dynamic::DynamicMessage;
use protomirror::prelude::*;
use protomirror::text;
use protomirror::util::{Change, Differencer, ListComparison, Tolerance};

use crate::args::{InputArgs, check_read_flags};
use crate::failure::{Failure, Outcome};
use crate::io::Output;
use crate::records::{Inputs, Raw};
use crate::schema::{Schema, Subject};
use crate::terminal::{FAINT, GREEN, RED, YELLOW};

#[derive(clap::Args)]
#[command(after_help = "\
The inputs may have different formats. Streams are compared record by record. The values of a \
field marked with debug_redact are shown as [REDACTED].
Exit status: 0 if the inputs are equal, 1 if they differ, 2 on any trouble.

Examples:
  protomirror diff --proto shop.proto --type Order old.binpb new.json
  protomirror diff --proto shop.proto --type Order a.txtpb b.txtpb --key items=sku --ignore time")]
// `--key` has another meaning here.
#[cfg_attr(any(feature = "grpc", feature = "registry"), command(mut_arg("cert_key", |it| it.long("cert-key"))))]
pub struct Args {
    /// The old message, or - for standard input
    a: PathBuf,
    /// The new message, or - for standard input
    b: PathBuf,
    /// Write the report to this file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    rules: RuleArgs,
    #[command(flatten)]
    input: InputArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Comparison")]
struct RuleArgs {
    /// Ignore what lies at and below a path, such as items[*].time
    #[arg(long, value_name = "PATH")]
    ignore: Vec<String>,
    /// Take an unset field as equal to one that is set to its default
    #[arg(long)]
    ignore_presence: bool,
    /// Ignore the order of this list
    #[arg(long, value_name = "PATH")]
    unordered: Vec<String>,
    /// Pair the messages of this list by these fields, wherever they stand
    #[arg(long, value_name = "PATH=KEY[,KEY]")]
    key: Vec<String>,
    /// Line up equal elements in the other lists, so that one insertion is one difference
    #[arg(long)]
    align: bool,
    /// List every difference, even when very many of them have long paths
    #[arg(long)]
    all: bool,
    /// Take floats as equal if they are at most this far apart
    #[arg(long, value_name = "MARGIN", value_parser = parse_amount)]
    tolerance: Option<f64>,
    /// Take floats as equal if they are at most this fraction of the greater apart
    #[arg(long, value_name = "FRACTION", value_parser = parse_amount)]
    relative_tolerance: Option<f64>,
}

fn parse_amount(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|&amount| amount >= 0.0).ok_or("expected a number from 0 up")
}

impl RuleArgs {
    fn differencer<'s>(&self, schema: &'s Schema, root: &Descriptor) -> Outcome<Differencer<'s>> {
        let mut rules = Differencer::new().using_type_registry(&schema.types);
        rules = rules.using_extension_registry(&schema.extensions);
        if self.ignore_presence {
            rules = rules.ignoring_presence();
        }
        if self.all {
            rules = rules.listing_all();
        }
        if self.align {
            rules = rules.comparing_lists(ListComparison::Aligned);
        }
        if self.tolerance.or(self.relative_tolerance).is_some() {
            let (fraction, margin) = (self.relative_tolerance, self.tolerance);
            rules = rules
                .with_tolerance(Tolerance::new(fraction.unwrap_or(0.0), margin.unwrap_or(0.0)));
        }
        for path in &self.ignore {
            rules = rules.ignoring_path(schema.path(root, path)?);
        }
        let list_at = |path: &str| -> Outcome<FieldDescriptor> {
            let field = schema.path(root, path)?.field().cloned();
            field.ok_or_else(|| Failure::usage(format_args!("{path} names no field")))
        };
        for path in &self.unordered {
            rules = rules
                .comparing_list(&list_at(path)?, ListComparison::Set)
                .map_err(Failure::usage)?;
        }
        for rule in &self.key {
            let refuse =
                || Failure::usage(format_args!("expected a list of messages=KEY, found {rule}"));
            let (path, keys) = rule.rsplit_once('=').ok_or_else(refuse)?;
            let list = list_at(path)?;
            let element_type = list.get_message_type().ok_or_else(refuse)?;
            let keys: Outcome<Vec<_>> =
                keys.split(',').map(|key| schema.path(element_type, key)).collect();
            rules = rules.comparing_list_by_key(&list, keys?).map_err(Failure::usage)?;
        }
        Ok(rules)
    }
}

pub fn run(Args { a, b, output, rules, input }: Args) -> Outcome<ExitCode> {
    let config = input.resolve(&[a, b])?;
    check_read_flags(&config.read, &config.formats(), None, false)?;
    if config.files.iter().all(|it| it.path.is_none()) {
        return Err(Failure::usage("only one of the inputs can be standard input"));
    }
    if config.has_file(output.as_deref()) {
        return Err(Failure::usage("the report would replace an input"));
    }
    let mut inputs = Inputs::open_pair(config)?;
    let (config, is_stream) =
        (inputs[0].config.clone(), inputs.iter().any(|it| it.layout.is_stream()));
    // A rule that does not fit is reported before any record is read.
    inputs[0].subject().map(|it| rules.differencer(&it.schema, &it.root)).transpose()?;
    let mut output = Output::open(output.as_deref())?;
    config
        .files
        .iter()
        .filter(|_| is_stream)
        .for_each(|it| output.keep_pace_with(it.path.as_deref()));
    // Tables and registries give the type only with the first record.
    let mut pair = next_pair(&mut inputs)?;
    let Some((subject, _)) = pair.iter().flatten().next().cloned() else {
        return output.finish().map(|()| ExitCode::SUCCESS);
    };
    let (Subject { schema, root }, mut status) = (&*subject, ExitCode::SUCCESS);
    let differencer = rules.differencer(schema, root)?;
    let printer = text::printer().using_type_registry(&schema.types);
    let whole = |verb, it| format!("{verb}: {{ {} }}", printer.short_debug_string(it));
    let alike = |(own, message): Record| match own.root == *root {
        true => Ok(message),
        false => message.convert_to(root, config.read.parse_options().registry(&schema.extensions)),
    };
    let report = || {
        for record in 1_u64.. {
            let place = if is_stream { format!("record {record}: ") } else { String::new() };
            let mut show = |style, line: &str| {
                status = ExitCode::FAILURE;
                output.line(&[(FAINT, &place), (style, &line)])
            };
            let [old, new] = pair.map(|it| it.map(alike).transpose().map_err(Failure::data));
            match (old?, new?) {
                (None, None) => break,
                (Some(old), None) => show(RED, &whole("deleted", old))?,
                (None, Some(new)) => show(GREEN, &whole("added", new))?,
                (Some(old), Some(new)) => {
                    let report = differencer.compare(&old, &new).map_err(Failure::data)?;
                    for (it, line) in report.differences().iter().zip(report.to_string().lines()) {
                        match it.change {
                            Change::Added(_) => show(GREEN, line)?,
                            Change::Deleted(_) => show(RED, line)?,
                            _ => show(YELLOW, line)?,
                        }
                    }
                    if let count @ 1.. = report.omitted() {
                        show(
                            FAINT,
                            &format!("and {count} more, with long paths; --all lists them"),
                        )?;
                    }
                }
            }
            pair = next_pair(&mut inputs)?;
        }
        output.finish()
    };
    match report() {
        // Only a difference is ever written, so the answer stands.
        Ok(()) | Err(Failure::ClosedPipe) => Ok(status),
        Err(failure) => Err(failure),
    }
}

/// A message, and the type that it was read as.
type Record = (Arc<Subject>, DynamicMessage);

/// The next record of each input, unless that has ended.
fn next_pair([old, new]: &mut [Inputs; 2]) -> Outcome<[Option<Record>; 2]> {
    let next = |inputs: &mut Inputs| {
        let Some((origin, Raw { bytes, place })) = inputs.next()? else { return Ok(None) };
        let record = Bytes::from(bytes);
        let (subject, decoded) = origin
            .decode(record.clone(), place)
            .map_err(|it| origin.failure(it, &record, place))?;
        Ok(Some((subject.into_owned(), decoded.message)))
    };
    Ok([next(old)?, next(new)?])
}
