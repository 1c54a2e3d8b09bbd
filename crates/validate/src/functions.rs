//! The functions that protovalidate adds to CEL.

use std::collections::HashSet;

use protomirror_cel::cel::common::decls::Signature;
use protomirror_cel::cel::common::functions::Function;
use protomirror_cel::cel::common::types::{
    BOOL_TYPE, BYTES_TYPE, CelBool, CelBytes, CelDouble, CelInt, CelString, CelUInt, DOUBLE_TYPE,
    DYN_TYPE, INT_TYPE, LIST_TYPE, STRING_TYPE, Type,
};
use protomirror_cel::cel::common::value::{CowVal, Val};
use protomirror_cel::cel::{DeclarationError, Env, ExecutionError};

use crate::formats;

type Arguments<'b, 'v> = Vec<CowVal<'b, 'v>>;
type Outcome<'b, 'v> = Result<CowVal<'b, 'v>, ExecutionError>;

pub(crate) fn declare(env: &mut Env) -> Result<(), DeclarationError> {
    // Each predicate, the type that it is a member of, and its lists of further arguments.
    let predicates: [(&str, Type, &[&[Type]], Function); 13] = [
        ("isNan", DOUBLE_TYPE, &[&[]], |it| answer(double(&it).is_nan())),
        ("isInf", DOUBLE_TYPE, &[&[], &[INT_TYPE]], |it| {
            answer(double(&it).is_infinite() && double(&it).signum() * integer(&it) as f64 >= 0.0)
        }),
        ("isEmail", STRING_TYPE, &[&[]], |it| answer(formats::is_email(text(&it)))),
        ("isHostname", STRING_TYPE, &[&[]], |it| answer(formats::is_hostname(text(&it)))),
        ("isUri", STRING_TYPE, &[&[]], |it| answer(formats::is_uri(text(&it)))),
        ("isUriRef", STRING_TYPE, &[&[]], |it| answer(formats::is_uri_ref(text(&it)))),
        ("isIp", STRING_TYPE, &[&[], &[INT_TYPE]], |it| {
            answer(formats::is_ip(text(&it), integer(&it)))
        }),
        (
            "isIpPrefix",
            STRING_TYPE,
            &[&[], &[INT_TYPE], &[BOOL_TYPE], &[INT_TYPE, BOOL_TYPE]],
            |it| answer(formats::is_ip_prefix(text(&it), integer(&it), flag(&it))),
        ),
        ("isHostAndPort", STRING_TYPE, &[&[BOOL_TYPE]], |it| {
            answer(formats::is_host_and_port(text(&it), flag(&it)))
        }),
        ("startsWith", BYTES_TYPE, &[&[BYTES_TYPE]], |it| {
            answer(bytes(&*it[0]).starts_with(bytes(&*it[1])))
        }),
        ("endsWith", BYTES_TYPE, &[&[BYTES_TYPE]], |it| {
            answer(bytes(&*it[0]).ends_with(bytes(&*it[1])))
        }),
        ("contains", BYTES_TYPE, &[&[BYTES_TYPE]], |it| {
            answer(memchr::memmem::find(bytes(&*it[0]), bytes(&*it[1])).is_some())
        }),
        ("unique", LIST_TYPE, &[&[]], unique),
    ];
    for (name, target, lists, function) in predicates {
        for (index, list) in lists.iter().enumerate() {
            let signature =
                Signature::new(list.iter().map(Type::to_owned).collect()).returns(BOOL_TYPE);
            env.add_member_overload(
                name,
                &format!("{name}/{index}"),
                target.to_owned(),
                signature,
                function,
            )?;
        }
    }
    env.add_overload("getField", "getField", vec![DYN_TYPE, STRING_TYPE], |it| {
        let no_message = || ExecutionError::function_error("getField", "expected a message");
        Ok(CowVal::Owned(it[0].as_indexer().ok_or_else(no_message)?.get(&*it[1])?.into_owned()))
    })
}

fn answer<'b, 'v>(holds: bool) -> Outcome<'b, 'v> {
    Ok(CowVal::Borrowed(if holds { &CelBool::TRUE } else { &CelBool::FALSE }))
}

// The overloads have checked the types. An argument that is left out has its type's zero.
fn text<'a>(arguments: &'a Arguments<'_, '_>) -> &'a str {
    arguments[0].downcast_ref::<CelString>().map_or("", CelString::inner)
}

fn bytes(value: &dyn Val) -> &[u8] {
    value.downcast_ref::<CelBytes>().map_or(&[], CelBytes::inner)
}

fn double(arguments: &Arguments<'_, '_>) -> f64 {
    arguments[0].downcast_ref::<CelDouble>().map_or(0.0, |it| *it.inner())
}

fn integer(arguments: &Arguments<'_, '_>) -> i64 {
    arguments.iter().find_map(|it| it.downcast_ref::<CelInt>()).map_or(0, |it| *it.inner())
}

fn flag(arguments: &Arguments<'_, '_>) -> bool {
    arguments.iter().find_map(|it| it.downcast_ref::<CelBool>()).is_some_and(|it| *it.inner())
}

fn unique<'b, 'v>(arguments: Arguments<'b, 'v>) -> Outcome<'b, 'v> {
    #[derive(PartialEq, Eq, Hash)]
    enum Key<'a> {
        Integer(i128),
        Bits(u64),
        Text(&'a str),
        Bytes(&'a [u8]),
    }
    let (mut seen, mut elements) = (HashSet::new(), arguments[0].as_iterable().map(|it| it.iter()));
    while let Some(element) = elements.as_mut().and_then(|it| it.next()) {
        let double = element.downcast_ref::<CelDouble>().map(|it| *it.inner());
        let key = (element.downcast_ref::<CelString>().map(|it| Key::Text(it.inner())))
            .or_else(|| {
                element.downcast_ref::<CelInt>().map(|it| Key::Integer((*it.inner()).into()))
            })
            .or_else(|| {
                element.downcast_ref::<CelUInt>().map(|it| Key::Integer((*it.inner()).into()))
            })
            .or_else(|| {
                element.downcast_ref::<CelBool>().map(|it| Key::Integer((*it.inner()).into()))
            })
            .or_else(|| element.downcast_ref::<CelBytes>().map(|it| Key::Bytes(it.inner())))
            // Adding zero makes the two zeros one.
            .or(double.map(|it| Key::Bits((it + 0.0).to_bits())));
        let key = key.ok_or_else(|| {
            ExecutionError::function_error("unique", "expected a list of scalars")
        })?;
        if !double.is_some_and(f64::is_nan) && !seen.insert(key) {
            return answer(false);
        }
    }
    answer(true)
}
