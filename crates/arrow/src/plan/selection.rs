//! The fields that a list of paths chooses.

use std::collections::HashMap;

use protomirror::Result;
use protomirror::descriptor::{Descriptor, FieldDescriptor};
use protomirror::reflect::ExtensionRegistry;
use protomirror::text::TypeRegistry;
use protomirror::util::{FieldPath, Step};

use crate::error::misfit;

/// The chosen part of a message: all of it, or some fields by number, each with its own chosen
/// part. The numbers make it fit every version of the type.
pub(crate) enum Selection {
    All,
    Only(HashMap<u32, Selection>),
}

impl Selection {
    /// The selection of [`Options::columns`](crate::Options::columns).
    pub(super) fn parse(
        root: &Descriptor,
        paths: &[String],
        extensions: &ExtensionRegistry,
    ) -> Result<Self> {
        let parse = |text: &String| {
            let path = FieldPath::parse_with(root, text, extensions, &TypeRegistry::new())?;
            match path.steps().iter().all(|it| matches!(it, Step::Field(_) | Step::Each)) {
                true => Ok(path),
                false => Err(misfit(format!("{text} is no column; write [*] for all elements"))),
            }
        };
        let paths: Vec<_> = paths.iter().map(parse).collect::<Result<_>>()?;
        Ok(if paths.is_empty() { Self::All } else { Self::of_paths(&paths) })
    }

    /// The least that holds all that `paths` lead to. An index or a key stands for every element,
    /// and a path into an `Any` for all of that.
    pub(crate) fn of_paths<'p>(paths: impl IntoIterator<Item = &'p FieldPath>) -> Self {
        let mut whole = Self::Only(HashMap::new());
        for path in paths {
            let steps = path.steps().iter().take_while(|it| !matches!(it, Step::Any(_)));
            *steps.fold(&mut whole, |selection, step| match step {
                Step::Field(field) => selection.choose(field),
                _ => selection,
            }) = Self::All;
        }
        whole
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
    pub(crate) fn of(&self, field: &FieldDescriptor) -> Option<&Self> {
        match self {
            Self::All => Some(self),
            Self::Only(fields) => fields.get(&field.get_number()),
        }
    }

    pub(crate) fn is_all(&self) -> bool {
        matches!(self, Self::All)
    }
}
