//! Asks a server for the parts of its schema that a command needs.

use std::collections::HashSet;

use protomirror::descriptor::{Descriptor, DescriptorPool, FileDescriptor};
use protomirror::reflect::ExtensionRegistry;
use protomirror_grpc::reflection::ReflectionClient;
use protomirror_grpc::{Code, Status};

use super::Server;
use crate::failure::{Failure, Outcome};

/// A blocking client of a server's reflection service, which collects the files that it is sent.
pub struct Reflection {
    server: Server,
    client: ReflectionClient,
    /// The types whose extensions have been asked for.
    extended: HashSet<Descriptor>,
}

impl Reflection {
    pub fn new(server: &Server) -> Self {
        let client = ReflectionClient::new(server.channel.clone());
        let client = client.metadata(server.metadata.clone()).timeout(server.patience);
        Self { server: server.clone(), client, extended: HashSet::new() }
    }

    pub fn pool(&self) -> &DescriptorPool {
        self.client.pool()
    }

    pub fn services(&mut self) -> Outcome<Vec<String>> {
        self.server.wait(self.client.list_services()).map_err(|status| self.failure(&status))
    }

    pub fn load_all(&mut self) -> Outcome<()> {
        self.server.wait(self.client.load_all()).map(drop).map_err(|status| self.failure(&status))
    }

    pub fn load_file(&mut self, name: &str) -> Outcome<FileDescriptor> {
        let file = self.server.wait(self.client.load_file(name)).map(Option::<&_>::cloned);
        file.map_err(|status| self.failure(&status))?
            .ok_or_else(|| Failure::at(&self.server.url, format_args!("no file is named {name:?}")))
    }

    /// Loads the file that declares `full_name`, and says whether the server has one.
    pub fn load_symbol(&mut self, full_name: &str) -> Outcome<bool> {
        self.server.wait(self.client.load_symbol(full_name)).map_err(|status| self.failure(&status))
    }

    /// Loads the extensions of these types, and of all that they may hold.
    pub fn load_extensions(&mut self, mut pending: Vec<Descriptor>) -> Outcome<()> {
        let held_by =
            |field: &protomirror::descriptor::FieldDescriptor| field.get_message_type().cloned();
        while !pending.is_empty() {
            let mut new = Vec::new();
            while let Some(next) = pending.pop() {
                if self.extended.insert(next.clone()) {
                    pending.extend(next.get_fields().iter().filter_map(held_by));
                    new.extend(Some(next).filter(Descriptor::is_extendable));
                }
            }
            self.server
                .wait(self.client.load_extensions(&new))
                .map_err(|status| self.failure(&status))?;
            let known = ExtensionRegistry::from(self.pool());
            let of_type =
                |it: &Descriptor| known.get_all_extensions_by_extended_type(it.get_full_name());
            pending.extend(new.iter().flat_map(of_type).filter_map(held_by));
        }
        Ok(())
    }

    fn failure(&self, status: &Status) -> Failure {
        let problem = match status.code() {
            Code::Unimplemented => {
                format!("{}\nGive its schema with --proto or --descriptor-set.", status.message())
            }
            Code::Unauthenticated | Code::PermissionDenied => format!(
                "reflection failed: {}\nSend credentials with -H, or give the schema with --proto \
                 or --descriptor-set.",
                self.server.explain(status)
            ),
            _ => format!("reflection failed: {}", self.server.explain(status)),
        };
        Failure::at(&self.server.url, problem)
    }
}
