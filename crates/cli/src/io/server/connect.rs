//! Opens a connection, and says what to do if it cannot.
//!
//! tonic counts a connection as open before the server has said a word. We wait for its first
//! bytes, which also tell a server of another protocol.

use std::io;
use std::time::Duration;

use hyper_util::rt::TokioIo;
use tokio::net::TcpStream;
use tokio::sync::mpsc;
use tokio_util::io::InspectReader;
use tonic::transport::{Certificate, Channel, ClientTlsConfig, Endpoint, Identity, Uri};

use super::{causes, root_cause};
use crate::failure::{Failure, Outcome};
use crate::io::network::{Header, Tls};

const USE_HTTPS: &str = "If the server uses TLS, begin the URL with https://.";
const USE_HTTP: &str = "If the server does not use TLS, begin the URL with http://.";

/// Checks a server's URL. No error repeats the URL, which may hold a password.
pub fn parse_url(url: &str) -> Outcome<Uri> {
    let uri = url.parse::<Uri>().ok();
    let problem = match &uri {
        _ if url.contains('@') => "a URL cannot hold credentials; send them with -H",
        Some(uri) if matches!(uri.scheme_str(), Some("http" | "https")) => {
            let has_port = uri.authority().is_some_and(|it| it.as_str() != it.host());
            match uri.path_and_query().is_none_or(|it| it == "/") {
                false => "the URL must end after its port; the method is an argument of its own",
                true if has_port && uri.port().is_none() => "a port is a number up to 65535",
                true => return Ok(uri.clone()),
            }
        }
        _ => "expected a URL such as http://localhost:50051 (plain) or https://example.com (TLS)",
    };
    Err(Failure::usage(problem))
}

pub async fn connect(
    uri: Uri,
    tls: Option<Tls>,
    headers: &[Header],
    timeout: Duration,
) -> Result<Channel, String> {
    let is_tls = tls.is_some();
    let host = uri.host().unwrap_or_default().trim_matches(['[', ']']).to_owned();
    let address = (host.clone(), uri.port_u16().unwrap_or(if is_tls { 443 } else { 80 }));
    let endpoint = endpoint(uri, &host, tls, headers).map_err(|it| root_cause(&it).to_string())?;
    let (first_byte, mut greeting) = mpsc::channel(1);
    let connector = tower::service_fn(move |_| {
        let (address, first_byte) = (address.clone(), first_byte.clone());
        async move {
            let stream = TcpStream::connect(address).await?;
            stream.set_nodelay(true)?;
            let mut reporter = FirstByte(Some(first_byte));
            io::Result::Ok(TokioIo::new(InspectReader::new(stream, move |it| reporter.see(it))))
        }
    });
    let open = async {
        let channel = endpoint.connect_with_connector(connector).await;
        let first = match channel {
            Ok(_) => greeting.recv().await,
            Err(_) => greeting.try_recv().ok(),
        };
        judge(channel, first, is_tls)
    };
    tokio::time::timeout(timeout, open).await.unwrap_or_else(|_| {
        Err(format!(
            "no answer in {timeout:?}\nCheck the host and the port, or raise --connect-timeout."
        ))
    })
}

fn endpoint(
    uri: Uri,
    host: &str,
    tls: Option<Tls>,
    headers: &[Header],
) -> Result<Endpoint, tonic::transport::Error> {
    let own = concat!("protomirror/", env!("CARGO_PKG_VERSION"));
    let agent = headers.iter().find(|it| it.name == "user-agent").map_or(own, |it| &it.value);
    let endpoint = Endpoint::from(uri).user_agent(agent)?;
    let Some(Tls { authorities, identity }) = tls else { return Ok(endpoint) };
    let mut config = match authorities {
        Some(pem) => ClientTlsConfig::new().ca_certificate(Certificate::from_pem(pem)),
        None => ClientTlsConfig::new().with_native_roots(),
    };
    if let Some((certificate, key)) = identity {
        config = config.identity(Identity::from_pem(certificate, key));
    }
    endpoint.tls_config(config.domain_name(host))
}

/// Reports the first byte of a connection, or `None` if it ends without one.
struct FirstByte(Option<mpsc::Sender<Option<u8>>>);

impl FirstByte {
    fn see(&mut self, bytes: &[u8]) {
        if let Some(sender) = self.0.take() {
            _ = sender.try_send(bytes.first().copied());
        }
    }
}

impl Drop for FirstByte {
    fn drop(&mut self) {
        self.see(&[]);
    }
}

/// Explains a failed connection by the server's `first` byte. That is `None` if no connection was
/// made, and `Some(None)` if it ended without a byte.
fn judge(
    channel: Result<Channel, tonic::transport::Error>,
    first: Option<Option<u8>>,
    is_tls: bool,
) -> Result<Channel, String> {
    // The first byte of TLS's alerts and handshakes, and of the length of HTTP/2's settings.
    const ALERT: u8 = 0x15;
    const HANDSHAKE: u8 = 0x16;
    const SETTINGS: u8 = 0;
    let (problem, advice) = match (channel, first, is_tls) {
        (Ok(channel), _, true) | (Ok(channel), Some(Some(SETTINGS)), false) => return Ok(channel),
        (_, Some(None), _) => {
            ("the server closed the connection".into(), if is_tls { USE_HTTP } else { USE_HTTPS })
        }
        (_, Some(Some(ALERT | HANDSHAKE)), false) => ("the server speaks TLS".into(), USE_HTTPS),
        (Err(error), Some(Some(ALERT | HANDSHAKE)), true) => (
            format!("TLS failed: {}", root_cause(&error)),
            "The server's certificate must name the URL's host. If the system does not trust its \
             issuer, give --cacert; if the server wants ours, --cert and --key.",
        ),
        (_, Some(Some(_)), true) => ("the server did not answer in TLS".into(), USE_HTTP),
        (Err(error), None, _) => {
            let mut kinds = causes(&error).filter_map(|it| it.downcast_ref().map(io::Error::kind));
            let advice = match kinds.any(|kind| kind == io::ErrorKind::ConnectionRefused) {
                true => "Nothing listens there. Check that the server is running, and its port.",
                false => "Check the host and the port.",
            };
            (root_cause(&error).to_string(), advice)
        }
        _ => (
            "the server did not answer in HTTP/2".into(),
            "Check that the port is the one for gRPC. If it uses TLS, begin the URL with https://.",
        ),
    };
    Err(format!("{problem}\n{advice}"))
}
