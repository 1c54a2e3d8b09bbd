//! A connection to a gRPC server, and its reflection service.

mod address;
mod connect;
mod reflection;
mod trust;

use std::error::Error;
use std::iter;
use std::sync::LazyLock;
use std::time::Duration;

use address::Address;
use protomirror_grpc::{Context, Status};
pub use reflection::Reflection;
use tokio::runtime::{Builder, Runtime};
use tonic::codegen::http::{HeaderMap, HeaderName, HeaderValue};
use tonic::metadata::{KeyAndValueRef, MetadataMap};
use tonic::transport::Channel;

use crate::failure::{Failure, Outcome};
use crate::io::network::{Header, NetworkArgs, Secrets};

/// Runs `work` to its end. The connection has a thread of its own, so any other may block.
fn wait<T>(work: impl Future<Output = T>) -> T {
    static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
        let runtime = Builder::new_multi_thread().worker_threads(1).enable_all().build();
        runtime.expect("the system has a thread to spare")
    });
    RUNTIME.block_on(work)
}

/// An open connection, with the headers that go with each call.
#[derive(Clone)]
pub struct Server {
    pub url: String,
    pub channel: Channel,
    pub metadata: MetadataMap,
    pub secrets: Secrets,
    /// Holds the deadline of `--timeout`.
    context: Context,
    /// How long an answer about the schema may take.
    patience: Duration,
    /// The advice to add if the connection breaks.
    advice: &'static str,
}

impl Server {
    /// Connects to `url`, within `--connect-timeout`. The connection and all its calls share `timeout`.
    pub fn connect(url: &str, args: &NetworkArgs, timeout: Option<Duration>) -> Outcome<Self> {
        let context =
            timeout.map_or_else(Context::default, |it| Context::default().with_timeout(it));
        let (address, metadata) = (Address::parse(url)?, metadata(&args.headers)?);
        let is_tls = address.is_https().unwrap_or(args.insecure || args.has_certificates());
        if args.insecure && !is_tls {
            return Err(Failure::usage("--insecure needs a URL with https://"));
        }
        let tls = args.tls(is_tls)?;
        let advice = match &tls {
            Some(tls) if tls.identity.is_none() => {
                "\nIf the server wants a certificate from its clients, give --cert and --key."
            }
            Some(_) => "\nThe server may not trust the certificate in --cert.",
            None => "",
        };
        let patience = args.connect_timeout;
        let limit = timeout.map_or(patience, |it| it.min(patience));
        let channel = wait(connect::connect(&address, tls, args, limit))
            .map_err(|problem| Failure::data(format_args!("cannot connect to {url}: {problem}")))?;
        let secrets = Secrets::new(&args.headers);
        Ok(Self { url: url.to_owned(), channel, metadata, secrets, context, patience, advice })
    }

    /// Runs `work` to its end. The calls that it makes have the deadline of `--timeout`.
    pub fn wait<T>(&self, work: impl Future<Output = T>) -> T {
        wait(self.context.clone().scope(work))
    }

    /// Describes a failed call, with credentials hidden and the server's own text on one line.
    pub fn explain(&self, status: &Status) -> String {
        // A line break would let the server write lines that look like ours.
        let line = self.secrets.hide(&status.to_string()).replace('\n', "\\n");
        match status.source() {
            Some(cause) => format!("{line}: {}{}", root_cause(cause), self.advice),
            None => line,
        }
    }
}

fn causes<'e>(error: &'e (dyn Error + 'static)) -> impl Iterator<Item = &'e (dyn Error + 'static)> {
    iter::successors(Some(error), |&cause| cause.source())
}

fn root_cause<'e>(error: &'e (dyn Error + 'static)) -> &'e (dyn Error + 'static) {
    causes(error).last().unwrap_or(error)
}

fn metadata(headers: &[Header]) -> Outcome<MetadataMap> {
    let mut map = HeaderMap::new();
    for Header { name, value } in headers {
        let refuse = |problem| Failure::usage(format_args!("the header {name} {problem}"));
        match name.as_str() {
            "grpc-timeout" => return Err(refuse("is set by --timeout")),
            "content-type"
            | "te"
            | "grpc-encoding"
            | "grpc-accept-encoding"
            | "grpc-message"
            | "grpc-message-type"
            | "grpc-status" => return Err(refuse("is set by gRPC itself")),
            _ => {}
        }
        let name = HeaderName::try_from(name).map_err(|_| refuse("has too long a name"))?;
        let mut value = HeaderValue::try_from(value).map_err(|_| refuse("has an invalid value"))?;
        // This keeps it out of HTTP/2's table of recent headers, and out of `Debug`.
        value.set_sensitive(true);
        map.append(name, value);
    }
    let metadata = MetadataMap::from_headers(map);
    for entry in metadata.iter() {
        if let KeyAndValueRef::Binary(name, value) = entry
            && value.to_bytes().is_err()
        {
            return Err(Failure::usage(format_args!("the header {name} must be base64")));
        }
    }
    Ok(metadata)
}
