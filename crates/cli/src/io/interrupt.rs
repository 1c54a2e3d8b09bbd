//! Lets a file be completed before a signal ends the process.

use std::io;

/// The signals to catch.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Signals {
    /// SIGINT and SIGTERM. Catching SIGHUP for a whole run would undo `nohup`.
    Interrupts,
    /// Also SIGHUP and SIGQUIT.
    All,
}

/// From now on, one of `signals` runs `complete` on another thread, and then ends the process as it
/// would have.
#[cfg(unix)]
pub fn before_signal(signals: Signals, complete: impl FnOnce() + Send + 'static) -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

    let others: &[_] = if signals == Signals::All { &[SIGHUP, SIGQUIT] } else { &[] };
    let mut caught = signal_hook::iterator::Signals::new([SIGINT, SIGTERM].iter().chain(others))?;
    let wait = move || {
        if let Some(signal) = caught.forever().next() {
            complete();
            _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    };
    std::thread::Builder::new().spawn(wait).map(drop)
}

#[cfg(not(unix))]
pub fn before_signal(_: Signals, _: impl FnOnce() + Send + 'static) -> io::Result<()> {
    Ok(())
}
