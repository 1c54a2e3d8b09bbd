//! Set operations on field masks, which work on their canonical form.

use crate::well_known::FieldMask;

/// A path, split into its field names.
type Names<'a> = Vec<&'a str>;

/// A mask in canonical form: sorted paths, of which none is a prefix of another.
pub(super) struct PathSet<'a>(Vec<Names<'a>>);

/// Splits a path into names. Like Java's `split`, it ignores dots at the end.
pub(super) fn names_in(path: &str) -> impl Iterator<Item = &str> {
    path.trim_end_matches('.').split_terminator('.')
}

/// Sorts paths by the names of their steps, and drops each that another covers.
pub(super) fn normalize<S: PartialEq>(paths: &mut Vec<impl AsRef<[S]>>, name: impl Fn(&S) -> &str) {
    // A path sorts right before those that it covers.
    paths.sort_unstable_by(|a, b| a.as_ref().iter().map(&name).cmp(b.as_ref().iter().map(&name)));
    paths.dedup_by(|path, kept| path.as_ref().starts_with(kept.as_ref()));
}

impl<'a> PathSet<'a> {
    pub(super) fn of(masks: impl IntoIterator<Item = &'a FieldMask>) -> Self {
        let paths = masks.into_iter().flat_map(|mask| &mask.paths);
        Self::new(
            paths
                .map(|path| Vec::from_iter(names_in(path)))
                .filter(|names| !names.is_empty())
                .collect(),
        )
    }

    fn new(mut paths: Vec<Names<'a>>) -> Self {
        normalize(&mut paths, |name| name);
        Self(paths)
    }

    fn covers(&self, path: &Names<'a>) -> bool {
        let up_to_path = &self.0[..self.0.partition_point(|ours| ours <= path)];
        up_to_path.last().is_some_and(|nearest| path.starts_with(nearest))
    }

    pub(super) fn intersection(&self, other: &Self) -> Self {
        let ours = self.0.iter().filter(|path| other.covers(path));
        let theirs = other.0.iter().filter(|path| self.covers(path));
        Self::new(ours.chain(theirs).cloned().collect())
    }

    pub(super) fn without(mut self, other: &Self) -> Self {
        self.0.retain(|path| !other.covers(path));
        self
    }

    pub(super) fn to_mask(&self) -> FieldMask {
        super::from_string_list(self.0.iter().map(|names| names.join(".")))
    }
}
