//! Computes the patches that turn the text of an old message into that of a new one.

use super::draft;
use super::intent::Intent;
use super::outline::{self, Block, Extent};
use super::scope::Scope;
use super::style::Style;
use super::syntax::Syntax;
use crate::descriptor::FieldDescriptor;
use crate::dynamic::DynamicMessage;
use crate::reflect::{MessageOrBuilder, MessageRef, ValueRef};
use crate::textual::Patch;
use crate::util::any::Opener;
use crate::well_known::recognize::{WellKnown, any_parts, part};
use crate::{Result, json, stack};

/// The message before an edit, and after it.
pub(super) type Versions<'m> = [MessageRef<'m>; 2];

/// In a redaction, the test of whether a field is sensitive.
pub(super) type Judge<'j> = Option<&'j mut dyn FnMut(&FieldDescriptor) -> Result<bool>>;

/// Walks the old and the new message beside the outline of the text, and collects patches.
pub(super) struct Rewriter<'t> {
    pub(super) text: &'t [u8],
    pub(super) syntax: Syntax<'t>,
    pub(super) patches: Vec<Patch>,
    opener: Opener<'t>,
    /// Judges the fields that the text mentions and the message lacks.
    pub(super) is_sensitive: Judge<'t>,
    /// The offset of the `"@type"` member of the `Any` that was entered last.
    pub(super) type_member: Option<usize>,
    /// The field that was entered last, which decides how JSON spells bytes.
    pub(super) field: Option<FieldDescriptor>,
}

/// The patches that turn `text` into the text of the new message.
pub(super) fn patches(
    text: &[u8],
    syntax: Syntax<'_>,
    [old, new]: Versions<'_>,
    (intent, is_sensitive): (Intent<'_>, Judge<'_>),
) -> Result<Vec<Patch>> {
    let (opener, style) =
        (Opener::new(syntax.registries()), Style::of_file(text, syntax.is_json()));
    let (patches, type_member, field) = Default::default();
    let is_sensitive = is_sensitive.map(|it| it as _);
    let mut rewriter = Rewriter { text, syntax, patches, opener, is_sensitive, type_member, field };
    if syntax.is_json() {
        let (old, new) = (Some(ValueRef::Message(old)), ValueRef::Message(new));
        rewriter.value(&[outline::root_value(text)], (old, new), intent, &style)?;
    } else {
        rewriter.message(Scope::new(text, [Block::of_file(text)], &style), [old, new], intent)?;
    }
    Ok(rewriter.patches)
}

impl<'t> Rewriter<'t> {
    /// Patches the text of one value. There are several `spans` only if the value is given more
    /// than once.
    pub(super) fn value(
        &mut self,
        spans: &[Extent],
        (old, new): (Option<ValueRef<'_>>, ValueRef<'_>),
        intent: Intent<'_>,
        style: &Style<'t>,
    ) -> Result<()> {
        let is_same = old == Some(new);
        if is_same && intent.is_none() {
            return Ok(());
        }
        if let (Some(ValueRef::Message(old)), ValueRef::Message(new)) = (old, new)
            && stack::descend(|| self.enter(spans, [old, new], intent, style))?
        {
            return Ok(());
        }
        spans.last().filter(|_| !is_same).map_or(Ok(()), |span| self.replace(span, new, style))
    }

    pub(super) fn print(&self, value: ValueRef<'_>, has_proto_names: bool) -> Result<Vec<u8>> {
        let field = self.field.as_ref().filter(|_| value.as_message().is_none());
        self.syntax.print(field, value, has_proto_names)
    }

    pub(super) fn replace(
        &mut self,
        span: &Extent,
        new: ValueRef<'_>,
        style: &Style<'t>,
    ) -> Result<()> {
        let printed = self.print(new, style.has_proto_names)?;
        let printed = self.syntax.respell(printed, new, &self.text[span.clone()]);
        let is_spread = draft::is_spread(self.text, span).unwrap_or(style.is_spread);
        let mut out = Vec::new();
        style.value(&mut out, &printed, &(0..printed.len()), is_spread.then_some(&style.indent));
        self.patches.push((span.clone(), out));
        Ok(())
    }

    /// Patches a message field by field. Returns `false` if its text has to be replaced whole, as
    /// that of a `Duration` does.
    fn enter(
        &mut self,
        spans: &[Extent],
        versions: Versions<'_>,
        intent: Intent<'_>,
        style: &Style<'t>,
    ) -> Result<bool> {
        let (text, fields) = (self.text, versions[0].descriptor.fields_by_rank());
        let scope = || {
            Scope::new(
                text,
                spans.iter().filter_map(|it| Block::of_value(text, it, style.is_json)),
                style,
            )
        };
        match WellKnown::of(versions[0].descriptor).filter(|_| self.syntax.is_json()) {
            None => self.message(scope(), versions, intent)?,
            Some(WellKnown::Any) => return self.json_any(scope(), versions, intent),
            Some(WellKnown::Struct | WellKnown::ListValue) => {
                let mut scope = scope();
                let (elements, intent) = (scope.places(), intent.in_field(&fields[0]));
                self.elements(&mut scope, &fields[0], (elements, Some(0)), versions, intent)?;
                scope.finish(&mut self.patches);
            }
            Some(WellKnown::Wrapper) => {
                let [old, new] = versions.map(|wrapper| part(wrapper, 1));
                self.value(spans, (Some(old), new), Intent::None, style)?;
            }
            Some(WellKnown::Value) => match versions.map(|it| it.get_all_fields().next()) {
                [Some((kind, old)), Some((new_kind, new))] if kind == new_kind => {
                    self.value(spans, (Some(old), new), intent.in_field(kind), style)?;
                }
                _ => return Ok(false),
            },
            Some(_) => return Ok(false),
        }
        Ok(true)
    }

    /// Patches an `Any` in JSON. Returns `false` if it has to be replaced whole, as when its type
    /// changes.
    fn json_any(
        &mut self,
        scope: Scope<'t>,
        versions: Versions<'_>,
        intent: Intent<'_>,
    ) -> Result<bool> {
        let named = |wanted: &str| {
            let mut places = scope.places().into_iter();
            places.find(|&at| json::read_key(scope.name(at)).is_some_and(|it| it == wanted))
        };
        let (type_member, value, raw) = (named("@type"), named("value"), named(json::RAW_VALUE));
        let [(old_url, old_bytes), (new_url, new_bytes)] = versions.map(any_parts);
        if let Some(at) = raw.filter(|_| self.syntax.reads_raw_any() && old_url == new_url) {
            self.field = None;
            let bytes = (Some(ValueRef::Bytes(old_bytes)), ValueRef::Bytes(new_bytes));
            let is_same = !intent.redacts() && self.has_same_contents(versions);
            let spans = scope.values(if is_same { &[] } else { std::slice::from_ref(&at) });
            return self.value(&spans, bytes, Intent::None, scope.style(at)).map(|()| true);
        }
        let Some(contents) = self.open(versions) else { return Ok(false) };
        let contents = contents.each_ref().map(MessageOrBuilder::as_message_ref);
        if WellKnown::of(contents[0].descriptor).is_none() {
            self.type_member = type_member.map(|at| scope.item(at).start());
            return self.message(scope, contents, intent.in_any()).map(|()| true);
        }
        let Some(at) = value else { return Ok(false) };
        let ([old, new], mut scope) = (contents.map(ValueRef::Message), scope);
        self.value(&scope.values(&[at]), (Some(old), new), intent.in_any(), scope.style(at))?;
        let ignored = scope.places().into_iter().filter(|&it| it != at && Some(it) != type_member);
        scope.remove(ignored.filter(|_| intent.removes_ignored()));
        scope.finish(&mut self.patches);
        Ok(true)
    }

    /// Whether two `Any`s hold equal messages, whatever the order of their bytes.
    pub(super) fn has_same_contents(&mut self, versions: Versions<'_>) -> bool {
        self.open(versions).is_some_and(|[old, new]| old == new)
    }

    /// Parses the payloads of the old and the new `Any`. Returns `None` if their type URLs differ,
    /// or a payload cannot be parsed.
    pub(super) fn open(&mut self, [old, new]: Versions<'_>) -> Option<[DynamicMessage; 2]> {
        let content_type =
            self.opener.content_type(old).filter(|_| any_parts(old).0 == any_parts(new).0)?;
        let mut open = |any| self.opener.open(any, content_type, 0).ok();
        Some([open(old)?, open(new)?])
    }
}
