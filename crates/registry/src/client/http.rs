//! One request to the REST API, with its retries.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;
use std::{io, thread};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use protomirror::{Error, ErrorKind, Result};
use serde_json::Value;
use ureq::Agent;
use ureq::http::{HeaderMap, Request, Response};

const MEDIA_TYPE: &str = "application/vnd.schemaregistry.v1+json";
const MAX_ANSWER_BYTES: u64 = 32 << 20;
const FIRST_PAUSE: Duration = Duration::from_millis(200);
const LONGEST_PAUSE: Duration = Duration::from_secs(20);

pub(super) struct Http {
    pub(super) nodes: Vec<Node>,
    /// The index of the node that answered last, which is asked first.
    pub(super) current: AtomicUsize,
    pub(super) agent: Agent,
    pub(super) secrets: Vec<String>,
    pub(super) retries: u32,
}

/// One of the registry's addresses.
pub(super) struct Node {
    /// It has no credentials in it.
    pub(super) url: String,
    pub(super) headers: HeaderMap,
}

/// Whether another request may do better: the connection was refused or dropped. A fault of TLS would
/// only come again, and a node that is silent has used up the caller's patience.
fn is_transient(error: &ureq::Error) -> bool {
    match error {
        ureq::Error::Io(error) => error.kind() != io::ErrorKind::InvalidData,
        _ => matches!(error, ureq::Error::ConnectionFailed),
    }
}

type Answer = Response<Vec<u8>>;

fn is_busy(answer: &Answer) -> bool {
    matches!(answer.status().as_u16(), 408 | 429 | 500..)
}

/// A subject as one part of a path.
pub(super) fn segment(subject: &str) -> Result<String> {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');
    match subject {
        "" | "." | ".." => {
            Err(Error::new(ErrorKind::IllegalArgument, format!("{subject:?} is no subject")))
        }
        _ => Ok(utf8_percent_encode(subject, ESCAPED).to_string()),
    }
}

impl Http {
    /// The answer, or `None` if the registry has no such subject, version or schema. A `body` is posted.
    pub(super) fn request(&self, path: &str, body: Option<&Value>) -> Result<Option<Value>> {
        let (mut attempts, mut pause) = (0, FIRST_PAUSE);
        loop {
            let outcome = self.ask_each_node(path, body);
            attempts += 1;
            let is_final = outcome.as_ref().map_or_else(|it| !is_transient(it), |it| !is_busy(it));
            if is_final || attempts > self.retries {
                return self.interpret(&outcome.map_err(|it| self.unreachable(&it))?, attempts);
            }
            let retry_after = outcome.as_ref().ok().and_then(|it| it.headers().get("retry-after"));
            let asked = retry_after.and_then(|it| it.to_str().ok()?.parse().ok());
            thread::sleep(asked.map_or(pause, Duration::from_secs).min(LONGEST_PAUSE));
            pause = pause.saturating_mul(2);
        }
    }

    /// The first answer of a node that is not busy, or else the outcome at the last node.
    fn ask_each_node(&self, path: &str, body: Option<&Value>) -> Result<Answer, ureq::Error> {
        let (first, count) = (self.current.load(Relaxed), self.nodes.len());
        let mut outcome = Err(ureq::Error::ConnectionFailed);
        for index in (first..count).chain(0..first) {
            outcome = self.send(&self.nodes[index], path, body);
            if outcome.as_ref().is_ok_and(|it| !is_busy(it)) {
                self.current.store(index, Relaxed);
                break;
            }
        }
        outcome
    }

    fn send(&self, node: &Node, path: &str, body: Option<&Value>) -> Result<Answer, ureq::Error> {
        let mut request = Request::builder().uri(format!("{}{path}", node.url));
        request = request.header("accept", format!("{MEDIA_TYPE}, application/json"));
        if let Some(headers) = request.headers_mut() {
            headers.extend(node.headers.clone());
        }
        let response = match body {
            Some(body) => self.agent.run(
                request.method("POST").header("content-type", MEDIA_TYPE).body(body.to_string())?,
            ),
            None => self.agent.run(request.body(())?),
        };
        let (parts, mut body) = response?.into_parts();
        Ok(Response::from_parts(parts, body.with_config().limit(MAX_ANSWER_BYTES).read_to_vec()?))
    }

    fn interpret(&self, response: &Answer, attempts: u32) -> Result<Option<Value>> {
        let (status, answer) =
            (response.status(), serde_json::from_slice::<Value>(response.body()).ok());
        let answer = answer.filter(|it| it.is_object() || it.is_array());
        let message = answer.as_ref().and_then(|it| it["message"].as_str());
        let said = message.map_or(String::new(), |it| format!(": {:?}", self.hide(it)));
        let advice = match status.as_u16() {
            200..300 if answer.is_some() => return Ok(answer),
            // A path that does not exist has the plain code 404.
            404 if answer.as_ref().is_some_and(|it| it["error_code"].as_u64() > Some(40_400)) => {
                return Ok(None);
            }
            409 | 422 => {
                let problem = format!("the registry at {} refuses the schema{said}", self.urls());
                return Err(Error::new(ErrorKind::IllegalArgument, problem));
            }
            200..300 | 404 => "; check that the URL is that of a schema registry".to_owned(),
            300..=399 => "; redirects are not followed, so give the final URL".to_owned(),
            401 | 403 => "; check the credentials".to_owned(),
            _ if attempts > 1 => format!(", {attempts} times"),
            _ => String::new(),
        };
        Err(self.fault(&format!("answered {status}{said}{advice}")))
    }

    fn unreachable(&self, error: &ureq::Error) -> Error {
        self.fault(&match error {
            ureq::Error::BodyExceedsLimit(limit) => format!("gave an answer of over {limit} bytes"),
            _ => format!("cannot be reached: {}", self.hide(&error.to_string())),
        })
    }

    pub(super) fn urls(&self) -> String {
        self.nodes.iter().map(|it| &*it.url).collect::<Vec<_>>().join(",")
    }

    /// The member `key` of an answer, which must be an id or a version.
    pub(super) fn number(&self, answer: &Value, key: &str) -> Result<u32> {
        let number = answer[key].as_u64().and_then(|it| u32::try_from(it).ok());
        number.ok_or_else(|| self.fault(&format!("gave an answer with no {key}")))
    }

    /// The error for a schema or a subject that is not there.
    pub(super) fn lacks(&self, what: &str) -> Error {
        let problem = format!("the registry at {} has no {what}", self.urls());
        Error::new(ErrorKind::IllegalArgument, problem)
    }

    /// An error that is the registry's, and not the record's.
    pub(super) fn fault(&self, problem: &str) -> Error {
        io::Error::other(format!("the registry at {} {problem}", self.urls())).into()
    }

    fn hide(&self, text: &str) -> String {
        // Anything shorter would match ordinary words.
        let secrets = self.secrets.iter().filter(|it| it.len() > 3);
        secrets.fold(text.to_owned(), |text, secret| text.replace(secret, "[REDACTED]"))
    }
}
