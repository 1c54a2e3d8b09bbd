//! The functions that only the rewritten tree calls. No expression can spell their names.

use cel::common::functions::Function;
use cel::common::types::{CelBool, CelInt, CelOptional, CelString, DYN_TYPE, Kind};
use cel::common::value::{CowVal, Val};
use cel::{DeclarationError, Env};

use crate::cost::{BYTES_PER_STEP, Budget, len_of, steps_for};
use crate::fault::{Outcome, fail};
use crate::pattern::compile_pattern;
use crate::values::capture::elements;
use crate::values::equality::equal;
use crate::values::marks::OnlySet;

/// `(budget, steps, value)`: charges for reading the value, and the steps for each element. Gives it.
pub(crate) const CHARGE: &str = "@charge";
/// `(left, right)`
pub(crate) const EQUALS: &str = "@equals";
/// `(element, collection)`
pub(crate) const IS_IN: &str = "@is_in";
/// `(value)`: a message as a map of its set fields, or any other value as it is.
pub(crate) const ONLY_SET: &str = "@only_set";
/// `(budget, text, pattern)`
pub(crate) const MATCHES: &str = "@matches";
/// `(budget, target, arguments…)`: `replace` and `join`, after a charge for the size of their result.
pub(crate) const REPLACE: &str = "@replace";
pub(crate) const JOIN: &str = "@join";

/// The steps for compiling a pattern that is known only at run time, besides those for its length.
const STEPS_PER_PATTERN: u64 = 1000;

type Arguments<'b, 'v> = Vec<CowVal<'b, 'v>>;

pub(crate) fn declare(env: &mut Env) -> Result<(), DeclarationError> {
    let all: [(&str, usize, Function); 8] = [
        (CHARGE, 3, charge),
        (EQUALS, 2, |it| Ok(boolean(equal(&*it[0], &*it[1])))),
        (IS_IN, 2, is_in),
        (ONLY_SET, 1, only_set),
        (MATCHES, 3, matches),
        (REPLACE, 4, replace),
        (REPLACE, 5, replace),
        (JOIN, 3, join),
    ];
    all.into_iter().try_for_each(|(name, count, function)| {
        let types = Vec::from_iter((0..count).map(|_| DYN_TYPE));
        env.add_overload(name, &format!("{name}/{count}"), types, function)
    })
}

fn boolean<'b, 'v>(value: bool) -> CowVal<'b, 'v> {
    CowVal::Borrowed(if value { &CelBool::TRUE } else { &CelBool::FALSE })
}

fn spend(arguments: &[CowVal<'_, '_>], steps: u64) -> Outcome<()> {
    arguments[0].downcast_ref::<Budget>().map_or(Ok(()), |it| it.spend(steps))
}

fn text<'a>(value: &'a dyn Val, function: &str) -> Outcome<&'a str> {
    let text = value.downcast_ref::<CelString>().map(CelString::inner);
    text.ok_or_else(|| {
        fail(format!("{function}() needs strings, not a {}", value.get_type().name()))
    })
}

fn charge<'b, 'v>(mut arguments: Arguments<'b, 'v>) -> Outcome<CowVal<'b, 'v>> {
    let (value, each) = (arguments.remove(2), arguments[1].downcast_ref::<CelInt>());
    let each = each.map_or(0, |it| *it.inner() as u64);
    spend(&arguments, steps_for(&*value) + len_of(&*value).saturating_mul(each)).map(|()| value)
}

fn is_in<'b, 'v>(arguments: Arguments<'b, 'v>) -> Outcome<CowVal<'b, 'v>> {
    let (wanted, collection) = (&*arguments[0], &*arguments[1]);
    match collection.as_container().ok_or_else(|| fail("`in` needs a list or a map"))? {
        _ if collection.get_type().kind() == Kind::List => {
            Ok(elements(collection).any(|it| equal(it, wanted)))
        }
        map => map.contains(wanted),
    }
    .map(boolean)
}

fn only_set<'b, 'v>(mut arguments: Arguments<'b, 'v>) -> Outcome<CowVal<'b, 'v>> {
    fn view<'v>(value: &(dyn Val + 'v)) -> Option<Box<dyn Val + 'v>> {
        match value.downcast_ref::<CelOptional>() {
            Some(optional) => Some(Box::new(CelOptional::of(view(optional.option()?)?))),
            None if value.as_iterable().is_some() => None,
            None => value.as_indexer()?.get(&OnlySet).ok().map(CowVal::into_owned),
        }
    }
    let value = arguments.remove(0);
    Ok(view(&*value).map_or(value, CowVal::Owned))
}

fn matches<'b, 'v>(arguments: Arguments<'b, 'v>) -> Outcome<CowVal<'b, 'v>> {
    let pattern = text(&*arguments[2], "matches")?;
    spend(&arguments, STEPS_PER_PATTERN + 100 * pattern.len() as u64)?;
    Ok(boolean(compile_pattern(pattern).map_err(fail)?.is_match(text(&*arguments[1], "matches")?)))
}

fn replace<'b, 'v>(arguments: Arguments<'b, 'v>) -> Outcome<CowVal<'b, 'v>> {
    let [whole, old, new] = [1, 2, 3].map(|index| text(&*arguments[index], "replace"));
    let (whole, old, new) = (whole?, old?, new?);
    let most = arguments
        .get(4)
        .map(|it| it.downcast_ref::<CelInt>().ok_or_else(|| fail("replace() needs an int")));
    let most = most.transpose()?.and_then(|it| usize::try_from(*it.inner()).ok());
    let count = whole.matches(old).take(most.unwrap_or(usize::MAX)).count();
    spend(&arguments, (count as u64).saturating_mul(new.len() as u64) / BYTES_PER_STEP)?;
    Ok(CowVal::owned(CelString::from(whole.replacen(old, new, count))))
}

fn join<'b, 'v>(arguments: Arguments<'b, 'v>) -> Outcome<CowVal<'b, 'v>> {
    let (list, separator) = (&*arguments[1], text(&*arguments[2], "join")?);
    (list.get_type().kind() == Kind::List)
        .then_some(())
        .ok_or_else(|| fail("join() needs a list"))?;
    let parts: Vec<_> = elements(list).map(|it| text(it, "join")).collect::<Outcome<_>>()?;
    let len: u64 = parts.iter().map(|it| (it.len() + separator.len()) as u64).sum();
    spend(&arguments, len / BYTES_PER_STEP)?;
    Ok(CowVal::owned(CelString::from(parts.join(separator))))
}
