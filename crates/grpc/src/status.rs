//! How a call ended.

use std::any::Any;
use std::error::Error;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use std::{fmt, io, iter};

use protomirror::Refusal;
use protomirror::prelude::*;
use protomirror::well_known::any;
use tonic::Code;
use tonic::codegen::StdError;
use tonic::metadata::MetadataMap;

use crate::rpc;

/// How a call ended: tonic's status, to which it dereferences, with `google.rpc.Status` details.
///
/// It is a type of its own so that `?` can turn a [`protomirror::Error`] into it. It converts to and
/// from tonic's.
#[derive(Clone)]
pub struct Status(tonic::Status);

macro_rules! codes {
    ($($function:ident $code:ident $name:literal,)*) => {
        impl Status {$(
            #[doc = concat!("A status with the code `", $name, "`.")]
            pub fn $function(message: impl Into<String>) -> Self {
                Self::new(Code::$code, message)
            }
        )*}

        fn name_of(code: Code) -> &'static str {
            match code {
                $(Code::$code => $name,)*
            }
        }
    };
}

codes! {
    ok Ok "OK",
    cancelled Cancelled "CANCELLED",
    unknown Unknown "UNKNOWN",
    invalid_argument InvalidArgument "INVALID_ARGUMENT",
    deadline_exceeded DeadlineExceeded "DEADLINE_EXCEEDED",
    not_found NotFound "NOT_FOUND",
    already_exists AlreadyExists "ALREADY_EXISTS",
    permission_denied PermissionDenied "PERMISSION_DENIED",
    resource_exhausted ResourceExhausted "RESOURCE_EXHAUSTED",
    failed_precondition FailedPrecondition "FAILED_PRECONDITION",
    aborted Aborted "ABORTED",
    out_of_range OutOfRange "OUT_OF_RANGE",
    unimplemented Unimplemented "UNIMPLEMENTED",
    internal Internal "INTERNAL",
    unavailable Unavailable "UNAVAILABLE",
    data_loss DataLoss "DATA_LOSS",
    unauthenticated Unauthenticated "UNAUTHENTICATED",
}

impl Status {
    /// A status with no details.
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self(tonic::Status::new(code, message))
    }

    /// Blames the request for an error, and tells the client its text: `.map_err(Status::bad_request)?`.
    ///
    /// The code is `INVALID_ARGUMENT`, or `RESOURCE_EXHAUSTED` past a parser's memory limit.
    pub fn bad_request(error: impl Into<StdError>) -> Self {
        let error = error.into();
        let code = match error.downcast_ref().and_then(protomirror::Error::refusal) {
            Some(Refusal::MemoryLimit) => Code::ResourceExhausted,
            _ => Code::InvalidArgument,
        };
        Self::new(code, error.to_string()).with_cause(error)
    }

    /// Keeps an error as the status's [`source`](Error::source). It is for the log, and is not sent.
    #[doc(alias = "withCause")]
    #[must_use]
    pub fn with_cause(mut self, cause: impl Into<StdError>) -> Self {
        self.0.set_source(cause.into().into());
        self
    }

    /// The code as gRPC spells it, such as `NOT_FOUND`.
    pub fn code_name(&self) -> &'static str {
        name_of(self.code())
    }

    /// Adds a message of any type to the details.
    #[must_use]
    pub fn with_detail(self, detail: impl MessageOrBuilder) -> Self {
        // Messages merge when they are concatenated, so the earlier details need no parsing.
        let earlier = self.details();
        let mut added = if earlier.is_empty() { self.heading() } else { rpc::Status::default() };
        added.details.push(any::pack(detail));
        let details = [earlier, &added.to_byte_array()].concat();
        let message = self.message().to_owned();
        self.rebuilt(message, details)
    }

    /// The first detail that is an `M`. It fails if the details are malformed.
    pub fn find_detail<M: GeneratedMessage>(&self) -> protomirror::Result<Option<M>> {
        let details = self.to_proto()?.details;
        details.iter().find(|it| any::is::<M>(it)).map(any::unpack).transpose()
    }

    /// The code, the message and the details. It fails if the details are malformed.
    #[doc(alias = "fromThrowable")]
    pub fn to_proto(&self) -> protomirror::Result<rpc::Status> {
        let details = rpc::Status::parse_from(self.details())?.details;
        Ok(rpc::Status { details, ..self.heading() })
    }

    /// The status in a `google.rpc.Status` of any pool. It fails on a message of another type.
    #[doc(alias = "toStatusRuntimeException")]
    pub fn from_proto(status: impl MessageOrBuilder) -> protomirror::Result<Self> {
        let proto = rpc::Status::from_message(status)?;
        let details = proto.to_byte_string();
        Ok(Self(tonic::Status::with_details(proto.code.into(), proto.message, details)))
    }

    pub(crate) fn ok_with(trailers: MetadataMap) -> Self {
        Self(tonic::Status::with_metadata(Code::Ok, "", trailers))
    }

    pub(crate) fn past_deadline() -> Self {
        Self::deadline_exceeded("the deadline has passed")
    }

    pub(crate) fn context_cancelled() -> Self {
        Self::cancelled("the context was cancelled")
    }

    /// As Java answers an exception, it tells the client nothing of the panic.
    pub(crate) fn panicked(panic: Box<dyn Any + Send>) -> Self {
        let literal = panic.downcast_ref::<&str>().copied();
        let text = literal.or(panic.downcast_ref::<String>().map(String::as_str));
        let cause = format!("panicked: {}", text.unwrap_or("no message"));
        Self::unknown("Application error processing RPC").with_cause(cause)
    }

    /// The status with another message, in its details too, where clients expect the same one.
    pub(crate) fn with_message(self, message: String) -> Self {
        let details = match rpc::Status::parse_from(self.details()) {
            Ok(proto) if proto.message == self.message() => {
                rpc::Status { message: message.clone(), ..proto }.to_byte_array()
            }
            _ => self.details().to_vec(),
        };
        self.rebuilt(message, details)
    }

    /// tonic's status has no setters, and lends its cause only. So a new one keeps the old as its cause.
    fn rebuilt(mut self, message: String, details: Vec<u8>) -> Self {
        let (code, metadata) = (self.code(), std::mem::take(self.metadata_mut()));
        let mut status =
            tonic::Status::with_details_and_metadata(code, message, details.into(), metadata);
        if self.source().is_some() {
            status.set_source(Arc::new(self.0));
        }
        Self(status)
    }

    fn heading(&self) -> rpc::Status {
        let (code, message) = (self.code().into(), self.message().to_owned());
        rpc::Status { code, message, ..Default::default() }
    }
}

impl Deref for Status {
    type Target = tonic::Status;

    fn deref(&self) -> &tonic::Status {
        &self.0
    }
}

impl DerefMut for Status {
    fn deref_mut(&mut self) -> &mut tonic::Status {
        &mut self.0
    }
}

/// Two of tonic's own failures get the codes that gRPC gives them: a timeout `DEADLINE_EXCEEDED`, and
/// an oversized message `RESOURCE_EXHAUSTED`.
impl From<tonic::Status> for Status {
    fn from(status: tonic::Status) -> Self {
        let mut causes = iter::successors(status.source(), |&cause| cause.source());
        match status.code() {
            _ if causes.any(|it| it.is::<tonic::TimeoutExpired>()) => Self::past_deadline(),
            // Only its words tell this from a handler's status.
            Code::OutOfRange if status.message().contains("coded message length too large") => {
                Self::resource_exhausted(status.message().trim_start_matches("Error, "))
            }
            _ => Self(status),
        }
    }
}

impl From<Status> for tonic::Status {
    fn from(status: Status) -> Self {
        status.0
    }
}

impl From<Code> for rpc::Code {
    fn from(code: Code) -> Self {
        Self::for_number(code.into()).unwrap_or(Self::UNKNOWN)
    }
}

impl From<rpc::Code> for Code {
    fn from(code: rpc::Code) -> Self {
        code.get_number().into()
    }
}

impl From<io::Error> for Status {
    fn from(error: io::Error) -> Self {
        Self(error.into())
    }
}

/// `INTERNAL`, with the error as its cause, which the server logs and does not send. Where the request
/// is at fault, use [`Status::bad_request`].
impl From<protomirror::Error> for Status {
    fn from(error: protomirror::Error) -> Self {
        Self::internal("internal error").with_cause(error)
    }
}

/// As Java's exception has it: `NOT_FOUND: no such order`.
impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.message() {
            "" => f.write_str(self.code_name()),
            message => write!(f, "{}: {message}", self.code_name()),
        }
    }
}

/// It leaves out the metadata and the details, which may hold secrets.
impl fmt::Debug for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {:?}", self.code_name(), self.message())?;
        self.source().map_or(Ok(()), |cause| write!(f, ", caused by {cause:?}"))
    }
}

impl Error for Status {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        iter::successors(self.0.source(), |&it| it.source()).find(|it| !it.is::<tonic::Status>())
    }
}
