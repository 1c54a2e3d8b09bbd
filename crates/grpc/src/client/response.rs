//! Finds the true status in whatever a server, a proxy or a broken connection gives.
//!
//! The rules are those of gRPC's protocol for HTTP/2, and of its mapping from HTTP's statuses.

use std::error::Error;
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::{io, iter};

use http_body::Frame;
use percent_encoding::{AsciiSet, CONTROLS, percent_decode, utf8_percent_encode};
use protomirror::bytes::Bytes;
use tonic::body::Body;
use tonic::codegen::http::{self, HeaderMap, HeaderValue, StatusCode, header};
use tonic::codegen::{Body as HttpBody, StdError};
use tonic::metadata::MetadataMap;
use tonic::{Code, Status};

/// What `grpc-message` escapes, besides all that is not ASCII.
const ESCAPED: &AsciiSet = &CONTROLS.add(b'%');

/// The response, if a gRPC server has begun to answer. Otherwise the status of the call.
pub(super) fn check(response: http::Response<Body>) -> Result<http::Response<Body>, Status> {
    let (mut head, body) = response.into_parts();
    let early = status_in(&mut head.headers);
    let content_type = head.headers.get(header::CONTENT_TYPE);
    let is_grpc = content_type.map(|it| it.as_bytes().starts_with(b"application/grpc"));
    let is_success = head.status == StatusCode::OK;
    let mut replies = Replies { body, without_trailers: None, is_success };
    match early {
        Some(status) if replies.body.is_end_stream() || is_grpc == Some(false) => {
            if status.code() != Code::Ok {
                return Err(status);
            } else if replies.body.is_end_stream() {
                return Ok(http::Response::from_parts(head, replies.body));
            }
            return Err(from_http(&head));
        }
        // A status among the headers counts only if no trailers follow.
        Some(status) => {
            head.headers.remove(Status::GRPC_STATUS);
            replies.without_trailers = Some(status);
        }
        None if !is_grpc.unwrap_or(is_success) => return Err(from_http(&head)),
        None if !is_success && replies.body.is_end_stream() => return Err(from_http(&head)),
        None => {}
    }
    if !is_success && replies.without_trailers.as_ref().is_none_or(|it| it.code() == Code::Ok) {
        replies.without_trailers = Some(from_http(&head));
    }
    Ok(http::Response::from_parts(head, Body::new(replies)))
}

/// The status of a call whose transport has failed.
pub(super) fn from_transport(error: impl Into<StdError>) -> Status {
    let error = match error.into().downcast::<Status>() {
        Ok(status) => *status,
        Err(other) => Status::from_error(other),
    };
    let mut causes = iter::successors(error.source(), |&cause| cause.source());
    if error.code() == Code::Unavailable || !causes.any(is_lost_connection) {
        return error;
    }
    let mut status = Status::unavailable("the connection was lost");
    status.set_source(std::sync::Arc::new(error));
    status
}

fn is_lost_connection(cause: &(dyn Error + 'static)) -> bool {
    let in_h2 = |it: &h2::Error| it.is_io() || it.is_go_away() && it.is_remote();
    let in_hyper =
        |it: &hyper::Error| it.is_canceled() || it.is_closed() || it.is_incomplete_message();
    cause.is::<io::Error>()
        || cause.downcast_ref().is_some_and(in_h2)
        || cause.downcast_ref().is_some_and(in_hyper)
}

/// The status of a response that no gRPC server has made, such as a proxy's page.
fn from_http(head: &http::response::Parts) -> Status {
    let code = match head.status.as_u16() {
        400 => Code::Internal,
        401 => Code::Unauthenticated,
        403 => Code::PermissionDenied,
        404 => Code::Unimplemented,
        429 | 502..=504 => Code::Unavailable,
        _ => Code::Unknown,
    };
    let mut message = format!("the response is not gRPC: HTTP {}", head.status);
    let mut headers = head.headers.clone();
    if let Some(content_type) = headers.remove(header::CONTENT_TYPE) {
        message += &format!(", with the content type {content_type:?}");
    }
    // A handler may pass this status on, and its own response has another length.
    headers.remove(header::CONTENT_LENGTH);
    Status::with_metadata(code, message, MetadataMap::from_headers(headers))
}

/// The status in headers or trailers, after mending what would make tonic lose its code.
fn status_in(headers: &mut HeaderMap) -> Option<Status> {
    headers.get(Status::GRPC_STATUS)?;
    if let Some(message) = headers.get_mut(Status::GRPC_MESSAGE) {
        let text = percent_decode(message.as_bytes()).decode_utf8_lossy();
        let encoded = utf8_percent_encode(&text, ESCAPED).to_string();
        *message = HeaderValue::try_from(encoded).expect("it is printable ASCII");
    }
    // tonic would panic on details that are not base64.
    if headers.contains_key(Status::GRPC_STATUS_DETAILS) {
        let metadata = MetadataMap::from_headers(headers.clone());
        if metadata
            .get_bin(Status::GRPC_STATUS_DETAILS.as_str())
            .is_some_and(|it| it.to_bytes().is_err())
        {
            headers.remove(Status::GRPC_STATUS_DETAILS);
        }
    }
    Status::from_header_map(headers)
}

/// A response's body, which ends in an error unless the call has succeeded.
struct Replies {
    body: Body,
    /// The status, if the trailers give none.
    without_trailers: Option<Status>,
    /// Whether HTTP's status is 200. If not, the body holds no replies.
    is_success: bool,
}

impl Replies {
    fn end(&mut self, mut trailers: HeaderMap) -> Option<Result<Frame<Bytes>, Status>> {
        let fallback = self.without_trailers.take();
        let is_plain_ok =
            trailers.len() == 1 && trailers.get(Status::GRPC_STATUS).is_some_and(|it| it == "0");
        let status = if is_plain_ok { None } else { status_in(&mut trailers) };
        match (status, fallback) {
            (Some(status), _) if status.code() != Code::Ok => Some(Err(status)),
            (_, Some(fallback)) if !self.is_success => Some(Err(fallback)),
            (None, Some(fallback)) if !is_plain_ok => match fallback.code() {
                Code::Ok => {
                    Some(fallback.add_header(&mut trailers).map(|()| Frame::trailers(trailers)))
                }
                _ => Some(Err(fallback)),
            },
            _ => (!trailers.is_empty()).then(|| Ok(Frame::trailers(trailers))),
        }
    }
}

impl HttpBody for Replies {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        task: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Status>>> {
        loop {
            let frame = ready!(Pin::new(&mut self.body).poll_frame(task)).transpose();
            return Poll::Ready(match frame.map_err(from_transport)?.map(Frame::into_trailers) {
                None => self.end(HeaderMap::new()),
                Some(Ok(trailers)) => self.end(trailers),
                Some(Err(_)) if !self.is_success => continue,
                Some(Err(data)) => {
                    // Only trailers can say that the replies are complete.
                    self.without_trailers.take_if(|it| it.code() == Code::Ok);
                    Some(Ok(data))
                }
            });
        }
    }
}
