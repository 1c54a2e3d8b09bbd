//! The type of each record: the one that was named, or the one that its header has in a registry.

use protomirror::Result;

use crate::schema::Subject;

#[derive(Clone, Copy)]
pub enum Types {
    Fixed(&'static Subject),
    #[cfg(feature = "registry")]
    Registry(&'static super::registry::Registry),
}

impl Types {
    pub fn fixed(self) -> Option<&'static Subject> {
        match self {
            Self::Fixed(subject) => Some(subject),
            #[cfg(feature = "registry")]
            Self::Registry(_) => None,
        }
    }

    #[cfg_attr(not(feature = "registry"), allow(unused_variables))]
    pub fn subject(self, header: &[u8], message: &[u8]) -> Result<&'static Subject> {
        match self {
            Self::Fixed(subject) => Ok(subject),
            #[cfg(feature = "registry")]
            Self::Registry(registry) => registry.subject(header, message),
        }
    }
}
