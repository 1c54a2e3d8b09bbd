//! The errors of an evaluation, in words that quote no data.

use cel::ExecutionError;
use protomirror::{Error, ErrorKind};

/// What the `cel` crate calls a function of ours that fails. Such a message quotes no data.
const OURS: &str = "@";

pub(crate) type Outcome<T> = Result<T, ExecutionError>;

pub(crate) fn fail(problem: impl ToString) -> ExecutionError {
    ExecutionError::function_error(OURS, problem)
}

/// The error for a failed evaluation of `source`. The `cel` crate's own messages quote the values,
/// which may be secrets, so one is used only if the expression has not `read_secret`.
pub(crate) fn explain(error: ExecutionError, source: &str, read_secret: bool) -> Error {
    use ExecutionError::*;
    let problem = match error {
        FunctionError { function, message } if function == OURS => message,
        FunctionError { function, .. } if read_secret => format!("{function}() failed"),
        FunctionError { function, message } => {
            format!("{function}() failed: {}", message.escape_debug())
        }
        NoSuchKey(key) if !read_secret || source.contains(&**key) => {
            format!("there is no key {key:?}")
        }
        NoSuchKey(_) => "there is no such key".into(),
        IndexOutOfBounds(_) => "an index is outside its list".into(),
        DivisionByZero(_) | RemainderByZero(_) => "a number is divided by zero".into(),
        Overflow(..) => "a number or a time overflows".into(),
        DuplicateKey(_) => "a map has a key twice".into(),
        IterationBudgetExceeded { limit } => {
            format!("it takes more than its limit of {limit} steps")
        }
        NoSuchOverload(_) | UnexpectedType { .. } => error.to_string(),
        _ => "an operand has the wrong type".into(),
    };
    Error::new(ErrorKind::IllegalArgument, format!("the expression fails: {problem}"))
}
