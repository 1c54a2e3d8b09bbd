//! The names in a service's code, which are tonic's wherever they are free.

use heck::{ToSnakeCase, ToUpperCamelCase};
use protomirror::descriptor::ServiceDescriptor;

use super::RustPath;
use super::spelling::{Scope, identifier};

/// What every client has besides the service's methods. A trait's method that takes `self` or
/// `&self` is found before the client's own, which takes `&mut self`, so those of the prelude count.
const CLIENT_ITEMS: &str = "accept_compressed clone clone_into connect extension_registry intercept \
    into max_decoding_message_size max_encoding_message_size new parse_options \
    retry_policy send_compressed to_owned try_into with_interceptor with_origin";

/// What the code beside a server's trait names without a path. `async_trait` needs `Box`.
const SERVER_ITEMS: &str = "Box Option Send SERVICE_NAME Sync";

pub(crate) struct ServiceNames {
    pub(crate) descriptors: RustPath,
    pub(crate) client: RustPath,
    pub(crate) server: RustPath,
    /// What goes before `Client` and `Server`.
    pub(crate) stem: String,
    /// The server's trait.
    pub(crate) handler: String,
    pub(crate) methods: Vec<String>,
    /// For each method, the function that gives its descriptor.
    pub(crate) getters: Vec<String>,
}

impl ServiceNames {
    /// `scope` is that of the service's package.
    pub(super) fn new(service: &ServiceDescriptor, scope: &mut Scope) -> Self {
        let name = service.get_name();
        let mut module = |suffix| {
            let module = scope.claim(&format!("{}_{suffix}", name.to_snake_case()));
            RustPath::top(service.get_file()).join(module)
        };
        let methods = || service.get_methods().iter().map(|it| it.get_name().to_snake_case());
        let (mut in_client, mut getters) = (Scope::with(CLIENT_ITEMS), Scope::default());
        let stem = identifier(&name.to_upper_camel_case());
        Self {
            descriptors: module("grpc"),
            client: module("client"),
            server: module("server"),
            handler: Scope::with(SERVER_ITEMS).claim(&stem),
            stem,
            methods: methods().map(|name| in_client.claim(&name)).collect(),
            getters: methods().map(|name| getters.claim(&format!("get_{name}_method"))).collect(),
        }
    }
}
