//! The types of records whose headers name them in a schema registry.

use std::collections::HashMap;
use std::sync::{PoisonError, RwLock};

use protomirror::descriptor::Descriptor;
use protomirror::{Error, ErrorKind, Result};
use protomirror_registry::{Client, Header};

use crate::failure::{Failure, Outcome};
use crate::io::network::NetworkArgs;
use crate::schema::{Schema, Subject, position_of};

pub struct Registry {
    client: Client,
    /// The only type that the records may have.
    type_name: Option<&'static str>,
    hex: &'static [String],
    subjects: RwLock<HashMap<Descriptor, &'static Subject>>,
}

impl Registry {
    pub fn new(
        url: &str,
        network: &NetworkArgs,
        type_name: Option<&'static str>,
        hex: &'static [String],
    ) -> Outcome<Self> {
        let mut builder = Client::builder(url).timeout(network.connect_timeout);
        builder =
            network.headers.iter().fold(builder, |builder, it| builder.header(&it.name, &it.value));
        if let Some(tls) = network.tls(url.starts_with("https://"))? {
            builder = tls
                .authorities
                .into_iter()
                .fold(builder, |builder, pem| builder.ca_certificates(pem));
            builder = tls
                .identity
                .into_iter()
                .fold(builder, |builder, (chain, key)| builder.identity(chain, key));
        }
        Ok(Self {
            client: builder.build().map_err(Failure::usage)?,
            type_name,
            hex,
            subjects: RwLock::default(),
        })
    }

    pub fn subject(&self, header: &[u8], message: &[u8]) -> Result<&'static Subject> {
        let header = Header::parse(header)?.0;
        let schema = self.client.schema(header.schema_id)?;
        let root = schema.find_type(&header, message)?;
        if let Some(known) = self.subjects.read().unwrap_or_else(PoisonError::into_inner).get(root)
        {
            return Ok(known);
        }
        if let Some(name) = self.type_name
            && position_of("type", name, &[root.get_full_name()]).is_err()
        {
            let problem = format!("the record is a {}, not a {name}", root.get_full_name());
            return Err(Error::new(ErrorKind::IllegalArgument, problem));
        }
        let schema = Schema::new(schema.pool().clone())
            .with_hex(self.hex, root)
            .map_err(Failure::into_error)?;
        let mut subjects = self.subjects.write().unwrap_or_else(PoisonError::into_inner);
        Ok(subjects
            .entry(root.clone())
            .or_insert_with(|| crate::forever(Subject { schema, root: root.clone() })))
    }
}
