//! Finds a record's type in a schema registry, by the record's header.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use protomirror::Result;
use protomirror::descriptor::Descriptor;
use protomirror_registry::{Client, Header};

use crate::args::InputConfig;
use crate::failure::{Failure, Outcome, lock, refusal};
use crate::schema::{Schema, Subject, position_of};

/// A registry's client, and the types that it has given so far.
pub struct Registry {
    client: Client,
    subjects: Mutex<HashMap<Descriptor, Arc<Subject>>>,
}

impl Registry {
    pub fn new(url: &str, config: &InputConfig) -> Outcome<Self> {
        let network = &config.schema.source.remote.network;
        let mut builder = Client::builder(url).timeout(network.connect_timeout);
        for header in &network.headers {
            builder = builder.header(&header.name, &header.value);
        }
        let tls = network.tls(url.starts_with("https://"))?.unwrap_or_default();
        if let Some(pem) = tls.authorities {
            builder = builder.ca_certificates(pem);
        }
        if let Some((chain, key)) = tls.identity {
            builder = builder.identity(chain, key);
        }
        Ok(Self { client: builder.build().map_err(Failure::usage)?, subjects: Mutex::default() })
    }

    /// The type of a record. With `--type`, any other is an error.
    pub fn subject(
        &self,
        header: &[u8],
        message: &[u8],
        config: &InputConfig,
    ) -> Result<Arc<Subject>> {
        let header = Header::parse(header)?.0;
        let schema = self.client.schema(header.schema_id)?;
        let (root, mut subjects) = (schema.find_type(&header, message)?, lock(&self.subjects));
        if let Some(known) = subjects.get(root) {
            return Ok(known.clone());
        }
        if let Some(name) = &config.schema.type_name
            && position_of("type", name, &[root.get_full_name()]).is_err()
        {
            return Err(refusal(format!("the record is a {}, not a {name}", root.get_full_name())));
        }
        let schema = Schema::new(schema.pool().clone()).with_hex(&config.read.hex, root);
        let subject = Subject { schema: schema.map_err(refusal)?, root: root.clone() };
        Ok(subjects.entry(root.clone()).or_insert(subject.into()).clone())
    }
}
