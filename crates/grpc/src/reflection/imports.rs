//! Gives files the imports that their server did not list.
//!
//! Node lists none. It also makes one file of each package, so two of its files may need each other.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use protomirror::descriptor::DescriptorPool;
use protomirror::descriptor::proto::FileDescriptorProto;

use super::symbols::{self, Symbols};

/// The most files that one is split into. Types that refer to each other would need no end of them.
const MAX_PARTS: usize = 64;

/// The files, each with an import for every type that it uses. One that lacks none is unchanged.
pub(super) fn complete(
    mut files: Vec<FileDescriptorProto>,
    pool: &DescriptorPool,
) -> Vec<FileDescriptorProto> {
    let mut missing = find_missing(&mut files, pool);
    let circular = in_or_above_cycles(&files, &missing);
    if !circular.is_empty() {
        let (to_split, mut whole): (Vec<_>, Vec<_>) = files
            .into_iter()
            .partition(|it| circular.contains(it.name()) && it.dependency.is_empty());
        whole.extend(split(to_split));
        files = whole;
        missing = find_missing(&mut files, pool);
    }
    for (file, imports) in files.iter_mut().zip(missing) {
        file.dependency.extend(imports);
    }
    files
}

/// For each file, the imports that it lacks. Each name of a type that is found becomes a full name.
fn find_missing(files: &mut [FileDescriptorProto], pool: &DescriptorPool) -> Vec<BTreeSet<String>> {
    let mut symbols = Symbols::new(pool);
    files.iter().for_each(|file| symbols.add(file));
    let all = files.iter().chain(pool.get_files().map(|it| it.to_proto()));
    let public: HashMap<_, _> = all.map(|it| (it.name().to_owned(), public_imports(it))).collect();
    let missing_in = |file: &mut FileDescriptorProto| {
        let mut missing = BTreeSet::new();
        symbols::visit_references(file, &mut |scope, name| {
            if let Some((full_name, home)) = symbols.resolve(scope, name) {
                *name = format!(".{full_name}");
                missing.insert(home);
            }
        });
        missing.remove(file.name());
        let (mut visible, mut seen) = (Vec::from_iter(&file.dependency), HashSet::new());
        while let Some(import) = visible.pop().filter(|_| !missing.is_empty()) {
            missing.remove(import.as_str());
            visible.extend(public.get(import).into_iter().flatten().filter(|&it| seen.insert(it)));
        }
        missing.into_iter().map(str::to_owned).collect()
    };
    files.iter_mut().map(missing_in).collect()
}

fn public_imports(file: &FileDescriptorProto) -> Vec<String> {
    let import = |&index: &i32| file.dependency.get(usize::try_from(index).ok()?).cloned();
    file.public_dependency.iter().filter_map(import).collect()
}

/// The files that could not be built in any order, if each had only its `missing` imports.
fn in_or_above_cycles(
    files: &[FileDescriptorProto],
    missing: &[BTreeSet<String>],
) -> HashSet<String> {
    let names: HashSet<_> = files.iter().map(FileDescriptorProto::name).collect();
    let (mut waiting, mut importers) = (HashMap::new(), HashMap::<_, Vec<_>>::new());
    for (file, imports) in files.iter().zip(missing) {
        for import in imports.iter().filter(|it| names.contains(it.as_str())) {
            *waiting.entry(file.name()).or_insert(0) += 1;
            importers.entry(import.as_str()).or_default().push(file.name());
        }
    }
    let mut ready: Vec<_> = names.into_iter().filter(|it| !waiting.contains_key(it)).collect();
    while let Some(built) = ready.pop() {
        for importer in importers.remove(built).unwrap_or_default() {
            if *waiting.entry(importer).and_modify(|count| *count -= 1).or_default() == 0 {
                waiting.remove(importer);
                ready.push(importer);
            }
        }
    }
    waiting.into_keys().map(str::to_owned).collect()
}

/// Splits files into parts that import each other one way only.
///
/// A declaration's rank is the most times that a chain of references from it passes to another file.
/// A part has the declarations of one file with one rank, so it imports only parts of a lower rank.
fn split(files: Vec<FileDescriptorProto>) -> Vec<FileDescriptorProto> {
    let mut declarations: Vec<_> = files.into_iter().flat_map(one_for_each_declaration).collect();
    let names = declarations.iter().map(symbols::declared_in).enumerate();
    let index: HashMap<_, _> =
        names.flat_map(|(at, names)| names.into_iter().map(move |it| (it, at))).collect();
    let mut users = vec![BTreeSet::new(); declarations.len()];
    for (user, declaration) in declarations.iter_mut().enumerate() {
        symbols::visit_references(declaration, &mut |_, name| {
            index.get(name.trim_start_matches('.')).map(|&used| users[used].insert(user));
        });
    }
    let (mut ranks, mut pending) = (vec![0; users.len()], Vec::from_iter(0..users.len()));
    while let Some(used) = pending.pop() {
        for &user in &users[used] {
            let rank =
                ranks[used] + usize::from(declarations[user].name != declarations[used].name);
            if ranks[user] < rank && rank < MAX_PARTS {
                ranks[user] = rank;
                pending.push(user);
            }
        }
    }
    let mut by_file = BTreeMap::<_, BTreeMap<_, Vec<_>>>::new();
    for (declaration, rank) in declarations.into_iter().zip(ranks) {
        by_file
            .entry(declaration.name().to_owned())
            .or_default()
            .entry(rank)
            .or_default()
            .push(declaration);
    }
    // The last part keeps the file's name, so that the pool is known to have that file.
    let parts = by_file.into_values().flat_map(|by_rank| by_rank.into_values().rev().enumerate());
    parts.filter_map(|(number, declarations)| joined(declarations, number)).collect()
}

fn one_for_each_declaration(mut file: FileDescriptorProto) -> Vec<FileDescriptorProto> {
    use std::mem::take;
    let (messages, enums) = (take(&mut file.message_type), take(&mut file.enum_type));
    let (services, extensions) = (take(&mut file.service), take(&mut file.extension));
    file.source_code_info.clear();
    (messages.into_iter().map(|it| FileDescriptorProto { message_type: vec![it], ..file.clone() }))
        .chain(
            enums.into_iter().map(|it| FileDescriptorProto { enum_type: vec![it], ..file.clone() }),
        )
        .chain(
            services
                .into_iter()
                .map(|it| FileDescriptorProto { service: vec![it], ..file.clone() }),
        )
        .chain(
            extensions
                .into_iter()
                .map(|it| FileDescriptorProto { extension: vec![it], ..file.clone() }),
        )
        .collect()
}

fn joined(declarations: Vec<FileDescriptorProto>, number: usize) -> Option<FileDescriptorProto> {
    let mut part = declarations.into_iter().reduce(|mut part, next| {
        part.message_type.extend(next.message_type);
        part.enum_type.extend(next.enum_type);
        part.service.extend(next.service);
        part.extension.extend(next.extension);
        part
    })?;
    if number > 0 {
        part.name = Some(format!("{}.{number}.proto", part.name().trim_end_matches(".proto")));
    }
    Some(part)
}
