//! The `breaking` section of buf.yaml: which rules apply to which files.

use std::path::{Path, PathBuf};

use super::rules::{self, ConfigVersion, Rule};
use crate::descriptor::FileDescriptor;
use crate::hash::HashMap;
use crate::{Error, Result};

/// One module's `breaking` section as it is written, with paths relative to the module's root.
#[derive(Clone, Debug, Default)]
pub(crate) struct BreakingConfig {
    /// The path of the buf.yaml, for errors.
    pub(crate) source: PathBuf,
    pub(crate) version: ConfigVersion,
    /// The rules and categories under `use`. With none, buf uses `FILE`.
    pub(crate) used: Vec<String>,
    pub(crate) except: Vec<String>,
    pub(crate) ignore: Vec<PathBuf>,
    pub(crate) ignore_only: Vec<(String, Vec<PathBuf>)>,
    pub(crate) ignore_unstable_packages: bool,
    /// Whether buf.yaml lists plugins, whose rules `except` and `ignore_only` may name.
    pub(crate) has_plugins: bool,
    /// The key, if any, that hands the checking over to code which only buf can run.
    pub(crate) delegating_key: Option<&'static str>,
}

/// A [`BreakingConfig`] whose names have been resolved to rules.
pub(super) struct Selection {
    /// Each rule in force, with the files and folders in which it is ignored.
    ignored_by_rule: HashMap<Rule, Vec<PathBuf>>,
    ignore_unstable_packages: bool,
}

impl BreakingConfig {
    /// Resolves the names. If `overriding` has any, they replace `use` and `except`.
    pub(super) fn select(&self, overriding: &[&str]) -> Result<Selection> {
        let in_config = |problem: String| {
            Error::illegal_argument(format!("{}: {problem}", self.source.display()))
        };
        let unknown = |name: &str| format!("buf has no built-in rule or category {name:?}");
        let configured = |name: &str, may_be_a_plugins: bool| {
            let rules = rules::named(name, self.version);
            rules.or(may_be_a_plugins.then(Vec::new)).ok_or_else(|| in_config(unknown(name)))
        };
        let mut used = Vec::new();
        for name in overriding {
            let rules = rules::named(name, ConfigVersion::V2);
            used.extend(rules.ok_or_else(|| Error::illegal_argument(unknown(name)))?);
        }
        if overriding.is_empty() {
            if let Some(key) = self.delegating_key {
                return Err(in_config(format!("only buf can run the checks that {key} asks for")));
            }
            let default = self.used.is_empty().then_some("FILE");
            for name in self.used.iter().map(String::as_str).chain(default) {
                used.extend(configured(name, false)?);
            }
            for name in &self.except {
                let excepted = configured(name, self.has_plugins)?;
                used.retain(|rule| !excepted.contains(rule));
            }
            if used.is_empty() {
                return Err(in_config("`use` and `except` leave no rule to check".into()));
            }
        }
        let mut ignored_by_rule: HashMap<_, _> =
            used.into_iter().map(|rule| (rule, self.ignore.clone())).collect();
        for (name, paths) in &self.ignore_only {
            for rule in configured(name, self.has_plugins)? {
                ignored_by_rule.entry(rule).and_modify(|it| it.extend_from_slice(paths));
            }
        }
        Ok(Selection { ignored_by_rule, ignore_unstable_packages: self.ignore_unstable_packages })
    }
}

impl Selection {
    /// Whether `rule` is in force for `file`.
    pub(super) fn applies(&self, rule: Rule, file: &FileDescriptor) -> bool {
        let name = Path::new(file.get_name());
        self.ignored_by_rule.get(&rule).is_some_and(|it| !it.iter().any(|it| name.starts_with(it)))
            && !(self.ignore_unstable_packages && is_unstable(file.get_package()))
    }
}

/// Whether a package ends in a version such as `v1alpha`, `v1beta2`, `v1p1beta1` or `v1test`.
fn is_unstable(package: &str) -> bool {
    let Some((_, version)) = package.rsplit_once('.') else { return false };
    let Some(version) = version.strip_prefix('v') else { return false };
    let is_number = |text: &str| text.parse::<i32>().is_ok_and(|it| it > 0);
    if let Some((major, _)) = version.split_once("test") {
        return is_number(major);
    }
    version.split_once("alpha").or(version.split_once("beta")).is_some_and(|(release, count)| {
        release.splitn(2, 'p').all(is_number) && (count.is_empty() || is_number(count))
    })
}
