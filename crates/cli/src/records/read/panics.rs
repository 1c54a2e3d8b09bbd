//! Keeps the panics that Arrow has on damaged tables off the screen. The table's reader catches
//! them and gives an error, but only the program can stop the panic hook from printing them too.

use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use crate::terminal;

thread_local! {
    static IS_QUIET: Cell<bool> = const { Cell::new(false) };
    static LAST_PANIC: RefCell<String> = const { RefCell::new(String::new()) };
}

/// Runs `read`, and reports a panic in it only if that is not caught there.
pub fn quietly<T>(read: impl FnOnce() -> T) -> T {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |panic| match IS_QUIET.get() {
            true => LAST_PANIC.set(panic.to_string()),
            false => usual(panic),
        }));
    });
    IS_QUIET.set(true);
    let result = panic::catch_unwind(AssertUnwindSafe(read));
    IS_QUIET.set(false);
    result.unwrap_or_else(|panic| {
        terminal::error(&LAST_PANIC.take());
        panic::resume_unwind(panic)
    })
}
