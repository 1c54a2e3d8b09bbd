//! A compiled expression, and its evaluation.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use cel::{Context, Env, ExecutionError, IdedExpr};
use protomirror::descriptor::{Descriptor, FieldDescriptor};
use protomirror::prelude::*;
use protomirror::reflect::ValueRef;
use protomirror::util::Condition;
use protomirror::{Error, ErrorKind, Result};

use crate::compile::compile;
use crate::conditions::Translator;
use crate::environment::Environment;
use crate::fault::explain;
use crate::program::{Program, Slot};
use crate::types::Type;
use crate::value::Value;
use crate::values::capture::capture;
use crate::values::{Bindings, Scope};

/// The steps that each byte of the input adds to the limit, so that one pass over any input fits.
const STEPS_PER_BYTE: u64 = 64;

/// The stack that a level of the tree may take. The interpreter's frames are large without
/// optimisation.
const STACK_PER_LEVEL: usize = if cfg!(debug_assertions) { 192 << 10 } else { 8 << 10 };

/// An expression that has been checked against its schema. It is cheap to clone, and threads can share it.
#[derive(Clone)]
pub struct Expression(Arc<Compiled>);

struct Compiled {
    source: String,
    program: Program,
    env: Arc<Env>,
    result: Type,
    variables: usize,
    cost_limit: u64,
}

/// The result of an evaluation.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Evaluation {
    /// The expression's value.
    pub value: Value,
    /// Whether a sensitive field was read, so that the value may tell of a secret.
    pub read_secret: bool,
}

impl Expression {
    /// Compiles an expression in which `this` is a message of the given type.
    ///
    /// It can name all that the type's file declares or imports. An error has its line and column.
    pub fn compile(message_type: &Descriptor, source: &str) -> Result<Self> {
        Self::compile_in(
            &Environment::for_type(message_type)?,
            source,
            &[("this", Type::of_message(message_type))],
        )
    }

    /// Compiles an expression with these variables.
    pub fn compile_in(
        environment: &Environment,
        source: &str,
        variables: &[(&str, Type)],
    ) -> Result<Self> {
        let (program, result) = compile(source, environment.setting(variables))?;
        let Environment { ref env, cost_limit, .. } = *environment;
        let (source, env, variables) = (source.to_owned(), env.clone(), variables.len());
        Ok(Self(Arc::new(Compiled { source, program, env, result, variables, cost_limit })))
    }

    /// The type of the result, as far as it is known before an evaluation.
    pub fn result_type(&self) -> &Type {
        &self.0.result
    }

    /// The paths of fields that the expression reads from the variable at `position`. It needs nothing
    /// outside them. An empty path stands for the whole value.
    pub fn paths_read(&self, position: usize) -> impl Iterator<Item = &[FieldDescriptor]> {
        let Program { slots, paths, .. } = &self.0.program;
        slots.iter().filter_map(move |slot| match *slot {
            Slot::Variable(variable, path) if variable == position => Some(&paths[path].fields[..]),
            _ => None,
        })
    }

    /// The same test as conditions on the first variable, which an index or a table's reader can apply.
    /// It is `None` unless the expression only compares fields with constants or tests their presence,
    /// joined by `&&`. As in CEL, the error of one condition counts only if no other is false.
    pub fn to_conditions(&self) -> Option<Vec<Condition<'static>>> {
        let evaluate = |tree: &IdedExpr, values: &[ValueRef<'_>]| {
            let (value, read_secret) = self.run(tree, values, false, self.0.cost_limit);
            value.map_err(|error| explain(error, &self.0.source, read_secret))
        };
        let translator = Translator { program: &self.0.program, evaluate: &evaluate };
        self.with_stack(|| translator.conditions(&self.0.program.tree))
    }

    /// Whether the expression is true of `this`. Any result but a bool is an error.
    pub fn holds(&self, this: impl MessageOrBuilder) -> Result<bool> {
        match self.evaluate(this)? {
            Value::Bool(holds) => Ok(holds),
            _ => Err(Error::new(ErrorKind::IllegalArgument, "the expression gives no bool")),
        }
    }

    /// The value of the expression for `this`. An error quotes no sensitive value.
    pub fn evaluate(&self, this: impl MessageOrBuilder) -> Result<Value> {
        Ok(self.evaluate_with(&[ValueRef::Message(this.as_message_ref())], false)?.value)
    }

    /// Evaluates with a value for each variable, in the order of their declaration. `are_secret` says
    /// whether any of them is itself a secret.
    pub fn evaluate_with(&self, values: &[ValueRef<'_>], are_secret: bool) -> Result<Evaluation> {
        if values.len() != self.0.variables {
            let problem = format!("expected {} values, one for each variable", self.0.variables);
            return Err(Error::new(ErrorKind::IllegalArgument, problem));
        }
        self.with_stack(|| {
            let (tree, mut limit) = (&self.0.program.tree, self.0.cost_limit);
            let mut outcome = self.run(tree, values, are_secret, limit);
            // Most evaluations end without the size of their input being measured.
            if matches!(outcome, (Err(ExecutionError::IterationBudgetExceeded { .. }), _)) {
                let size: u64 = values.iter().map(|&it| size_of(it)).sum();
                limit = limit.saturating_add(size.saturating_mul(STEPS_PER_BYTE));
                outcome = self.run(tree, values, are_secret, limit);
            }
            let (value, read_secret) = outcome;
            let value = value.map_err(|error| explain(error, &self.0.source, read_secret))?;
            Ok(Evaluation { value, read_secret })
        })
    }

    fn with_stack<T>(&self, run: impl FnOnce() -> T) -> T {
        let stack = (self.0.program.depth + 2) * STACK_PER_LEVEL;
        stacker::maybe_grow(stack, 2 * stack, run)
    }

    /// The outcome of `tree` within `limit` steps, and whether a secret was read.
    fn run(
        &self,
        tree: &IdedExpr,
        values: &[ValueRef<'_>],
        are_secret: bool,
        limit: u64,
    ) -> (Result<Value, ExecutionError>, bool) {
        let scope = Scope::new(&self.0.program, limit);
        scope.read_secret.store(are_secret, Relaxed);
        let (bindings, mut context) = (Bindings { scope: &scope, values }, None);
        let context = context.insert(Context::with_env(self.0.env.clone()));
        context.set_variable_resolver(&bindings);
        let outcome = match cel::Value::resolve_val(tree, context) {
            Ok(value) => capture(&*value),
            Err(error @ ExecutionError::UndeclaredReference(_)) => {
                Err(scope.unread.get().cloned().unwrap_or(error))
            }
            Err(error) => Err(error),
        };
        let outcome = scope.budget.spend(0).and(scope.fatal.get().cloned().map_or(outcome, Err));
        (outcome, scope.read_secret.load(Relaxed))
    }
}

/// About the bytes that a value takes in the binary format.
fn size_of(value: ValueRef<'_>) -> u64 {
    1 + match value {
        ValueRef::Message(message) => message.get_serialized_size() as u64,
        ValueRef::List(list) => list.iter().map(size_of).sum(),
        ValueRef::String(text) => text.len() as u64,
        ValueRef::Bytes(bytes) => bytes.len() as u64,
        _ => 0,
    }
}

/// The source.
impl fmt::Display for Expression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.source)
    }
}

impl fmt::Debug for Expression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Expression").field(&self.0.source).finish()
    }
}
