//! Which files and types may hold secrets, as `debug_redact` marks them.

use super::{Descriptor, FieldDescriptor, FileDescriptor};

impl FieldDescriptor {
    /// Whether the field is sensitive. `judge` is called only the first time.
    #[inline]
    pub(crate) fn sensitivity(&self, judge: impl FnOnce() -> bool) -> bool {
        *self.0.is_sensitive.get_or_init(judge)
    }
}

impl FileDescriptor {
    /// Whether `debug_redact` occurs in this file or in one that it imports, at any depth.
    pub(crate) fn marks_secrets(&self) -> bool {
        let node = &*self.0;
        let mut imports = node.imports.all.iter().chain(&node.imports.for_options);
        *node.marks_secrets.get_or_init(|| {
            imports.any(|import| crate::stack::descend(|| import.marks_secrets()))
                || node.fields.iter().any(|field| field.to_proto().options.debug_redact())
                || node.enum_values.iter().any(|value| value.to_proto().options.debug_redact())
        })
    }
}

impl Descriptor {
    /// Whether a message of this type may have a secret in it, by what its schema marks.
    pub(crate) fn may_hold_secrets(&self) -> bool {
        self.get_file().marks_secrets()
    }
}
