//! Finding the required fields that a message lacks.

use std::ops::ControlFlow;

use super::message_ref::Source;
use super::{MessageRef, ValueRef};
use crate::descriptor::{Descriptor, FieldDescriptor};
use crate::{Error, Result, stack};

type Step<'a> = (&'a FieldDescriptor, Option<usize>);

impl<'a> MessageRef<'a> {
    /// Whether every required field is set, in this message and in all below it.
    #[doc(alias = "isInitialized")]
    #[inline]
    pub fn is_initialized(self) -> bool {
        self.is_surely_initialized()
            || self.visit_missing(&mut Vec::new(), &mut |_| ControlFlow::Break(())).is_continue()
    }

    /// The path of each required field that is not set, such as `parts[1].id`.
    #[doc(alias = "findInitializationErrors")]
    pub fn find_initialization_errors(self) -> Vec<String> {
        let mut paths = Vec::new();
        let _ = self.visit_missing(&mut Vec::new(), &mut |path| {
            let steps: Vec<_> = path.iter().map(|(field, index)| field.path_step(*index)).collect();
            paths.push(steps.join("."));
            ControlFlow::Continue(())
        });
        paths
    }

    /// Fails with the list of required fields that are not set, if there are any.
    #[inline]
    pub fn check_initialized(self) -> Result<()> {
        match self.is_initialized() {
            true => Ok(()),
            false => Err(Error::uninitialized(self.find_initialization_errors())),
        }
    }

    #[inline]
    fn is_surely_initialized(self) -> bool {
        !self.descriptor.may_lack_required()
            || matches!(self.source, Source::Frozen(arena, _) if arena.is_initialized())
    }

    /// Java's order: the message's own fields as declared, then its children by number.
    fn visit_missing(
        self,
        path: &mut Vec<Step<'a>>,
        visit: &mut dyn FnMut(&[Step<'a>]) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        if self.is_surely_initialized() {
            return ControlFlow::Continue(());
        }
        let own = if self.descriptor.has_required() { self.descriptor.get_fields() } else { &[] };
        for field in own.iter().filter(|field| field.is_required() && self.get(field).is_none()) {
            path.push((field, None));
            visit(path)?;
            path.pop();
        }
        for (field, value) in self.get_all_fields() {
            if !field.get_message_type().is_some_and(Descriptor::may_lack_required) {
                continue;
            }
            let mut visit_child = |index, child: ValueRef<'a>| {
                path.push((field, index));
                if let ValueRef::Message(child) = child {
                    stack::descend(|| child.visit_missing(path, visit))?;
                }
                path.pop();
                ControlFlow::Continue(())
            };
            match value {
                ValueRef::List(list) => {
                    list.iter().enumerate().try_for_each(|(at, one)| visit_child(Some(at), one))?;
                }
                _ => visit_child(None, value)?,
            }
        }
        ControlFlow::Continue(())
    }
}
