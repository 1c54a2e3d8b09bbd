//! Interprets options. Each `name = value` setting is applied to a dynamic options message, which
//! is then checked, stripped of the options with source retention, and stored in the proto.

mod aggregate;
mod review;
mod site;
mod value;

use self::site::Site;

use super::Compiler;
use super::parse::{NamePart, Position, Setting};
use crate::descriptor::build::scope::{Found, Scope, Wanted};
use crate::descriptor::proto::{FileDescriptorProto, SourceCodeInfo};
use crate::descriptor::symbols::FileSet;
use crate::descriptor::{Descriptor, FieldDescriptor, FileDescriptor, GenericDescriptor};
use crate::dynamic::DynamicMessage;
use crate::hash::{HashMap, HashSet};
use crate::reflect::{Builder, BuilderExt, MessageOrBuilder, MessageOrBuilderExt};
use crate::{Error, Problem};

/// The most parts in an option's name. More would nest its message past a parser's recursion limit.
const MAX_NAME_PARTS: usize = 99;

/// The place and cause of a bad setting.
type Fault = (Position, String);

/// Interprets all the options of one file: the standard ones first, and the custom ones once the
/// file is built.
pub(super) struct Interpreter<'a> {
    groups: Vec<Group>,
    source_info: Option<SourceCodeInfo>,
    /// The paths of the options that were stripped, and so have no place in source info.
    stripped: HashSet<Vec<i32>>,
    files: &'a FileSet,
    retain_options: bool,
    allows_unresolved: bool,
}

/// The settings of one element, and the options message that is built from them.
struct Group {
    settings: Vec<Setting>,
    options: Option<Box<dyn Builder>>,
    /// How often each option, as a path of field numbers, has been set.
    counts: HashMap<Vec<i32>, i32>,
}

/// Resolves the names of extensions and types in an element's settings.
struct Names<'n, 'a> {
    scope: &'n mut Scope<'a>,
    /// The file being compiled, once it has been built.
    file: Option<&'n FileDescriptor>,
}

impl<'n, 'a: 'n> Names<'n, 'a> {
    /// The element that `name` refers to from `scope`, or `None` if it names a package.
    fn element(
        &mut self,
        name: &str,
        scope: &str,
    ) -> Result<Option<GenericDescriptor<'n>>, String> {
        Ok(match self.scope.resolve(name, scope, Wanted::Anything)? {
            Found::Local(symbol) => self.file.map(|file| file.element(symbol)),
            Found::Imported(element) => Some(element),
            Found::Package => None,
        })
    }

    fn field(&mut self, name: &str, scope: &str) -> Result<FieldDescriptor, String> {
        let field = self.element(name, scope)?.and_then(GenericDescriptor::as_field);
        field.cloned().ok_or_else(|| format!("\"{name}\" is not an extension."))
    }
}

impl<'a> Interpreter<'a> {
    pub(super) fn new(
        mut all: Vec<Setting>,
        source_info: Option<SourceCodeInfo>,
        files: &'a FileSet,
        compiler: &Compiler,
    ) -> Self {
        all.sort_by(|a, b| a.owner.cmp(&b.owner));
        let mut groups: Vec<Group> = Vec::new();
        for setting in all {
            match groups.last_mut() {
                Some(group) if group.settings[0].owner == setting.owner => {
                    group.settings.push(setting)
                }
                _ => groups.push(Group {
                    settings: vec![setting],
                    options: None,
                    counts: HashMap::default(),
                }),
            }
        }
        let Compiler { retain_options, unresolved_options: allows_unresolved, .. } = *compiler;
        Self {
            groups,
            source_info,
            stripped: HashSet::default(),
            files,
            retain_options,
            allows_unresolved,
        }
    }

    /// Applies the settings whose names start with a field of `descriptor.proto`.
    pub(super) fn interpret_standard(
        &mut self,
        proto: &mut FileDescriptorProto,
        scope: &mut Scope,
    ) -> Vec<Problem> {
        self.each_group(proto, |this, group, site| {
            if group.settings.iter().all(Setting::is_custom) {
                return Ok(());
            }
            let options = this.apply(group, site, &mut Names { scope, file: None })?;
            let stored = site.store(Some(options.as_message_ref()));
            group.options = Some(options);
            stored.map_err(|error| group.blame(error))
        })
    }

    /// Applies the other settings, and gives the options their final form.
    pub(super) fn interpret_custom(
        &mut self,
        proto: &mut FileDescriptorProto,
        scope: &mut Scope,
        file: &FileDescriptor,
    ) -> Vec<Problem> {
        self.each_group(proto, |this, group, site| {
            let options = this.apply(group, site, &mut Names { scope, file: Some(file) })?;
            let options = options.as_message_ref();
            let has_source_options = match review::review(options, site.target, file.get_edition())
            {
                Ok(findings) => findings.has_source_options,
                Err(_) if this.allows_unresolved => true,
                Err((field, message)) => return Err((group.place_of(&field), message)),
            };
            let stored = if has_source_options && !this.retain_options {
                super::retention::without_source_options(options).and_then(|kept| {
                    let kept =
                        Some(kept.as_message_ref()).filter(|it| it.get_serialized_size() > 0);
                    this.stripped.extend(kept.is_none().then(|| group.settings[0].owner.clone()));
                    site.store(kept)
                })
            } else if group.settings.iter().any(Setting::is_custom) {
                site.store(Some(options))
            } else {
                Ok(())
            };
            stored.map_err(|error| group.blame(error))
        })
    }

    pub(super) fn into_source_info(self) -> Option<SourceCodeInfo> {
        let mut info = self.source_info?;
        if !self.stripped.is_empty() {
            let is_stripped =
                |path: &[i32]| (1..=path.len()).any(|len| self.stripped.contains(&path[..len]));
            info.location.retain(|location| !is_stripped(&location.path));
        }
        Some(info)
    }

    /// Runs `step` on each group of settings. A group on which it fails gives a problem, and is
    /// dropped.
    fn each_group(
        &mut self,
        proto: &mut FileDescriptorProto,
        mut step: impl FnMut(&mut Self, &mut Group, &mut Site) -> Result<(), Fault>,
    ) -> Vec<Problem> {
        let file = proto.name().to_owned();
        let mut problems = Vec::new();
        let mut groups = std::mem::take(&mut self.groups);
        groups.retain_mut(|group| {
            let mut site = Site::find(proto, &group.settings[0].owner);
            let result = step(self, group, &mut site);
            let problem = |(at, message): Fault| {
                at.problem(&file, site.full_name().as_ref().unwrap_or(&file), message)
            };
            result.map_err(|fault| problems.push(problem(fault))).is_ok()
        });
        self.groups = groups;
        problems
    }

    /// Applies the standard settings of `group`, or the custom ones once the file is built, and
    /// gives the options so far.
    fn apply(
        &mut self,
        group: &mut Group,
        site: &Site,
        names: &mut Names,
    ) -> Result<Box<dyn Builder>, Fault> {
        let mut options = match group.options.take() {
            Some(options) => options,
            None => Box::new(DynamicMessage::new_builder(self.options_type(site.options_type))),
        };
        let wants_custom = names.file.is_some();
        for setting in group.settings.iter().filter(|it| it.is_custom() == wants_custom) {
            let root = options.get_descriptor_for_type();
            let found = resolve(&setting.name, root, &site.scope, names);
            let assigned = found.map_err(|message| (setting.name_at, message)).and_then(|fields| {
                let path: Vec<i32> = fields.iter().map(|it| it.get_number() as i32).collect();
                assign(&mut *options, &fields, setting, group.counts.contains_key(&path), names)?;
                Ok((fields, path))
            });
            if assigned.is_err() && self.allows_unresolved {
                keep_uninterpreted(&mut *options, setting).map_err(|it| group.blame(it))?;
                continue;
            }
            let (fields, mut path) = assigned?;
            let count = group.counts.entry(path.clone()).or_default();
            path.extend(fields.last().filter(|field| field.is_repeated()).map(|_| *count));
            *count += 1;
            if let Some((info, location)) = self.source_info.as_mut().zip(setting.location) {
                let full_path = &mut info.location[location].path;
                full_path.extend(path);
                if !self.retain_options && fields.iter().any(FieldDescriptor::has_source_retention)
                {
                    self.stripped.insert(full_path.clone());
                }
            }
        }
        Ok(options)
    }

    /// The options message called `full_name`. If the schema imports a `descriptor.proto`, that
    /// one's type is used, since the custom options extend it.
    fn options_type(&self, full_name: &str) -> &'a Descriptor {
        let find = || self.files.find(full_name)?.as_message();
        let standard = || {
            FileDescriptorProto::get_descriptor().get_file().find_symbol(full_name)?.as_message()
        };
        find().or_else(standard).expect("descriptor.proto has every options message")
    }
}

impl Group {
    fn blame(&self, error: Error) -> Fault {
        (self.settings[0].name_at, error.to_string())
    }

    /// The position of the setting that names `field`, or else of the first setting.
    fn place_of(&self, field: &FieldDescriptor) -> Position {
        let is_it = |part: &NamePart| part.name.rsplit('.').next() == Some(field.get_name());
        let setting = self.settings.iter().find(|setting| setting.name.iter().any(is_it));
        setting.unwrap_or(&self.settings[0]).name_at
    }
}

/// Resolves each part of an option's name to a field, starting in the options message `root`.
fn resolve(
    name: &[NamePart],
    root: &Descriptor,
    scope: &str,
    names: &mut Names,
) -> Result<Vec<FieldDescriptor>, String> {
    if name.len() > MAX_NAME_PARTS {
        return Err(format!("An option's name cannot have more than {MAX_NAME_PARTS} parts."));
    }
    let mut fields: Vec<FieldDescriptor> = Vec::with_capacity(name.len());
    for part in name {
        let parent = match fields.last() {
            None => root,
            Some(outer) if outer.is_repeated() => {
                return Err(format!("\"{outer}\" is repeated, so each value must be set whole."));
            }
            Some(outer) => {
                outer.get_message_type().ok_or_else(|| format!("\"{outer}\" has no fields."))?
            }
        };
        let parent_name = parent.get_full_name();
        let field = if part.is_extension {
            names.field(&part.name, scope).map_err(|why| format!("Unknown option: {why}"))?
        } else {
            let field = parent.find_field_by_name(&part.name);
            let field = field.filter(|_| !fields.is_empty() || part.name != "uninterpreted_option");
            let unknown = || format!("Unknown option: \"{parent_name}\" has no \"{}\".", part.name);
            field.cloned().ok_or_else(unknown)?
        };
        let owner = field.get_containing_type().get_full_name();
        if owner != parent_name {
            return Err(format!("\"{field}\" belongs to \"{owner}\", not to \"{parent_name}\"."));
        }
        fields.push(field);
    }
    Ok(fields)
}

/// Records the name of a setting that does not resolve, in the `uninterpreted_option` of `options`.
fn keep_uninterpreted(options: &mut dyn Builder, setting: &Setting) -> crate::Result<()> {
    let quoted = |it: &NamePart| {
        format!("name {{ name_part: {:?} is_extension: {} }}", it.name, it.is_extension)
    };
    let name: String = setting.name.iter().map(quoted).collect();
    crate::text::parser().merge(format!("uninterpreted_option {{ {name} }}"), options)
}

/// Stores the value of `setting` at the end of the path `fields`.
fn assign(
    mut builder: &mut dyn Builder,
    fields: &[FieldDescriptor],
    setting: &Setting,
    was_set: bool,
    names: &mut Names,
) -> Result<(), Fault> {
    let at_name = |error: Error| (setting.name_at, error.to_string());
    let (field, outer) = fields.split_last().expect("a name has at least one part");
    for field in outer {
        builder = builder.get_field_builder(field).map_err(at_name)?;
    }
    if !field.is_repeated() && (was_set || builder.has_field(field).map_err(at_name)?) {
        return Err((setting.name_at, format!("The option \"{field}\" is set already.")));
    }
    value::store(builder, field, setting, names)
}
