//! The fields that [`Options::columns`](crate::Options::columns) chooses.

use std::collections::HashMap;

use protomirror::Result;
use protomirror::descriptor::{Descriptor, FieldDescriptor};
use protomirror::reflect::ExtensionRegistry;
use protomirror::text::TypeRegistry;
use protomirror::util::{FieldPath, Step};

use crate::error::misfit;

/// The chosen part of a message: all of it, or some fields by number, each with its own chosen
/// part.
pub(super) enum Selection {
    All,
    Only(HashMap<u32, Selection>),
}

impl Selection {
    pub(super) fn new(
        root: &Descriptor,
        paths: &[String],
        extensions: &ExtensionRegistry,
    ) -> Result<Self> {
        let mut whole = if paths.is_empty() { Self::All } else { Self::Only(HashMap::new()) };
        for text in paths {
            let mut selection = &mut whole;
            for step in FieldPath::parse_with(root, text, extensions, &TypeRegistry::new())?.steps()
            {
                match step {
                    Step::Field(field) => selection = selection.choose(field),
                    Step::Each => {}
                    _ => {
                        return Err(misfit(format!(
                            "{text} is no column; write [*] for all elements"
                        )));
                    }
                }
            }
            *selection = Self::All;
        }
        Ok(whole)
    }

    fn choose(&mut self, field: &FieldDescriptor) -> &mut Self {
        match self {
            Self::All => self,
            Self::Only(fields) => {
                fields.entry(field.get_number()).or_insert_with(|| Self::Only(HashMap::new()))
            }
        }
    }

    /// The chosen part of `field`, or `None` if the field is left out.
    pub(super) fn of(&self, field: &FieldDescriptor) -> Option<&Self> {
        match self {
            Self::All => Some(self),
            Self::Only(fields) => fields.get(&field.get_number()),
        }
    }

    pub(super) fn is_all(&self) -> bool {
        matches!(self, Self::All)
    }
}
