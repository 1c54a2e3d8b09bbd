//! The rules for two versions of a service.

use super::checker::Checker;
use super::rules::*;
use crate::descriptor::{GenericDescriptor, MethodDescriptor, ServiceDescriptor};

impl Checker<'_> {
    pub(super) fn service(&mut self, old: &ServiceDescriptor, new: &ServiceDescriptor) {
        for method in old.get_methods() {
            match new.find_method_by_name(method.get_name()) {
                Some(counterpart) => self.method([method, counterpart]),
                None => {
                    let problem = format!("lost the method {}", method.get_name());
                    self.report(RPC_NO_DELETE, GenericDescriptor::Service(new), problem);
                }
            }
        }
    }

    fn method(&mut self, both: [&MethodDescriptor; 2]) {
        let element = GenericDescriptor::Method(both[1]);
        let count = |is_stream| if is_stream { "a stream" } else { "one" };
        let types = both.map(|it| it.get_input_type().get_full_name());
        self.same(RPC_SAME_REQUEST_TYPE, element, "request's type", types);
        let types = both.map(|it| it.get_output_type().get_full_name());
        self.same(RPC_SAME_RESPONSE_TYPE, element, "reply's type", types);
        let counts = both.map(|it| count(it.is_client_streaming()));
        self.same(RPC_SAME_CLIENT_STREAMING, element, "requests", counts);
        let counts = both.map(|it| count(it.is_server_streaming()));
        self.same(RPC_SAME_SERVER_STREAMING, element, "replies", counts);
        let levels = both.map(|it| it.to_proto().options.idempotency_level());
        self.same(RPC_SAME_IDEMPOTENCY_LEVEL, element, "idempotency level", levels);
    }
}
