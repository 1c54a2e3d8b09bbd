//! Keeps credentials out of what is printed.

use super::headers::{Header, is_credential};

const REDACTED: &str = "[REDACTED]";

/// The credentials that we send, which a server may quote back.
#[derive(Clone)]
pub struct Secrets(Vec<String>);

impl Secrets {
    pub fn new(headers: &[Header]) -> Self {
        let values = headers.iter().filter(|it| is_credential(&it.name)).map(|it| &*it.value);
        // The token of `Bearer TOKEN` may be quoted alone.
        let secrets = values.map(|value| value.split_once(' ').map_or(value, |(_, token)| token));
        // Anything shorter would match ordinary words.
        Self(secrets.map(str::trim).filter(|it| it.len() > 3).map(str::to_owned).collect())
    }

    /// Replaces each of the credentials in `text`.
    pub fn hide(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, secret| text.replace(secret, REDACTED))
    }

    /// Formats a header from the server, with any credential hidden.
    pub fn show(&self, name: &str, value: &str) -> String {
        format!("{name}: {}", if is_credential(name) { REDACTED.into() } else { self.hide(value) })
    }
}
