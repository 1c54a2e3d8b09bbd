//! Seeded random edits of every format, in random layouts.

use protomirror::descriptor::{Descriptor, FieldDescriptor, JavaType};
use protomirror::dynamic::DynamicBuilder;
use protomirror::prelude::*;
use protomirror::reflect::{MessageRef, ParseOptions, Value, ValueRef};
use protomirror::util::{Document, FieldPath, Flow, Walker};
use protomirror::{assert_message_eq, json, text, yaml};
use protomirror_protos::{s2, s3};

use crate::document_layouts::{YamlWriter, scramble, spread};
use crate::support::SHOP;

/// SplitMix64.
pub struct Dice(u64);

impl Dice {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % bound as u64) as usize
    }

    pub fn pick<'a, T: ?Sized>(&mut self, choices: &[&'a T]) -> &'a T {
        choices[self.below(choices.len())]
    }

    fn value(&mut self, field: &FieldDescriptor) -> Value {
        let number = self.below(3) as i32;
        match field.get_java_type() {
            JavaType::Int => Value::I32(-number),
            JavaType::Long => Value::I64(number.into()),
            JavaType::Float => Value::F32(number as f32),
            JavaType::Double => Value::F64(number.into()),
            JavaType::Boolean => Value::Bool(number > 0),
            JavaType::String => {
                Value::String(self.pick(&["", "é'", "#}\"\\", "\n<", "a\nb\n", "1", "a, b"]).into())
            }
            JavaType::ByteString => Value::Bytes(vec![0xff; number as usize].into()),
            JavaType::Enum => Value::Enum(field.get_enum_type().unwrap().clone(), number % 2),
            JavaType::Message => {
                let mut builder = DynamicBuilder::new(field.get_message_type().unwrap());
                (0..number).for_each(|_| self.edit(builder.as_message_ref()).apply(&mut builder));
                Value::Message(builder.as_message_ref().to_message())
            }
        }
    }

    fn edit(&mut self, root: MessageRef<'_>) -> Edit {
        let (mut message, mut path) = (root, String::new());
        loop {
            // The well-known types have values that JSON cannot hold.
            let fields = message.get_descriptor_for_type().get_fields().iter();
            let is_own = |it: &Descriptor| !it.get_full_name().starts_with("google");
            let fields: Vec<_> =
                fields.filter(|it| it.get_message_type().is_none_or(is_own)).collect();
            let mut field = self.pick(&fields);
            let (mut value, mut is_list) = (message.get_field(field).unwrap(), false);
            path += field.get_name();
            if let Some(value_field) = field.get_map_value_field() {
                path += &format!("[{}]", self.below(3));
                (field, value) = (value_field, value_field.get_default_value());
            } else if let ValueRef::List(list) = value {
                let index = self.below(list.len() + 1);
                is_list = index == list.len();
                if !is_list {
                    (path, value) = (format!("{path}[{index}]"), list.get(index).unwrap());
                }
            }
            if let ValueRef::Message(child) = value
                && self.below(4) > 0
            {
                (message, path) = (child, path + ".");
                continue;
            }
            let path = FieldPath::parse(root.get_descriptor_for_type(), &path).unwrap();
            return match self.below(if is_list { 8 } else { 4 }) {
                0 => Edit::Clear(path),
                _ if is_list => Edit::Add(path, self.value(field)),
                _ => Edit::Set(path, self.value(field)),
            };
        }
    }
}

#[derive(Debug)]
enum Edit {
    Set(FieldPath, Value),
    Add(FieldPath, Value),
    Clear(FieldPath),
}

impl Edit {
    fn apply(&self, builder: &mut dyn Builder) {
        match self {
            Self::Set(path, value) => path.set(builder, value),
            Self::Add(path, value) => path.add(builder, value),
            Self::Clear(path) => path.clear(builder),
        }
        .unwrap();
    }

    fn apply_to_text(&self, document: &mut Document<'_>) -> protomirror::Result<()> {
        match self {
            Self::Set(path, value) => document.set(path, value),
            Self::Add(path, value) => document.add(path, value),
            Self::Clear(path) => document.clear(path),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Format {
    Text,
    Json,
    Yaml,
    /// YAML in which equal values are aliases, and mappings have merge keys.
    SharedYaml,
    Binary,
}

impl Format {
    const ALL: [Self; 5] = [Self::Text, Self::Json, Self::Yaml, Self::SharedYaml, Self::Binary];

    /// A random message, and a document for it in a random layout.
    fn sample(self, dice: &mut Dice) -> (DynamicBuilder, Document<'static>) {
        let of = dice.pick(&[s2::N::get_descriptor(), s3::N::get_descriptor()]);
        let mut builder = DynamicBuilder::new(of);
        (0..dice.below(25)).for_each(|_| dice.edit(builder.as_message_ref()).apply(&mut builder));
        if self == Self::SharedYaml {
            for path in ["n.n", "n"].map(|it| FieldPath::parse(of, it).unwrap()) {
                let copy = builder.as_message_ref().to_message();
                path.set(&mut builder, Value::Message(copy)).unwrap();
            }
        }
        let json = json::printer().print(&builder).unwrap();
        let document = match self {
            Self::Text => {
                let text = spread(dice, &text::printer().print_to_string(&builder).unwrap(), false);
                Document::parse_text(of, text, text::parser())
            }
            Self::Json => Document::parse_json(of, spread(dice, &json, true), json::parser()),
            Self::Yaml | Self::SharedYaml => {
                let text = YamlWriter::write(dice, &json, self == Self::SharedYaml);
                let document = Document::parse_yaml(of, &*text, json::parser());
                Ok(document.unwrap_or_else(|error| panic!("{error}:\n{text}")))
            }
            Self::Binary => {
                let bytes = scramble(dice, builder.as_message_ref());
                Document::parse_binary(of, bytes, ParseOptions::new(), &SHOP.types)
            }
        };
        (builder, document.unwrap())
    }

    fn read(self, message_type: &Descriptor, bytes: &[u8]) -> DynamicBuilder {
        let mut builder = DynamicBuilder::new(message_type);
        match self {
            Self::Text => text::merge(bytes, &mut builder),
            Self::Json => json::parser().merge(bytes, &mut builder),
            Self::Yaml | Self::SharedYaml => yaml::merge(bytes, &mut builder, json::parser()),
            Self::Binary => builder.merge_from_bytes(bytes).map(drop),
        }
        .unwrap();
        builder
    }
}

/// Runs `test` on a sample for each seed. `DOCUMENT_SEEDS` asks for more.
fn for_each_sample(test: impl Fn(Format, &mut Dice, DynamicBuilder, Document<'_>)) {
    for seed in 0..std::env::var("DOCUMENT_SEEDS").map_or(300, |it| it.parse().unwrap()) {
        let (format, mut dice) = (Format::ALL[seed % Format::ALL.len()], Dice(seed as u64));
        let (builder, document) = format.sample(&mut dice);
        test(format, &mut dice, builder, document);
    }
}

fn shown(document: &Document<'_>) -> String {
    match String::from_utf8(document.as_bytes().to_vec()) {
        Ok(text) if !text.contains('\0') => text,
        _ => document.as_bytes().escape_ascii().to_string(),
    }
}

/// Whether `longer` has all the bytes of `shorter`, in order, but for the `ignored` ones.
fn holds(longer: &str, shorter: &str, ignored: &[u8]) -> bool {
    let mut rest = longer.bytes();
    shorter.bytes().filter(|byte| !ignored.contains(byte)).all(|byte| rest.any(|it| it == byte))
}

#[test]
fn a_document_parses_to_what_the_edit_by_reflection_gives() {
    for_each_sample(|format, dice, mut builder, mut document| {
        let mut all_at_once = document.clone();
        for _ in 0..8 {
            let (edit, before) = (dice.edit(builder.as_message_ref()), shown(&document));
            edit.apply(&mut builder);
            let context = format!("{format:?}, {edit:?} on\n{before}");
            edit.apply_to_text(&mut document).unwrap_or_else(|error| panic!("{error}: {context}"));
            let read = format.read(builder.get_descriptor_for_type(), document.as_bytes());
            assert_message_eq!(builder, read);
            let after = shown(&document);
            // YAML needs brackets for an empty collection, and none for a block.
            let ignored: &[u8] = if format == Format::Yaml { b" {}[]" } else { b" " };
            let is_sound = match edit {
                _ if matches!(format, Format::SharedYaml | Format::Binary) => true,
                Edit::Clear(_) => holds(&before, &after, ignored),
                // An element of a new member of a oneof replaces the old member.
                Edit::Add(path, _) if !path.to_string().contains("on.") => {
                    holds(&after, &before, ignored)
                }
                _ => true,
            };
            assert!(is_sound, "{context}\ngives\n{after}");
        }
        let before = shown(&all_at_once);
        let outcome = all_at_once.edit(|it| it.clear().merge_from(&builder).map(drop));
        outcome.unwrap_or_else(|error| panic!("{error}: {builder:?} on\n{before}"));
        assert_message_eq!(builder, all_at_once.message());
    });
}

/// The path and the value of everything that is set in a document.
fn values_in(document: &Document<'_>) -> Vec<(FieldPath, Value)> {
    let mut values = Vec::new();
    let visit = |visit: &protomirror::util::Visit<'_>| {
        values.push((visit.path(), visit.value().into()));
        Flow::Continue
    };
    Walker::new().walk(document.message(), visit).unwrap();
    values
}

#[test]
fn an_edit_that_changes_nothing_changes_no_byte() {
    for_each_sample(|format, dice, _, mut document| {
        let (before, values) = (shown(&document), values_in(&document));
        document.edit(|_| Ok(())).unwrap();
        for _ in 0..values.len().min(4) {
            let (path, value) = &values[dice.below(values.len())];
            document.set(path, value).unwrap();
            assert_eq!(shown(&document), before, "{format:?}, {path}");
        }
        assert_eq!(shown(&document), before, "{format:?}");
    });
}

#[test]
fn an_edit_that_sets_a_field_changes_only_that_field() {
    for_each_sample(|format, dice, _, document| {
        let mut numbers = values_in(&document);
        numbers.retain(|(_, value)| matches!(value, Value::I32(-2..0) | Value::I64(0..3)));
        // An alias has to be written out before it can differ from its anchor.
        for _ in 0..numbers.len().min(if format == Format::SharedYaml { 0 } else { 3 }) {
            // The new number is as long as the old one in every format, so one byte must change.
            let (path, new) = match &numbers[dice.below(numbers.len())] {
                (path, Value::I32(_)) => (path, Value::I32(-7)),
                (path, _) => (path, Value::I64(7)),
            };
            let mut edited = document.clone();
            edited.set(path, new).unwrap();
            let (old, new) = (document.as_bytes(), edited.as_bytes());
            let changed = old.iter().zip(new).filter(|(old, new)| old != new).count();
            let context = format!("{path} in\n{}\ngives\n{}", shown(&document), shown(&edited));
            assert_eq!((old.len(), changed), (new.len(), 1), "{context}");
        }
    });
}
