//! Refuses each flag that would have no effect.
//!
//! A user who gives `--columns name` believes that the other fields stay out of the output, so
//! ignoring a flag can be as bad as disobeying it. A flag that only restates a default is allowed.

use clap::parser::ValueSource;
use clap::{ArgMatches, Command};

use super::read::ReadArgs;
use super::write::TableOption::{Microseconds, Nanoseconds, TimesAsStructs, TruncateTimes};
use super::write::{Codec, WriteArgs};
use crate::failure::{Failure, Outcome};
use crate::io::Format::{self, Json, Txtpb, Yaml};
use crate::io::{file_of, name_of};

/// Refuses the flags for a source of schemas that is not in use. `command` is the subcommand.
///
/// clap's `requires` will not do: it is waived when another flag conflicts with the required one.
pub fn check_companions(command: &Command, matches: &ArgMatches) -> Outcome<()> {
    let has = |id: &str| command.get_arguments().any(|it| it.get_id() == id);
    let is_given = |id: &str| has(id) && matches.value_source(id) == Some(ValueSource::CommandLine);
    let is_online = ["server", "registry", "url"].into_iter().any(is_given);
    for flag in command.get_arguments().filter(|it| is_given(it.get_id().as_str())) {
        let problem = match flag.get_id().as_str() {
            "headers" | "cacert" | "cert" | "connect_timeout" | "insecure" | "authority"
                if !is_online =>
            {
                "needs a server to connect to"
            }
            "proto_path" if has("proto") && !is_given("proto") => "needs --proto",
            "server" if is_given("registry") => "does not go with --registry",
            "proto_path" | "include_source_info" | "retain_options" if is_given("server") => {
                "does not go with --server, whose files are compiled already"
            }
            _ => continue,
        };
        return Err(Failure::usage(format_args!("--{} {problem}", flag.get_long().unwrap_or(""))));
    }
    Ok(())
}

/// Refuses the flags for formats that are neither read nor written. `has_values` says whether the
/// command line has values, or asks for some, which `--hex` would also spell.
pub fn check_read_flags(
    read: &ReadArgs,
    inputs: &[Format],
    output: Option<Format>,
    has_values: bool,
) -> Outcome<()> {
    let uses = |is_it: fn(Format) -> bool| inputs.iter().copied().chain(output).any(is_it);
    Err(Failure::usage(if read.merge && !inputs.contains(&Txtpb) {
        "--merge is for txtpb input"
    } else if read.lossless && !uses(|it| it == Txtpb) {
        "--lossless is for txtpb input or output"
    } else if !read.hex.is_empty() && !uses(Format::has_json) && !has_values {
        "--hex is for JSON, YAML, CSV and TSV, and for values that you type or `get`"
    } else {
        return Ok(());
    }))
}

/// Refuses the flags for other formats than `output`, which is `None` for a count.
pub(super) fn check_write_flags(write: &WriteArgs, output: Option<Format>) -> Outcome<()> {
    type Rule = (fn(Format) -> bool, &'static str);
    let json: Rule = (Format::has_json, "JSON, YAML, CSV and TSV");
    let tables: Rule = (Format::is_table, "Parquet and Arrow");
    let columns = "Parquet and Arrow; otherwise choose fields with `get` or `edit --mask`";
    let rules: [(&str, bool, Rule); 12] = [
        ("columns", !write.columns.is_empty(), (Format::is_table, columns)),
        ("table", !write.table.is_empty(), tables),
        ("compression", write.compression.is_some(), tables),
        ("partition-by", !write.partition_by.is_empty(), tables),
        ("deterministic", write.deterministic, (|it| it != Txtpb, "the other formats")),
        ("compact", write.compact, (|it| matches!(it, Txtpb | Json), "txtpb and JSON")),
        ("unicode", write.unicode, (|it| it == Txtpb, "txtpb")),
        (
            "int64-as-numbers",
            write.int64_as_numbers,
            (|it| matches!(it, Json | Yaml), "JSON and YAML"),
        ),
        (
            "enums-as-ints",
            write.enums_as_ints,
            (|it| it.has_json() || it.is_table(), "JSON, YAML and tables"),
        ),
        ("proto-names", write.proto_names, json),
        ("raw-any", write.raw_any, json),
        ("defaults", write.defaults, json),
    ];
    for (flag, is_given, (applies, formats)) in rules {
        if is_given && !output.is_some_and(applies) {
            let output =
                output.map_or("a count".to_owned(), |it| format!("{} output", name_of(&it)));
            let problem = format!("--{flag} has no effect on {output}; it is for {formats}");
            return Err(Failure::Usage(problem));
        }
    }
    let times = [Microseconds, Nanoseconds, TimesAsStructs].map(|it| write.table.contains(&it));
    let is_for_parquet =
        matches!(write.compression, Some(Codec::Snappy | Codec::Gzip | Codec::Brotli));
    Err(Failure::usage(if times.iter().filter(|&&it| it).count() > 1 {
        "--table takes only one of microseconds, nanoseconds and times-as-structs"
    } else if write.table.contains(&TruncateTimes) && (times[1] || times[2]) {
        "--table truncate-times is for microseconds"
    } else if is_for_parquet && output == Some(Format::Arrow) {
        "--compression takes none, lz4 or zstd for Arrow"
    } else if !write.partition_by.is_empty() && file_of(write.output.as_deref()).is_none() {
        "--partition-by needs a folder; give it with --output"
    } else {
        return Ok(());
    }))
}
