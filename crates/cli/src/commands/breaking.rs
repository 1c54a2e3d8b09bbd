//! `protomirror breaking`: lists the breaking changes between two versions of a schema.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use protomirror::compile::SourceTree;
use protomirror::util::SchemaVersion;

use crate::failure::{Failure, Outcome};
use crate::io::Output;
use crate::schema::{compiler, load_descriptor_sets};
use crate::terminal::{RED, YELLOW};

#[derive(clap::Args)]
#[command(after_help = "\
The rules are buf's: those that the new schema's buf.yaml asks for, or without one WIRE_JSON.
Exit status: 0 if nothing breaks, 1 if something does, 2 on any trouble.

Examples:
  protomirror breaking released/protos protos
  protomirror breaking released.binpb protos --wire
  protomirror breaking released/protos protos --use PACKAGE")]
pub struct Args {
    /// The old schema: a folder of .proto files, one such file, or a descriptor set
    old: PathBuf,
    /// The new schema
    new: PathBuf,
    /// Check these rules or categories, whatever buf.yaml says: FILE, PACKAGE, WIRE_JSON, WIRE
    #[arg(long = "use", value_name = "NAMES", value_delimiter = ',')]
    rules: Vec<String>,
    /// Check only the binary format; short for --use WIRE
    #[arg(long, conflicts_with = "rules")]
    wire: bool,
    /// A folder with imports that are in neither schema; may be repeated
    #[arg(short = 'I', long, value_name = "DIR")]
    proto_path: Vec<OsString>,
}

pub fn run(args: &Args) -> Outcome<ExitCode> {
    if !args.proto_path.is_empty() && !is_source(&args.old) && !is_source(&args.new) {
        return Err(Failure::usage("-I has no effect on two descriptor sets"));
    }
    let rules = args.rules.iter().map(String::as_str).chain(args.wire.then_some("WIRE"));
    let (old, new) = (load(&args.old, args)?, load(&args.new, args)?);
    let changes =
        new.breaking_changes_from(&old, &Vec::from_iter(rules)).map_err(Failure::usage)?;
    let mut output = Output::open(None)?;
    let shown = changes
        .iter()
        .try_for_each(|it| output.line(&[(if it.breaks_wire { RED } else { YELLOW }, it)]));
    match shown.and_then(|()| output.finish()) {
        Ok(()) | Err(Failure::ClosedPipe) => Ok(ExitCode::from(u8::from(!changes.is_empty()))),
        Err(failure) => Err(failure),
    }
}

/// Whether `path` is .proto source, and not a descriptor set.
fn is_source(path: &Path) -> bool {
    path.is_dir() || path.extension().is_some_and(|it| it == "proto")
}

fn load(path: &Path, args: &Args) -> Outcome<SchemaVersion> {
    if !is_source(path) {
        return Ok(SchemaVersion::from(&load_descriptor_sets(&[path.to_owned()])?));
    }
    let tree = SourceTree::scan([path], &compiler(&args.proto_path, true));
    tree.and_then(|tree| tree.to_version()).map_err(|error| Failure::at(path.display(), error))
}
