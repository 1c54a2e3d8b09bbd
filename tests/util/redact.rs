use protomirror::reflect::Value;
use protomirror::util::Redactor;
use protomirror::{ErrorKind, assert_message_eq};

use crate::support::{SHOP, order, shop_field};

fn assert_redacts(redactor: Redactor<'_>, before: &str, after: &str) {
    let redactor = redactor.using_type_registry(&SHOP.types);
    let mut builder = order(before).to_builder();
    redactor.using_extension_registry(&SHOP.extensions).redact(&mut builder).unwrap();
    assert_message_eq!(order(after), builder.build().unwrap());
}

#[test]
fn removes_debug_redact_fields_at_every_depth() {
    let with = |note: &str, token: &str| {
        format!(
            "items {{ sku: 'a' {note} }} by_name {{ key: 'k' value {{ {note} }} }} {token} \
             detail {{ [a/shop.Order] {{ id: 1 [shop.bonus] {{ {note} }} {token} }} }} 900: 1"
        )
    };
    let secrets = "[shop.token]: 't' notes { key: 1 value: 'n' } notes { key: 2 }";
    assert_redacts(Redactor::new(), &with("note: 'n'", secrets), &with("", ""));
}

#[test]
fn follows_enum_values_that_are_marked() {
    assert_redacts(
        Redactor::new(),
        "email: 'e' pin: 'p' desk: 'd' key: 'k'",
        "email: 'e' desk: 'd'",
    );
}

#[test]
fn goes_by_a_custom_option() {
    let before = "email: 'e' city: 'c' desk: 'd'";
    let personal = Redactor::new().with_option(shop_field("personal")).unwrap();
    assert_redacts(personal, before, "city: 'c' desk: 'd'");

    let class = shop_field("class");
    let by_class = |number| {
        let value = Value::Enum(class.get_enum_type().unwrap().clone(), number);
        Redactor::new().with_option_value(class, value).unwrap()
    };
    assert_redacts(by_class(2), before, "email: 'e' city: 'c'");
    assert_redacts(by_class(0), before, before);

    let error = Redactor::new().with_option(shop_field("bonus")).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::IllegalArgument);
}

#[test]
fn a_required_field_keeps_a_default() {
    let before = "wallet { card { number: '4111' brand: 'b' 900: 1 } }";
    assert_redacts(Redactor::new(), before, "wallet { card { number: '' } }");
}
