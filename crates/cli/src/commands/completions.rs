//! `protomirror completions`

use clap_complete::Shell;

use crate::failure::Outcome;
use crate::io::Output;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  source <(protomirror completions bash)
  protomirror completions fish > ~/.config/fish/completions/protomirror.fish")]
pub struct Args {
    /// The shell
    shell: Shell,
}

pub fn run(args: &Args, mut command: clap::Command) -> Outcome<()> {
    // The generator panics if its writer fails.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "protomirror", &mut script);
    let mut output = Output::open(None)?;
    output.put(script)?;
    output.finish()
}
