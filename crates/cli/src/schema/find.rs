//! Resolves a name from the command line among a schema's full names.

/// The index in `names` of `name`, or of the only one that ends in it. The error suggests the
/// nearest name, or lists the candidates, and calls the thing a `kind`.
pub fn position_of(kind: &str, name: &str, names: &[&str]) -> Result<usize, String> {
    let full_name = name.strip_prefix('.').unwrap_or(name);
    if let Some(position) = names.iter().position(|&known| known == full_name) {
        return Ok(position);
    }
    let ending = format!(".{name}");
    let mut found: Vec<_> = (0..names.len()).filter(|&at| names[at].ends_with(&ending)).collect();
    // A schema's own `Value` or `Type` takes precedence over the well-known one.
    let is_own = |&at: &usize| !names[at].starts_with("google.protobuf.");
    if found.iter().any(is_own) {
        found.retain(is_own);
    }
    match found[..] {
        [only] => Ok(only),
        [] => Err(match nearest(full_name, names) {
            Some(nearest) => format!("no {kind} is named {name:?}; did you mean {nearest:?}?"),
            None => format!("no {kind} is named {name:?}; `protomirror describe` lists them"),
        }),
        _ => {
            let choices: Vec<_> = found.iter().map(|&at| names[at]).collect();
            Err(format!("{name:?} may mean any of {}", choices.join(", ")))
        }
    }
}

/// The name that is spelled most like `name`, in full or without its package.
fn nearest<'n>(name: &str, names: &[&'n str]) -> Option<&'n str> {
    let simple = |name: &str| name.rsplit('.').next().unwrap_or(name).to_lowercase();
    let scored = names.iter().map(|&known| {
        let simple_distance = strsim::osa_distance(&simple(known), &simple(name));
        (simple_distance, strsim::osa_distance(known, name), known)
    });
    let (distance, _, known) = scored.min()?;
    (distance <= simple(name).len().div_ceil(3)).then_some(known)
}
