//! The CEL expressions of the command line, and the validator of a type.

use protomirror::descriptor::{FieldDescriptor, FileDescriptor};
use protomirror::reflect::MessageRef;
use protomirror::util::{Condition, FieldPath, Step};
use protomirror::{Error, Result};
use protomirror_cel::{Environment, Expression, Type};
use protomirror_validate::Validator;

use super::{SchemaArgs, Subject, Wanted};
use crate::failure::{Failure, Outcome, refusal};

/// The expressions of `--filter`, all of which must hold for a record.
pub struct Filter(pub Vec<Expression>);

impl Filter {
    pub fn compile(subject: &Subject, sources: &[String]) -> Outcome<Self> {
        let expressions = subject.expressions("--filter", sources)?;
        match expressions.iter().find(|it| !matches!(it.result_type(), Type::Bool | Type::Dyn)) {
            Some(it) => Err(Failure::usage(format_args!(
                "in --filter: expected a condition, but `{it}` has the type {}",
                it.result_type()
            ))),
            None => Ok(Self(expressions)),
        }
    }

    pub fn holds(&self, message: MessageRef<'_>) -> Result<bool> {
        let holds = self.0.iter().try_fold(true, |so_far, it| Ok(so_far && it.holds(message)?));
        holds.map_err(|error: Error| refusal(format_args!("in --filter: {error}")))
    }
}

impl Subject {
    /// Compiles the values of `flag`, in which `this` is a record.
    pub fn expressions(&self, flag: &str, sources: &[String]) -> Outcome<Vec<Expression>> {
        if sources.is_empty() {
            return Ok(Vec::new());
        }
        let environment = self.environment(self.schema.all_files());
        (sources.iter().map(|it| self.expression(&environment, it)).collect::<Result<_>>())
            .map_err(|error| Failure::usage(format_args!("in {flag}: {error}")))
    }

    /// The conditions for an expression that only compares. It opens no `Any`, so the rest of a folder
    /// need not be compiled for it.
    pub fn conditions(&self, source: &str) -> Option<Vec<Condition<'static>>> {
        self.expression(&self.environment(self.schema.files()), source).ok()?.to_conditions()
    }

    fn environment<'f>(&self, files: impl Iterator<Item = &'f FileDescriptor>) -> Environment {
        let mut pool = self.schema.pool.clone();
        files.for_each(|file| _ = pool.add_file(file));
        Environment::new(&pool).container(self.root.get_file().get_package())
    }

    fn expression(&self, environment: &Environment, source: &str) -> Result<Expression> {
        Expression::compile_in(environment, source, &[("this", Type::of_message(&self.root))])
    }

    /// The paths that `expressions` read, unless one of them needs the whole record.
    pub fn paths_read(&self, expressions: &[Expression]) -> Option<Vec<FieldPath>> {
        let path = |fields: &[FieldDescriptor]| {
            let steps = fields.iter().cloned().map(Step::Field);
            FieldPath::of_steps(&self.root, steps).ok().filter(|_| !fields.is_empty())
        };
        expressions.iter().flat_map(|it| it.paths_read(0)).map(path).collect()
    }

    /// A type with no rules is refused, since all of its records would pass unchecked.
    pub fn validator(&self) -> Outcome<Validator> {
        let validator = Validator::new(&self.root).map_err(Failure::data)?;
        match validator.has_rules() {
            true => Ok(validator),
            false => Err(Failure::usage(format_args!(
                "{} has no rules to check, nor has any type inside it",
                self.root.get_full_name()
            ))),
        }
    }
}

impl SchemaArgs {
    /// Fails if the rules of `subject` are bad. Only then is the schema compiled with source info, for
    /// the rule's line.
    pub fn check_rules(&self, subject: &Subject) -> Outcome<()> {
        let name = subject.root.get_full_name();
        let with_line = || {
            let schema = self.source.load(Wanted::Named(name), true).ok()?;
            Validator::new(schema.pool.find_message_type_by_name(name)?).err().map(Failure::data)
        };
        subject.validator().map(drop).map_err(|failure| match failure {
            Failure::Data(_) if self.source.has_files() => with_line().unwrap_or(failure),
            _ => failure,
        })
    }
}
