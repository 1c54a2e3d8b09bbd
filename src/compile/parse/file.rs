//! Parses the statements at the top level of a file, and services.

use super::field::Types;
use super::lexer::Kind;
use super::parser::{Failed, LocationId, Parsed, Parser, next_index};
use crate::descriptor::proto::{
    Edition, FileDescriptorProto, MethodDescriptorProto, ServiceDescriptorProto,
};
use crate::descriptor::source::tag;

impl Parser<'_> {
    pub(super) fn file(&mut self, file: &mut FileDescriptorProto) -> Parsed {
        self.located(&[], |parser, _| {
            if parser.at("syntax") || parser.at("edition") {
                parser.located(&[tag::file::SYNTAX], |parser, id| parser.syntax(file, id))?;
            }
            while parser.token.kind != Kind::End {
                if parser.top_level_statement(file).is_err() {
                    parser.skip_statement();
                    parser.eat("}");
                }
            }
            Ok(())
        })
    }

    fn syntax(&mut self, file: &mut FileDescriptorProto, id: LocationId) -> Parsed {
        let keyword = self.identifier("\"syntax\"")?;
        self.expect("=")?;
        let start = self.token.start;
        let name = self.string("a string")?;
        self.edition = match (keyword, name.as_str()) {
            ("syntax", "proto2") => Edition::EDITION_PROTO2,
            ("syntax", "proto3") => Edition::EDITION_PROTO3,
            ("edition", "2023") => Edition::EDITION_2023,
            ("edition", "2024") => Edition::EDITION_2024,
            ("edition", "2026") => Edition::EDITION_2026,
            _ => {
                let known =
                    if keyword == "syntax" { "proto2 and proto3" } else { "2023, 2024 and 2026" };
                self.lexer.error(start, format!("Unknown {keyword} {name:?}; {known} are known."));
                return Err(Failed);
            }
        };
        if self.is_since(Edition::EDITION_2023) {
            file.set_syntax("editions".into());
            file.set_edition(self.edition);
        } else if self.edition == Edition::EDITION_PROTO3 {
            file.set_syntax(name);
        }
        self.end_declaration(";", id)
    }

    fn top_level_statement(&mut self, file: &mut FileDescriptorProto) -> Parsed {
        if self.eat_closer(";") {
            return Ok(());
        }
        let mut types = Types { messages: &mut file.message_type, list: tag::file::MESSAGE };
        let visibility = self.visibility()?;
        match self.word() {
            "message" => self.message(&mut types, visibility),
            "enum" => self.enum_type(&mut file.enum_type, tag::file::ENUM, visibility),
            "extend" => self.extend(&mut file.extension, tag::file::EXTENSION, &mut types),
            "service" => self.service(&mut file.service),
            "import" => self.import(file),
            "package" => self.package(file),
            "option" => self.option_statement(tag::file::OPTIONS),
            "syntax" | "edition" => self.fail("The syntax or edition must come first in the file."),
            _ => self.expected("a top-level statement, such as a message"),
        }
    }

    fn package(&mut self, file: &mut FileDescriptorProto) -> Parsed {
        if file.has_package() {
            self.error("The file has a package already.");
        }
        self.located(&[tag::file::PACKAGE], |parser, id| {
            parser.advance();
            file.set_package(parser.dotted_name("a package name")?);
            parser.end_declaration(";", id)
        })
    }

    fn import(&mut self, file: &mut FileDescriptorProto) -> Parsed {
        let start = self.advance().start;
        let (list, names) = if self.at("option") {
            if !self.is_since(Edition::EDITION_2024) {
                self.error("\"import option\" needs edition 2024.");
            }
            (tag::file::OPTION_DEPENDENCY, &mut file.option_dependency)
        } else {
            if !file.option_dependency.is_empty() {
                self.error("Other imports must come before \"import option\".");
            }
            (tag::file::DEPENDENCY, &mut file.dependency)
        };
        let index = next_index(names);
        self.located_from(start, &[list, index], |parser, id| {
            let marked = match parser.word() {
                "public" => Some((tag::file::PUBLIC_DEPENDENCY, &mut file.public_dependency)),
                "weak" => Some((tag::file::WEAK_DEPENDENCY, &mut file.weak_dependency)),
                _ => None,
            };
            if let Some((list, indices)) = marked {
                let keyword = parser.advance();
                let steps = [list, next_index(indices)];
                parser.in_scope(|parser| parser.locate(&steps, keyword.start, keyword.end));
                indices.push(index);
            } else {
                parser.eat("option");
            }
            names.push(parser.string("the name of a file, in quotes")?);
            parser.end_declaration(";", id)
        })
    }

    /// Parses the name in a declaration, and records its location. `what` describes it in an error.
    pub(super) fn name(&mut self, what: &str) -> Parsed<Option<String>> {
        self.located(&[tag::NAME], |parser, _| Ok(Some(parser.identifier(what)?.to_owned())))
    }

    fn service(&mut self, services: &mut Vec<ServiceDescriptorProto>) -> Parsed {
        self.located(&[tag::file::SERVICE, next_index(services)], |parser, id| {
            parser.advance();
            let name = parser.name("a service name")?;
            let mut service = ServiceDescriptorProto { name, ..Default::default() };
            parser.block(id, |parser| match parser.word() {
                _ if parser.eat_closer(";") => Ok(()),
                "option" => parser.option_statement(tag::service::OPTIONS),
                _ => parser.method(&mut service.method),
            })?;
            services.push(service);
            Ok(())
        })
    }

    fn method(&mut self, methods: &mut Vec<MethodDescriptorProto>) -> Parsed {
        use tag::method::{CLIENT_STREAMING, INPUT, OPTIONS, OUTPUT, SERVER_STREAMING};
        self.located(&[tag::service::METHOD, next_index(methods)], |parser, id| {
            parser.expect("rpc")?;
            let name = parser.name("a method name")?;
            let mut method = MethodDescriptorProto { name, ..Default::default() };
            (method.client_streaming, method.input_type) =
                parser.payload(CLIENT_STREAMING, INPUT)?;
            parser.expect("returns")?;
            (method.server_streaming, method.output_type) =
                parser.payload(SERVER_STREAMING, OUTPUT)?;
            if parser.at("{") {
                method.options.mut_or_insert_default();
                parser.block(id, |parser| match parser.eat_closer(";") {
                    true => Ok(()),
                    false => parser.option_statement(OPTIONS),
                })?;
            } else {
                parser.end_declaration(";", id)?;
            }
            methods.push(method);
            Ok(())
        })
    }

    /// Parses a method's `(Type)` or `(stream Type)`.
    fn payload(
        &mut self,
        stream_tag: i32,
        type_tag: i32,
    ) -> Parsed<(Option<bool>, Option<String>)> {
        self.expect("(")?;
        let is_stream = self.eat("stream");
        if is_stream {
            self.locate(&[stream_tag], self.previous.start, self.previous.end);
        }
        let name = self.located(&[type_tag], |parser, _| parser.message_name())?;
        self.expect(")")?;
        Ok((is_stream.then_some(true), Some(name)))
    }
}
