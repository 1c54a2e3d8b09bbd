//! Where a server is, by its URL.

use std::io;
use std::path::PathBuf;

use tokio::net::TcpStream;
use tonic::transport::Uri;

use crate::failure::{Failure, Outcome};

#[derive(Clone)]
pub enum Address {
    Tcp(Uri),
    Unix(PathBuf),
}

pub trait Socket: tokio::io::AsyncRead + tokio::io::AsyncWrite + Send + Unpin {}

impl<T: tokio::io::AsyncRead + tokio::io::AsyncWrite + Send + Unpin> Socket for T {}

impl Address {
    /// Checks a server's URL. No error repeats the URL, which may hold a password.
    pub fn parse(url: &str) -> Outcome<Self> {
        if let Some(path) = url.strip_prefix("unix:") {
            // gRPC's two forms are `unix:PATH` and `unix://ABSOLUTE_PATH`.
            return match path
                .strip_prefix("//")
                .map_or(Some(path), |it| it.starts_with('/').then_some(it))
            {
                None | Some("") => {
                    Err(Failure::usage("expected unix:PATH, or unix:///ABSOLUTE/PATH"))
                }
                Some(path) => Ok(Self::Unix(path.into())),
            };
        }
        let uri = url.parse::<Uri>().ok();
        let problem = match &uri {
            _ if url.contains('@') => "a URL cannot hold credentials; send them with -H",
            Some(uri) if matches!(uri.scheme_str(), Some("http" | "https")) => {
                let has_port = uri.authority().is_some_and(|it| it.as_str() != it.host());
                match uri.path_and_query().is_none_or(|it| it == "/") {
                    false => {
                        "the URL must end after its port; the method is an argument of its own"
                    }
                    true if has_port && uri.port().is_none() => "a port is a number up to 65535",
                    true => return Ok(Self::Tcp(uri.clone())),
                }
            }
            _ => {
                "expected a URL such as http://localhost:50051 (plain), https://example.com (TLS) or unix:PATH"
            }
        };
        Err(Failure::usage(problem))
    }

    /// Whether the URL asks for TLS. That of a Unix socket does not say.
    pub fn is_https(&self) -> Option<bool> {
        match self {
            Self::Tcp(uri) => Some(uri.scheme_str() == Some("https")),
            Self::Unix(_) => None,
        }
    }

    /// The host and port that requests name, unless `--authority` gives others.
    pub fn authority(&self) -> &str {
        match self {
            Self::Tcp(uri) => uri.authority().map_or("", |it| it.as_str()),
            Self::Unix(_) => "localhost",
        }
    }

    pub async fn open(self) -> io::Result<Box<dyn Socket>> {
        match &self {
            Self::Tcp(uri) => {
                let port =
                    uri.port_u16().unwrap_or(if self.is_https() == Some(true) { 443 } else { 80 });
                let stream = TcpStream::connect((bare_host(uri), port)).await?;
                stream.set_nodelay(true)?;
                Ok(Box::new(stream))
            }
            #[cfg(unix)]
            Self::Unix(path) => Ok(Box::new(tokio::net::UnixStream::connect(path).await?)),
            #[cfg(not(unix))]
            Self::Unix(_) => Err(io::Error::other("this system has no Unix sockets")),
        }
    }

    /// What to check if the connection cannot be opened.
    pub fn advice(&self, is_refused: bool) -> &'static str {
        match (self, is_refused) {
            (Self::Tcp(_), true) => {
                "Nothing listens there. Check that the server is running, and its port."
            }
            (Self::Tcp(_), false) => "Check the host and the port.",
            (Self::Unix(_), _) => "Check that the server is running, and the path of its socket.",
        }
    }
}

/// The host, without the brackets of an IPv6 address.
pub fn bare_host(uri: &Uri) -> &str {
    uri.host().unwrap_or_default().trim_matches(['[', ']'])
}
