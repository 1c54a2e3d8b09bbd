//! Finds where a field stands in text or JSON.

use super::outline::{self, Block, Item, Kind};
use super::syntax::Syntax;
use crate::descriptor::{Descriptor, FieldDescriptor};
use crate::json::read_key;
use crate::reflect::{MessageOrBuilder, ValueRef};
use crate::textual::Name;
use crate::util::Step;
use crate::well_known::recognize::part;

/// The offset of the name or the element that `steps` lead to in `text`, a message of the type `root`.
/// If the text stops short of that, it is the offset of the last one on the way.
pub(super) fn offset_of<'a>(
    text: &[u8],
    syntax: Syntax<'_>,
    root: &'a Descriptor,
    steps: &'a [Step],
) -> usize {
    let mut locator = Locator { text, syntax, offset: 0 };
    let block = match syntax.is_json() {
        true => {
            let value = outline::root_value(text);
            locator.offset = value.start;
            Block::of_value(text, &value, true)
        }
        false => Some(Block::of_file(text)),
    };
    block.and_then(|block| locator.follow(block, root, steps));
    locator.offset
}

/// The line and the column of an offset, both counted from 1.
pub(super) fn line_and_column(text: &[u8], offset: usize) -> (u32, u32) {
    let before = String::from_utf8_lossy(&text[..offset]).replace("\r\n", "\n");
    let lines = before.trim_start_matches('\u{feff}').split(['\n', '\r']);
    let (count, last) = lines.fold((0, ""), |(count, _), line| (count + 1, line));
    (count, last.chars().count() as u32 + 1)
}

struct Locator<'t, 'r> {
    text: &'t [u8],
    syntax: Syntax<'r>,
    /// The start of the last item that was found.
    offset: usize,
}

impl Locator<'_, '_> {
    fn follow<'a>(
        &mut self,
        mut block: Block,
        mut owner: &'a Descriptor,
        mut steps: &'a [Step],
    ) -> Option<()> {
        while let [Step::Field(field), rest @ ..] = steps {
            let mentions = self.mentions(&block, owner, field);
            let mut item =
                self.visit(if field.is_repeated() { mentions.first() } else { mentions.last() })?;
            let mut held = field;
            steps = match rest {
                [Step::Index(index), rest @ ..] => {
                    item = self.visit(self.elements(mentions).get(*index))?;
                    rest
                }
                [Step::Key(key), rest @ ..] => {
                    (item, held) = (
                        self.entry(field, mentions, key.as_singular()?)?,
                        field.get_map_value_field()?,
                    );
                    rest
                }
                rest => rest,
            };
            (block, owner) = (self.block_of(&item)?, held.get_message_type()?);
        }
        Some(())
    }

    fn visit(&mut self, item: Option<&Item>) -> Option<Item> {
        self.offset = item?.start();
        item.cloned()
    }

    fn block_of(&self, item: &Item) -> Option<Block> {
        Block::of_value(self.text, &item.value, self.syntax.is_json())
    }

    fn mentions(&self, block: &Block, owner: &Descriptor, field: &FieldDescriptor) -> Vec<Item> {
        let is_it = |it: &&Item| matches!(self.syntax.look_up(owner, &self.text[it.name.clone()]), Name::Field(it) if it == *field);
        block.items.iter().filter(|_| block.kind != Kind::List).filter(is_it).cloned().collect()
    }

    /// The values of a repeated field. A mention has one, or a list of them.
    fn elements(&self, mentions: Vec<Item>) -> Vec<Item> {
        let listed = |it: &Item| self.block_of(it).filter(|it| it.kind == Kind::List);
        mentions
            .into_iter()
            .flat_map(|it| listed(&it).map_or_else(|| vec![it], |it| it.items))
            .collect()
    }

    /// Visits the entry of a map that has this key, and gives the item with its value.
    fn entry(
        &mut self,
        map: &FieldDescriptor,
        mentions: Vec<Item>,
        key: ValueRef<'_>,
    ) -> Option<Item> {
        let (text, syntax, entry_type) = (self.text, self.syntax, map.get_message_type()?);
        if syntax.is_json() {
            let (members, key) =
                (self.block_of(mentions.first()?)?.items, key.to_unquoted_string());
            return self.visit(
                members
                    .iter()
                    .find(|it| read_key(&text[it.name.clone()]).is_some_and(|it| it == key)),
            );
        }
        let has_key = |it: &&Item| {
            let entry = syntax.parse(entry_type, &text[it.value.start + 1..it.value.end - 1]);
            entry.is_ok_and(|it| part(it.as_message_ref(), 1) == key)
        };
        let entry = self.visit(self.elements(mentions).iter().rfind(has_key))?;
        self.mentions(&self.block_of(&entry)?, entry_type, map.get_map_value_field()?).pop()
    }
}
