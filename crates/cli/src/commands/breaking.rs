//! `protomirror breaking`

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use protomirror::descriptor::DescriptorPool;
use protomirror::util::{Compatibility, find_breaking_changes};

use crate::failure::{Failure, Outcome};
use crate::io::Output;
use crate::schema::{Tree, load_descriptor_sets};
use crate::terminal::{RED, YELLOW};

#[derive(clap::Args)]
#[command(after_help = "\
The rules are those of buf's categories WIRE and WIRE_JSON.
Exit status: 0 if nothing breaks, 1 if something does, 2 on any trouble.

Examples:
  protomirror breaking released/protos protos
  protomirror breaking released.binpb protos --wire")]
pub struct Args {
    /// The old schema: a folder of .proto files, one such file, or a descriptor set
    old: PathBuf,
    /// The new schema
    new: PathBuf,
    /// Check only the binary format, and not JSON
    #[arg(long)]
    wire: bool,
    /// A folder with imports that are in neither schema; may be repeated
    #[arg(short = 'I', long, value_name = "DIR")]
    proto_path: Vec<OsString>,
}

pub fn run(args: &Args) -> Outcome<ExitCode> {
    let compatibility = if args.wire { Compatibility::Wire } else { Compatibility::WireAndJson };
    let changes =
        find_breaking_changes(&load(&args.old, args)?, &load(&args.new, args)?, compatibility);
    let mut output = Output::open(None)?;
    let shown = changes
        .iter()
        .try_for_each(|it| output.line(&[(if it.breaks_wire { RED } else { YELLOW }, it)]));
    match shown.and_then(|()| output.finish()) {
        Ok(()) | Err(Failure::ClosedPipe) => Ok(ExitCode::from(u8::from(!changes.is_empty()))),
        Err(failure) => Err(failure),
    }
}

fn load(path: &PathBuf, args: &Args) -> Outcome<DescriptorPool> {
    let paths = std::slice::from_ref(path);
    match path.is_dir() || path.extension().is_some_and(|it| it == "proto") {
        true => Tree::scan(paths, &args.proto_path, true)?.compile_all(),
        false => load_descriptor_sets(paths),
    }
}
