//! Detects the layout of a text, and writes new text in that layout.

use super::outline::{self, Block, Extent, Item, Kind, is_block};
use crate::stack;

/// The layout of one block.
#[derive(Clone)]
pub(super) struct Style<'t> {
    pub(super) is_json: bool,
    pub(super) newline: &'t [u8],
    /// Whether the items of this block stand on lines of their own.
    pub(super) is_spread: bool,
    /// The indentation of this block's items. `outer_indent` is that of the line that opens the
    /// block.
    pub(super) indent: Vec<u8>,
    pub(super) outer_indent: Vec<u8>,
    /// Whether JSON has the schema's names, and not lower camel case.
    pub(super) has_proto_names: bool,
    /// The indentation that each level adds.
    step: &'t [u8],
    /// The text between a name and a scalar, and that between a name and a bracket.
    colons: [&'t [u8]; 2],
    braces: [u8; 2],
    /// Whether a list of scalars has a line for each.
    spreads_scalars: bool,
}

impl<'t> Style<'t> {
    /// The style of the file as a whole. A block that has its own [overrides](Self::within) it.
    pub(super) fn of_file(text: &'t [u8], is_json: bool) -> Self {
        let step = text.split(|&byte| outline::is_break(byte)).find_map(|line| {
            let len = outline::spaces_after(line, 0);
            (len > 0 && line.get(len).is_some_and(|&it| it > b' ')).then(|| &line[..len])
        });
        let has = |pair: fn(&[u8]) -> bool| text.windows(2).any(pair);
        Self {
            is_json,
            newline: outline::newline(text).unwrap_or(b"\n"),
            is_spread: !is_json && (text.is_empty() || outline::newline(text).is_some()),
            indent: Vec::new(),
            outer_indent: Vec::new(),
            has_proto_names: is_json && prefers_underscores(text),
            step: step.unwrap_or(b"  "),
            colons: match is_json {
                true if text.iter().any(u8::is_ascii_whitespace) => [b": "; 2],
                true => [b":"; 2],
                false => [b": ", b" "],
            },
            braces: *b"{}",
            spreads_scalars: is_json && !has(|it| matches!(it, [b'[', b'"' | b'-' | b'0'..=b'9'])),
        }
    }

    /// The style inside `block`, which stands in the block of this style.
    pub(super) fn within(&self, text: &'t [u8], block: &Block) -> Self {
        let mut style = Self { outer_indent: self.indent.clone(), ..self.clone() };
        let first = block.items.iter().find_map(|item| outline::indentation(text, item.start()));
        // Text that is one line without an ending may be a record of a stream, so it stays one.
        let first = first.filter(|_| block.kind != Kind::File || self.is_spread);
        if let Some(indent) = first.map(|span| &text[span]) {
            let step = indent.strip_prefix(&self.indent[..]).filter(|step| !step.is_empty());
            style.step = step.filter(|_| block.kind != Kind::File).unwrap_or(self.step);
            (style.is_spread, style.indent) = (true, indent.to_vec());
        } else if !block.items.is_empty() {
            style.is_spread = false;
        } else if block.kind != Kind::File {
            style.is_spread |= outline::newline(&text[block.inside.clone()]).is_some();
            style.indent.extend(self.step);
        }
        for item in block.items.iter().filter(|item| !item.name.is_empty()) {
            let colon = &text[item.name.end..item.value.start];
            let is_plain = matches!(colon, b"" | b" " | b":" | b": " | b" : ");
            match text[item.value.start] {
                // A bracket that ends its line often hugs the colon, where other values do not.
                b'{' | b'[' if self.is_json && style.is_spread => {}
                _ if self.is_json && is_plain => style.colons = [colon; 2],
                opener @ (b'{' | b'<') if is_plain => {
                    style.colons[1] = colon;
                    style.braces = if opener == b'<' { *b"<>" } else { *b"{}" };
                }
                b'[' => {}
                _ if is_plain => style.colons[0] = colon,
                _ => {}
            }
        }
        style
    }

    /// The space after a separator, within a line.
    pub(super) fn gap(&self) -> &'static [u8] {
        if self.is_json && self.colons[0] == b":" { b"" } else { b" " }
    }

    /// The space inside the brackets of a block that is on one line.
    pub(super) fn padding(&self, kind: Kind) -> &'static [u8] {
        if self.is_json || kind == Kind::List { b"" } else { b" " }
    }

    /// Whether a new block of this kind may have a line for each item.
    pub(super) fn spreads(&self, kind: Kind, holds_blocks: bool) -> bool {
        kind != Kind::List || holds_blocks || self.spreads_scalars
    }

    /// Writes an item of `printed` in this style: on several lines at `indent`, or on one line
    /// without it.
    pub(super) fn item(
        &self,
        out: &mut Vec<u8>,
        printed: &[u8],
        item: &Item,
        indent: Option<&[u8]>,
    ) {
        if !item.name.is_empty() {
            out.extend(&printed[item.name.clone()]);
            // Under a field's number, the colon tells bytes from a group.
            out.extend(match printed[item.name.start].is_ascii_digit() {
                true => &printed[item.name.end..item.value.start],
                false => self.colons[usize::from(is_block(printed, &item.value))],
            });
        }
        stack::descend(|| self.value(out, printed, &item.value, indent));
    }

    /// Writes a value of `printed` in this style, as [`item`](Self::item) does.
    pub(super) fn value(
        &self,
        out: &mut Vec<u8>,
        printed: &[u8],
        value: &Extent,
        indent: Option<&[u8]>,
    ) {
        let Some(Block { kind, items, .. }) = Block::of_value(printed, value, self.is_json) else {
            return out.extend(&printed[value.clone()]);
        };
        let [opener, closer] = if kind == Kind::List { *b"[]" } else { self.braces };
        let Some(first) = items.first() else { return out.extend([opener, closer]) };
        let outer = indent.filter(|_| self.spreads(kind, is_block(printed, &first.value)));
        let inner = outer.map(|outer| [outer, self.step].concat());
        let part = |out: &mut Vec<u8>, indent: Option<&[u8]>, on_one_line: &[u8]| match indent {
            Some(indent) => out.extend([self.newline, indent].concat()),
            None => out.extend(on_one_line),
        };
        out.push(opener);
        for (index, item) in items.iter().enumerate() {
            part(out, inner.as_deref(), if index == 0 { self.padding(kind) } else { self.gap() });
            self.item(out, printed, item, inner.as_deref());
            out.extend(item.separator.map(|_| b','));
        }
        part(out, outer, self.padding(kind));
        out.push(closer);
    }
}

/// Whether more of the keys in JSON have underscores than are in lower camel case.
fn prefers_underscores(json: &[u8]) -> bool {
    let pieces = json.split(|&byte| byte == b'"');
    let keys = pieces.clone().zip(pieces.skip(1)).filter(|(_, after)| after.starts_with(b":"));
    let vote = |(key, _): (&[u8], _)| match key.first() {
        Some(b'a'..=b'z') if key.contains(&b'_') => 1,
        Some(b'a'..=b'z') if key.iter().any(u8::is_ascii_uppercase) => -1,
        _ => 0,
    };
    keys.map(vote).sum::<i64>() > 0
}
