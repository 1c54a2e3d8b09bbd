//! What `docs/limits.md` promises of very deep and very large messages.

mod deep;
mod growth;
mod jobs;
mod memory;
