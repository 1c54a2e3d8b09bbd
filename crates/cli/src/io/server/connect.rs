//! Opens a connection, and says what to do if it cannot.
//!
//! tonic counts a connection as open before the server has said a word. We wait for its first
//! bytes, which also tell a server of another protocol.

use std::error::Error;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use hyper_util::rt::TokioIo;
use tokio::sync::mpsc;
use tokio_util::io::InspectReader;
use tonic::transport::{Channel, ClientTlsConfig, Endpoint, Identity, Uri};

use super::address::{Address, bare_host};
use super::trust::Trust;
use super::{causes, root_cause};
use crate::io::network::{NetworkArgs, Tls};

/// The most bytes of headers or trailers, as in grpcurl. With hyper's 16 KiB, a status with a long
/// message would lose its code.
const MAX_METADATA_SIZE: u32 = 16 << 20;

pub async fn connect(
    address: &Address,
    tls: Option<Tls>,
    args: &NetworkArgs,
    timeout: Duration,
) -> Result<Channel, String> {
    let is_tls = tls.is_some();
    let endpoint = endpoint(address, tls, args).map_err(|it| root_cause(&*it).to_string())?;
    let ((first_byte, mut greeting), target) = (mpsc::channel(1), address.clone());
    let connector = tower::service_fn(move |_| {
        let (target, first_byte) = (target.clone(), first_byte.clone());
        async move {
            let stream = target.open().await?;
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
        judge(channel, first, address, is_tls)
    };
    tokio::time::timeout(timeout, open).await.unwrap_or_else(|_| {
        Err(format!(
            "no answer in {timeout:?}\nCheck the address, or raise --connect-timeout and any --timeout."
        ))
    })
}

fn endpoint(
    address: &Address,
    tls: Option<Tls>,
    args: &NetworkArgs,
) -> Result<Endpoint, Box<dyn Error + Send + Sync>> {
    // The connector knows the address, so this only names the server, in requests and in TLS.
    let uri = Uri::builder()
        .scheme(if tls.is_some() { "https" } else { "http" })
        .authority(args.authority.as_ref().map_or(address.authority(), |it| it.as_str()))
        .path_and_query("/")
        .build()?;
    let own = concat!("protomirror/", env!("CARGO_PKG_VERSION"));
    let agent = args.headers.iter().find(|it| it.name == "user-agent").map_or(own, |it| &it.value);
    let mut config = ClientTlsConfig::new().domain_name(bare_host(&uri));
    let endpoint =
        Endpoint::from(uri).user_agent(agent)?.http2_max_header_list_size(MAX_METADATA_SIZE);
    let Some(Tls { authorities, identity }) = tls else { return Ok(endpoint) };
    if let Some((certificate, key)) = identity {
        config = config.identity(Identity::from_pem(certificate, key));
    }
    let trust = match authorities {
        Some(pem) => Trust::only(&pem)?,
        None if args.insecure => Trust::Anyone,
        None => return Ok(endpoint.tls_config(config.with_native_roots())?),
    };
    Ok(endpoint.tls_config_with_verifier(config, Arc::new(trust))?)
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
    address: &Address,
    is_tls: bool,
) -> Result<Channel, String> {
    // The first byte of TLS's alerts and handshakes, and of the length of HTTP/2's settings.
    const ALERT: u8 = 0x15;
    const HANDSHAKE: u8 = 0x16;
    const SETTINGS: u8 = 0;
    let (use_tls, use_plain) = match address {
        Address::Tcp(_) => (
            "If the server uses TLS, begin the URL with https://.",
            "If the server does not use TLS, begin the URL with http://.",
        ),
        Address::Unix(_) => (
            "If the server uses TLS, give --cacert.",
            "If the server does not use TLS, leave out --cacert, --cert and --insecure.",
        ),
    };
    let (problem, advice) = match (channel, first, is_tls) {
        (Ok(channel), _, true) | (Ok(channel), Some(Some(SETTINGS)), false) => return Ok(channel),
        (_, Some(None), _) => {
            ("the server closed the connection".into(), if is_tls { use_plain } else { use_tls })
        }
        (_, Some(Some(ALERT | HANDSHAKE)), false) => ("the server speaks TLS".into(), use_tls),
        (Err(error), Some(Some(ALERT | HANDSHAKE)), true) => (
            format!("TLS failed: {}", root_cause(&error)),
            "The server's certificate must name the URL's host, or else --authority. If the system \
             does not trust its issuer, give --cacert; if the server wants ours, --cert and --key.",
        ),
        (_, Some(Some(_)), true) => ("the server did not answer in TLS".into(), use_plain),
        (Err(error), None, _) => {
            let mut kinds = causes(&error).filter_map(|it| it.downcast_ref().map(io::Error::kind));
            let advice = address.advice(kinds.any(|kind| kind == io::ErrorKind::ConnectionRefused));
            (root_cause(&error).to_string(), advice)
        }
        _ => (
            "the server did not answer in HTTP/2".into(),
            "Check that the port is the one for gRPC. If it uses TLS, begin the URL with https://.",
        ),
    };
    Err(format!("{problem}\n{advice}"))
}
