//! Adds up the bytes that each field takes, over all elements and records.

use std::cmp::Reverse;
use std::collections::HashMap;

use protomirror::descriptor::FieldDescriptor;

use crate::failure::Outcome;
use crate::io::Output;
use crate::terminal::{BOLD, CYAN, PLAIN};

const SHOWN_ROWS: usize = 30;
/// Field numbers below this are looked up without hashing.
const COMMON_NUMBERS: usize = 32;

/// A row of the table, which stands for a field path without its indexes.
pub type Node = usize;

/// The table of sizes: a tree of rows, with the whole message at its root.
pub struct Sizes {
    rows: Vec<Row>,
    /// Each row by its parent, its field number, and whether the schema has that field.
    nodes: HashMap<(Node, u32, bool), Node>,
}

#[derive(Default)]
struct Row {
    parent: Node,
    name: String,
    bytes: u64,
    count: u64,
    /// The rows of the known child fields with low numbers, by number. Most look-ups end here.
    common: Vec<Node>,
}

/// A field's name as a field path spells it.
pub fn name_of(field: &FieldDescriptor) -> String {
    match field.is_extension() {
        true => format!("({})", field.get_full_name()),
        false => field.get_name().to_owned(),
    }
}

impl Default for Sizes {
    fn default() -> Self {
        Self { rows: vec![Row::default()], nodes: HashMap::new() }
    }
}

impl Sizes {
    pub const ROOT: Node = 0;

    /// The row of field `number` below `parent`, which is added if it is new.
    pub fn child(&mut self, parent: Node, number: u32, field: Option<&FieldDescriptor>) -> Node {
        let slot = Some(number as usize).filter(|&it| it < COMMON_NUMBERS && field.is_some());
        if let Some(&node @ 1..) = slot.and_then(|it| self.rows[parent].common.get(it)) {
            return node;
        }
        let node = *self.nodes.entry((parent, number, field.is_some())).or_insert_with(|| {
            let name = field.map_or_else(|| number.to_string(), name_of);
            self.rows.push(Row { parent, name, ..Row::default() });
            self.rows.len() - 1
        });
        if let Some(slot) = slot {
            let common = &mut self.rows[parent].common;
            common.resize(common.len().max(slot + 1), Self::ROOT);
            common[slot] = node;
        }
        node
    }

    pub fn count(&mut self, node: Node, bytes: usize) {
        self.rows[node].bytes += bytes as u64;
        self.rows[node].count += 1;
    }

    pub fn path(&self, node: Node) -> String {
        let upwards = std::iter::successors(Some(node), |&node| Some(self.rows[node].parent));
        let upwards = upwards.take_while(|&node| node != Self::ROOT);
        let mut names: Vec<_> = upwards.map(|node| self.rows[node].name.as_str()).collect();
        names.reverse();
        names.join(".")
    }

    /// Prints the largest rows. A field's bytes include its tag, its length and all that it holds.
    pub fn show(&self, output: &mut Output, follows_tree: bool) -> Outcome<()> {
        let mut nodes: Vec<Node> = (0..self.rows.len()).collect();
        nodes.sort_by_key(|&node| Reverse(self.rows[node].bytes));
        let total = self.rows[Self::ROOT].bytes.max(1) as f64;
        output.put(if follows_tree { "\n" } else { "" })?;
        output.line(&[(
            BOLD,
            &format_args!("{:>12} {:>6} {:>10}  field", "bytes", "share", "count"),
        )])?;
        for &node in nodes.iter().take(SHOWN_ROWS) {
            let Row { bytes, count, .. } = self.rows[node];
            let share = 100.0 * bytes as f64 / total;
            let path = if node == Self::ROOT { "(all)".to_owned() } else { self.path(node) };
            output.line(&[
                (PLAIN, &format_args!("{bytes:>12} {share:>5.1}% {count:>10}  ")),
                (CYAN, &path),
            ])?;
        }
        match nodes.len().saturating_sub(SHOWN_ROWS) {
            0 => Ok(()),
            more => output.line(&[(PLAIN, &format_args!("and {more} smaller fields"))]),
        }
    }
}
