//! Random layouts of a message in each format, as people and other programs write it.

use protomirror::descriptor::FieldType;
use protomirror::dynamic::DynamicBuilder;
use protomirror::prelude::*;
use protomirror::reflect::{MessageRef, ValueRef};
use protomirror::wire::CodedOutputStream;
use serde_json::Value;

use crate::document_properties::Dice;

/// Changes the blanks of printed text or JSON. The text format also gets separators and comments.
pub fn spread(dice: &mut Dice, printed: &str, is_json: bool) -> String {
    let (mut out, newline) = (String::new(), dice.pick(&["\n", "\r\n"]));
    for (number, line) in printed.lines().enumerate() {
        out += if dice.below(4) == 0 { line.trim_start() } else { line };
        if !is_json && !line.ends_with('{') {
            out += dice.pick(&["", "", ",", " ;"]);
        }
        match dice.below(if is_json { 4 } else { 6 }) {
            0 => out += " ",
            1 => out += &newline.repeat(2),
            4 => out += &format!(" # {{ 'c{number}{newline}"),
            5 => out += &format!("{newline}# }} \"c{number}{newline}"),
            _ => out += newline,
        }
    }
    out
}

/// The binary format with the fields in random order at every level.
pub fn scramble(dice: &mut Dice, message: MessageRef<'_>) -> Vec<u8> {
    let mut fields = Vec::new();
    for (field, value) in message.get_all_fields() {
        let mut bytes = Vec::new();
        match value {
            ValueRef::Message(child) if field.get_type() == FieldType::Message => {
                let body = scramble(dice, child);
                let mut output = CodedOutputStream::new(&mut bytes);
                output.write_bytes(field.get_number(), &body).unwrap();
                output.flush().unwrap();
            }
            _ => {
                let mut alone = DynamicBuilder::new(message.get_descriptor_for_type());
                alone.set_field(field, value).unwrap();
                bytes = alone.as_message_ref().to_byte_array();
            }
        }
        fields.insert(dice.below(fields.len() + 1), bytes);
    }
    fields.concat()
}

/// Writes JSON as YAML, with a random style for each node, and comments.
pub struct YamlWriter<'d> {
    dice: &'d mut Dice,
    out: String,
    step: usize,
    /// The values that have anchors, if there are to be any. An anchor's name is its index.
    anchored: Option<Vec<Option<Value>>>,
}

impl<'d> YamlWriter<'d> {
    pub fn write(dice: &'d mut Dice, json: &str, has_aliases: bool) -> String {
        let (out, step) = (dice.pick(&["", "# é\n\n", "\u{feff}"]).to_owned(), 2 + dice.below(3));
        let mut writer = Self { dice, out, step, anchored: has_aliases.then(Vec::new) };
        writer.out += "---";
        writer.node(&serde_json::from_str(json).unwrap(), 0, false);
        writer.out += writer.dice.pick(&["\n", "\n...\n", "\n# end\n"]);
        let text = if writer.dice.below(2) == 0 {
            writer.out
        } else {
            writer.out.replacen("---\n", "", 1)
        };
        text.replace('\n', writer.dice.pick(&["\n", "\n", "\r\n"]))
    }

    /// Writes a value after an indicator. A block collection is indented to `column`.
    fn node(&mut self, value: &Value, column: usize, in_flow: bool) {
        let is_equal = |it: &Option<Value>| it.as_ref() == Some(value);
        if let Some(name) = self.anchored.iter().flatten().position(is_equal)
            && self.dice.below(3) > 0
        {
            return self.out += &format!(" *a{name}");
        }
        let name = self.anchored.as_mut().filter(|_| self.dice.below(2) == 0).map(|all| {
            all.push(None);
            all.len() - 1
        });
        self.out.extend(name.map(|name| format!(" &a{name}")));
        match value {
            Value::Object(_) | Value::Array(_) => self.collection(value, column, in_flow),
            Value::String(text) => self.string(text, column, in_flow),
            _ => self.out += &format!(" {value}"),
        }
        name.into_iter().for_each(|it| self.anchored.as_mut().unwrap()[it] = Some(value.clone()));
    }

    fn string(&mut self, text: &str, column: usize, in_flow: bool) {
        let is_word = !text.is_empty() && text.chars().all(char::is_alphanumeric);
        self.out += &match self.dice.below(3) {
            0 if is_word => format!(" {text}"),
            0 | 1 if text == "a\nb\n" && !in_flow => {
                format!(" | # c\n{0:1$}a\n{0:1$}b\n# c", "", column + 1)
            }
            1 if !text.contains('\n') => format!(" '{}'", text.replace('\'', "''")),
            _ => format!(" {}", Value::from(text)),
        };
    }

    fn collection(&mut self, value: &Value, column: usize, in_flow: bool) {
        let mut entries: Vec<_> = match value {
            Value::Object(all) => {
                all.iter().map(|(key, it)| (format!("{key}:"), Some(it))).collect()
            }
            _ => value.as_array().unwrap().iter().map(|it| (String::new(), Some(it))).collect(),
        };
        // An earlier mapping whose keys this one has can be merged in.
        let has_keys_of = |it: &Option<Value>| {
            let keys = it.as_ref().and_then(Value::as_object).filter(|it| !it.is_empty());
            keys.is_some_and(|keys| keys.keys().all(|key| value.get(key).is_some()))
        };
        if let Some(name) = self.anchored.iter().flatten().position(has_keys_of) {
            let base = self.anchored.as_ref().unwrap()[name].as_ref().unwrap();
            entries.retain(|(key, it)| base.get(key.trim_end_matches(':')) != *it);
            entries.insert(self.dice.below(entries.len() + 1), (format!("<<: *a{name}"), None));
        }
        let is_flow = in_flow || entries.is_empty() || self.dice.below(4) == 0;
        let has_lines = !is_flow || self.dice.below(3) == 0;
        let brackets = if value.is_object() { [" {", "}"] } else { [" [", "]"] };
        let is_compact = !is_flow && self.out.ends_with(" -") && self.dice.below(4) > 0;
        let column = match () {
            () if is_compact => self.out.rsplit('\n').next().unwrap().len() + 1,
            () if is_flow => column + 1,
            () if value.is_array() && self.out.ends_with(':') => {
                column - self.step * self.dice.below(2)
            }
            () => column,
        };
        self.out += if is_flow { brackets[0] } else { "" };
        for (index, (key, value)) in entries.iter().enumerate() {
            self.out += if is_flow && index > 0 { "," } else { "" };
            match has_lines && !(is_compact && index == 0) {
                true => self.new_line(column),
                false => self.out += " ",
            }
            self.out += if key.is_empty() && !is_flow { "-" } else { key };
            value.iter().for_each(|it| self.node(it, column + self.step, is_flow));
        }
        if is_flow && has_lines && !entries.is_empty() {
            self.out += self.dice.pick(&["", ","]);
            self.new_line(column);
        }
        self.out += if is_flow { brackets[1] } else { "" };
    }

    fn new_line(&mut self, column: usize) {
        self.out += self.dice.pick(&["", "", "", "\n", "  # é: {", "\n# - c"]);
        self.out += &format!("\n{:column$}", "");
    }
}
