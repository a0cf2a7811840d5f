//! The server's certificate and its key, from files that a renewal replaces while we run.

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use holdbay_config::{TlsSettings, read_text_file};
use holdbay_gateway::{Error, Result};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::client::verify_server_name;
use tokio_rustls::rustls::crypto::aws_lc_rs;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName};
use tokio_rustls::rustls::server::ParsedCertificate;
use tokio_rustls::rustls::{self, ServerConfig};
use url::Url;

const LOOK_EVERY: Duration = Duration::from_secs(2);

#[derive(Debug)]
pub struct Certificate {
    files: Files,
    current: Mutex<Loaded>,
}

#[derive(Clone, Debug)]
struct Files {
    settings: TlsSettings,
    /// The host of `public_url`.
    name: Option<ServerName<'static>>,
}

#[derive(Debug)]
struct Loaded {
    chain: Vec<CertificateDer<'static>>,
    config: Arc<ServerConfig>,
}

impl Certificate {
    pub fn load(settings: &TlsSettings, public_url: &str) -> Result<Self> {
        let host = Url::parse(public_url).ok().and_then(|url| url.host_str().map(str::to_owned));
        let name = host.and_then(|host| host.trim_matches(['[', ']']).to_owned().try_into().ok());
        let files = Files { settings: settings.clone(), name };
        Ok(Self { current: Mutex::new(files.load(files.chain()?)?), files })
    }

    pub(super) fn acceptor(&self) -> TlsAcceptor {
        self.current().config.clone().into()
    }

    /// A renewal writes two files, one after the other. Until they fit, the old pair serves.
    pub(super) async fn keep_current(&self) {
        let mut last_problem = None;
        loop {
            tokio::time::sleep(LOOK_EVERY).await;
            let problem = self.take_up_renewal().await.err().map(|error| error.to_string());
            if let Some(error) = problem.as_ref().filter(|_| problem != last_problem) {
                tracing::warn!(error, "keeping the TLS certificate that is in use");
            }
            last_problem = problem;
        }
    }

    async fn take_up_renewal(&self) -> Result<()> {
        let (files, in_use) = (self.files.clone(), self.current().chain.clone());
        let look = move || {
            let chain = files.chain()?;
            (chain != in_use).then(|| files.load(chain)).transpose()
        };
        if let Some(renewed) = tokio::task::spawn_blocking(look).await?? {
            *self.current() = renewed;
            tracing::info!("took up a renewed TLS certificate");
        }
        Ok(())
    }

    fn current(&self) -> MutexGuard<'_, Loaded> {
        self.current.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Files {
    fn load(&self, chain: Vec<CertificateDer<'static>>) -> Result<Loaded> {
        let provider = Arc::new(aws_lc_rs::default_provider());
        let mut config = ServerConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .map_err(Error::internal)?
            .with_no_client_auth()
            .with_single_cert(chain.clone(), self.key()?)
            .map_err(|cause| self.unusable(&cause))?;
        config.alpn_protocols = vec![b"http/1.1".to_vec()];
        self.warn_of_other_name(&chain);
        Ok(Loaded { chain, config: Arc::new(config) })
    }

    fn chain(&self) -> Result<Vec<CertificateDer<'static>>> {
        let file = &self.settings.certificate;
        let chain: Result<Vec<_>, _> =
            CertificateDer::pem_slice_iter(read(file, "certificate")?.as_bytes()).collect();
        chain.ok().filter(|chain| !chain.is_empty()).ok_or_else(|| {
            Error::invalid(format!("{} holds no whole certificate in PEM", file.display()))
                .with_hint("Name the file that begins with -----BEGIN CERTIFICATE-----.")
        })
    }

    fn key(&self) -> Result<PrivateKeyDer<'static>> {
        let file = &self.settings.key;
        let text = read(file, "key")?;
        // PKCS #8 says so in its first line, and OpenSSL's older form in a header.
        if ["BEGIN ENCRYPTED PRIVATE KEY", "Proc-Type: 4,ENCRYPTED"]
            .iter()
            .any(|it| text.contains(it))
        {
            return Err(Error::invalid(format!("the key in {} is encrypted", file.display()))
                .with_hint("Save it without its passphrase: openssl pkey -in OLD -out NEW"));
        }
        // The parser's own words could quote the key.
        PrivateKeyDer::from_pem_slice(text.as_bytes()).map_err(|_| {
            Error::invalid(format!("{} holds no whole private key in PEM", file.display()))
                .with_hint(
                    "Name the file that begins with a line like -----BEGIN PRIVATE KEY-----.",
                )
        })
    }

    fn unusable(&self, cause: &rustls::Error) -> Error {
        let (certificate, key) = (self.settings.certificate.display(), self.settings.key.display());
        match cause {
            rustls::Error::InconsistentKeys(_) => Error::invalid(format!(
                "the key in {key} is not that of the first certificate in {certificate}"
            ))
            .with_hint("Name the pair that was issued together, and put the server's own first."),
            rustls::Error::InvalidCertificate(cause) => {
                Error::invalid(format!("cannot use the certificate in {certificate}: {cause}"))
                    .with_hint("It must be whole, and of X.509 version 3.")
            }
            _ => Error::invalid(format!("cannot use the key in {key}: {cause}"))
                .with_hint("Use ECDSA, Ed25519, or RSA of at least 2048 bits."),
        }
    }

    /// It is no error, since a load balancer in front may have the public certificate.
    fn warn_of_other_name(&self, chain: &[CertificateDer<'_>]) {
        if let Some((own, name)) = chain.first().zip(self.name.as_ref())
            && let Err(error) =
                ParsedCertificate::try_from(own).and_then(|own| verify_server_name(&own, name))
        {
            tracing::warn!(%error, "the TLS certificate is not for the host in public_url");
        }
    }
}

fn read(file: &Path, setting: &str) -> Result<String> {
    read_text_file(file).map_err(|cause| {
        Error::invalid(cause.to_string())
            .with_hint(format!("Check `{setting}` under [tls], and that this user may read it."))
    })
}
