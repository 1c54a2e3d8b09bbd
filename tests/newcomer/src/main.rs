//! A user's first program. `scripts/check-packages` builds it outside the checkout.

use protomirror::prelude::*;

protomirror::include_protos!();

fn main() -> protomirror::Result<()> {
    let cents = shop::Item::get_descriptor().find_field_by_name("cents").unwrap();
    let item = shop::Item::new_builder().set_name("tea").set_field(cents, 250)?.build()?;
    println!("{}", item.to_string().trim().replace('\n', " "));
    Ok(())
}
