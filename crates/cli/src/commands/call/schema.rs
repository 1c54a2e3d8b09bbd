//! The schema of a call. With reflection it grows, since an `Any` may hold a type from any file.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use protomirror::descriptor::{Descriptor, MethodDescriptor};
use protomirror::reflect::MessageRef;
use protomirror::util::Flow;
use protomirror::well_known::any;
use protomirror_grpc::rpc;

use crate::failure::{Failure, Outcome, lock};
use crate::io::server::{Reflection, Server};
use crate::schema::{Schema, SourceArgs, Wanted, position_of};

/// The schema so far, which the thread that sends requests shares with the one that prints replies.
pub struct CallSchema(Mutex<State>);

struct State {
    schema: Arc<Schema>,
    reflection: Option<Reflection>,
    /// The names that the server has been asked for.
    asked: HashSet<String>,
}

impl CallSchema {
    /// Loads the schema from `source` or from the server, and finds the method that `name` means.
    pub fn open(
        source: &SourceArgs,
        hex: &[String],
        server: &Server,
        name: &str,
    ) -> Outcome<(Self, MethodDescriptor)> {
        let name = name.trim_start_matches(['/', '.']);
        let (service, method) = name.rsplit_once(['/', '.']).ok_or_else(|| {
            Failure::usage(format_args!("expected package.Service/Method, found {name:?}"))
        })?;
        let (schema, reflection, method) = match source.has_files() {
            true => {
                let schema = source.load(Wanted::Named(service), false)?;
                let services = schema.pool.all_services().map(|it| (it.get_full_name(), it));
                let method =
                    find_method(source.find("service", service, services)?.get_methods(), method)?;
                (schema, None, method)
            }
            false => {
                let mut reflection =
                    source.remote.reflection()?.unwrap_or_else(|| Reflection::new(server));
                let method = find_method(&ask_for_methods(&mut reflection, service)?, method)?;
                let types = [method.get_input_type(), method.get_output_type()];
                reflection.load_extensions(types.map(Descriptor::clone).into())?;
                (Schema::new(reflection.pool().clone()), Some(reflection), method)
            }
        };
        let schema = schema.with_hex(hex, method.get_output_type())?;
        let state = State { schema: Arc::new(schema), reflection, asked: HashSet::new() };
        Ok((Self(Mutex::new(state)), method))
    }

    pub fn current(&self) -> Arc<Schema> {
        lock(&self.0).schema.clone()
    }

    /// Asks the server for a type, at most once, and says whether the schema has it now.
    pub fn learn(&self, name: &str) -> Outcome<bool> {
        let State { schema, reflection, asked } = &mut *lock(&self.0);
        if let Some(reflection) = reflection
            && asked.insert(name.to_owned())
            && reflection.load_symbol(name)?
        {
            let found = reflection.pool().find_message_type_by_name(name).cloned();
            reflection.load_extensions(found.into_iter().collect())?;
            let hex_fields = schema.hex_fields.clone();
            *schema = Arc::new(Schema { hex_fields, ..Schema::new(reflection.pool().clone()) });
        }
        Ok(schema.types.find(name).is_some())
    }

    /// Asks the server for the unknown type of each `Any` in `message`, and gives the grown schema.
    pub fn for_message(&self, message: MessageRef<'_>) -> Outcome<Arc<Schema>> {
        loop {
            let (schema, mut unknown) = (self.current(), HashSet::new());
            let mut note = |it: MessageRef<'_>| {
                let name = any::type_name(&it).filter(|name| schema.types.find(name).is_none());
                unknown.extend(name.map(str::to_owned));
            };
            note(message);
            // If an `Any` is malformed, the printer will say so.
            _ = schema.walker().walk(message, |visit| {
                visit.value().as_message().map(&mut note);
                Flow::Continue
            });
            let learnt: Outcome<Vec<_>> = unknown.iter().map(|name| self.learn(name)).collect();
            if !learnt?.contains(&true) {
                return Ok(schema);
            }
        }
    }

    /// Finds the type of a status's detail. The standard ones need no schema. A failure to learn
    /// another must not hide the status.
    pub fn find_detail_type(&self, name: &str) -> Option<Descriptor> {
        let standard = rpc::error_details_proto::get_descriptor().all_message_types();
        let standard = standard.iter().find(|it| it.get_full_name() == name);
        if standard.is_none() && self.current().types.find(name).is_none() {
            _ = self.learn(name);
        }
        self.current().types.find(name).or(standard).cloned()
    }
}

fn ask_for_methods(reflection: &mut Reflection, service: &str) -> Outcome<Vec<MethodDescriptor>> {
    let ask = |reflection: &mut Reflection, name: &str| {
        reflection.load_symbol(name)?;
        Ok(reflection.pool().find_service_by_name(name).map(|it| it.get_methods().to_vec()))
    };
    if let Some(methods) = ask(reflection, service)? {
        return Ok(methods);
    }
    let services = reflection.services()?;
    let name = &services[choose("service", service, services.iter().map(String::as_str))?];
    ask(reflection, name)?.ok_or_else(|| {
        Failure::data(format_args!(
            "the server lists {name:?}, but has no schema for it\nGive one with --proto or --descriptor-set."
        ))
    })
}

fn find_method(methods: &[MethodDescriptor], name: &str) -> Outcome<MethodDescriptor> {
    Ok(methods[choose("method", name, methods.iter().map(MethodDescriptor::get_name))?].clone())
}

fn choose<'n>(kind: &str, name: &str, names: impl Iterator<Item = &'n str>) -> Outcome<usize> {
    let names: Vec<_> = names.collect();
    position_of(kind, name, &names).map_err(|problem| {
        Failure::usage(format_args!("{problem}\nThe {kind}s are: {}", names.join(", ")))
    })
}
