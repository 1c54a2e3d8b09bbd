//! The runtime's modules depend on each other in the order that docs/architecture.md gives.

use std::fs;
use std::path::Path;

const ORDER: &str =
    "descriptor wire reflect binary dynamic rt readable well_known stock text json util compile";

/// The modules that name a later one, for the reasons on that page.
const LOOPS: [(&str, &str); 5] = [
    ("descriptor", "reflect"),
    ("descriptor", "well_known"),
    ("reflect", "binary"),
    ("reflect", "dynamic"),
    ("reflect", "rt"),
];

/// The code in a file or below a folder, without comments.
fn code_in(path: &Path) -> String {
    if path.is_dir() {
        return fs::read_dir(path).unwrap().map(|entry| code_in(&entry.unwrap().path())).collect();
    }
    // A descriptor only lends the later modules a place for their caches.
    if path.ends_with("descriptor/caches.rs") {
        return String::new();
    }
    let text = fs::read_to_string(path).unwrap();
    text.lines().filter(|line| !line.trim_start().starts_with("//")).collect()
}

#[test]
fn only_the_stated_modules_name_a_later_one() {
    let (modules, mut found) = (ORDER.split(' ').collect::<Vec<_>>(), Vec::new());
    for (index, &module) in modules.iter().enumerate() {
        // What a macro expands to is not its module's own code.
        let code = code_in(&Path::new("src").join(module)).replace("$crate::", "");
        let is_named = |later: &&str| code.contains(&format!("crate::{later}"));
        found.extend(modules[index + 1..].iter().copied().filter(is_named).map(|it| (module, it)));
    }
    assert_eq!(found, LOOPS);
}
