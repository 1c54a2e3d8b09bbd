//! Kubernetes' envelope, in which its API server sends objects and etcd stores them: four magic
//! bytes, and then a message that holds the object's kind and its bytes.

use std::sync::LazyLock;

use protomirror::compile::Compiler;
use protomirror::descriptor::Descriptor;

pub const MAGIC: &[u8] = b"k8s\0";

/// The number of the envelope's field that holds the object.
pub const OBJECT_FIELD: u32 = 2;

/// The type of the message after the magic bytes, which is `runtime.Unknown` in apimachinery.
pub static ENVELOPE: LazyLock<Descriptor> = LazyLock::new(|| {
    let source = "message TypeMeta { optional string apiVersion = 1; optional string kind = 2; }
        message Unknown {
          optional TypeMeta typeMeta = 1; optional bytes raw = 2;
          optional string contentEncoding = 3; optional string contentType = 4;
        }";
    let compiled = Compiler::new().source("runtime.proto", source).compile(["runtime.proto"]);
    let pool = compiled.and_then(|it| it.to_pool()).expect("the source is valid");
    pool.find_message_type_by_name("Unknown").expect("the source declares it").clone()
});

/// Whether `message_type` is [`ENVELOPE`], or a schema's own declaration of it.
pub fn is_envelope(message_type: &Descriptor) -> bool {
    message_type.get_name() == "Unknown" && message_type.find_field_by_name("typeMeta").is_some()
}
