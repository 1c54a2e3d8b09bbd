//! Observes the reading of a command's inputs, to show progress and to flush before a wait.

use std::io::{self, IsTerminal, Read};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

/// A stream that is done sooner than this needs no progress bar.
const PROGRESS_DELAY: Duration = Duration::from_millis(500);

/// The observers of a command's inputs. They are added after the first input has been opened.
#[derive(Default)]
pub struct Watch {
    bar: OnceLock<ProgressBar>,
    /// Runs before each read, which on a pipe may block for a long time.
    pub before_read: OnceLock<Box<dyn Fn() + Send + Sync>>,
}

impl Watch {
    /// Shows a bar on standard error, if that is a terminal. `len` is the size of all the inputs.
    pub fn show_progress(&self, len: impl FnOnce() -> Option<u64>) {
        if !io::stderr().is_terminal() {
            return;
        }
        let len = len();
        let template = match len {
            Some(_) => "{wide_bar} {bytes} of {total_bytes}, {bytes_per_sec}, {eta} left",
            None => "{spinner} {bytes}, {bytes_per_sec}",
        };
        let style = ProgressStyle::with_template(template).expect("the templates are valid");
        let bar = ProgressBar::with_draw_target(len, ProgressDrawTarget::hidden());
        _ = self.bar.set(bar.with_style(style));
    }

    /// Removes the bar, which the thread that reads may never get to drop.
    pub fn clear_progress(&self) {
        self.bar.get().inspect(|bar| bar.finish_and_clear());
    }
}

/// A reader that reports to a [`Watch`].
pub(super) struct Watched<R>(pub R, pub Arc<Watch>);

impl<R: Read> Read for Watched<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Self(source, watch) = self;
        watch.before_read.get().inspect(|hook| hook());
        let len = source.read(buffer)?;
        if let Some(bar) = watch.bar.get().filter(|it| !it.is_finished()) {
            if bar.is_hidden() && bar.elapsed() > PROGRESS_DELAY {
                bar.set_draw_target(ProgressDrawTarget::stderr());
            }
            bar.inc(len as u64);
        }
        Ok(len)
    }
}
