//! The flags for reaching a server.

mod headers;
#[cfg(feature = "grpc")]
mod secrets;

use std::path::{Path, PathBuf};
use std::time::Duration;

pub use headers::Header;
use headers::HeaderParser;
#[cfg(feature = "grpc")]
pub use secrets::Secrets;
#[cfg(feature = "grpc")]
use tonic::codegen::http::uri::Authority;

use crate::failure::{Failure, Outcome};

// Only `call` shows these in its help. The other commands point there.
#[derive(clap::Args)]
#[command(next_help_heading = "Connection")]
pub struct NetworkArgs {
    /// Send a header; may be repeated
    #[arg(hide = true, short = 'H', long = "header", value_name = "'NAME: VALUE'", value_parser = HeaderParser)]
    pub headers: Vec<Header>,
    /// Trust the certificates in this PEM file, and not the system's
    #[arg(hide = true, long, value_name = "FILE")]
    cacert: Option<PathBuf>,
    /// Our own certificate, in PEM
    #[arg(hide = true, long, value_name = "FILE")]
    cert: Option<PathBuf>,
    /// The private key of --cert, in PEM [default: in the same file]
    #[arg(hide = true, long = "key", value_name = "FILE", requires = "cert")]
    cert_key: Option<PathBuf>,
    /// Trust any gRPC server's certificate, so that anyone on the way can read and change the call
    #[cfg(feature = "grpc")]
    #[arg(hide = true, long, conflicts_with = "cacert")]
    pub insecure: bool,
    /// The name of the gRPC server in requests and in its certificate [default: the URL's]
    #[cfg(feature = "grpc")]
    #[arg(hide = true, long, value_name = "HOST[:PORT]", value_parser = parse_authority)]
    pub authority: Option<Authority>,
    /// How long to wait for a connection, and for each answer about the schema
    #[arg(hide = true, long, value_name = "TIME", default_value = "10s", value_parser = parse_time)]
    pub connect_timeout: Duration,
}

/// The certificates and the key that the flags name, in PEM.
#[derive(Default)]
pub struct Tls {
    pub authorities: Option<String>,
    /// A certificate and its key.
    pub identity: Option<(String, String)>,
}

impl NetworkArgs {
    pub fn has_certificates(&self) -> bool {
        self.cacert.is_some() || self.cert.is_some()
    }

    /// Reads the files for TLS. It gives `None` for a plain connection, which is refused if the
    /// flags ask for TLS.
    pub fn tls(&self, is_https: bool) -> Outcome<Option<Tls>> {
        if !is_https {
            return match self.has_certificates() {
                true => Err(Failure::usage("--cacert and --cert need a URL with https://")),
                false => Ok(None),
            };
        }
        let authorities = self.cacert.as_deref().map(|path| read_pem(path, "CERTIFICATE"));
        let identity = self.cert.as_deref().map(|path| {
            let key = self.cert_key.as_deref().unwrap_or(path);
            Ok((read_pem(path, "CERTIFICATE")?, read_pem(key, "PRIVATE KEY")?))
        });
        Ok(Some(Tls { authorities: authorities.transpose()?, identity: identity.transpose()? }))
    }
}

fn read_pem(path: &Path, label: &str) -> Outcome<String> {
    let bytes = std::fs::read(path).map_err(|error| Failure::at(path.display(), error))?;
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    let problem = match text.contains(&format!("{label}-----")) {
        false => format!("expected a {} in PEM", label.to_lowercase()),
        true if label == "PRIVATE KEY" && text.contains("ENCRYPTED") => {
            "the key has a passphrase; `openssl pkey` writes it without".to_owned()
        }
        true => return Ok(text.into_owned()),
    };
    Err(Failure::at(path.display(), problem))
}

#[cfg(feature = "grpc")]
fn parse_authority(text: &str) -> Result<Authority, &'static str> {
    let authority = text.parse().ok().filter(|_| !text.contains('@'));
    authority.ok_or("expected a host with or without a port, such as api.example.com")
}

pub fn parse_time(text: &str) -> Result<Duration, String> {
    // A year is as good as for ever, and fits every clock and header.
    const LONGEST: Duration = Duration::from_secs(365 * 24 * 3600);
    match humantime::parse_duration(text) {
        Ok(time) if !time.is_zero() => Ok(time.min(LONGEST)),
        _ => Err("expected a time above zero with its unit, such as 0.5s, 200ms or 2m".to_owned()),
    }
}
