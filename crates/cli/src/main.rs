//! The `protomirror` command.
//!
//! Each module imports only those before it: `terminal`, `failure`, `io`, `schema`, `args`,
//! `records`, `commands`.
#![forbid(unsafe_code)]

mod args;
mod commands;
mod failure;
mod io;
mod records;
mod schema;
mod terminal;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use commands::{
    breaking, compile, completions, convert, describe, diff, edit, generate, get, inspect,
};
use failure::{Failure, Outcome};

/// Converts, queries, edits, compares and inspects protobuf messages of any schema.
#[derive(Parser)]
#[command(
    name = "protomirror",
    version,
    after_help = "\
Examples:
  protomirror convert --proto onnx.proto --type ModelProto model.onnx -o model.json
  protomirror inspect mystery.bin

Exit status: 0 on success, 1 for bad data or a refused schema, 2 for wrong usage."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Convert or filter messages: binary, text, JSON, YAML, Parquet and Arrow
    Convert(convert::Args),
    /// Print the values at field paths
    Get(get::Args),
    /// Set, add, clear, mask or redact fields
    Edit(edit::Args),
    /// Check messages against the rules in their schema
    #[cfg(feature = "rules")]
    Validate(commands::validate::Args),
    /// Say how two messages differ
    Diff(diff::Args),
    /// Say what a new schema breaks for old data and old peers
    Breaking(breaking::Args),
    /// List the types of a schema, or show one with its comments
    Describe(describe::Args),
    /// Show binary data as a tree with offsets, even if it is damaged or has no schema
    Inspect(inspect::Args),
    /// Call a gRPC method
    #[cfg(feature = "grpc")]
    Call(commands::call::Args),
    /// Compile .proto files to a descriptor set
    Compile(compile::Args),
    /// Generate Rust code from .proto files
    Generate(generate::Args),
    /// Print a completion script for a shell
    Completions(completions::Args),
}

fn main() -> ExitCode {
    run().unwrap_or_else(Failure::report)
}

fn run() -> Outcome<ExitCode> {
    let mut cli = Cli::command();
    let matches = cli.get_matches_mut();
    let Cli { command } = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let (name, matches) = matches.subcommand().expect("a command is required");
    args::check_companions(cli.find_subcommand(name).unwrap_or(&cli), matches)?;
    match command {
        Command::Convert(args) => convert::run(args),
        Command::Get(args) => get::run(args),
        Command::Edit(args) => edit::run(args, matches),
        // To diff(1), 1 means that the inputs differ, and any trouble is 2.
        Command::Diff(args) => return diff::run(args).map_err(Failure::into_usage),
        #[cfg(feature = "rules")]
        Command::Validate(args) => {
            return commands::validate::run(args).map_err(Failure::into_usage);
        }
        Command::Breaking(args) => return breaking::run(&args).map_err(Failure::into_usage),
        Command::Describe(args) => describe::run(&args),
        Command::Inspect(args) => inspect::run(&args),
        #[cfg(feature = "grpc")]
        Command::Call(args) => commands::call::run(args),
        Command::Compile(args) => compile::run(&args),
        Command::Generate(args) => generate::run(&args),
        Command::Completions(args) => completions::run(&args, Cli::command()),
    }
    .map(|()| ExitCode::SUCCESS)
}
