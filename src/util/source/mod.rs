//! Prints descriptors as .proto source.

mod elements;
mod members;
mod options;

use std::cell::OnceCell;
use std::fmt::Display;

use crate::descriptor::proto::FeatureSet;
use crate::descriptor::source_rules::stripped_features;
use crate::descriptor::{FileDescriptor, GenericDescriptor, Syntax, get_edition_string};
use crate::hash::{HashMap, HashSet};
use crate::reflect::MessageOrBuilder;
use crate::{Error, Result};

/// The source of a file, with its options, and its comments if it has source info.
///
/// If the file was compiled from source, this compiles to the same descriptor again. For that it
/// gets back the features that protoc strips, such as `enforce_naming_style`. It fails on what
/// source cannot say, such as an option that no import declares.
///
/// ```
/// use protomirror::prelude::*;
/// use protomirror::{util, well_known::Duration};
///
/// let source = util::print_source(Duration::get_descriptor().get_file())?;
/// assert!(source.ends_with("message Duration {\n  int64 seconds = 1;\n  int32 nanos = 2;\n}\n"));
/// # Ok::<(), protomirror::Error>(())
/// ```
pub fn print_source(file: &FileDescriptor) -> Result<String> {
    let mut printer = Printer::new(file, Purpose::Compiling);
    printer.stripped = stripped_features(file);
    printer.file();
    printer.problem.map_or(Ok(printer.text), Err)
}

/// The declaration of one element, for people to read. The element and the types that it uses have
/// their full names, and anything that source cannot express is left out.
pub fn print_declaration(element: GenericDescriptor<'_>) -> String {
    let mut printer = Printer::new(element.get_file(), Purpose::Reading);
    match element {
        GenericDescriptor::File(_) => printer.file(),
        GenericDescriptor::Message(message) => printer.message(message),
        GenericDescriptor::Field(field) if field.is_extension() => printer.extend(&[field]),
        GenericDescriptor::Field(field) => printer.field(field),
        GenericDescriptor::Oneof(oneof) => printer.oneof(oneof),
        GenericDescriptor::Enum(enum_type) => printer.enumeration(enum_type),
        GenericDescriptor::EnumValue(value) => printer.enum_value(value),
        GenericDescriptor::Service(service) => printer.service(service),
        GenericDescriptor::Method(method) => printer.method(method),
    }
    printer.text
}

/// Whether the text must compile to the same descriptor, or is only for people to read.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    Compiling,
    Reading,
}

/// Prints the elements of one file into `text`.
struct Printer<'f> {
    file: &'f FileDescriptor,
    purpose: Purpose,
    text: String,
    depth: usize,
    /// The first thing that source cannot express, which [`print_source`] fails on.
    problem: Option<Error>,
    /// The names that could shadow the first part of an option's full name. They are found on first
    /// use.
    inner_names: OnceCell<HashSet<String>>,
    /// The features that the descriptor lacks, and without which the source would not compile.
    stripped: HashMap<GenericDescriptor<'f>, FeatureSet>,
}

impl<'f> Printer<'f> {
    fn new(file: &'f FileDescriptor, purpose: Purpose) -> Self {
        let (text, depth, problem, inner_names, stripped) = Default::default();
        Self { file, purpose, text, depth, problem, inner_names, stripped }
    }

    fn file(&mut self) {
        let (file, proto) = (self.file, self.file.to_proto());
        match file.get_syntax() {
            Syntax::Proto2 => self.line("syntax = \"proto2\";"),
            Syntax::Proto3 => self.line("syntax = \"proto3\";"),
            _ => {
                self.line(format_args!("edition = \"{}\";", get_edition_string(file.get_edition())))
            }
        }
        self.gap();
        if !file.get_package().is_empty() {
            self.line(format_args!("package {};\n", file.get_package()));
        }
        for (name, index) in proto.dependency.iter().zip(0..) {
            let kind = match () {
                () if proto.public_dependency.contains(&index) => "public ",
                () if proto.weak_dependency.contains(&index) => "weak ",
                () => "",
            };
            self.line(format_args!("import {kind}{};", options::quoted(name.as_bytes())));
        }
        for name in &proto.option_dependency {
            self.line(format_args!("import option {};", options::quoted(name.as_bytes())));
        }
        self.gap();
        self.option_statements(file.into(), file.get_options());
        self.members(&[], file.get_extensions(), file.get_message_types());
        file.get_enum_types().iter().for_each(|it| self.enumeration(it));
        file.get_services().iter().for_each(|it| self.service(it));
        self.text.truncate(self.text.trim_end().len() + 1);
    }

    /// Records that source cannot express `element`. Printing goes on.
    fn refuse(&mut self, element: &str, problem: impl Display) {
        self.problem
            .get_or_insert_with(|| Error::unsupported(problem.to_string()).for_field(element));
    }

    fn line(&mut self, line: impl Display) {
        self.text.extend(std::iter::repeat_n("  ", self.depth));
        self.text += &line.to_string();
        self.text.push('\n');
    }

    /// Leaves a blank line between the declarations at the top of a file.
    fn gap(&mut self) {
        if self.depth == 0 && !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    fn comments(&mut self, element: GenericDescriptor<'_>) {
        let Some(location) = element.get_source_location() else { return };
        let comments = [location.leading_comments(), location.trailing_comments()];
        for line in comments.into_iter().flatten().flat_map(|it| it.trim_end().lines()) {
            // Some parsers end a comment at a carriage return, and protoc refuses a zero byte.
            self.line(format_args!("//{}", line.trim_end().replace(['\r', '\0'], " ")));
        }
    }

    fn braces(&mut self, head: impl Display, body: impl FnOnce(&mut Self)) {
        self.line(format_args!("{head} {{"));
        self.depth += 1;
        body(self);
        self.depth -= 1;
        self.line("}");
    }

    /// Prints a declaration with braces: its comments, its head, its options and then `body`.
    fn block(
        &mut self,
        keyword: &str,
        element: GenericDescriptor<'_>,
        options: impl MessageOrBuilder,
        body: impl FnOnce(&mut Self),
    ) {
        self.gap();
        self.comments(element);
        let is_subject = self.purpose == Purpose::Reading && self.depth == 0;
        let name = if is_subject { element.get_full_name() } else { element.get_name() };
        self.braces(format_args!("{keyword} {name}"), |this| {
            this.option_statements(element, options);
            body(this);
        });
    }

    /// A reference to a type. In source to compile it has a leading dot, so that it cannot be taken
    /// for a keyword or for a type in an inner scope.
    fn reference(&self, full_name: &str) -> String {
        format!("{}{full_name}", if self.purpose == Purpose::Compiling { "." } else { "" })
    }
}
