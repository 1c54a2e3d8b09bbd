//! Patches the fields of a message.

use indexmap::IndexMap;

use super::draft::Addition;
use super::intent::Intent;
use super::rewrite::{Rewriter, Versions};
use super::scope::{ItemIndex, Scope};
use crate::Result;
use crate::descriptor::FieldDescriptor;
use crate::hash::{HashMap, HashSet, RandomState};
use crate::reflect::{MessageOrBuilder, ValueRef};
use crate::textual::Name;
use crate::util::Step;
use crate::well_known::recognize::WellKnown;

/// The items of a message's text, grouped by the field, the number or the `Any` payload that they
/// name.
#[derive(Default)]
struct Mentions {
    fields: IndexMap<FieldDescriptor, Vec<ItemIndex>, RandomState>,
    numbered: HashMap<u32, Vec<ItemIndex>>,
    any_contents: Vec<ItemIndex>,
}

impl<'t> Rewriter<'t> {
    /// Patches a message whose text has the blocks of `scope`.
    pub(super) fn message(
        &mut self,
        mut scope: Scope<'t>,
        versions @ [old, new]: Versions<'_>,
        intent: Intent<'_>,
    ) -> Result<()> {
        if self.syntax.is_json() {
            new.check_utf8()?;
        }
        let mut mentions = self.mentions(&mut scope, versions, intent);
        let is_text_any =
            !self.syntax.is_json() && WellKnown::of(old.descriptor) == Some(WellKnown::Any);
        if is_text_any && (!mentions.any_contents.is_empty() || mentions.fields.is_empty()) {
            return self.expanded_any(scope, &mentions, versions, intent);
        }
        // An edit inside an `Any` packs it again, which may reorder bytes that mean the same.
        if is_text_any && !intent.removes_hidden() && self.has_same_contents(versions) {
            return Ok(());
        }
        let unmentioned = old.get_all_fields().chain(new.get_all_fields()).map(|(field, _)| field);
        let wanted =
            if let Intent::Set([Step::Field(field)]) = intent { Some(field) } else { None };
        for field in
            unmentioned.chain(wanted.filter(|it| it.get_containing_type() == old.descriptor))
        {
            mentions.fields.entry(field.clone()).or_default();
        }
        for (field, places) in &mentions.fields {
            let intent = intent.in_field(field);
            // A value that is given by number is in the binary format, so the whole field is
            // written afresh.
            if let Some(numbered) = mentions.numbered.get(&field.get_number()) {
                let stays = !intent.removes_hidden() && !intent.removes_this();
                if stays && old.get(field) == new.get(field) {
                    continue;
                }
                scope.remove(numbered.iter().chain(places).copied());
                if new.get(field).is_some() {
                    self.add_field(&mut scope, field, versions, None)?;
                }
                continue;
            }
            let other_member = field.get_real_containing_oneof().and_then(|oneof| {
                let other_member = oneof.get_fields().iter().find(|it| old.get(it).is_some())?;
                mentions.fields.get(other_member)?.last().copied()
            });
            self.field(&mut scope, field, (places, other_member), versions, intent)?;
        }
        if intent.removes_hidden() {
            let known: HashSet<_> = mentions.fields.keys().map(|it| it.get_number()).collect();
            let unknown = old.get_unknown_fields();
            for (number, places) in &mentions.numbered {
                let has_effect = known.contains(number) || unknown.as_map().contains_key(number);
                scope.remove(places.iter().copied().filter(|_| !has_effect));
            }
        }
        self.unknown_fields(&mut scope, &mentions, versions)?;
        scope.finish(&mut self.patches);
        Ok(())
    }

    /// Groups the items by field. It removes those without effect that the edit must not leave:
    /// skipped names, and overridden members of a oneof.
    fn mentions(
        &self,
        scope: &mut Scope<'t>,
        [old, new]: Versions<'_>,
        intent: Intent<'_>,
    ) -> Mentions {
        let (mut mentions, mut latest) = (Mentions::default(), HashMap::default());
        let (mut overridden, mut has_proto_names) = (HashMap::<_, Vec<_>>::default(), None);
        for place in scope.places() {
            let name = scope.name(place);
            match self.syntax.look_up(old.descriptor, name) {
                _ if self.type_member == Some(scope.item(place).start()) => {}
                Name::Field(field) => {
                    if !field.is_extension() && field.get_name() != field.get_json_name() {
                        has_proto_names =
                            Some(name.get(1..name.len() - 1) == Some(field.get_name().as_bytes()));
                    }
                    // JSON may give other members of a oneof only as null.
                    if let Some(oneof) =
                        field.get_real_containing_oneof().filter(|_| !self.syntax.is_json())
                        && let Some(other_member) = latest.insert(oneof.clone(), field.clone())
                        && other_member != field
                    {
                        overridden
                            .entry(oneof.clone())
                            .or_default()
                            .append(&mut mentions.fields[&other_member]);
                    }
                    mentions.fields.entry(field).or_default().push(place);
                }
                Name::Number(number) => mentions.numbered.entry(number).or_default().push(place),
                Name::AnyContents => mentions.any_contents.push(place),
                Name::Ignored => scope.remove(intent.removes_ignored().then_some(place)),
            }
        }
        for (oneof, places) in overridden {
            // Once the member that overrides them is gone, they would count again.
            let is_edited = |it| {
                old.get(it).is_some() != new.get(it).is_some() || intent.in_field(it).removes_this()
            };
            if intent.removes_hidden() || oneof.get_fields().iter().any(is_edited) {
                scope.remove(places);
            }
        }
        if let Some(has_proto_names) = has_proto_names {
            scope.drafts.iter_mut().for_each(|draft| draft.style.has_proto_names = has_proto_names);
        }
        mentions
    }

    /// Patches one field, which the text mentions at `places`. `other_member` is the item of the
    /// oneof's member that was set before the edit.
    fn field(
        &mut self,
        scope: &mut Scope<'t>,
        field: &FieldDescriptor,
        (places, other_member): (&[ItemIndex], Option<ItemIndex>),
        versions: Versions<'_>,
        intent: Intent<'_>,
    ) -> Result<()> {
        let [old, new] =
            versions.map(|it| it.get(field).map(|value| it.raw_as_bytes(field, value)));
        if intent.is_none() && old == new && !versions.iter().any(|it| it.has_raw_strings()) {
            return Ok(());
        }
        self.field = Some(field.clone());
        let keeps_brackets =
            field.is_repeated() && matches!(intent, Intent::Clear([Step::Index(_) | Step::Key(_)]));
        let is_sensitive = self.is_sensitive.as_mut().map_or(Ok(false), |judge| judge(field))?;
        let intent = if is_sensitive { Intent::Redact { keeps_unknown: false } } else { intent };
        if new.is_none() && !intent.sets_this() && !keeps_brackets {
            if old.is_some() || intent.removes_this() || is_sensitive {
                scope.remove(places.iter().copied());
                return Ok(());
            }
            return self.unset_field(scope, field, places, versions, intent);
        }
        let is_empty = new.is_none();
        let new = new.unwrap_or_else(|| field.get_default_value());
        let Some((&last, earlier)) = places.split_last() else {
            // A map's entry has a default value even if its text leaves that out.
            let is_implied = old == Some(new) || (is_empty && field.is_repeated());
            return if is_implied {
                Ok(())
            } else {
                self.add_field(scope, field, versions, other_member)
            };
        };
        // JSON repeats a name only after giving it as null.
        let places = if self.syntax.is_json() { &places[earlier.len()..] } else { places };
        if field.is_repeated() {
            return self.repeated(scope, field, places, versions, intent);
        }
        let is_message = field.get_message_type().is_some();
        // A zero without presence is in the text, though not in the message.
        let is_zero = |place: ItemIndex| {
            !field.has_presence()
                && !self.syntax.skips(field, &self.text[scope.item(place).value.clone()])
        };
        let old = old.or_else(|| is_zero(last).then(|| field.get_default_value()));
        if !is_message && (old != Some(new) || intent.redacts()) {
            scope.remove(earlier.iter().copied());
        }
        self.value(&scope.values(places), (old, new), intent, scope.style(last))
    }

    /// Handles the mentions of a field that is unset before and after the edit. A redaction removes the
    /// values among them that a later one overrides, and those that the parser skips.
    fn unset_field(
        &mut self,
        scope: &mut Scope<'t>,
        field: &FieldDescriptor,
        places: &[ItemIndex],
        versions: Versions<'_>,
        intent: Intent<'_>,
    ) -> Result<()> {
        let Some((&last, earlier)) = places.split_last().filter(|_| intent.redacts()) else {
            return Ok(());
        };
        let value = &self.text[scope.item(last).value.clone()];
        match (value, field.is_repeated()) {
            (b"null", _) => {}
            (_, true) => return self.repeated(scope, field, &[last], versions, intent),
            (_, false) => {
                let is_skipped = intent.removes_ignored() && self.syntax.skips(field, value);
                scope.remove(earlier.iter().copied().chain(is_skipped.then_some(last)));
            }
        }
        Ok(())
    }

    /// Adds a field that the text lacks: in the place of `other_member`, or else at the end.
    fn add_field(
        &mut self,
        scope: &mut Scope<'t>,
        field: &FieldDescriptor,
        [_, owner]: Versions<'_>,
        other_member: Option<ItemIndex>,
    ) -> Result<()> {
        let has_proto_names = scope.style(scope.end()).has_proto_names;
        let name = self.syntax.name(field, has_proto_names)?;
        let values = match owner.read(field) {
            ValueRef::List(list) if !self.syntax.is_json() => list.iter().collect(),
            value => vec![value],
        };
        for value in values {
            let printed = self.print(owner.raw_as_bytes(field, value), has_proto_names)?;
            match (other_member, Addition::new(&name, &printed)) {
                (Some((block, index)), addition) => scope.drafts[block].replace(index, addition),
                (None, addition) => scope.insert(scope.end(), addition),
            }
        }
        Ok(())
    }

    /// Writes the unknown fields afresh if they have changed. Only the text format can hold them.
    fn unknown_fields(
        &self,
        scope: &mut Scope<'t>,
        mentions: &Mentions,
        versions: Versions<'_>,
    ) -> Result<()> {
        let [old, new] = versions.map(|it| it.get_unknown_fields());
        if old == new || self.syntax.is_json() {
            return Ok(());
        }
        let places = old.as_map().keys().filter_map(|number| mentions.numbered.get(number));
        scope.remove(places.flatten().copied());
        let printed = crate::text::printer().lossless(true).print_unknown_fields_to_string(&new)?;
        Addition::all_of(printed.as_bytes()).for_each(|it| scope.insert(scope.end(), it));
        Ok(())
    }

    /// Patches an `Any` in the text format that has its payload as `[type_url] { ... }`.
    fn expanded_any(
        &mut self,
        mut scope: Scope<'t>,
        mentions: &Mentions,
        versions @ [old, new]: Versions<'_>,
        intent: Intent<'_>,
    ) -> Result<()> {
        if let [place] = mentions.any_contents[..]
            && mentions.fields.is_empty()
            && let Some(contents) = self.open(versions)
        {
            let [old, new] = contents.each_ref().map(|it| ValueRef::Message(it.as_message_ref()));
            self.value(
                &scope.values(&[place]),
                (Some(old), new),
                intent.in_any(),
                scope.style(place),
            )?;
            self.unknown_fields(&mut scope, mentions, versions)?;
        } else if old != new || intent.redacts() {
            scope.remove(scope.places());
            let printed = self.print(ValueRef::Message(new), false)?;
            Addition::all_of(&printed[1..printed.len() - 1])
                .for_each(|it| scope.insert(scope.end(), it));
        }
        scope.finish(&mut self.patches);
        Ok(())
    }
}
