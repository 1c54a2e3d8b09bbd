//! Patches the elements of a list and the entries of a map.

use super::draft::Addition;
use super::intent::Intent;
use super::outline::Kind;
use super::rewrite::{Rewriter, Versions};
use super::scope::{ItemIndex, Scope};
use crate::Result;
use crate::descriptor::FieldDescriptor;
use crate::hash::{HashMap, HashSet};
use crate::reflect::{MessageOrBuilder, MessageRef, Value, ValueRef};
use crate::util::Step;
use crate::util::diff::matching::{self, Pairs};
use crate::well_known::recognize::{WellKnown, part};

impl<'t> Rewriter<'t> {
    /// Patches a repeated field. In the text format, each of its `mentions` is a list or one
    /// element.
    pub(super) fn repeated(
        &mut self,
        scope: &mut Scope<'t>,
        field: &FieldDescriptor,
        mentions: &[ItemIndex],
        versions: Versions<'_>,
        intent: Intent<'_>,
    ) -> Result<()> {
        let (mut elements, mut brackets) = (Vec::new(), None);
        for &place in mentions {
            let value = scope.item(place).value.clone();
            if !self.syntax.is_json() && self.text[value.start] != b'[' {
                elements.push(place);
                continue;
            }
            brackets = scope.open(place);
            match brackets {
                Some(block) => elements.extend(scope.places_in(block)),
                None => return self.replace(&value, versions[1].read(field), scope.style(place)),
            }
        }
        self.elements(scope, field, (elements, brackets), versions, intent)
    }

    /// Patches the elements or entries at `places`. `brackets` is the block that takes new ones if
    /// no old one precedes them.
    pub(super) fn elements(
        &mut self,
        scope: &mut Scope<'t>,
        field: &FieldDescriptor,
        (mut places, brackets): (Vec<ItemIndex>, Option<usize>),
        versions: Versions<'_>,
        intent: Intent<'_>,
    ) -> Result<()> {
        let [old, new] = versions.map(|owner| {
            let list = owner.read(field).as_list().into_iter().flatten();
            list.map(|value| owner.raw_as_bytes(field, value)).collect::<Vec<_>>()
        });
        let pairs = match field.is_map_field() {
            true => self.pair_entries(scope, field, &mut places, [&old, &new], intent)?,
            false => {
                self.leave_out_ignored(scope, field, &mut places, intent);
                pair_elements(&old, &new, intent)
            }
        };
        let mut neighbour = places.first().copied();
        let mut next = neighbour.unwrap_or(brackets.map_or(scope.end(), |it| scope.end_of(it)));
        for pair in pairs {
            if let Some(&(block, index)) = pair.0.and_then(|at| places.get(at)) {
                (neighbour, next) = (Some((block, index)), (block, index + 1));
            }
            match (pair, neighbour) {
                ((Some(_), None), _) => scope.remove(neighbour),
                ((Some(from), Some(to)), Some(place)) => {
                    let (values, intent) = match (old[from], new[to]) {
                        (ValueRef::Message(old), ValueRef::Message(new))
                            if field.is_map_field() =>
                        {
                            let values = [old, new].map(|entry| self.shown_of_entry(entry));
                            (values, intent.in_entry(part(old, 1)))
                        }
                        (old, new) => ([old, new], intent.in_element(from)),
                    };
                    let spans = scope.values(&[place]);
                    self.value(&spans, (Some(values[0]), values[1]), intent, scope.style(place))?;
                }
                ((_, Some(to)), _) => {
                    let name = neighbour.map(|place| scope.name(place));
                    scope.insert(next, self.element(scope, next, (field, name), new[to])?);
                }
                ((None, None), _) => {}
            }
        }
        Ok(())
    }

    /// The value that the text has for a map's entry: the entry itself in the text format, and only
    /// its value in JSON.
    fn shown_of_entry<'m>(&self, entry: MessageRef<'m>) -> ValueRef<'m> {
        if self.syntax.is_json() { part(entry, 2) } else { ValueRef::Message(entry) }
    }

    /// Prints a new element or entry for `place`. `name` is the field's name as the text spells it.
    fn element(
        &self,
        scope: &Scope<'t>,
        place: ItemIndex,
        (field, name): (&FieldDescriptor, Option<&[u8]>),
        value: ValueRef<'_>,
    ) -> Result<Addition> {
        let print = |value| self.print(value, scope.style(place).has_proto_names);
        Ok(match (value, name) {
            _ if scope.drafts[place.0].block.kind == Kind::List => {
                Addition::new(b"", &print(value)?)
            }
            (ValueRef::Message(entry), _) if self.syntax.is_json() => {
                let key = match part(entry, 1) {
                    key @ ValueRef::String(_) => print(key)?,
                    key => format!("\"{key}\"").into(),
                };
                Addition::new(&key, &print(part(entry, 2))?)
            }
            (_, Some(name)) => Addition::new(name, &print(value)?),
            (_, None) => Addition::new(&self.syntax.name(field, false)?, &print(value)?),
        })
    }

    /// Takes out of `places` the enum values that the JSON parser skips as unknown, since the list
    /// lacks them.
    fn leave_out_ignored(
        &self,
        scope: &mut Scope<'t>,
        field: &FieldDescriptor,
        places: &mut Vec<ItemIndex>,
        intent: Intent<'_>,
    ) {
        if self.syntax.is_json() && field.get_enum_type().is_some() {
            let is_ignored = |place: &mut ItemIndex| {
                let value = &self.text[scope.item(*place).value.clone()];
                value != b"null" && self.syntax.skips(field, value)
            };
            let ignored: Vec<_> = places.extract_if(.., is_ignored).collect();
            scope.remove(ignored.into_iter().filter(|_| intent.removes_ignored()));
        }
    }

    /// Pairs old and new entries by key. Afterwards `places` has, for each old entry, the mention
    /// that took effect.
    fn pair_entries(
        &self,
        scope: &mut Scope<'t>,
        field: &FieldDescriptor,
        places: &mut Vec<ItemIndex>,
        [old, new]: [&[ValueRef<'_>]; 2],
        intent: Intent<'_>,
    ) -> Result<Pairs> {
        let [in_old, in_new] = [old, new].map(|entries| {
            entries.iter().map(|&entry| key_of(entry)).zip(0..).collect::<HashMap<_, usize>>()
        });
        let mentions = std::mem::replace(places, vec![scope.end(); old.len()]);
        let (mut pairs, mut seen) = (Pairs::new(), HashSet::default());
        for place in mentions.into_iter().rev() {
            let entry = self.read_alone(scope, field, place)?;
            let key = entry.as_ref().and_then(Value::as_singular).map(key_of);
            let Some(from) = key.and_then(|key| in_old.get(&key).copied()) else {
                scope.remove(intent.removes_ignored().then_some(place));
                continue;
            };
            let to = in_new.get(&key_of(old[from])).copied();
            if seen.insert(from) {
                places[from] = place;
                pairs.push((Some(from), to));
            } else if intent.redacts() || to.is_none_or(|to| old[from] != new[to]) {
                scope.remove([place]);
            }
        }
        pairs.reverse();
        let added = (0..new.len()).filter(|&to| !in_old.contains_key(&key_of(new[to])));
        pairs.extend(added.map(|to| (None, Some(to))));
        Ok(pairs)
    }

    /// Parses one element or entry on its own. Returns `None` if the parser skips it.
    fn read_alone(
        &self,
        scope: &Scope<'t>,
        field: &FieldDescriptor,
        place: ItemIndex,
    ) -> Result<Option<Value>> {
        let (item, owner) = (scope.item(place), field.get_containing_type());
        let (whole, name) =
            (&self.text[item.start()..item.value.end], self.syntax.name(field, true)?);
        let text = match self.syntax.is_json() {
            false => [&name, &self.text[item.value.clone()]].concat(),
            true if WellKnown::of(owner).is_some() => [b"{", whole, b"}"].concat(),
            true if field.is_map_field() => [b"{", &name[..], b":{", whole, b"}}"].concat(),
            true => [b"{", &name[..], b":[", whole, b"]}"].concat(),
        };
        let message = self.syntax.parse(owner, &text)?;
        let list = message.as_message_ref().read(field).as_list();
        Ok(list.and_then(|list| list.get(0)).map(Value::from))
    }
}

fn key_of(entry: ValueRef<'_>) -> ValueRef<'_> {
    entry.as_message().map_or(entry, |entry| part(entry, 1))
}

/// Pairs old and new elements: as the edit's path says, or else so that the fewest change.
fn pair_elements(old: &[ValueRef<'_>], new: &[ValueRef<'_>], intent: Intent<'_>) -> Pairs {
    let in_order = || (0..old.len()).map(|at| (Some(at), Some(at))).collect::<Pairs>();
    match intent {
        Intent::Clear(&[Step::Index(gone)]) if old.len() == new.len() + 1 => {
            let moved = |at: usize| (at != gone).then(|| at - usize::from(at > gone));
            return (0..old.len()).map(|at| (Some(at), moved(at))).collect();
        }
        Intent::None | Intent::Set([]) => {}
        _ if old.len() == new.len() => return in_order(),
        _ => {}
    }
    let prints = [old, new].map(|list| list.iter().map(crate::util::diff::hash).collect());
    let changed = matching::align(&prints, &mut |from, to| old[from] == new[to]);
    if old.len() == new.len()
        && old.iter().zip(new).filter(|(a, b)| a != b).count() <= changed.len()
    {
        return in_order();
    }
    // Between the pairs that differ, equal elements follow one another on both sides.
    let (mut pairs, mut next) = (Pairs::new(), (0, 0));
    for pair in changed.into_iter().chain([(Some(old.len()), Some(new.len()))]) {
        let equal = pair.0.map(|from| from - next.0).or(pair.1.map(|to| to - next.1)).unwrap_or(0);
        pairs.extend((0..equal).map(|step| (Some(next.0 + step), Some(next.1 + step))));
        next = (
            next.0 + equal + usize::from(pair.0.is_some()),
            next.1 + equal + usize::from(pair.1.is_some()),
        );
        pairs.push(pair);
    }
    pairs.pop();
    pairs
}
