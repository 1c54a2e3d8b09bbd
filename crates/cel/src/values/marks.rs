//! Values that only the rewritten tree holds, and that no expression can see.

use std::any::Any;
use std::sync::OnceLock;

use cel::common::traits::Container;
use cel::common::types::{CelString, Type};
use cel::common::value::{StaticVal, Val};
use protomirror::dynamic::DynamicMessage;
use regex::Regex;

use crate::cost::Budget;
use crate::fault::{Outcome, fail};

/// The index of a [`Path`](crate::program::Path), which a message follows.
#[derive(Clone, Debug)]
pub(crate) struct Follow(pub(crate) usize);

/// Asks a message for a view of itself that has only its set fields, as `has` and `.?` need.
#[derive(Clone, Debug)]
pub(crate) struct OnlySet;

/// Asks a message to put a copy of itself here.
#[derive(Clone, Debug, Default)]
pub(crate) struct CopyTo(pub(crate) OnceLock<DynamicMessage>);

/// A compiled pattern, which contains the strings that it matches.
#[derive(Clone, Debug)]
pub(crate) struct Pattern(pub(crate) Regex);

impl Container for Pattern {
    fn contains(&self, value: &dyn Val) -> Outcome<bool> {
        let text =
            value.downcast_ref::<CelString>().ok_or_else(|| fail("matches() needs a string"))?;
        Ok(self.0.is_match(text))
    }
}

/// The tree passes the budget only to functions, which copy no argument.
impl Clone for Budget {
    fn clone(&self) -> Self {
        Self::new(0)
    }
}

macro_rules! marks {
    ($($mark:ty { $($more:item)* })*) => {$(
        impl StaticVal for $mark {}

        impl Val for $mark {
            fn get_type(&self) -> &Type {
                Self::cel_type()
            }

            fn cel_type() -> &'static Type {
                static TYPE: Type = Type::new_unspecified_type("field");
                &TYPE
            }

            fn clone_as_boxed<'v>(&self) -> Box<dyn Val + 'v> {
                Box::new(self.clone())
            }

            fn as_any(&self) -> Option<&dyn Any> {
                Some(self)
            }

            $($more)*
        }
    )*};
}

marks! {
    Follow {}
    OnlySet {}
    CopyTo {}
    Budget {}
    Pattern {
        fn as_container(&self) -> Option<&dyn Container> {
            Some(self)
        }
    }
}
