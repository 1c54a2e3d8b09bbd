//! Makes a trace's calls on a dynamic builder, and prints each result on a line of its own.
//!
//! ```sh
//! sed 's/ => .*//' tests/data/traces/sample.trace | cargo run --example replay -- tests/data/traces/protos.binpb
//! ```
//!
//! `tests/data/traces/README.md` describes the calls.

mod notation;
mod player;

use std::error::Error;
use std::io::{self, Write};
use std::{env, fs};

use protomirror::descriptor::DescriptorPool;

use crate::player::{Player, Schema};

fn main() -> Result<(), Box<dyn Error>> {
    let path = env::args_os().nth(1).ok_or("usage: replay SET.binpb < CALLS")?;
    let schema = Schema::dynamic(DescriptorPool::parse_from(&fs::read(path)?)?);
    let mut player = Player::new(&schema);
    let mut output = io::stdout().lock();
    for (index, line) in io::stdin().lines().enumerate() {
        let result = player.play(&line?).map_err(|fault| format!("line {}: {fault}", index + 1))?;
        writeln!(output, "{result}")?;
    }
    Ok(())
}
