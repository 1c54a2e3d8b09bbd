//! The registry's client.

mod builder;
mod built_in;
mod cache;
mod fetch;
mod http;
mod publish;
mod schema;
mod subjects;

use std::fmt;
use std::sync::Arc;

pub use builder::ClientBuilder;
use cache::Cache;
use http::Http;
use protomirror::Result;
use protomirror::bytes::Bytes;
use protomirror::descriptor::Descriptor;
use protomirror::dynamic::DynamicMessage;
use publish::Mode;
pub use schema::Schema;

use crate::indexes::Counting;
use crate::{Header, SchemaId};

/// A client of Confluent's schema registry, which remembers every schema. Clones share what it knows.
///
/// The methods that a record needs have twins for async code, under any executor. An error of the kind
/// `Io` is the registry's or the network's; any other is about the record or the schema.
#[derive(Clone)]
pub struct Client(Arc<Inner>);

struct Inner {
    http: Http,
    /// The context of ids, and of subjects that name none, as in `:.name:`. It may be empty.
    context: String,
    counting: Option<Counting>,
    schemas: Cache<SchemaId, Arc<Schema>>,
    headers: Cache<(String, Descriptor), Header>,
}

impl Client {
    /// A client with the defaults, for a URL such as `http://localhost:8081`, or for several with commas
    /// between, which are tried in turn.
    pub fn new(url: &str) -> Result<Self> {
        Self::builder(url).build()
    }

    /// For credentials, TLS, timeouts and retries.
    pub fn builder(url: &str) -> ClientBuilder {
        ClientBuilder::new(url)
    }

    /// The schema with this id, and all that it refers to.
    pub fn schema(&self, id: SchemaId) -> Result<Arc<Schema>> {
        self.schema_in(&self.0.context, id)
    }

    /// The names of the subjects, in order.
    pub fn subjects(&self) -> Result<Vec<String>> {
        subjects::list(&self.0.http, &self.0.context)
    }

    /// The newest schema of a subject. Each call asks the registry.
    pub fn latest(&self, subject: &str) -> Result<Arc<Schema>> {
        let subject = subjects::qualified(&self.0.context, subject);
        let id = subjects::id_of(&self.0.http, &subject, "latest")?;
        self.schema_in(subjects::context_of(&subject), id)
    }

    /// The ids of the last 100 versions of a subject that has this schema, oldest first. They are
    /// what a topic with such a record may hold. Each call asks the registry.
    pub fn versions_with(&self, id: SchemaId) -> Result<Vec<SchemaId>> {
        subjects::versions_with(&self.0.http, &self.0.context, id)
    }

    /// The message in a record that starts with a [`Header`]. It points into the record.
    pub fn decode(&self, record: impl Into<Bytes>) -> Result<DynamicMessage> {
        let (header, bytes) = split(record.into())?;
        self.schema(header.schema_id)?.decode(&header, bytes)
    }

    /// Registers the file of this type under `subject`, and each of its imports under its own name.
    /// The result [frames](Header::frame) the type's messages.
    pub fn register(&self, subject: &str, message_type: &Descriptor) -> Result<Header> {
        self.header(subject, message_type, Mode::Register)
    }

    /// Like [`register`](Self::register), but it changes nothing, and fails if the schema is not there.
    pub fn look_up(&self, subject: &str, message_type: &Descriptor) -> Result<Header> {
        self.header(subject, message_type, Mode::LookUp)
    }

    /// [`schema`](Self::schema), for async code.
    pub async fn schema_async(&self, id: SchemaId) -> Result<Arc<Schema>> {
        self.unblocked(self.0.schemas.get(&id), move |client| client.schema(id)).await
    }

    /// [`decode`](Self::decode), for async code.
    pub async fn decode_async(&self, record: impl Into<Bytes>) -> Result<DynamicMessage> {
        let (header, bytes) = split(record.into())?;
        self.schema_async(header.schema_id).await?.decode(&header, bytes)
    }

    /// [`register`](Self::register), for async code.
    pub async fn register_async(&self, subject: &str, message_type: &Descriptor) -> Result<Header> {
        self.header_async(subject, message_type, Mode::Register).await
    }

    /// [`look_up`](Self::look_up), for async code.
    pub async fn look_up_async(&self, subject: &str, message_type: &Descriptor) -> Result<Header> {
        self.header_async(subject, message_type, Mode::LookUp).await
    }

    /// Each context numbers its schemas on its own, so only the client's are remembered.
    fn schema_in(&self, context: &str, id: SchemaId) -> Result<Arc<Schema>> {
        let fetch = || fetch::schema(&self.0.http, context, id, self.0.counting).map(Arc::new);
        if context == self.0.context {
            self.0.schemas.get_or_make(id, true, fetch)
        } else {
            fetch()
        }
    }

    fn header(&self, subject: &str, message_type: &Descriptor, mode: Mode) -> Result<Header> {
        let qualified = || subjects::qualified(&self.0.context, subject);
        let make = || publish::header(&self.0.http, &qualified(), message_type, mode);
        self.0.headers.get_or_make((subject.to_owned(), message_type.clone()), false, make)
    }

    async fn header_async(
        &self,
        subject: &str,
        message_type: &Descriptor,
        mode: Mode,
    ) -> Result<Header> {
        let key = (subject.to_owned(), message_type.clone());
        self.unblocked(self.0.headers.get(&key), move |client| client.header(&key.0, &key.1, mode))
            .await
    }

    /// What is `known`, or else what `ask` gives on a thread that may block.
    async fn unblocked<T: Send + 'static>(
        &self,
        known: Option<Result<T>>,
        ask: impl FnOnce(Self) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        match known {
            Some(known) => known,
            None => {
                let client = self.clone();
                blocking::unblock(move || ask(client)).await
            }
        }
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Client").field(&self.0.http.urls()).finish()
    }
}

fn split(record: Bytes) -> Result<(Header, Bytes)> {
    Header::parse(&record).map(|(header, rest)| (header, record.slice_ref(rest)))
}
