//! How a schema's names are spelled in Rust, and how a clash is settled.

use std::collections::HashSet;

/// Those of every edition, and the old ones that rust-protobuf still avoids.
const KEYWORDS: &str = "_ Self abstract alignof as async await become box break const continue crate \
    do dyn else enum extern false final fn for gen if impl in let loop macro match mod move mut \
    offsetof override priv proc pub pure ref return self sizeof static struct super trait true try \
    type typeof unsafe unsized use virtual where while yield";

/// The names that are in use in one place.
#[derive(Default)]
pub(crate) struct Scope(HashSet<String>);

impl Scope {
    pub(crate) fn with(taken: &str) -> Self {
        Self(taken.split_whitespace().map(str::to_owned).collect())
    }

    /// The one rule: a name that is a keyword or is taken gets `_` after it until it is neither.
    pub(crate) fn claim(&mut self, name: &str) -> String {
        let mut name = identifier(name);
        while !self.0.insert(name.clone()) {
            name.push('_');
        }
        name
    }
}

pub(crate) fn identifier(name: &str) -> String {
    let mut name = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    if name.chars().next().is_none_or(|first| first.is_ascii_digit()) {
        name.insert(0, '_');
    }
    if KEYWORDS.split(' ').any(|keyword| keyword == name) {
        name.push('_');
    }
    name
}

pub(crate) fn capitalized(name: &str) -> String {
    let mut chars = name.chars();
    chars.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(chars).collect()
}

pub(crate) fn camel_case(name: &str) -> String {
    name.split('_').map(capitalized).collect()
}

/// rust-protobuf's rule, which its nested modules follow: a word ends at a lower-case letter.
pub(crate) fn snake_case(name: &str) -> String {
    let mut snake = String::new();
    let mut after_lower_case = false;
    for c in name.chars() {
        if c.is_ascii_uppercase() && after_lower_case {
            snake.push('_');
        }
        snake.push(c.to_ascii_lowercase());
        after_lower_case = c.is_ascii_lowercase();
    }
    snake
}
