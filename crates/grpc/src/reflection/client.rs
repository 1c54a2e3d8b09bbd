//! Learns a server's schemas.

use std::collections::{BTreeSet, HashSet};
use std::fmt;
use std::time::Duration;

use protomirror::descriptor::{Descriptor, DescriptorPool, FileDescriptor};
use tonic::codec::CompressionEncoding;
use tonic::metadata::MetadataMap;
use tonic::transport::Channel;

use super::conversation::{Conversation, Service};
use super::files::{Files, MAX_BYTES, MAX_FILES, about_symbol};
use super::proto::server_reflection_request::Message_request as Question;
use super::proto::server_reflection_response::Message_response as Answer;
use super::proto::{ExtensionRequest, ServiceResponse};
use crate::client::Client;
use crate::{Status, Transport};

/// Fills a [`DescriptorPool`] from a server, in whichever version of reflection that has.
///
/// Each `load_` method adds files with all that they import, or fails and adds nothing. Where the
/// server lacks an import, a built-in one stands in. Any other is left empty, which does no harm if it
/// declares only options. To limit the time of a whole method, run it in a [`Context`](crate::Context).
#[derive(Clone)]
pub struct ReflectionClient<T = Channel> {
    service: Service<T>,
    pool: DescriptorPool,
}

impl<T: Transport> ReflectionClient<T> {
    /// A client with an empty pool.
    pub fn new(transport: T) -> Self {
        let mut client = Client::new(transport, Default::default());
        // Python's server compresses whether or not it is asked to.
        client.settings.accepted = vec![CompressionEncoding::Gzip, CompressionEncoding::Deflate];
        client.settings.max_decoding_size = Some(MAX_BYTES);
        Self { service: Service::new(client), pool: DescriptorPool::new() }
    }

    /// Sends this metadata with each call.
    #[must_use]
    pub fn metadata(mut self, metadata: MetadataMap) -> Self {
        self.service.metadata = metadata;
        self
    }

    /// How long to wait for each answer: 10 seconds by default.
    #[must_use]
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.service.timeout = timeout;
        self
    }

    /// What has been loaded so far.
    pub fn pool(&self) -> &DescriptorPool {
        &self.pool
    }

    /// The full names of the server's services, sorted.
    pub async fn list_services(&mut self) -> Result<Vec<String>, Status> {
        match self.ask(&[Question::ListServices("*".to_owned())]).await?.pop().flatten() {
            Some(Answer::ListServicesResponse(list)) => {
                // Node puts a dot before a name that has no package.
                let name_of = |it: &ServiceResponse| it.name.trim_start_matches('.').to_owned();
                let names: BTreeSet<_> = list.service.iter().map(name_of).collect();
                Ok(names.into_iter().collect())
            }
            _ => Err(Status::unimplemented("the server's reflection does not list its services")),
        }
    }

    /// Loads the services that the server lists and has a schema for, and the extensions of every
    /// type that comes with them.
    pub async fn load_all(&mut self) -> Result<&DescriptorPool, Status> {
        let services = self.list_services().await?;
        self.load(services.into_iter().flat_map(about_symbol).collect()).await?;
        let mut asked = HashSet::new();
        loop {
            // The extensions of options come with the files that use them.
            let is_options = |it: &Descriptor| it.get_file().get_package() == "google.protobuf";
            let types = self.pool.all_message_types().filter(|it| !is_options(it));
            let new: Vec<_> = types.filter(|&it| asked.insert(it.clone())).cloned().collect();
            if new.is_empty() {
                return Ok(&self.pool);
            }
            self.load_extensions(&new).await?;
        }
    }

    /// Loads the file that declares a service, a type or an extension, and says whether there is one.
    pub async fn load_symbol(&mut self, full_name: &str) -> Result<bool, Status> {
        if self.pool.find_symbol(full_name).is_none() {
            self.load(about_symbol(full_name.to_owned()).collect()).await?;
        }
        Ok(self.pool.find_symbol(full_name).is_some())
    }

    /// Loads a file by the name under which it is imported, if the server has it.
    pub async fn load_file(&mut self, name: &str) -> Result<Option<&FileDescriptor>, Status> {
        if self.pool.find_file_by_name(name).is_none() {
            self.load(vec![Question::FileByFilename(name.to_owned())]).await?;
        }
        Ok(self.pool.find_file_by_name(name))
    }

    /// Loads the extensions of these types from the pool.
    pub async fn load_extensions(&mut self, types: &[Descriptor]) -> Result<(), Status> {
        let types: Vec<_> = types.iter().filter(|it| it.is_extendable()).collect();
        let names = types.iter().map(|it| it.get_full_name().to_owned());
        let questions: Vec<_> = names.map(Question::AllExtensionNumbersOfType).collect();
        let mut wanted = Vec::new();
        for (extended, answer) in types.into_iter().zip(self.ask(&questions).await?) {
            let Some(Answer::AllExtensionNumbersResponse(numbers)) = answer else { continue };
            for extension_number in numbers.extension_number.into_iter().take(MAX_FILES) {
                if self.pool.find_extension_by_number(extended, extension_number as u32).is_none() {
                    wanted.push(Question::FileContainingExtension(ExtensionRequest {
                        containing_type: extended.get_full_name().to_owned(),
                        extension_number,
                        ..Default::default()
                    }));
                }
            }
        }
        self.load(wanted).await
    }

    async fn ask(&mut self, questions: &[Question]) -> Result<Vec<Option<Answer>>, Status> {
        let mut conversation = Conversation::new(&mut self.service);
        let answers = conversation.ask(questions).await?;
        conversation.finish().await;
        Ok(answers)
    }

    /// Adds the files that answer `questions`, and asks on until it has their imports.
    async fn load(&mut self, mut questions: Vec<Question>) -> Result<(), Status> {
        let mut conversation = Conversation::new(&mut self.service);
        let mut files = Files::new(&self.pool);
        while !questions.is_empty() {
            // A few at a time, because a server may send the same large imports in every answer.
            for batch in questions.chunks(16) {
                conversation.ask(batch).await?.into_iter().try_for_each(|it| files.add(it))?;
            }
            questions = files.take_questions();
        }
        conversation.finish().await;
        let (set, lacking) = files.into_set();
        self.pool.add_file_descriptor_set(set).map_err(|error| {
            let lacking: String = lacking.iter().map(|it| format!("\nIt lacks {it:?}.")).collect();
            Status::internal(format!("the server's schema is invalid: {error}{lacking}"))
        })
    }
}

impl<T> fmt::Debug for ReflectionClient<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ReflectionClient").field("pool", &self.pool).finish_non_exhaustive()
    }
}
