//! The reasons for which a command stops, and their exit statuses.

use std::fmt::{self, Display};
use std::process::{self, ExitCode};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{io, thread};

use crate::terminal;

pub type Outcome<T> = Result<T, Failure>;

/// The reason for which a command stopped before its end.
pub enum Failure {
    /// The data or the schema is bad, or cannot be read or written.
    Data(String),
    /// The command line is wrong.
    Usage(String),
    /// The reader of the output has closed its pipe, as `head` does. This is no error.
    ClosedPipe,
    /// A failure, a search for what to try instead, and the time that the search may take. It runs
    /// after the failure has been printed.
    Advised(Box<Self>, Box<dyn FnOnce() -> Option<String> + Send>, Duration),
}

impl Failure {
    pub fn data(problem: impl Display) -> Self {
        Self::Data(problem.to_string())
    }

    /// A failure to do with the file or stream `name`.
    pub fn at(name: impl Display, problem: impl Display) -> Self {
        Self::Data(format!("{name}: {problem}"))
    }

    pub fn usage(problem: impl Display) -> Self {
        Self::Usage(problem.to_string())
    }

    pub fn writing(name: impl Display, error: &io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::ClosedPipe,
            _ => Self::Data(format!("cannot write {name}: {error}")),
        }
    }

    /// The same failure with exit status 2.
    pub fn into_usage(self) -> Self {
        match self {
            Self::Data(problem) => Self::Usage(problem),
            Self::Advised(it, advise, time) => Self::Advised(it.into_usage().into(), advise, time),
            other => other,
        }
    }

    /// Prints the failure and then any advice, and gives the exit status.
    pub fn report(self) -> ExitCode {
        self.print().into()
    }

    fn print(self) -> u8 {
        let status = match self {
            Self::Data(_) => 1,
            Self::Usage(_) => 2,
            Self::ClosedPipe => return 0,
            Self::Advised(failure, advise, time) => {
                let status = failure.print();
                // The search may compile a whole folder or wait for a pipe, and neither can be
                // cancelled.
                let watchdog = thread::Builder::new().spawn(move || {
                    thread::sleep(time);
                    process::exit(status.into())
                });
                watchdog.ok().and_then(|_| advise()).inspect(|it| terminal::write_error_line(it));
                return status;
            }
        };
        terminal::error(&self.to_string());
        status
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Data(problem) | Self::Usage(problem) => f.write_str(problem),
            Self::ClosedPipe => f.write_str("the pipe was closed"),
            Self::Advised(failure, ..) => failure.fmt(f),
        }
    }
}

/// An error about one record that the command finds itself. `--rejects` sets such a record aside.
pub fn refusal(problem: impl Display) -> protomirror::Error {
    protomirror::Error::new(protomirror::ErrorKind::IllegalArgument, problem.to_string())
}

/// Locks `mutex` even if another thread has panicked, which is reported where its results are
/// missed.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
