//! The flags for Confluent's schema registry, and its client.

#[cfg(feature = "registry")]
use protomirror_registry::Client;

#[cfg(feature = "registry")]
use super::{RemoteArgs, Schema};
#[cfg(feature = "registry")]
use crate::failure::{Failure, Outcome};

#[derive(clap::Args)]
#[command(next_help_heading = "Schema")]
pub struct RegistryArgs {
    /// Confluent's schema registry, or several of its nodes with commas between
    #[cfg_attr(not(feature = "registry"), arg(skip))]
    #[cfg_attr(feature = "registry", arg(id = "registry", long = "registry", value_name = "URL"))]
    pub url: Option<String>,
    /// The registry's context, such as .eu
    #[cfg(feature = "registry")]
    #[arg(long, value_name = "NAME", requires = "registry")]
    context: Option<String>,
}

#[cfg(feature = "registry")]
impl RegistryArgs {
    /// The client, if there is a registry. `counts_entries` is what `--indexes` says.
    pub fn client(
        &self,
        remote: &RemoteArgs,
        counts_entries: Option<bool>,
    ) -> Outcome<Option<Client>> {
        let (Some(url), network) = (&self.url, &remote.network) else { return Ok(None) };
        #[cfg(feature = "grpc")]
        if (network.insecure || network.authority.is_some()) && !remote.is_given() {
            return Err(Failure::usage("--insecure and --authority are only for a gRPC server"));
        }
        let mut builder = Client::builder(url).timeout(network.connect_timeout);
        builder = builder.context(self.context.as_deref().unwrap_or_default());
        for header in &network.headers {
            builder = builder.header(&header.name, &header.value);
        }
        if let Some(counts) = counts_entries {
            builder = builder.counting_map_entries(counts);
        }
        let tls = network.tls(url.contains("https://"))?.unwrap_or_default();
        if let Some(pem) = tls.authorities {
            builder = builder.ca_certificates(pem);
        }
        if let Some((chain, key)) = tls.identity {
            builder = builder.identity(chain, key);
        }
        builder.build().map(Some).map_err(Failure::usage)
    }
}

#[cfg(feature = "registry")]
impl From<&protomirror_registry::Schema> for Schema {
    fn from(schema: &protomirror_registry::Schema) -> Self {
        Self { name: format!("schema {}", schema.id()), ..Self::new(schema.pool().clone()) }
    }
}
