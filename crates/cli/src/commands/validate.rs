//! `protomirror validate`

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use protomirror::prelude::*;
use protomirror::{Result, json};
use protomirror_validate::{Violation, Violations};

use crate::args::{InputArgs, InputConfig, Purpose, WriteArgs, check_read_flags};
use crate::failure::{Failure, Outcome, refusal};
use crate::io::{Format, PartialLayout};
use crate::records::pipeline::{self, Job, Pieces, Task};
use crate::records::{Decoded, Decoder, Encoder, Inputs};
use crate::schema::Subject;

#[derive(clap::Args)]
#[command(after_help = "\
The rules are protovalidate's (buf.validate), or protoc-gen-validate's (validate.rules).
Exit status: 0 if every record is valid, 1 if one is not, 2 on any trouble.

Examples:
  protomirror validate --proto protos -t Order orders.jsonl
  protomirror validate --proto envoy-api -t Bootstrap envoy.yaml --to json")]
pub struct Args {
    /// The inputs, which may be compressed, or folders of tables [default: standard input]
    files: Vec<PathBuf>,
    /// Write the report to this file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// A line for each violation, or JSON for each bad record [default: by the file's name, else text]
    #[arg(long, value_name = "FORMAT")]
    to: Option<Report>,
    #[command(flatten)]
    input: InputArgs,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Report {
    #[value(alias = "txtpb")]
    Text,
    Json,
}

pub fn run(Args { files, output, to, input }: Args) -> Outcome<ExitCode> {
    let config = input.resolve(&files)?;
    check_read_flags(&config.read, &config.formats(), None, false)?;
    config.check_report(output.as_deref())?;
    let named = PartialLayout::default().with_name(output.as_deref()).format;
    let is_json = to.map_or(named == Some(Format::Json), |it| it == Report::Json);
    let write = WriteArgs::for_report(output, if is_json { Format::Json } else { Format::Txtpb });
    let output = write.resolve(&config.read, Purpose::Values, None, false)?;
    let (inputs, has_found) = (Inputs::open(config)?, Arc::new(AtomicBool::new(false)));
    inputs.check_rules()?;
    let names_files = files.len() > 1 || files.iter().any(|it| it.is_dir());
    let task = Validate {
        config: inputs.config.clone(),
        is_json,
        names_files,
        has_found: has_found.clone(),
    };
    match pipeline::run(inputs, output.into(), task) {
        // Only a violation is ever written, so the answer stands.
        Ok(()) | Err(Failure::ClosedPipe) => Ok(u8::from(has_found.load(Relaxed)).into()),
        Err(failure) => Err(failure),
    }
}

struct Validate {
    config: Arc<InputConfig>,
    is_json: bool,
    /// Whether JSON says which file a record is in.
    names_files: bool,
    has_found: Arc<AtomicBool>,
}

impl Task for Validate {
    fn job<'s>(&'s self, subject: &'s Subject, _: Encoder<'s>) -> Outcome<Job<'s>> {
        let validator = subject.validator()?;
        Ok(Box::new(move |record, pieces| {
            let violations = validator.validate(&record.message)?;
            if violations.is_empty() {
                return Ok(());
            }
            self.has_found.store(true, Relaxed);
            match self.is_json {
                true => self.print_json(&record, &violations, pieces),
                false => self.print_lines(subject, &record, &violations, pieces),
            }
        }))
    }

    fn reads_values(&self) -> bool {
        true
    }
}

impl Validate {
    fn print_json(
        &self,
        Decoded { source: (origin, place), .. }: &Decoded<'_>,
        violations: &Violations,
        pieces: &mut Pieces,
    ) -> Result<()> {
        let printer = json::printer().omitting_insignificant_whitespace();
        let listed = printer.print(violations.to_proto().as_message_ref())?;
        let file = serde_json::Value::from(&*origin.name);
        let members = [
            self.names_files.then(|| format!(r#""file":{file}"#)),
            Some(format!(r#""record":{}"#, place.number())),
            Some(listed[1..listed.len() - 1].to_owned()),
            (violations.omitted() > 0).then(|| format!(r#""omitted":{}"#, violations.omitted())),
        ];
        pieces.line(format!("{{{}}}", Vec::from_iter(members.into_iter().flatten()).join(",")));
        Ok(())
    }

    /// Prints each violation as a compiler prints an error, so that an editor can jump to it.
    fn print_lines(
        &self,
        Subject { schema, root }: &Subject,
        Decoded { bytes, source: (origin, place), .. }: &Decoded<'_>,
        violations: &Violations,
        pieces: &mut Pieces,
    ) -> Result<()> {
        let (name, number, layout) = (&origin.name, place.number(), origin.layout);
        let has_lines = matches!(layout.format, Format::Txtpb | Format::Json | Format::Yaml)
            && layout.encoding.is_none();
        let decoder = Decoder { read: &self.config.read, schema };
        let document =
            has_lines.then(|| decoder.document(root, layout.format, bytes)).transpose()?;
        let positions = document.map(|it| it.locate(violations.iter().map(Violation::steps)));
        let mut positions = positions.into_iter().flatten().filter_map(|(line, column)| {
            let in_input = place.locate(refusal("").at_line(line, column), layout);
            Some(format!(":{}:{}", in_input.line()?, in_input.column()?))
        });
        for violation in violations.iter() {
            let position = positions.next().unwrap_or_default();
            // A rule may put a value into its message, which must not pass for a line of the report.
            let text = violation.to_string().replace('\n', "\\n").replace('\r', "\\r");
            pieces.line(format!("{name}{position}: record {number}: {text}"));
        }
        if let count @ 1.. = violations.omitted() {
            pieces.line(format!("{name}: record {number}: and {count} more"));
        }
        Ok(())
    }
}
