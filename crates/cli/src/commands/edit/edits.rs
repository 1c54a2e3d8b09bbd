//! Parses the edits of the command line, and applies them to a message or to a document.

use clap::ArgMatches;
use protomirror::Result;
use protomirror::dynamic::DynamicBuilder;
use protomirror::prelude::*;
use protomirror::reflect::Value;
use protomirror::util::{Document, FieldPath, Redactor, Step, field_mask};
use protomirror::well_known::FieldMask;

use crate::args::InputConfig;
use crate::failure::{Failure, Outcome};
use crate::schema::{Schema, Subject};

#[derive(clap::Args)]
#[command(next_help_heading = "Edits")]
pub struct EditArgs {
    /// Set a field, an element or the value under a key
    #[arg(long, value_name = "PATH=VALUE")]
    set: Vec<String>,
    /// Append to a repeated field
    #[arg(long, value_name = "PATH=VALUE")]
    add: Vec<String>,
    /// Unset a field, or remove an element or a map's entry
    #[arg(long, value_name = "PATH")]
    clear: Vec<String>,
    /// Keep only these fields: a field mask, such as id,buyer.name; several masks unite
    #[arg(long, value_name = "PATHS")]
    mask: Vec<String>,
    /// Remove the fields with debug_redact or this option, and all that the schema lacks
    #[arg(long, value_name = "OPTION[=VALUE]", num_args = 0..=1, require_equals = true, default_missing_value = "")]
    redact: Vec<String>,
    /// Let --redact keep what it has no schema for, which may hold secrets
    #[arg(long, requires = "redact")]
    keep_unknown: bool,
}

/// The edits as they were typed, in the order of the command line.
pub struct Script {
    steps: Vec<(Flag, String)>,
    keep_unknown: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Flag {
    Set,
    Add,
    Clear,
    Mask,
    Redact,
}

/// One edit, parsed for a type.
pub enum Edit<'s> {
    Set(FieldPath, Value),
    Add(FieldPath, Vec<Value>),
    Clear(FieldPath),
    Mask(FieldMask),
    Redact(Redactor<'s>),
}

impl EditArgs {
    /// `matches` has the position of each flag on the command line.
    pub fn resolve(self, matches: &ArgMatches) -> Script {
        let Self { set, add, clear, mask, redact, keep_unknown } = self;
        let flags = [
            ("set", Flag::Set, set),
            ("add", Flag::Add, add),
            ("clear", Flag::Clear, clear),
            ("mask", Flag::Mask, mask),
            ("redact", Flag::Redact, redact),
        ];
        let mut steps = std::collections::BTreeMap::new();
        for (id, flag, texts) in flags {
            let positions = matches.indices_of(id).into_iter().flatten();
            steps.extend(positions.zip(texts.into_iter().map(|text| (flag, text))));
        }
        Script { steps: steps.into_values().collect(), keep_unknown }
    }
}

impl Script {
    /// Whether any edit has a field's value.
    pub fn has_values(&self) -> bool {
        self.steps.iter().any(|(flag, _)| matches!(flag, Flag::Set | Flag::Add))
    }

    /// Whether any edit promises to remove what the schema lacks.
    pub fn removes_unknown(&self) -> bool {
        self.steps
            .iter()
            .any(|(flag, _)| *flag == Flag::Mask || (*flag == Flag::Redact && !self.keep_unknown))
    }

    pub fn redacts(&self) -> bool {
        self.steps.iter().any(|it| it.0 == Flag::Redact)
    }

    pub fn parse<'s>(&self, subject: &'s Subject, config: &InputConfig) -> Outcome<Vec<Edit<'s>>> {
        let Subject { schema, root } = subject;
        let parse_mask = |(_, text): &(Flag, String)| match field_mask::from_string_list_for(
            root,
            text.split(',').map(str::trim),
        ) {
            Ok(mask) if mask.paths.is_empty() => {
                Err(Failure::usage("the mask is empty, so it would remove every field"))
            }
            mask => mask.map_err(Failure::usage),
        };
        let masks = self.steps.iter().filter(|(flag, _)| *flag == Flag::Mask).map(parse_mask);
        let masks: Vec<_> = masks.collect::<Outcome<_>>()?;
        let parse = |(flag, text): &(Flag, String)| match flag {
            Flag::Set | Flag::Add => assignment(*flag, text, subject, config),
            Flag::Clear => schema.path(root, text).map(Edit::Clear),
            Flag::Mask => Ok(Edit::Mask(field_mask::union(&masks))),
            Flag::Redact => self.redactor(text, schema, config).map(Edit::Redact),
        };
        self.steps.iter().map(parse).collect()
    }

    /// `rule` is empty, an option's name, or that with `=VALUE`.
    fn redactor<'s>(
        &self,
        rule: &str,
        schema: &'s Schema,
        config: &InputConfig,
    ) -> Outcome<Redactor<'s>> {
        let redactor = Redactor::new().using_type_registry(&schema.types);
        let redactor = redactor.using_extension_registry(&schema.extensions);
        let redactor = if self.keep_unknown { redactor.keeping_unknown() } else { redactor };
        if rule.is_empty() {
            return Ok(redactor);
        }
        let (name, value) =
            rule.split_once('=').map_or((rule, None), |(name, it)| (name, Some(it)));
        let options =
            schema.extensions.get_all_extensions_by_extended_type("google.protobuf.FieldOptions");
        let options = options.into_iter().map(|option| (option.get_full_name(), option));
        let option =
            config.schema.source.find("field option", name.trim_matches(['(', ')']), options)?;
        let redactor = match value {
            None => redactor.with_option(option),
            Some(text) => config.read.value_parser(schema).parse(option, text).and_then(|values| {
                values
                    .into_iter()
                    .try_fold(redactor, |it, value| it.with_option_value(option, value))
            }),
        };
        redactor.map_err(Failure::usage)
    }
}

/// Parses the `PATH=VALUE` of `--set` or `--add`.
fn assignment<'s>(
    flag: Flag,
    text: &str,
    Subject { schema, root }: &Subject,
    config: &InputConfig,
) -> Outcome<Edit<'s>> {
    let (path, rest) = FieldPath::split_prefix(text);
    // The text may have a secret in it, so this error quotes none.
    let value = rest.trim_start().strip_prefix('=');
    let value = value.ok_or_else(|| Failure::usage("expected PATH=VALUE after --set or --add"))?;
    let path = schema.path(root, path)?;
    let mut values =
        config.read.value_parser(schema).parse_at(&path, value).map_err(Failure::usage)?;
    match (flag, matches!(path.steps().last(), Some(Step::Field(it)) if it.is_repeated())) {
        (Flag::Add, true) => Ok(Edit::Add(path, values)),
        (Flag::Add, false) => {
            Err(Failure::usage(format_args!("{path} is not repeated; use --set")))
        }
        (_, true) => Ok(Edit::Set(path, Value::List(values))),
        (_, false) => Ok(Edit::Set(path, values.remove(0))),
    }
}

impl Edit<'_> {
    pub fn apply(&mut self, builder: &mut DynamicBuilder) -> Result<()> {
        match self {
            Self::Set(path, value) => path.set(builder, &*value),
            Self::Add(path, values) => values.iter().try_for_each(|it| path.add(builder, it)),
            Self::Clear(path) => path.clear(builder),
            Self::Mask(mask) => {
                let empty = DynamicBuilder::new(builder.get_descriptor_for_type());
                field_mask::merge(mask, std::mem::replace(builder, empty), builder)
            }
            Self::Redact(redactor) => redactor.redact(builder),
        }
    }

    pub fn apply_to_document(&mut self, document: &mut Document<'_>) -> Result<()> {
        match self {
            Self::Set(path, value) => document.set(path, &*value),
            Self::Add(path, values) => {
                document.edit(|builder| values.iter().try_for_each(|it| path.add(builder, it)))
            }
            Self::Clear(path) => document.clear(path),
            Self::Mask(mask) => document.trim(mask),
            Self::Redact(redactor) => document.redact(redactor),
        }
    }
}
