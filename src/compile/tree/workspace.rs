//! Reads buf.yaml and buf.work.yaml into the modules that they declare.

use std::fmt::Display;
use std::path::{Component, Path, PathBuf};

use super::buf_yaml::{self, child, strings, values};
use crate::compile::sources::read_within_limit;
use crate::dynamic::DynamicMessage;
use crate::reflect::{MessageOrBuilder, MessageRef, ValueRef};
use crate::util::{BreakingConfig, ConfigVersion};
use crate::{Error, Problem, Result};

/// The modules that one buf.yaml or buf.work.yaml declares. They may import each other's files.
pub(super) struct Workspace {
    /// The folder of the configuration file.
    pub(super) folder: PathBuf,
    pub(super) modules: Vec<Module>,
    /// Whether it is a buf.yaml before version 2, which a buf.work.yaml above it may list.
    is_lone_module: bool,
}

/// A folder whose files are imported by their paths below it.
pub(super) struct Module {
    pub(super) root: PathBuf,
    /// The folders that hold the module's files: its `includes`, or else its root.
    pub(super) includes: Vec<PathBuf>,
    pub(super) excludes: Vec<PathBuf>,
    pub(super) breaking: BreakingConfig,
    /// Whether buf.yaml lists `deps`, which buf would download.
    pub(super) has_deps: bool,
}

impl Module {
    pub(super) fn contains(&self, path: &Path) -> bool {
        self.includes.iter().any(|it| path.starts_with(it))
            && !self.excludes.iter().any(|it| path.starts_with(it))
    }
}

/// The names of the configuration files, of which the first that exists counts.
pub(super) const FILE_NAMES: [&str; 2] = ["buf.work.yaml", "buf.yaml"];

impl Workspace {
    /// The workspace that is configured in `folder`, if one is.
    pub(super) fn read(folder: &Path) -> Result<Option<Self>> {
        let [work, own] = FILE_NAMES.map(|name| folder.join(name));
        let (modules, is_lone_module) = if let Some(config) = ConfigFile::read(work)? {
            let mut modules = Vec::new();
            for root in config.paths(config.root(), "directories", folder)? {
                modules.extend(match ConfigFile::read(root.join("buf.yaml"))? {
                    Some(own) => own.modules(&root)?,
                    None => vec![config.module(root, None, ConfigVersion::V1, folder)?],
                });
            }
            (modules, false)
        } else if let Some(config) = ConfigFile::read(own)? {
            (config.modules(folder)?, config.version()? != ConfigVersion::V2)
        } else {
            return Ok(None);
        };
        Ok(Some(Self { folder: folder.to_owned(), modules, is_lone_module }))
    }

    /// Finds the nearest buf workspace, at or above `path`, with a module that contains `path` or
    /// lies below it. If that is a buf.yaml older than v2, a buf.work.yaml further up that lists it
    /// is returned instead.
    pub(super) fn around(path: &Path) -> Result<Option<Self>> {
        let mut lone = None::<Self>;
        for folder in path.ancestors() {
            if lone.is_some() && !folder.join(FILE_NAMES[0]).exists() {
                // Only a buf.work.yaml can list the module that was found.
                continue;
            }
            let Some(workspace) = Self::read(folder)? else { continue };
            let mut modules = workspace.modules.iter();
            if let Some(lone) = &lone {
                if modules.any(|it| it.breaking.source == lone.source()) {
                    return Ok(Some(workspace));
                }
            } else if modules
                .any(|it| it.contains(path) || it.includes.iter().any(|it| it.starts_with(path)))
            {
                if !workspace.is_lone_module {
                    return Ok(Some(workspace));
                }
                lone = Some(workspace);
            }
        }
        Ok(lone)
    }

    fn source(&self) -> PathBuf {
        self.folder.join("buf.yaml")
    }
}

/// A parsed buf.yaml or buf.work.yaml.
struct ConfigFile {
    path: PathBuf,
    content: DynamicMessage,
}

impl ConfigFile {
    /// Reads the file at `path`, if there is one.
    fn read(path: PathBuf) -> Result<Option<Self>> {
        if path.symlink_metadata().is_err() {
            return Ok(None);
        }
        let text = read_within_limit(&path).map_err(|error| invalid(&path, error))?;
        let content = buf_yaml::parse(&text);
        Ok(Some(Self { content: content.map_err(|error| invalid(&path, error))?, path }))
    }

    fn root(&self) -> MessageRef<'_> {
        self.content.as_message_ref()
    }

    fn version(&self) -> Result<ConfigVersion> {
        match strings(self.root(), "version").first().map(String::as_str) {
            None | Some("v1beta1") => Ok(ConfigVersion::V1Beta1),
            Some("v1") => Ok(ConfigVersion::V1),
            Some("v2") => Ok(ConfigVersion::V2),
            Some(other) => {
                Err(invalid(&self.path, format_args!("The version {other:?} is unknown.")))
            }
        }
    }

    /// The modules of a buf.yaml that lies in `folder`.
    fn modules(&self, folder: &Path) -> Result<Vec<Module>> {
        let version = self.version()?;
        let section_of =
            |owner| child(owner, "breaking").filter(|it| it.get_all_fields().next().is_some());
        let shared = section_of(self.root());
        let declared = values(self.root(), "modules").into_iter().filter_map(ValueRef::as_message);
        let mut modules = Vec::new();
        for entry in declared.filter(|_| version == ConfigVersion::V2) {
            let root = self.paths(entry, "path", folder)?.pop().unwrap_or(folder.to_owned());
            let mut module = self.module(root, section_of(entry).or(shared), version, folder)?;
            let includes = self.paths(entry, "includes", folder)?;
            if !includes.is_empty() {
                module.includes = includes;
            }
            module.excludes = self.paths(entry, "excludes", folder)?;
            modules.push(module);
        }
        if modules.is_empty() {
            let in_build = |key| {
                child(self.root(), "build").map_or(Ok(Vec::new()), |it| self.paths(it, key, folder))
            };
            let mut roots = in_build("roots")?;
            roots.extend(roots.is_empty().then(|| folder.to_owned()));
            for root in roots {
                let module = self.module(root.clone(), shared, version, &root)?;
                modules.push(Module { excludes: in_build("excludes")?, ..module });
            }
        }
        Ok(modules)
    }

    /// The module of everything below `root`. The paths of its breaking `section` start at `base`.
    fn module(
        &self,
        root: PathBuf,
        section: Option<MessageRef<'_>>,
        version: ConfigVersion,
        base: &Path,
    ) -> Result<Module> {
        let has = |owner, key| !values(owner, key).is_empty();
        let mut breaking = BreakingConfig {
            source: self.path.clone(),
            version,
            has_plugins: has(self.root(), "plugins"),
            delegating_key: has(self.root(), "policies").then_some("`policies`"),
            ..BreakingConfig::default()
        };
        if let Some(section) = section {
            // Paths outside the module are meant for another one.
            let in_module = |names: Vec<String>| -> Result<Vec<PathBuf>> {
                let paths =
                    names.iter().map(|name| self.join(base, name)).collect::<Result<Vec<_>>>()?;
                Ok(paths
                    .iter()
                    .filter_map(|it| Some(it.strip_prefix(&root).ok()?.to_owned()))
                    .collect())
            };
            breaking.used = strings(section, "use");
            breaking.except = strings(section, "except");
            breaking.ignore = in_module(strings(section, "ignore"))?;
            for entry in values(section, "ignore_only").into_iter().filter_map(ValueRef::as_message)
            {
                let rule = strings(entry, "key").concat();
                let list = child(entry, "value").and_then(|it| child(it, "list_value"));
                let names = list.into_iter().flat_map(|it| values(it, "values"));
                let names = names
                    .filter_map(ValueRef::as_message)
                    .flat_map(|it| strings(it, "string_value"));
                breaking.ignore_only.push((rule, in_module(names.collect())?));
            }
            breaking.ignore_unstable_packages = has(section, "ignore_unstable_packages");
            if has(section, "disable_builtin") {
                breaking.delegating_key = Some("`disable_builtin`");
            }
        }
        let has_deps = has(self.root(), "deps");
        Ok(Module { includes: vec![root.clone()], root, excludes: Vec::new(), breaking, has_deps })
    }

    /// The paths under `key` of `owner`, each joined to `base`.
    fn paths(&self, owner: MessageRef, key: &str, base: &Path) -> Result<Vec<PathBuf>> {
        strings(owner, key).iter().map(|name| self.join(base, name)).collect()
    }

    /// `name` joined to `base`, without `.` and `..`. As in buf, it may not lead out of `base`.
    fn join(&self, base: &Path, name: &str) -> Result<PathBuf> {
        let mut relative = PathBuf::new();
        for part in Path::new(name).components() {
            match part {
                Component::Normal(part) => relative.push(part),
                Component::CurDir => {}
                Component::ParentDir if relative.pop() => {}
                _ => {
                    return Err(invalid(
                        &self.path,
                        format_args!("{name:?} is outside its folder."),
                    ));
                }
            }
        }
        Ok(base.components().chain(relative.components()).collect())
    }
}

/// An error with one [`problem`].
pub(super) fn invalid(path: &Path, message: impl Display) -> Error {
    vec![problem(path, message)].into()
}

/// A problem with the file or folder at `path` as a whole.
pub(super) fn problem(path: &Path, message: impl Display) -> Problem {
    let name = path.to_string_lossy();
    Problem::new(&name, &name, message.to_string())
}
