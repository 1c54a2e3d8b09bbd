//! Collects the files that one compilation needs, and gives each its name there.

use super::imports::{Links, slashed};
use super::scan::Scan;
use super::workspace::problem;
use crate::Problem;
use crate::hash::HashMap;

/// The files of one compilation with all that they import, each under a name that no other has.
pub(super) struct Closure<'t> {
    scan: &'t Scan,
    links: &'t [Links],
    /// The file that each name means. `None` is left to the compiler, as a built-in file is.
    pub(super) files: HashMap<String, Option<usize>>,
    /// The name of each file.
    pub(super) names: HashMap<usize, String>,
    /// Each file that was reached, and whether its imports could have the names that it gives them.
    pub(super) reached: HashMap<usize, bool>,
}

impl<'t> Closure<'t> {
    pub(super) fn new(scan: &'t Scan, links: &'t [Links]) -> Self {
        let (files, names, reached) = Default::default();
        Self { scan, links, files, names, reached }
    }

    /// Adds `starts` and their imports. Gives a problem for each file that was left out, because one
    /// of its imports has a name that already means another file.
    pub(super) fn add(&mut self, starts: &[usize]) -> Vec<Problem> {
        let Self { scan, links, .. } = *self;
        let (mut pending, mut clashes) = (Vec::from_iter(starts.iter().rev().copied()), Vec::new());
        while let Some(file) = pending.pop() {
            if self.reached.contains_key(&file) {
                continue;
            }
            let imports = scan.files[file].outline.imports.iter().zip(&links[file].imports);
            let clash = imports.clone().find_map(|(name, &meant)| {
                let other = (*self.files.get(name)?)?;
                (other != meant?).then_some((name, other))
            });
            self.reached.insert(file, clash.is_none());
            if let Some((name, other)) = clash {
                let other = scan.files[other].path.display();
                let message =
                    format!("It imports {name:?}, a name that another file uses for {other}.");
                clashes.push(problem(&scan.files[file].path, message));
                continue;
            }
            for (name, &meant) in imports {
                let known = self.files.entry(name.clone()).or_default();
                *known = known.or(meant);
                if let Some(meant) = meant {
                    self.names.entry(meant).or_insert_with(|| name.clone());
                    pending.push(meant);
                }
            }
        }
        for &file in starts {
            if !self.names.contains_key(&file) {
                let is_taken = self.files.contains_key(&links[file].name);
                let name = if is_taken {
                    slashed(&scan.files[file].path)
                } else {
                    links[file].name.clone()
                };
                self.files.insert(name.clone(), Some(file));
                self.names.insert(file, name);
            }
        }
        clashes
    }
}
