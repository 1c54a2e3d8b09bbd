//! Writes YAML's punctuation and indentation, and spells scalars so that every reader agrees on them.

use std::fmt::Write;

/// YAML needs a `?` before a key of more than 1,024 characters.
const LONGEST_KEY: usize = 1000;

/// Above this, a reader that keeps numbers as doubles rounds an integer.
pub(super) const EXACT_IN_DOUBLE: f64 = (1_u64 << 53) as f64;

#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub(super) newline: &'static str,
    /// How much further than its key a block mapping is indented, and a block sequence.
    pub(super) steps: [usize; 2],
}

impl Layout {
    pub(super) const DEFAULT: Self = Self { newline: "\n", steps: [2, 2] };

    /// The slot of the value of a block mapping's entry at `column`.
    pub(super) fn under_key(self, column: usize) -> Slot {
        Slot::Below(self.steps.map(|step| column + step))
    }
}

/// The position in which a node is written.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Slot {
    /// At this column, after only indentation and dashes, where a block collection may start.
    Line(usize),
    /// After a key or an anchor. A scalar follows on the line. A block collection starts on the next
    /// one, at the first column if it is a mapping and at the second if it is a sequence.
    Below([usize; 2]),
    /// Inside a flow collection.
    Flow,
}

/// A mapping or a sequence that is being written.
pub(super) struct Collection {
    is_mapping: bool,
    slot: Slot,
    is_empty: bool,
}

impl Collection {
    /// A collection whose brackets, if it has any, the caller does not write.
    pub(super) fn new(is_mapping: bool, slot: Slot) -> Self {
        Self { is_mapping, slot, is_empty: true }
    }
}

pub(super) struct Emitter {
    pub(super) out: String,
    layout: Layout,
}

impl Emitter {
    pub(super) fn new(layout: Layout) -> Self {
        Self { out: String::new(), layout }
    }

    /// Writes a scalar that is spelled already, or an alias.
    pub(super) fn scalar(&mut self, slot: Slot, text: &str) {
        self.out.extend([if matches!(slot, Slot::Below(_)) { " " } else { "" }, text]);
    }

    /// Writes an anchor, with its `&`, and returns the slot of its node.
    pub(super) fn anchor(&mut self, slot: Slot, anchor: &str) -> Slot {
        self.scalar(slot, anchor);
        match slot {
            Slot::Line(column) => return Slot::Below([column; 2]),
            Slot::Flow => self.out.push(' '),
            Slot::Below(_) => {}
        }
        slot
    }

    /// Starts a collection. It has flow style if `is_flow` asks for that or its slot requires it.
    pub(super) fn open(&mut self, slot: Slot, is_mapping: bool, is_flow: bool) -> Collection {
        if !is_flow && slot != Slot::Flow {
            return Collection::new(is_mapping, slot);
        }
        self.scalar(slot, if is_mapping { "{" } else { "[" });
        Collection::new(is_mapping, Slot::Flow)
    }

    pub(super) fn close(&mut self, Collection { is_mapping, slot, is_empty }: Collection) {
        match slot {
            Slot::Flow => self.out.push(if is_mapping { '}' } else { ']' }),
            _ if is_empty => self.scalar(slot, if is_mapping { "{}" } else { "[]" }),
            _ => {}
        }
    }

    /// Starts a mapping's entry with a key that is spelled already, and returns its value's slot.
    pub(super) fn key(&mut self, mapping: &mut Collection, key: &str) -> Slot {
        let column = self.start_entry(mapping);
        self.out.extend([if key.len() > LONGEST_KEY { "? " } else { "" }, key]);
        if let Some(column) = column.filter(|_| key.len() > LONGEST_KEY) {
            self.new_line(column);
        }
        self.out += if column.is_some() { ":" } else { ": " };
        column.map_or(Slot::Flow, |column| self.layout.under_key(column))
    }

    /// Starts a sequence's element, and returns its slot.
    pub(super) fn element(&mut self, sequence: &mut Collection) -> Slot {
        let Some(column) = self.start_entry(sequence) else { return Slot::Flow };
        self.out += "- ";
        Slot::Line(column + 2)
    }

    /// Separates an entry from the one before, and returns its column unless it has flow style.
    fn start_entry(&mut self, collection: &mut Collection) -> Option<usize> {
        let is_first = std::mem::replace(&mut collection.is_empty, false);
        let column = match collection.slot {
            Slot::Flow => {
                self.out += if is_first { "" } else { ", " };
                return None;
            }
            Slot::Line(column) if is_first => return Some(column),
            Slot::Line(column) => column,
            Slot::Below(columns) => columns[usize::from(!collection.is_mapping)],
        };
        self.new_line(column);
        Some(column)
    }

    pub(super) fn new_line(&mut self, column: usize) {
        self.out += self.layout.newline;
        self.out.extend(std::iter::repeat_n(' ', column));
    }
}

/// Spells a number from the JSON printer. A whole one loses its `.0`, since YAML would make that a
/// float, and an exponent gets the sign that YAML 1.1 requires.
pub(super) fn number(json: &str) -> String {
    let whole = json.parse::<f64>().ok().filter(|it| it.fract() == 0.0 && json != "-0.0");
    match (whole.filter(|it| it.abs() < EXACT_IN_DOUBLE), json.split_once('E')) {
        (Some(whole), _) => whole.to_string(),
        (_, Some((digits, exponent))) if !exponent.starts_with('-') => {
            format!("{digits}e+{exponent}")
        }
        _ => json.replace('E', "e"),
    }
}

/// Spells a string: in quotes, unless every reader takes it for the same string without them.
pub(super) fn string(text: &str) -> String {
    let is_plain = text.starts_with(|it: char| it.is_ascii_alphabetic() || it == '/')
        && text.bytes().all(|it| it.is_ascii_alphanumeric() || b"_-./ ".contains(&it))
        && !text.ends_with(' ')
        && !is_keyword(text);
    if is_plain { text.to_owned() } else { double_quoted(text) }
}

/// Whether some version of YAML reads this word as a bool or as null.
pub(super) fn is_keyword(text: &str) -> bool {
    const WORDS: [&str; 9] = ["false", "n", "no", "null", "off", "on", "true", "y", "yes"];
    WORDS.iter().any(|word| text.eq_ignore_ascii_case(word))
}

/// Whether a character must be escaped: YAML forbids it, or version 1.1 takes it for a line break.
pub(super) fn needs_escape(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

pub(super) fn double_quoted(text: &str) -> String {
    let mut yaml = String::from('"');
    for character in text.chars() {
        match character {
            '"' | '\\' | '\n' | '\r' | '\t' => yaml.extend(character.escape_default()),
            _ if needs_escape(character) => _ = write!(yaml, "\\u{:04x}", u32::from(character)),
            _ => yaml.push(character),
        }
    }
    yaml + "\""
}
