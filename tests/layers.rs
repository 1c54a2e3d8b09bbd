//! The runtime's modules import and call only those below them, in the order of docs/architecture.md.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::visit::{self, Visit};

/// From the bottom up. The modules of one layer may use each other.
const LAYERS: [&str; 17] = [
    "error problem fast_path hash literal",
    "wire stack",
    "descriptor",
    "message::value message::storage message::field message::decoder message::options \
     message::registry",
    "message::algorithm",
    "message::binary",
    "message::dynamic",
    "message::generated",
    "reflect dynamic",
    "view",
    "rt",
    "textual well_known",
    "stock",
    "text",
    "json",
    "yaml",
    "util compile",
];

/// A descriptor is built from a message, which has a descriptor.
const BUILDER_OF_DESCRIPTORS: [&str; 2] = ["descriptor/proto.rs", "descriptor/pool"];

/// The names that the crate's root and `message` export, each with the module that defines it.
const EXPORTS: [(&str, &str); 3] = [
    ("Error ErrorKind Refusal Result Problem ByteString bytes indexmap protobuf", "error"),
    ("message::Decoder message::ExtensionRegistry message::ParseOptions", "message::value"),
    ("Map MapHasher Shared SpecialFields", "message::generated"),
];

/// Methods of ours whose names the standard library has too.
const ALSO_IN_STD: [&str; 7] =
    ["contains_key", "downcast", "downcast_mut", "downcast_ref", "get", "is", "write"];

/// The name in [`LAYERS`] of the module that a path from the crate's root lies in.
fn module_of(path: &[String]) -> String {
    let len = if path.first().is_some_and(|it| it == "message") { 2 } else { 1 };
    let name = path[..len.min(path.len())].join("::");
    // The macros of generated code.
    let name = if name.starts_with("__") { "rt".to_owned() } else { name };
    let export = EXPORTS.iter().find(|(names, _)| names.split(' ').any(|it| it == name));
    export.map_or(name, |(_, module)| module.to_string())
}

/// What one file defines and uses.
#[derive(Default)]
struct Source {
    /// The path of the module that is being read.
    here: Vec<String>,
    /// The modules that it names, in imports, in paths and in macros.
    imports: BTreeSet<String>,
    calls: BTreeSet<String>,
    types: BTreeSet<String>,
    functions: BTreeSet<String>,
    /// The methods of its inherent `impl` blocks, each with its type.
    methods: Vec<(String, String)>,
}

impl Source {
    fn read(source: &str, here: &[String]) -> Self {
        let file = syn::parse_file(source).unwrap_or_else(|error| panic!("{here:?}: {error}"));
        let mut source = Self { here: here.to_vec(), ..Self::default() };
        source.visit_file(&file);
        source
    }

    fn note(&mut self, path: &[String]) {
        let supers = path.iter().take_while(|name| *name == "super").count();
        let outer = &self.here[..self.here.len() - supers];
        self.imports.insert(match path {
            [root, rest @ ..] if root == "crate" => module_of(rest),
            _ if supers > 0 => module_of(&[outer, &path[supers..]].concat()),
            _ => return,
        });
    }

    fn note_tree(&mut self, prefix: &[String], tree: &syn::UseTree) {
        let then = |name: &syn::Ident| [prefix, &[name.to_string()]].concat();
        match tree {
            syn::UseTree::Path(path) => self.note_tree(&then(&path.ident), &path.tree),
            syn::UseTree::Name(name) => self.note(&then(&name.ident)),
            syn::UseTree::Rename(rename) => self.note(&then(&rename.ident)),
            syn::UseTree::Glob(_) => self.note(prefix),
            syn::UseTree::Group(group) => {
                group.items.iter().for_each(|it| self.note_tree(prefix, it))
            }
        }
    }

    /// Notes the paths and the method calls in a macro's definition or its arguments.
    fn note_tokens(&mut self, tokens: TokenStream) {
        let (mut path, mut is_method) = (Vec::new(), false);
        for token in tokens.into_iter().map(Some).chain([None]) {
            match &token {
                Some(TokenTree::Ident(name)) if name == "crate" => path = vec![name.to_string()],
                Some(TokenTree::Ident(name)) => path.push(name.to_string()),
                Some(TokenTree::Punct(mark)) if mark.as_char() == ':' => {}
                _ => {
                    if path.len() > 1 {
                        self.note(&path);
                    }
                    if let Some(TokenTree::Group(group)) = &token {
                        let is_call = is_method && group.delimiter() == Delimiter::Parenthesis;
                        self.calls.extend(path.pop().filter(|_| is_call));
                        self.note_tokens(group.stream());
                    }
                    is_method = matches!(token, Some(TokenTree::Punct(it)) if it.as_char() == '.');
                    path.clear();
                }
            }
        }
    }
}

impl Visit<'_> for Source {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.note_tree(&[], &item.tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        let names: Vec<_> = path.segments.iter().map(|it| it.ident.to_string()).collect();
        self.note(&names);
        self.calls.extend(names.into_iter().skip(1).next_back());
        visit::visit_path(self, path);
    }

    fn visit_expr_method_call(&mut self, call: &syn::ExprMethodCall) {
        self.calls.insert(call.method.to_string());
        visit::visit_expr_method_call(self, call);
    }

    fn visit_item(&mut self, item: &syn::Item) {
        match item {
            syn::Item::Struct(syn::ItemStruct { ident, .. })
            | syn::Item::Enum(syn::ItemEnum { ident, .. }) => {
                _ = self.types.insert(ident.to_string())
            }
            syn::Item::Impl(syn::ItemImpl { trait_: None, self_ty, items, .. }) => {
                let type_name = match &**self_ty {
                    syn::Type::Path(it) => it.path.segments.last().unwrap().ident.to_string(),
                    _ => "dyn".to_owned(),
                };
                self.methods.extend(items.iter().filter_map(|item| match item {
                    syn::ImplItem::Fn(it) => Some((type_name.clone(), it.sig.ident.to_string())),
                    _ => None,
                }));
            }
            // An exported macro is expanded in its caller's crate, above every layer.
            syn::Item::Macro(it)
                if it.attrs.iter().any(|it| it.path().is_ident("macro_export")) =>
            {
                return;
            }
            _ => {}
        }
        visit::visit_item(self, item);
    }

    fn visit_signature(&mut self, signature: &syn::Signature) {
        self.functions.insert(signature.ident.to_string());
        visit::visit_signature(self, signature);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.note_tokens(call.tokens.clone());
        visit::visit_macro(self, call);
    }

    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        self.here.push(item.ident.to_string());
        visit::visit_item_mod(self, item);
        self.here.pop();
    }

    fn visit_visibility(&mut self, _: &syn::Visibility) {}
}

fn files_in(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| files_in(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.to_owned()],
    }
}

fn layer_of(module: &str) -> Option<usize> {
    LAYERS.iter().position(|layer| layer.split(' ').any(|it| it == module))
}

/// Each use of a higher layer, or of a module that is in no layer, by these files of `src`.
///
/// A call is known by its name alone. It goes upward if only a higher layer defines that name, in
/// an `impl` block for a type from below.
fn violations(files: &[(PathBuf, String)]) -> Vec<String> {
    let read = |(file, source): &(PathBuf, String)| {
        let here: Vec<_> = (file.with_extension("").iter().filter(|part| *part != "mod"))
            .map(|part| part.to_str().unwrap().to_owned())
            .collect();
        let layer =
            layer_of(&module_of(&here)).unwrap_or_else(|| panic!("{file:?} is in no layer"));
        (file.clone(), layer, Source::read(source, &here))
    };
    let sources: Vec<_> = files.iter().map(read).collect();
    let mut lowest_function = BTreeMap::new();
    for (_, layer, source) in &sources {
        for name in &source.functions {
            lowest_function
                .entry(name)
                .and_modify(|it: &mut usize| *it = *layer.min(it))
                .or_insert(*layer);
        }
    }
    let is_defined_in =
        |layer: usize, name| sources.iter().any(|it| it.1 == layer && it.2.types.contains(name));
    let added_from_above: BTreeSet<_> = (sources.iter())
        .flat_map(|(_, layer, source)| source.methods.iter().map(move |method| (*layer, method)))
        .filter(|(layer, (type_name, name))| {
            !is_defined_in(*layer, type_name) && !ALSO_IN_STD.contains(&name.as_str())
        })
        .map(|(_, (_, name))| name)
        .collect();
    let mut found = Vec::new();
    for (file, layer, source) in &sources {
        if BUILDER_OF_DESCRIPTORS.iter().any(|it| file.starts_with(it)) {
            continue;
        }
        let imports = source.imports.iter().filter(|it| layer_of(it).is_none_or(|it| it > *layer));
        let calls = source.calls.iter().filter(|it| added_from_above.contains(it));
        let calls = calls.filter(|it| lowest_function[it] > *layer);
        found.extend(imports.chain(calls).map(|name| format!("{} uses {name}", file.display())));
    }
    found
}

#[test]
fn no_module_uses_a_higher_one() {
    // The first two only declare modules, the third holds the docs, and the fourth is generated.
    let skipped = ["lib.rs", "message/mod.rs", "manual", "well_known/generated"];
    let files = files_in(Path::new("src")).into_iter().filter_map(|path| {
        let file = path.strip_prefix("src").unwrap().to_owned();
        let is_read = file.extension().is_some_and(|it| it == "rs")
            && !skipped.iter().any(|it| file.starts_with(it));
        is_read.then(|| (file, fs::read_to_string(path).unwrap()))
    });
    assert_eq!(violations(&files.collect::<Vec<_>>()), [""; 0]);
}

#[test]
fn every_form_of_use_is_found() {
    let above = "impl Low { fn high(&self) {} }";
    for (source, expected) in [
        ("use crate::{wire::X, json::{Y, Z}};", "json"),
        ("use super::super::text::*;", "text"),
        ("fn f() -> crate::Result<crate::message::dynamic::W> {}", "message::dynamic"),
        ("use crate::prelude::*;", "prelude"),
        ("fn f() { assert!(crate::json::g(), \"crate::text\"); }", "json"),
        ("macro_rules! m { () => { $crate::text::g() }; }", "text"),
        ("fn f(low: Low) { low.high() }", "high"),
        ("fn f(low: Low) { assert!(low.high()) }", "high"),
        ("fn f() { g(Low::high) }", "high"),
    ] {
        let files = [
            ("descriptor/low.rs", format!("struct Low; {source}")),
            ("json/high.rs", above.into()),
        ];
        let found = violations(&files.map(|(file, source)| (file.into(), source)));
        assert_eq!(found, [format!("descriptor/low.rs uses {expected}")]);
    }
}

#[test]
fn each_link_between_pages_of_the_manual_has_a_target_in_rustdoc() {
    let links = fs::read_to_string("src/manual/links.md").unwrap();
    for path in files_in(Path::new("docs")).iter().filter(|it| !it.ends_with("architecture.md")) {
        let page = fs::read_to_string(path).unwrap();
        let mut inline = page.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        assert_eq!(inline.find(|target| target.contains(".md")), None, "{path:?}");
        let labels =
            page.lines().filter(|it| it.starts_with('[')).filter_map(|it| it.split_once("]: "));
        labels.for_each(|(label, _)| assert!(links.contains(&format!("{label}]: ")), "{label}"));
    }
}
