//! Real schemas, through our generator.

protomirror::include_protos!();
