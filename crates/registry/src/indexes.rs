//! A type's place in its file.
//!
//! Java counts the nested messages that the schema's text declares: the entry type of a map if it is
//! written out, but not behind `map<K, V>`. Python and Go always count them.

use protomirror::descriptor::{Descriptor, FileDescriptor};
use protomirror::dynamic::DynamicMessage;
use protomirror::util::Walker;
use protomirror::{Error, ErrorKind, Result};

use crate::Header;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Counting {
    WithMapEntries,
    WithoutMapEntries,
}

impl Counting {
    pub(crate) const BOTH: [Self; 2] = [Self::WithMapEntries, Self::WithoutMapEntries];

    fn among(self, types: &[Descriptor]) -> impl Iterator<Item = &Descriptor> {
        types.iter().filter(move |it| self == Self::WithMapEntries || !it.is_map_entry())
    }

    pub(crate) fn follow<'f>(
        self,
        indexes: &[u32],
        file: &'f FileDescriptor,
    ) -> Option<&'f Descriptor> {
        let (mut types, mut found) = (file.get_message_types(), None);
        for &index in indexes {
            let next = self.among(types).nth(index as usize)?;
            (types, found) = (next.get_nested_types(), Some(next));
        }
        found.filter(|it| !it.is_map_entry())
    }
}

pub(crate) fn of(message_type: &Descriptor, counting: Counting) -> Vec<u32> {
    let outwards = std::iter::successors(Some(message_type), |it| it.get_containing_type());
    let index = |it: &Descriptor| {
        let siblings = it
            .get_containing_type()
            .map_or(it.get_file().get_message_types(), Descriptor::get_nested_types);
        counting.among(&siblings[..it.get_index()]).count() as u32
    };
    let mut indexes: Vec<_> = outwards.map(index).collect();
    indexes.reverse();
    indexes
}

/// The type that `header` names. `counting` is the producer's, if that is known. If not, and the two
/// ways lead to different types, `bytes` must fit just one of them.
pub(crate) fn find<'f>(
    header: &Header,
    mut file: &'f FileDescriptor,
    bytes: &[u8],
    counting: Option<Counting>,
) -> Result<&'f Descriptor> {
    // A file that only passes another on stands for that one, as in Java.
    while let ([], [only]) = (file.get_message_types(), file.get_public_dependencies()) {
        file = only;
    }
    let Header { schema_id, indexes } = header;
    let fail = |problem| {
        let message =
            format!("the message indexes {indexes:?} lead to {problem} in schema {schema_id}");
        Err(Error::new(ErrorKind::InvalidProtocolBuffer, message))
    };
    let fits = |message_type| {
        let message = DynamicMessage::parse_from_slice(message_type, bytes);
        matches!(message.and_then(|it| Walker::new().find_unknown_fields(it)), Ok(None))
    };
    match Counting::BOTH.map(|it| it.follow(indexes, file)) {
        [None, None] => fail("no type".to_owned()),
        [Some(with), Some(without)] if with != without => match counting {
            Some(Counting::WithMapEntries) => Ok(with),
            Some(Counting::WithoutMapEntries) => Ok(without),
            None => match (fits(with), fits(without)) {
                (true, false) => Ok(with),
                (false, true) => Ok(without),
                _ => fail(format!(
                    "{} if the entries of maps count, as for Go's serializer, and else to {}, as for Java's,",
                    with.get_full_name(),
                    without.get_full_name()
                )),
            },
        },
        [Some(only), _] | [_, Some(only)] => Ok(only),
    }
}
