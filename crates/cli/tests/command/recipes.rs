//! The shell recipes of the manual, run as they are written.

use std::path::Path;

use mock_registry::Registry;

use crate::run::{BINARY, Folder, feed, unhex};

const PAGE: &str = include_str!("../../../../docs/recipes.md");
const SCHEMA: &str = include_str!("../../../../examples/recipes/cafe.proto");

/// The contents of the page's code blocks in one language.
fn blocks(language: &str) -> impl Iterator<Item = &'static str> {
    PAGE.split("```").filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

#[test]
fn the_page_shows_the_schema_that_its_rust_recipes_use() {
    assert!(blocks("proto").eq([SCHEMA]));
}

#[test]
fn each_shell_recipe_prints_what_the_page_says() {
    let registry = Registry::start();
    registry.add("orders-value", SCHEMA, &[]);
    let topic = unhex("0000000d 00 00000001 00 0801 1203416e6e");
    let folder_of_binary = Path::new(BINARY).parent().unwrap();
    assert_eq!(blocks("console").count(), 5);
    for block in blocks("console") {
        let (commands, output): (Vec<_>, Vec<_>) =
            block.lines().partition(|it| it.starts_with("$ "));
        let commands: Vec<_> = commands.iter().map(|line| &line[2..]).collect();
        let setup = "PATH=$BIN:$PATH; kcat() { cat topic; }";
        let folder = Folder::new().with("cafe.proto", SCHEMA).with("topic", &topic);
        let mut shell = folder.command("sh");
        shell.arg("-ec").arg(format!("{setup}\n{}", commands.join("\n")));
        shell.env("BIN", folder_of_binary).env("REGISTRY", &registry.url);
        assert_eq!(feed(&mut shell, b"").text().lines().collect::<Vec<_>>(), output, "{block}");
    }
}
