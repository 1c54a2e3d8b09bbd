//! Finds the .proto files that a table's rows need, so that it records no others.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::Metadata;
use protomirror::Result;
use protomirror::descriptor::{Descriptor, FieldDescriptor, FileDescriptor};
use protomirror::well_known::WellKnown;
use protomirror::wire::slice::RawValue;

use crate::encode::RowEncoder;
use crate::encode::copies::occurrences;
use crate::file::metadata;
use crate::plan::{Selection, TablePlan};

/// The files that a table needs besides that of its type: those that extend a type in it, and those
/// of the types that its `Any`s turn out to hold.
pub(in crate::file) struct NeededFiles {
    plan: Arc<TablePlan>,
    pub(in crate::file) files: Vec<FileDescriptor>,
    /// The types whose needs are among `files`.
    types: HashSet<Descriptor>,
    /// The columns that may have an `Any`, if there are some.
    any_columns: Option<Selection>,
    /// Whether each type that has been asked about may hold an `Any`.
    holds_any: HashMap<Descriptor, bool>,
}

impl NeededFiles {
    pub(in crate::file) fn new(plan: &Arc<TablePlan>) -> Self {
        let (files, types, holds_any) = Default::default();
        let mut needed = Self { plan: plan.clone(), files, types, any_columns: None, holds_any };
        let mut any_columns = HashMap::new();
        for field in plan.root.columns.iter().map(|it| &it.field) {
            needed.files.extend(field.is_extension().then(|| field.get_file().clone()));
            if let Some(held) = field.get_message_type() {
                needed.add_type(held);
                any_columns.extend(
                    needed.may_hold_any(held).then(|| (field.get_number(), Selection::All)),
                );
            }
        }
        if plan.root.is_message_set {
            needed.add_type(&plan.root.message_type);
        }
        Self {
            any_columns: (!any_columns.is_empty()).then_some(Selection::Only(any_columns)),
            ..needed
        }
    }

    /// The keys and values that record the table's type, with the files that are needed so far.
    pub(in crate::file) fn metadata(&self) -> Metadata {
        metadata::write(&self.plan.root.message_type, &self.files)
    }

    /// Adds the types of the `Any`s in a batch that has the plan's schema.
    pub(super) fn add_batch(&mut self, batch: &RecordBatch) -> Result<()> {
        let Some(selection) = &self.any_columns else { return Ok(()) };
        let (plan, mut bytes) = (self.plan.clone(), Vec::new());
        let encoder = RowEncoder::of_batch(&plan, batch, selection)?;
        for row in 0..batch.num_rows() {
            bytes.clear();
            if encoder.encode(row, &mut bytes).is_ok() {
                self.add_message(&bytes);
            }
        }
        Ok(())
    }

    /// Adds the types of the `Any`s in an encoded row, and of those inside them.
    pub(in crate::file) fn add_message(&mut self, row: &[u8]) {
        let plan = self.plan.clone();
        let (mut next, mut pending) = (Some((&plan.root.message_type, row)), Vec::new());
        while let Some((message_type, bytes)) = next {
            let children = occurrences(bytes).flatten().filter_map(|it| match it.value {
                RawValue::Delimited(bytes) => Some((it.number(), bytes)),
                _ => None,
            });
            if WellKnown::of(message_type) == Some(WellKnown::Any) {
                let mut parts = [&[][..]; 2];
                for (number, bytes) in children.filter(|(number, _)| *number <= 2) {
                    parts[number as usize - 1] = bytes;
                }
                let url = str::from_utf8(parts[0]).unwrap_or_default();
                if let Some(held) = plan.types.get_descriptor_for_type_url(url) {
                    self.add_type(held);
                    pending.extend(self.may_hold_any(held).then_some((held, parts[1])));
                }
            } else {
                for (number, bytes) in children {
                    let held =
                        plan.find_field(message_type, number).and_then(|it| it.get_message_type());
                    pending.extend(held.filter(|it| self.may_hold_any(it)).map(|it| (it, bytes)));
                }
            }
            next = pending.pop();
        }
    }

    /// Adds the file of `root`, and those of the extensions of every type that it holds.
    fn add_type(&mut self, root: &Descriptor) {
        if self.types.contains(root) {
            return;
        }
        self.files.push(root.get_file().clone());
        for_each_field(&self.plan, root, &mut self.types, |field| {
            self.files.extend(field.is_extension().then(|| field.get_file().clone()))
        });
    }

    fn may_hold_any(&mut self, root: &Descriptor) -> bool {
        if let Some(&known) = self.holds_any.get(root) {
            return known;
        }
        let mut held = HashSet::new();
        for_each_field(&self.plan, root, &mut held, |_| {});
        let holds = held.iter().any(|it| WellKnown::of(it) == Some(WellKnown::Any));
        *self.holds_any.entry(root.clone()).or_insert(holds)
    }
}

/// Visits the fields and extensions of `root` and of the types that it holds, unless a type is in
/// `seen`, which gets them all.
fn for_each_field(
    plan: &TablePlan,
    root: &Descriptor,
    seen: &mut HashSet<Descriptor>,
    mut visit: impl FnMut(&FieldDescriptor),
) {
    let mut pending = vec![root];
    while let Some(next) = pending.pop() {
        if seen.insert(next.clone()) {
            let extensions =
                plan.extensions.get_all_extensions_by_extended_type(next.get_full_name());
            let fields = next.get_fields().iter().chain(extensions).inspect(|it| visit(it));
            pending.extend(fields.filter_map(|it| it.get_message_type()));
        }
    }
}
