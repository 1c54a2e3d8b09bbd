//! An interceptor that logs calls.

use protomirror::prelude::*;
use protomirror::{text, util};
use tracing::{Level, field};

use super::{Call, Interceptor, Payload};
use crate::{Code, Status};

/// Logs each call through [`tracing`], with the target `protomirror_grpc::calls`.
///
/// When a call ends, one event has its `side`, `method`, `code`, `elapsed` time and `peer`. The level
/// is `WARN` for a code that blames the server, and `INFO` for any other. Metadata is never logged.
#[derive(Clone, Copy, Debug, Default)]
pub struct CallLogger {
    logs_messages: bool,
}

const TARGET: &str = "protomirror_grpc::calls";

impl CallLogger {
    /// A logger that shows nothing of what is sent.
    pub fn new() -> Self {
        Self::default()
    }

    /// Also logs each request and reply, and the status's message as `description`.
    ///
    /// A field that the schema marks with `debug_redact` shows as `[REDACTED]`. So does the content
    /// of an `Any` of an unknown type. Unknown fields are left out, since they may be secrets too.
    #[must_use]
    pub fn with_messages(self) -> Self {
        Self { logs_messages: true }
    }
}

#[tonic::async_trait]
impl Interceptor for CallLogger {
    async fn on_request(&self, call: &Call, request: &mut Payload) -> Result<(), Status> {
        if self.logs_messages {
            let (side, method) = (side(call), call.method().get_full_name());
            tracing::info!(target: TARGET, side, method, request = %shown(request), "request");
        }
        Ok(())
    }

    async fn on_reply(&self, call: &Call, reply: &mut Payload) -> Result<(), Status> {
        if self.logs_messages {
            let (side, method) = (side(call), call.method().get_full_name());
            tracing::info!(target: TARGET, side, method, reply = %shown(reply), "reply");
        }
        Ok(())
    }

    async fn on_end(&self, call: &Call, status: &mut Status) {
        let description = Some(status.message()).filter(|it| self.logs_messages && !it.is_empty());
        // tracing needs a constant for the level.
        macro_rules! log {
            ($level:expr) => {
                tracing::event!(
                    target: TARGET,
                    $level,
                    side = side(call),
                    method = call.method().get_full_name(),
                    code = status.code_name(),
                    description = description.map(field::debug),
                    elapsed = ?call.elapsed(),
                    peer = call.remote_addr().map(field::display),
                    "call ended"
                )
            };
        }
        match status.code() {
            Code::Unknown | Code::Internal | Code::Unavailable | Code::DataLoss => {
                log!(Level::WARN)
            }
            _ => log!(Level::INFO),
        }
    }
}

fn side(call: &Call) -> &'static str {
    if call.is_server() { "server" } else { "client" }
}

fn shown(message: &Payload) -> String {
    let mut known = message.as_message_ref().to_builder();
    match util::discard_unknown_fields(&mut *known) {
        Ok(_) => format!("{{{}}}", text::short_debug_string(&known)),
        Err(_) => "{...}".to_owned(),
    }
}
