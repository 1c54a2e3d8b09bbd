//! What is measured, and how each peer does it.
//!
//! A contender hands its calls to the [`Suite`], which wraps everyone's in the same loops.

mod contenders;
mod inputs;
mod operation;
mod shapes;
mod suite;
mod tally;
mod tools;

pub use contenders::{add_peers, keep};
pub use inputs::{Inputs, OwnData, POOL_FILES, Payload};
pub use operation::{Operation, Unit};
pub use suite::{Case, Contender, Outcome, Suite};
pub use tally::Tally;
pub use tools::SENSITIVE;

include!(concat!(env!("OUT_DIR"), "/roots.rs"));
