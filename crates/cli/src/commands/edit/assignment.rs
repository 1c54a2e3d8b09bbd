//! The `PATH=VALUE` of `--set` and `--add`.

use protomirror::reflect::Value;
use protomirror::util::{FieldPath, Step};

use super::target::Target;
use crate::failure::{Failure, Outcome};
use crate::records::values::ValueParser;
use crate::schema::Subject;

pub struct Assignment {
    path: FieldPath,
    /// Exactly one, unless the path ends at a repeated field.
    values: Vec<Value>,
    is_list: bool,
}

impl Assignment {
    pub fn parse(
        text: &str,
        Subject { schema, root }: &Subject,
        parser: ValueParser<'_>,
    ) -> Outcome<Self> {
        // A map's key may have an equals sign, so the path ends at the first that leaves it valid.
        let mut splits = text.match_indices('=').map(|(at, _)| {
            schema.path(root, text[..at].trim_end()).map(|path| (path, &text[at + 1..]))
        });
        let first = splits.next();
        let first = first
            .ok_or_else(|| Failure::usage(format_args!("expected PATH=VALUE, found {text}")))?;
        let (path, value) = first.or_else(|failure| splits.find_map(Result::ok).ok_or(failure))?;
        let (field, is_list) = match path.steps() {
            [.., Step::Field(field)] => (field, field.is_repeated()),
            [.., Step::Field(field), Step::Index(_) | Step::Key(_) | Step::Each] => {
                let entry = field.get_message_type().filter(|_| field.is_map_field());
                (entry.and_then(|entry| entry.find_field_by_number(2)).unwrap_or(field), false)
            }
            _ => return Err(Failure::usage(format_args!("{path} does not end at a field"))),
        };
        let values = parser.parse(&path, field, value)?;
        if !is_list && values.len() != 1 {
            return Err(Failure::usage(format_args!("{path} takes one value, not a list")));
        }
        Ok(Self { path, values, is_list })
    }

    /// Fails unless the path ends at a repeated field.
    pub fn for_list(self) -> Outcome<Self> {
        match self.is_list {
            true => Ok(self),
            false => Err(Failure::usage(format_args!("{} is not repeated; use --set", self.path))),
        }
    }

    pub fn set(&self, target: &mut impl Target) -> protomirror::Result<()> {
        match &self.values[..] {
            [only] if !self.is_list => target.set(&self.path, only),
            values => target.set(&self.path, &Value::List(values.to_vec())),
        }
    }

    pub fn add(&self, target: &mut impl Target) -> protomirror::Result<()> {
        target.edit(|builder| self.values.iter().try_for_each(|it| self.path.add(builder, it)))
    }
}
