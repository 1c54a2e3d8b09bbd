//! Turns the JSON printer's output into YAML in block style.

use super::emit::{self, Emitter, Layout, Slot};
use crate::json::Lexer;
use crate::{Result, stack};

pub(super) fn from_json(json: &str) -> Result<String> {
    let mut emitter = Emitter::new(Layout::DEFAULT);
    value(&mut Lexer::new(json.as_bytes()), &mut emitter, Slot::Line(0))?;
    Ok(emitter.out + "\n")
}

fn value(json: &mut Lexer<'_>, yaml: &mut Emitter, slot: Slot) -> Result<()> {
    let is_mapping = json.peek() == Some(b'{');
    let mut brackets = match json.peek() {
        Some(b'{') => json.object()?,
        Some(b'[') => json.array()?,
        Some(b'"') => {
            return json.string("a string").map(|it| yaml.scalar(slot, &emit::string(&it)));
        }
        _ => return json.literal().map(|it| yaml.scalar(slot, &emit::number(it))),
    };
    let mut collection = yaml.open(slot, is_mapping, false);
    while json.has_next(&mut brackets)? {
        let slot = match is_mapping {
            true => yaml.key(&mut collection, &emit::string(&json.key()?)),
            false => yaml.element(&mut collection),
        };
        stack::descend(|| value(json, yaml, slot))?;
    }
    yaml.close(collection);
    Ok(())
}
