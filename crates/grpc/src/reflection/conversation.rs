//! One stream of questions to a server's reflection.
//!
//! Related questions share a stream, so that a load balancer takes them to one server. It is not
//! kept open between them, since it may hold one of the server's threads.

use std::time::Duration;

use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio::time;
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::metadata::MetadataMap;

use super::proto::server_reflection_request::Message_request as Question;
use super::proto::server_reflection_response::Message_response as Answer;
use super::proto::{ServerReflectionRequest, ServerReflectionResponse};
use super::versions;
use crate::client::{Client, Target};
use crate::{Code, Request, Status, Streaming, Transport, codec};

/// How to reach the service, and what has been learnt of its ways.
#[derive(Clone)]
pub(super) struct Service<T> {
    pub(super) client: Client<T>,
    pub(super) metadata: MetadataMap,
    pub(super) timeout: Duration,
    /// The first of the versions that the server is not known to lack.
    version: usize,
    /// Whether the server is known to have that version.
    has_version: bool,
    /// Whether it has ended a stream at a question, as tonic's does at any that it cannot answer.
    ends_streams: bool,
    refuses_extensions: bool,
}

impl<T> Service<T> {
    pub(super) fn new(client: Client<T>) -> Self {
        Self {
            client,
            metadata: MetadataMap::new(),
            timeout: Duration::from_secs(10),
            version: 0,
            has_version: false,
            ends_streams: false,
            refuses_extensions: false,
        }
    }
}

type Questions = UnboundedSender<Result<ServerReflectionRequest, Status>>;

struct Stream {
    questions: Questions,
    responses: Streaming<ServerReflectionResponse>,
}

pub(super) struct Conversation<'s, T> {
    service: &'s mut Service<T>,
    stream: Option<Stream>,
}

impl<'s, T: Transport> Conversation<'s, T> {
    pub(super) fn new(service: &'s mut Service<T>) -> Self {
        Self { service, stream: None }
    }

    /// The answer to each question, or `None` where the server has none.
    pub(super) async fn ask(
        &mut self,
        questions: &[Question],
    ) -> Result<Vec<Option<Answer>>, Status> {
        let mut answers = Vec::new();
        while let rest @ [next, ..] = &questions[answers.len()..] {
            if self.service.refuses_extensions && is_about_extensions(next) {
                answers.push(None);
                continue;
            }
            // Questions go together, to save round trips. But then an end of the stream may overtake
            // answers, so it belongs to a question only if that was asked alone.
            let batch = if self.service.ends_streams { &rest[..1] } else { rest };
            let is_new = self.stream.is_none();
            let Err(end) = self.exchange(batch, &mut answers).await else { continue };
            self.stream = None;
            match end.code() {
                Code::Unimplemented if !self.service.has_version => self.try_older_version()?,
                // A server may end the stream after each answer.
                Code::Ok if !is_new || batch.len() > 1 => self.service.ends_streams = true,
                Code::Ok if !is_miss(&end, next) => {
                    return Err(Status::internal("reflection ended early"));
                }
                _ if !is_miss(&end, next) => return Err(end),
                Code::NotFound => {
                    answers.extend((batch.len() == 1).then_some(None));
                    (self.service.has_version, self.service.ends_streams) = (true, true);
                }
                _ if is_about_extensions(next) => self.service.refuses_extensions = true,
                _ if batch.len() == 1 => answers.push(None),
                _ => self.service.ends_streams = true,
            }
        }
        Ok(answers)
    }

    fn try_older_version(&mut self) -> Result<(), Status> {
        if self.service.version + 1 == versions().len() {
            return Err(Status::unimplemented("the server does not offer reflection"));
        }
        self.service.version += 1;
        Ok(())
    }

    /// Sends `questions`, and adds their answers. If the stream ends first, gives its status, even `OK`.
    async fn exchange(
        &mut self,
        questions: &[Question],
        answers: &mut Vec<Option<Answer>>,
    ) -> Result<(), Status> {
        let (timeout, may_be_silent) =
            (self.service.timeout, questions.iter().all(is_about_extensions));
        let late = || match may_be_silent {
            true => Status::unimplemented("the server ignores questions about extensions"),
            false => Status::deadline_exceeded(format!("reflection gave no answer in {timeout:?}")),
        };
        let stream = match &mut self.stream {
            Some(stream) => {
                send(questions, &stream.questions);
                stream
            }
            closed @ None => closed.insert(
                time::timeout(timeout, open(self.service, questions))
                    .await
                    .map_err(|_| late())??,
            ),
        };
        for question in questions {
            let response =
                time::timeout(timeout, stream.responses.message()).await.map_err(|_| late())??;
            let response = response.ok_or_else(|| Status::ok(""))?;
            self.service.has_version = true;
            answers.push(match response.message_response {
                Some(Answer::ErrorResponse(error)) => {
                    let status = Status::new(error.error_code.into(), error.error_message);
                    is_miss(&status, question).then_some(None).ok_or(status)?
                }
                answer => answer,
            });
        }
        Ok(())
    }

    /// Ends the stream in good order, so that the server logs no cancelled call.
    pub(super) async fn finish(self) {
        if let Some(Stream { questions, mut responses }) = self.stream {
            drop(questions);
            // Every answer is in, so how the stream ends does not matter.
            _ = time::timeout(
                self.service.timeout.min(Duration::from_secs(1)),
                responses.message(),
            )
            .await;
        }
    }
}

async fn open<T: Transport>(
    service: &mut Service<T>,
    first: &[Question],
) -> Result<Stream, Status> {
    // A server may hold back its headers until it has a question to answer.
    let (questions, receiver) = unbounded_channel();
    send(first, &questions);
    let mut request = Request::new(UnboundedReceiverStream::new(receiver));
    *request.metadata_mut() = service.metadata.clone();
    let method = &versions()[service.version].get_methods()[0];
    let response =
        service.client.send_many(Target::new(method, codec::generated())?, request).await?;
    Ok(Stream { questions, responses: response.into_inner() })
}

fn send(questions: &[Question], sender: &Questions) {
    for question in questions {
        let message_request = Some(question.clone());
        // If the stream is closed, its replies say why.
        _ = sender.send(Ok(ServerReflectionRequest { message_request, ..Default::default() }));
    }
}

/// Whether `status` says only that there is no answer. A schema is of use without its extensions, so
/// for those, any refusal does.
fn is_miss(status: &Status, question: &Question) -> bool {
    match status.code() {
        Code::NotFound | Code::Unimplemented => true,
        Code::Unavailable | Code::DeadlineExceeded | Code::Cancelled => false,
        _ => is_about_extensions(question),
    }
}

fn is_about_extensions(question: &Question) -> bool {
    matches!(
        question,
        Question::AllExtensionNumbersOfType(_) | Question::FileContainingExtension(_)
    )
}
