//! The same schemas, through the unmodified generator.

include!(concat!(env!("OUT_DIR"), "/protos/mod.rs"));
