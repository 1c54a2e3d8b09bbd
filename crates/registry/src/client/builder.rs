//! The settings of a client.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;
use protomirror::{Error, ErrorKind, Result};
use ureq::Agent;
use ureq::http::{HeaderMap, HeaderName, HeaderValue, Uri};
use ureq::tls::{Certificate, ClientCert, PemItem, PrivateKey, RootCerts, TlsConfig, parse_pem};

use super::cache::Cache;
use super::http::{Http, Node};
use super::{Client, Inner};
use crate::indexes::Counting;

/// The settings of a [`Client`].
#[must_use]
pub struct ClientBuilder {
    /// Each URL, and the `Authorization` for the user and password that it had.
    urls: Vec<(String, Option<String>)>,
    context: String,
    counting: Option<Counting>,
    headers: Vec<(String, String)>,
    /// What must not be repeated from the registry's errors.
    secrets: Vec<String>,
    authorities: Option<Vec<u8>>,
    identity: Option<(Vec<u8>, Vec<u8>)>,
    timeout: Duration,
    retries: u32,
}

impl ClientBuilder {
    /// A user and a password in a URL are taken out of it, for basic authentication at that URL.
    pub(super) fn new(list: &str) -> Self {
        let (mut urls, mut secrets) = (Vec::new(), Vec::new());
        for url in split_urls(list) {
            // People paste secrets with slashes in them, so the last `@` counts wherever it is.
            let parts = url
                .split_once("://")
                .and_then(|(scheme, rest)| Some((scheme, rest.rsplit_once('@')?)));
            let Some((scheme, (login, place))) = parts else {
                urls.push((url.to_owned(), None));
                continue;
            };
            let (user, password) = login.split_once(':').unwrap_or((login, ""));
            let [user, password] =
                [user, password].map(|it| percent_decode_str(it).decode_utf8_lossy());
            let token = BASE64_STANDARD.encode(format!("{user}:{password}"));
            urls.push((format!("{scheme}://{place}"), Some(format!("Basic {token}"))));
            secrets.extend([password.into_owned(), token]);
        }
        let (context, counting, headers, authorities, identity) = Default::default();
        let (timeout, retries) = (Duration::from_secs(10), 3);
        Self { urls, context, counting, headers, secrets, authorities, identity, timeout, retries }
    }

    /// Works in a context of the registry, such as `.eu`. Ids are looked up there, and so are the
    /// subjects that name no context of their own, as `:.us:orders` does.
    pub fn context(self, name: &str) -> Self {
        let name = name.trim_matches(':').trim_start_matches('.');
        Self { context: if name.is_empty() { String::new() } else { format!(":.{name}:") }, ..self }
    }

    /// Says whether the producers count the entry types of maps in a header's indexes: Go's serializer
    /// does, and Java's does not. Without it, a record that fits the types of both readings is an error.
    pub fn counting_map_entries(self, counts: bool) -> Self {
        let counting = if counts { Counting::WithMapEntries } else { Counting::WithoutMapEntries };
        Self { counting: Some(counting), ..self }
    }

    /// Sends a user and a password, or Confluent Cloud's API key and secret.
    pub fn basic_auth(mut self, user: &str, password: &str) -> Self {
        self.secrets.push(password.to_owned());
        let login = BASE64_STANDARD.encode(format!("{user}:{password}"));
        self.header("authorization", &format!("Basic {login}"))
    }

    /// Sends a token.
    pub fn bearer_auth(self, token: &str) -> Self {
        self.header("authorization", &format!("Bearer {token}"))
    }

    /// Sends a header, such as `target-sr-cluster`, in the place of any earlier one of its name.
    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.secrets.push(value.split_once(' ').map_or(value, |(_, token)| token).to_owned());
        self.headers.push((name.to_owned(), value.to_owned()));
        self
    }

    /// Trusts the certificates in this PEM, and not the system's.
    pub fn ca_certificates(self, pem: impl Into<Vec<u8>>) -> Self {
        Self { authorities: Some(pem.into()), ..self }
    }

    /// Shows the registry a certificate of our own. Both are PEM.
    pub fn identity(self, certificates: impl Into<Vec<u8>>, key: impl Into<Vec<u8>>) -> Self {
        Self { identity: Some((certificates.into(), key.into())), ..self }
    }

    /// How long one request may take: 10 seconds by default.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// How often a request is repeated after a lost connection or the status 408, 429 or 5xx:
    /// 3 times by default.
    pub fn retries(self, retries: u32) -> Self {
        Self { retries, ..self }
    }

    /// It fails on a URL, a header or a PEM that is malformed. It makes no request.
    pub fn build(self) -> Result<Client> {
        let nodes: Vec<_> = self.urls.iter().map(|it| self.node(it)).collect::<Result<_>>()?;
        let tls = match nodes.iter().any(|it| it.url.to_ascii_lowercase().starts_with("https:")) {
            true => self.tls()?,
            false if self.authorities.is_none() && self.identity.is_none() => TlsConfig::default(),
            false => return Err(invalid("certificates need a URL with https://")),
        };
        let agent: Agent = Agent::config_builder()
            .tls_config(tls)
            .timeout_global(Some(self.timeout))
            .http_status_as_error(false)
            // A redirect could take our headers to another host.
            .max_redirects(0)
            .user_agent(concat!("protomirror/", env!("CARGO_PKG_VERSION")))
            .build()
            .into();
        let Self { context, counting, secrets, retries, .. } = self;
        let http = Http { nodes, current: 0.into(), agent, secrets, retries };
        let (schemas, headers) = (Cache::new(), Cache::new());
        Ok(Client(Arc::new(Inner { http, context, counting, schemas, headers })))
    }

    fn node(&self, (url, login): &(String, Option<String>)) -> Result<Node> {
        let uri = url.parse::<Uri>().ok().filter(|it| it.query().is_none());
        if !matches!(uri.as_ref().and_then(Uri::scheme_str), Some("http" | "https")) {
            return Err(invalid("expected the registry's URL, such as http://localhost:8081"));
        }
        let mut headers = HeaderMap::new();
        let given = self.headers.iter().map(|(name, value)| (&**name, value));
        for (name, value) in login.iter().map(|it| ("authorization", it)).chain(given) {
            let name =
                HeaderName::try_from(name).map_err(|_| invalid("a header's name is malformed"))?;
            let mut value = HeaderValue::try_from(value)
                .map_err(|_| invalid(&format!("the header {name} has a control character")))?;
            value.set_sensitive(true);
            headers.insert(name, value);
        }
        Ok(Node { url: url.clone(), headers })
    }

    fn tls(&self) -> Result<TlsConfig> {
        let roots = match &self.authorities {
            Some(pem) => certificates(pem)?,
            None => {
                let system = rustls_native_certs::load_native_certs().certs;
                system.iter().map(|it| Certificate::from_der(it).to_owned()).collect()
            }
        };
        #[allow(deprecated, reason = "tonic uses ring too, and aws-lc takes minutes to build")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let identity = self.identity.as_ref().map(|(chain, key)| {
            let (chain, bad_key) = (certificates(chain)?, || {
                invalid("expected the certificate's private key, in PEM")
            });
            // ureq panics on a key that does not go with its certificate.
            let der =
                rustls::pki_types::pem::PemObject::from_pem_slice(key).map_err(|_| bad_key())?;
            let ders = chain.iter().map(|it| it.der().to_vec().into()).collect();
            rustls::sign::CertifiedKey::from_der(ders, der, &provider).map_err(|_| bad_key())?;
            Ok::<_, Error>(ClientCert::new_with_certs(
                &chain,
                PrivateKey::from_pem(key).map_err(|_| bad_key())?,
            ))
        });
        let config = TlsConfig::builder().root_certs(RootCerts::new_with_certs(&roots));
        Ok(config
            .client_cert(identity.transpose()?)
            .unversioned_rustls_crypto_provider(provider)
            .build())
    }
}

impl fmt::Debug for ClientBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ClientBuilder").finish_non_exhaustive()
    }
}

/// Splits a list of URLs at its commas, but not at one inside a password.
fn split_urls(list: &str) -> impl Iterator<Item = &str> {
    let starts_url =
        |rest: &str| ["http://", "https://"].iter().any(|it| rest.trim_start().starts_with(it));
    let commas =
        list.match_indices(',').map(|it| it.0).filter(move |&at| starts_url(&list[at + 1..]));
    commas.chain([list.len()]).scan(0, |start, end| {
        Some(list[std::mem::replace(start, end + 1)..end].trim().trim_end_matches('/'))
    })
}

fn certificates(pem: &[u8]) -> Result<Vec<Certificate<'static>>> {
    let found = parse_pem(pem).filter_map(|item| match item {
        Ok(PemItem::Certificate(certificate)) => Some(certificate),
        _ => None,
    });
    Some(found.collect::<Vec<_>>())
        .filter(|it| !it.is_empty())
        .ok_or_else(|| invalid("expected a certificate in PEM"))
}

fn invalid(problem: &str) -> Error {
    Error::new(ErrorKind::IllegalArgument, problem)
}
