//! Runs a job on every record, on all cores, and writes the results in order.
//!
//! One thread cuts the inputs into chunks of records, workers decode and encode them, and the main
//! thread writes. Only a few chunks are under way at a time, and a worker waits once it has made
//! a few megabytes that are not written yet, so memory is bounded however far a record expands.

mod chunks;
mod job;
mod worker;
mod writer;

pub use job::{Job, Pieces, Task};
pub use writer::run;
