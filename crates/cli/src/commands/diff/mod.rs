//! `protomirror diff`

mod rules;
mod versions;

use std::path::PathBuf;
use std::process::ExitCode;

use protomirror::bytes::Bytes;
use protomirror::dynamic::{DynamicBuilder, DynamicMessage};
use protomirror::text;
use protomirror::util::Change;
use rules::RuleArgs;
use typed_arena::Arena;
use versions::{CommonType, CommonTypes, Record};

use crate::args::{InputArgs, check_read_flags};
use crate::failure::{Failure, Outcome};
use crate::io::Output;
use crate::records::{Inputs, Raw};
use crate::schema::Subject;
use crate::terminal::{FAINT, GREEN, RED, YELLOW};

#[derive(clap::Args)]
#[command(after_help = "\
The inputs may have different formats. Streams are compared record by record, in order or \
by --key. The values of a field marked with debug_redact are shown as [REDACTED].
Exit status: 0 if the inputs are equal, 1 if they differ, 2 on any trouble.

Examples:
  protomirror diff --proto shop.proto --type Order old.binpb new.json
  protomirror diff --proto shop.proto --type Order a.txtpb b.txtpb --key items=sku --ignore time
  protomirror diff orders.parquet rewritten.parquet --key id")]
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

pub fn run(Args { a, b, output, rules, input }: Args) -> Outcome<ExitCode> {
    let config = input.resolve(&[a, b])?;
    check_read_flags(&config.read, &config.formats(), None, false)?;
    if config.files.iter().all(|it| it.path.is_none()) {
        return Err(Failure::usage("only one of the inputs can be standard input"));
    }
    config.check_report(output.as_deref())?;
    let mut inputs = Inputs::open_pair(config)?;
    let (config, is_stream) =
        (inputs[0].config.clone(), inputs.iter().any(|it| it.layout.is_stream()));
    // A rule that does not fit is reported before any record is read.
    if let Some(subject) = inputs[0].subject() {
        rules.differencer(subject).and_then(|_| rules.record_keys(subject))?;
    }
    let mut output = Output::open(output.as_deref())?;
    config
        .files
        .iter()
        .filter(|_| is_stream)
        .for_each(|it| output.keep_pace_with(it.path.as_deref()));
    let (subjects, mut report) = (Arena::new(), Report { output, has_lines: false });
    let mut types =
        CommonTypes { subjects: &subjects, rules: &rules, read: &config.read, known: Vec::new() };
    let compared = match rules.has_record_keys() {
        false => compare_in_order(&mut inputs, &mut types, is_stream, &mut report),
        true => compare_by_key(&mut inputs, &mut types, &mut report),
    };
    let status = if report.has_lines { ExitCode::FAILURE } else { ExitCode::SUCCESS };
    match compared.and_then(|()| report.output.finish()) {
        // Only a difference is ever written, so the answer stands.
        Ok(()) | Err(Failure::ClosedPipe) => Ok(status),
        Err(failure) => Err(failure),
    }
}

fn compare_in_order(
    inputs: &mut [Inputs; 2],
    types: &mut CommonTypes<'_>,
    is_stream: bool,
    report: &mut Report,
) -> Outcome<()> {
    for number in 1_u64.. {
        let place = if is_stream { format!("record {number}: ") } else { String::new() };
        let pairs = match next_pair(inputs)? {
            [None, None] => break,
            // Records of different types have nothing in common.
            [Some(old), Some(new)] if old.0.root.get_name() != new.0.root.get_name() => {
                vec![[Some(old), None], [None, Some(new)]]
            }
            pair => vec![pair],
        };
        for pair in pairs {
            let common = types.of(&pair)?;
            let [old, new] = pair.map(|it| it.map(|it| common.carry(it)).transpose());
            report.pair(&place, common, (old?, new?))?;
        }
    }
    Ok(())
}

fn compare_by_key(
    inputs: &mut [Inputs; 2],
    types: &mut CommonTypes<'_>,
    report: &mut Report,
) -> Outcome<()> {
    let (rules, mut pair) = (types.rules, next_pair(inputs)?);
    if pair.iter().all(Option::is_none) {
        return Ok(());
    }
    let common = types.of(&pair)?;
    let (Subject { schema, root }, keys) = (common.subject, rules.record_keys(common.subject)?);
    let mut pairing = common.differencer.pairing_by_key(keys.clone()).map_err(Failure::usage)?;
    while pair.iter().any(Option::is_some) {
        let [old, new] = pair.map(|it| it.map(|it| common.carry(it)).transpose());
        old?.map(|it| pairing.add_left(it)).transpose().map_err(Failure::data)?;
        new?.map(|it| pairing.add_right(it)).transpose().map_err(Failure::data)?;
        pair = next_pair(inputs)?;
    }
    for (old, new) in pairing.finish().map_err(Failure::data)? {
        // As a message, a key is printed with its secrets hidden.
        let mut key = DynamicBuilder::new(root);
        for (path, record) in keys.iter().zip(old.iter().chain(&new).take(1).cycle()) {
            let copied =
                path.get(record).and_then(|it| it.map_or(Ok(()), |it| path.set(&mut key, it)));
            copied.map_err(Failure::data)?;
        }
        let key = text::printer().using_type_registry(&schema.types).short_debug_string(&key);
        report.pair(&format!("record {{ {key} }}: "), common, (old, new))?;
    }
    Ok(())
}

/// The output, and whether any difference has gone there.
struct Report {
    output: Output,
    has_lines: bool,
}

impl Report {
    /// Shows how two records differ, each line after `place`.
    fn pair(
        &mut self,
        place: &str,
        common: &CommonType<'_>,
        pair: (Option<DynamicMessage>, Option<DynamicMessage>),
    ) -> Outcome<()> {
        let printer = text::printer().using_type_registry(&common.subject.schema.types);
        let whole = |verb, it| format!("{verb}: {{ {} }}", printer.short_debug_string(it));
        let mut show = |style, line: &str| {
            self.has_lines = true;
            self.output.line(&[(FAINT, &place), (style, &line)])
        };
        let report = match pair {
            (None, None) => return Ok(()),
            (Some(old), None) => return show(RED, &whole("deleted", old)),
            (None, Some(new)) => return show(GREEN, &whole("added", new)),
            (Some(old), Some(new)) => {
                common.differencer.compare(&old, &new).map_err(Failure::data)?
            }
        };
        for (it, line) in report.differences().iter().zip(report.to_string().lines()) {
            match it.change {
                Change::Added(_) => show(GREEN, line)?,
                Change::Deleted(_) => show(RED, line)?,
                _ => show(YELLOW, line)?,
            }
        }
        match report.omitted() {
            0 => Ok(()),
            count => show(FAINT, &format!("and {count} more, with long paths; --all lists them")),
        }
    }
}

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
