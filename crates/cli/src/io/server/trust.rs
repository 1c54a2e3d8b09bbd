//! Decides whether to trust a server's certificate, under `--cacert` or `--insecure`.

use std::error::Error;
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{WebPkiServerVerifier, verify_server_name};
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, DigitallySignedStruct, RootCertStore, SignatureScheme};

#[derive(Debug)]
pub enum Trust {
    /// What these certificates have signed, and these certificates themselves.
    Only(Vec<CertificateDer<'static>>, Arc<WebPkiServerVerifier>),
    Anyone,
}

impl Trust {
    pub fn only(pem: &str) -> Result<Self, Box<dyn Error + Send + Sync>> {
        let certificates: Vec<_> =
            CertificateDer::pem_slice_iter(pem.as_bytes()).collect::<Result<_, _>>()?;
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(certificates.clone());
        let verifier = WebPkiServerVerifier::builder_with_provider(roots.into(), provider().into());
        Ok(Self::Only(certificates, verifier.build()?))
    }
}

impl ServerCertVerifier for Trust {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp_response: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        let Self::Only(trusted, verifier) = self else {
            return Ok(ServerCertVerified::assertion());
        };
        match verifier.verify_server_cert(certificate, intermediates, name, ocsp_response, now) {
            // OpenSSL marks a self-signed certificate as an authority, and webpki takes no such one
            // from a server. It says so after it has checked the dates, and before the name.
            Err(error) if is_authority_as_server(&error) => match trusted.contains(certificate) {
                true => verify_server_name(&ParsedCertificate::try_from(certificate)?, name)
                    .map(|()| ServerCertVerified::assertion()),
                false => Err(CertificateError::UnknownIssuer.into()),
            },
            verdict => verdict,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        match self {
            Self::Only(_, verifier) => {
                verifier.verify_tls12_signature(message, certificate, signature)
            }
            Self::Anyone => Ok(HandshakeSignatureValid::assertion()),
        }
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        match self {
            Self::Only(_, verifier) => {
                verifier.verify_tls13_signature(message, certificate, signature)
            }
            Self::Anyone => Ok(HandshakeSignatureValid::assertion()),
        }
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        provider().signature_verification_algorithms.supported_schemes()
    }
}

#[allow(deprecated, reason = "tonic uses ring too, and aws-lc takes minutes to build")]
fn provider() -> CryptoProvider {
    rustls::crypto::ring::default_provider()
}

fn is_authority_as_server(error: &rustls::Error) -> bool {
    let rustls::Error::InvalidCertificate(CertificateError::Other(other)) = error else {
        return false;
    };
    other.0.downcast_ref() == Some(&webpki::Error::CaUsedAsEndEntity)
}
