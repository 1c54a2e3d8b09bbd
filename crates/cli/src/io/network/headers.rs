//! Headers from the command line.

use std::ffi::OsStr;

use clap::builder::TypedValueParser;
use clap::error::ErrorKind;

/// A header whose name has one of these holds a credential.
const CREDENTIAL_WORDS: [&str; 10] = [
    "auth",
    "cookie",
    "credential",
    "jwt",
    "key",
    "pass",
    "secret",
    "session",
    "signature",
    "token",
];

#[derive(Clone)]
pub struct Header {
    /// The name, in lower case.
    pub name: String,
    pub value: String,
}

/// The parser of `-H`. clap's own errors would repeat the argument, which may be a credential.
#[derive(Clone)]
pub struct HeaderParser;

impl TypedValueParser for HeaderParser {
    type Value = Header;

    fn parse_ref(
        &self,
        command: &clap::Command,
        _: Option<&clap::Arg>,
        text: &OsStr,
    ) -> Result<Header, clap::Error> {
        parse(&text.to_string_lossy())
            .map_err(|problem| command.clone().error(ErrorKind::ValueValidation, problem))
    }
}

fn parse(text: &str) -> Result<Header, String> {
    let is_name = |name: &str| {
        let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte);
        !name.is_empty() && name.bytes().all(is_allowed)
    };
    let parts = text.split_once(':').filter(|(name, _)| is_name(name.trim()));
    let (name, value) = parts.ok_or("expected -H 'name: value', in quotes")?;
    let (name, value) = (name.trim().to_ascii_lowercase(), value.trim().to_owned());
    if value.is_empty() && is_credential(&name) {
        return Err(format!("the header {name} has no value; put all of 'name: value' in quotes"));
    }
    if !value.bytes().all(|byte| (b' '..=b'~').contains(&byte)) {
        return Err(format!(
            "the header {name} must be printable ASCII; one whose name ends in -bin takes base64"
        ));
    }
    Ok(Header { name, value })
}

pub(super) fn is_credential(name: &str) -> bool {
    CREDENTIAL_WORDS.iter().any(|word| name.contains(word))
}
