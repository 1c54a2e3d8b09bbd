//! `protomirror describe`

mod declaration;

use std::path::PathBuf;

use declaration::Declarations;
use protomirror::descriptor::{FileDescriptor, GenericDescriptor};

use crate::failure::{Failure, Outcome};
use crate::output::Output;
use crate::schema::SchemaArgs;
use crate::terminal::{CYAN, FAINT, PLAIN};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  protomirror describe --proto shop.proto
  protomirror describe --proto shop.proto --type Order
  protomirror describe --type google.protobuf.Struct")]
pub struct Args {
    /// The same as --type
    #[arg(conflicts_with = "type_name")]
    name: Option<String>,
    /// Write to this file, which is replaced only on success
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    schema: SchemaArgs,
}

pub fn run(args: &Args) -> Outcome<()> {
    let name = args.name.as_ref().or(args.schema.type_name.as_ref());
    if name.is_none() && !args.schema.is_given() {
        return Err(Failure::usage("give a schema with --proto or --descriptor-set"));
    }
    let schema = args.schema.load(name.is_some())?;
    let mut output = Output::open(args.output.as_deref())?;
    if let Some(name) = name {
        let candidates = schema.files().flat_map(elements).map(|(_, it)| (it.get_full_name(), it));
        let element = args.schema.find("type", name, candidates)?;
        Declarations::new(&mut output, &schema.extensions).write(element)?;
        return output.finish();
    }
    let is_built_in = |file: &FileDescriptor| file.get_name().starts_with("google/protobuf/");
    let has_own = !schema.pool.get_files().all(is_built_in);
    for file in schema.pool.get_files().filter(|file| !(has_own && is_built_in(file))) {
        output.line(&[(FAINT, &format_args!("// {}", file.get_name()))])?;
        let mut elements: Vec<_> = elements(file).collect();
        elements.sort_by_key(|(_, element)| element.get_full_name());
        for (keyword, element) in elements {
            output.line(&[
                (CYAN, &format_args!("{keyword:<10}")),
                (PLAIN, &element.get_full_name()),
            ])?;
        }
    }
    output.finish()
}

/// What can be described in a file, each with its keyword.
fn elements(file: &FileDescriptor) -> impl Iterator<Item = (&'static str, GenericDescriptor<'_>)> {
    let messages = file.all_message_types().iter().filter(|it| !it.is_map_entry());
    (messages.map(|it| ("message", GenericDescriptor::Message(it))))
        .chain(file.all_enum_types().iter().map(|it| ("enum", GenericDescriptor::Enum(it))))
        .chain(file.all_extensions().map(|it| ("extension", GenericDescriptor::Field(it))))
        .chain(file.get_services().iter().map(|it| ("service", GenericDescriptor::Service(it))))
}
