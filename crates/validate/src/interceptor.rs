//! Validates the requests of a gRPC client or server.

use std::collections::HashMap;
use std::sync::{PoisonError, RwLock};

use protomirror::descriptor::Descriptor;
use protomirror::prelude::*;
use protomirror_grpc::{Call, Interceptor, Payload, Status};

use crate::validator::Validator;
use crate::violation::Violations;

/// The most bytes for a status's details, and for its message. Most peers take 8 KiB of trailers, in
/// which the details are in base64 and repeat the message, and the message may treble by its escapes.
const MAX_DETAILS_BYTES: usize = 4000;
const MAX_MESSAGE_BYTES: usize = 400;

/// Refuses each request that breaks its rules with `INVALID_ARGUMENT`, and a `buf.validate.Violations`
/// among the details. On a client, such a request is not sent.
///
/// A rule that cannot be compiled or decided gives `INTERNAL`. Each type is planned at its first call.
#[derive(Debug, Default)]
pub struct ValidatingInterceptor {
    validators: RwLock<HashMap<Descriptor, Validator>>,
}

impl ValidatingInterceptor {
    /// An interceptor for any number of services.
    pub fn new() -> Self {
        Self::default()
    }

    fn validator(&self, of: &Descriptor) -> protomirror::Result<Validator> {
        if let Some(known) = self.validators.read().unwrap_or_else(PoisonError::into_inner).get(of)
        {
            return Ok(known.clone());
        }
        let validator = Validator::new(of)?;
        self.validators
            .write()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(of.clone(), validator.clone());
        Ok(validator)
    }
}

#[protomirror_grpc::async_trait]
impl Interceptor for ValidatingInterceptor {
    async fn on_request(&self, _: &Call, request: &mut Payload) -> Result<(), Status> {
        let request = request.as_message_ref();
        let violations = self.validator(request.get_descriptor_for_type())?.validate(request)?;
        if violations.is_empty() { Ok(()) } else { Err(refusal(violations)) }
    }
}

fn refusal(mut violations: Violations) -> Status {
    let (mut first, more) =
        (violations[0].to_string(), violations.len() as u64 + violations.omitted() - 1);
    first.truncate((0..=MAX_MESSAGE_BYTES).rfind(|&it| first.is_char_boundary(it)).unwrap_or(0));
    let message = if more > 0 { format!("{first}; and {more} more") } else { first };
    loop {
        let details = violations.to_proto();
        match details.get_serialized_size() {
            ..=MAX_DETAILS_BYTES => return Status::invalid_argument(message).with_detail(details),
            size => violations.truncate(violations.len() * MAX_DETAILS_BYTES / size),
        }
    }
}
