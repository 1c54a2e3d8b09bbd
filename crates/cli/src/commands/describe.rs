//! `protomirror describe`

use std::fmt::Display;
use std::path::PathBuf;

use protomirror::descriptor::{FileDescriptor, GenericDescriptor, ServiceDescriptor};
use protomirror::json;
use protomirror::util::{print_declaration, template};

use crate::failure::{Failure, Outcome};
use crate::io::Output;
use crate::schema::{RegistryArgs, Schema, SchemaArgs, SourceArgs, Wanted};
use crate::terminal::{CYAN, FAINT, PLAIN};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  protomirror describe --proto shop.proto Order
  protomirror describe orders.parquet
  protomirror describe --server http://localhost:50051 shop.Orders/Get --template")]
pub struct Args {
    /// A type, an extension, a service, a method or a table, or with --registry a subject [default: list them]
    name: Option<String>,
    /// Print a message to fill in, as JSON: one of the type, or the method's request
    #[arg(long)]
    template: bool,
    /// Write to this file, which is replaced only on success
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    schema: SchemaArgs,
    #[command(flatten)]
    registry: RegistryArgs,
}

pub fn run(args: &Args) -> Outcome<()> {
    let (name, source) =
        (args.name.as_ref().or(args.schema.type_name.as_ref()), &args.schema.source);
    let mut output = Output::open(args.output.as_deref())?;
    #[cfg(feature = "registry")]
    if let Some(client) = args.registry.client(&source.remote, None)? {
        return describe_subject(args, &client, output);
    }
    #[cfg(feature = "tables")]
    if let Some(path) =
        args.name.as_deref().map(std::path::Path::new).filter(|_| !source.is_given())
        && let layout = crate::io::PartialLayout::default().with_name(Some(path))
        && (layout.format.is_some_and(crate::io::Format::is_table) || path.is_dir())
    {
        return describe_table(
            args,
            &crate::args::InputFile::resolve(0, Some(path), layout)?,
            output,
        );
    }
    if args.name.is_some() && args.schema.type_name.is_some() {
        return Err(Failure::usage("give either a name or --type"));
    }
    let Some(name) = name else {
        if args.template {
            return Err(Failure::usage("name the type or the method of which to print a template"));
        }
        list(source, &mut output)?;
        return output.finish();
    };
    let name = name.trim_start_matches('/').replace('/', ".");
    let schema = source.load(Wanted::Named(&name), true)?;
    describe(args, &schema, &name, output)
}

/// Lists the registry's subjects, or shows the latest schema of one, or a type in that.
#[cfg(feature = "registry")]
fn describe_subject(
    args: &Args,
    client: &protomirror_registry::Client,
    mut output: Output,
) -> Outcome<()> {
    let names_type = args.template || args.schema.type_name.is_some();
    if args.schema.source.is_given() || (names_type && args.name.is_none()) {
        return Err(Failure::usage("with --registry, name a subject and no other schema"));
    }
    let Some(subject) = &args.name else {
        let subjects = client.subjects().map_err(Failure::data)?;
        subjects.iter().try_for_each(|it| output.line(&[(PLAIN, &it.escape_debug())]))?;
        return output.finish();
    };
    let latest = client.latest(subject).map_err(Failure::data)?;
    let first = latest.file().get_message_types().first().map(|it| it.get_full_name());
    if let Some(name) = args.schema.type_name.as_deref().or(first).filter(|_| names_type) {
        return describe(args, &Schema::from(&*latest), name, output);
    }
    output.line(&[(FAINT, &format_args!("// schema {}", latest.id()))])?;
    output.put(protomirror::util::print_source(latest.file()).map_err(Failure::data)?)?;
    output.finish()
}

/// Shows the schema that a table or the parts of a folder record, or a type in that.
#[cfg(feature = "tables")]
fn describe_table(
    args: &Args,
    files: &[crate::args::InputFile],
    mut output: Output,
) -> Outcome<()> {
    let recorded = crate::records::recorded(files)?;
    let crate::schema::Subject { schema, root } =
        recorded.ok_or_else(|| Failure::data("the folder's files record different types"))?;
    if args.template || args.schema.type_name.is_some() {
        let name = args.schema.type_name.as_deref().unwrap_or(root.get_full_name());
        return describe(args, &schema, name, output);
    }
    output.line(&[(FAINT, &format_args!("// Each row is a {}.", root.get_full_name()))])?;
    let others = schema.pool.get_files().filter(|it| *it != root.get_file() && !is_built_in(it));
    for file in [root.get_file()].into_iter().chain(others) {
        output.line(&[(FAINT, &format_args!("\n// {}", file.get_name().escape_debug()))])?;
        output.put(protomirror::util::print_source(file).map_err(Failure::data)?)?;
    }
    output.finish()
}

fn is_built_in(file: &FileDescriptor) -> bool {
    file.get_name().starts_with("google/protobuf/")
}

/// Shows the declaration of the element `name`, or a template for it.
fn describe(args: &Args, schema: &Schema, name: &str, mut output: Output) -> Outcome<()> {
    let source = &args.schema.source;
    let types = || schema.files().flat_map(elements).map(|(_, it)| (it.get_full_name(), it));
    let methods = schema.pool.all_services().flat_map(ServiceDescriptor::get_methods);
    let methods = methods.map(|it| (it.get_full_name(), GenericDescriptor::Method(it)));
    // A type comes before a method of the same name.
    let element = (source.find("type", name, types()))
        .or_else(|_| source.find("type", name, types().chain(methods)))?;
    let root = match element {
        _ if !args.template => {
            return declare(element, schema, &mut output).and_then(|()| output.finish());
        }
        GenericDescriptor::Message(message) => message,
        GenericDescriptor::Method(method) => method.get_input_type(),
        _ => {
            return Err(Failure::usage(format_args!(
                "{name} is neither a message type nor a method"
            )));
        }
    };
    let printer =
        json::printer().using_type_registry(&schema.types).including_default_value_fields();
    output.put(template(root).and_then(|it| printer.print(it)).map_err(Failure::data)? + "\n")?;
    output.finish()
}

/// Shows the element's file and declaration, and for a message its extensions.
fn declare(element: GenericDescriptor<'_>, schema: &Schema, output: &mut Output) -> Outcome<()> {
    output.line(&[(FAINT, &format_args!("// {}", element.get_file().get_name()))])?;
    let extensions = schema.extensions.get_all_extensions_by_extended_type(element.get_full_name());
    let elements =
        [element].into_iter().chain(extensions.into_iter().map(GenericDescriptor::Field));
    for line in elements.map(print_declaration).collect::<String>().lines() {
        output.line(&[(if line.trim_start().starts_with("//") { FAINT } else { PLAIN }, &line)])?;
    }
    Ok(())
}

/// Lists the declarations of each file, or a server's services and methods.
fn list(source: &SourceArgs, output: &mut Output) -> Outcome<()> {
    let line = |output: &mut Output, keyword: &str, name: &dyn Display| {
        output.line(&[(CYAN, &format_args!("{keyword:<10}")), (PLAIN, name)])
    };
    if !source.is_given() {
        return Err(Failure::usage("give a schema with --proto or --descriptor-set"));
    }
    #[cfg(feature = "grpc")]
    if !source.has_files()
        && let Some(mut reflection) = source.remote.reflection()?
    {
        for name in reflection.services()? {
            line(output, "service", &name.escape_debug())?;
            reflection.load_symbol(&name)?;
            let service = reflection.pool().find_service_by_name(&name);
            for method in service.into_iter().flat_map(ServiceDescriptor::get_methods) {
                line(output, "rpc", &format_args!("{name}/{}", method.get_name()))?;
            }
        }
        return Ok(());
    }
    let schema = source.load(Wanted::All, false)?;
    let has_own = !schema.pool.get_files().all(is_built_in);
    for file in schema.pool.get_files().filter(|file| !(has_own && is_built_in(file))) {
        output.line(&[(FAINT, &format_args!("// {}", file.get_name()))])?;
        let mut elements: Vec<_> = elements(file).collect();
        elements.sort_by_key(|(_, element)| element.get_full_name());
        elements.iter().try_for_each(|(keyword, it)| line(output, keyword, &it.get_full_name()))?;
    }
    Ok(())
}

/// The declarations of a file that can be described, each with its keyword.
fn elements(file: &FileDescriptor) -> impl Iterator<Item = (&'static str, GenericDescriptor<'_>)> {
    let messages = file.all_message_types().iter().filter(|it| !it.is_map_entry());
    (messages.map(|it| ("message", GenericDescriptor::Message(it))))
        .chain(file.all_enum_types().iter().map(|it| ("enum", GenericDescriptor::Enum(it))))
        .chain(file.all_extensions().map(|it| ("extension", GenericDescriptor::Field(it))))
        .chain(file.get_services().iter().map(|it| ("service", GenericDescriptor::Service(it))))
}
