//! A private certificate authority, made with openssl.

use std::fs;
use std::path::{Path, PathBuf};

use reqwest::Certificate;
use reqwest::blocking::Client;

use crate::support::{Run, isolated};

pub(super) const ECDSA: &str = "ec -pkeyopt ec_paramgen_curve:P-256";

/// It signs through an intermediate, so a server that leaves that out of its chain is not trusted.
pub(super) struct Authority {
    folder: PathBuf,
}

impl Authority {
    pub(super) fn new(folder: &Path) -> Self {
        fs::create_dir_all(folder).unwrap();
        let authority = Self { folder: folder.to_owned() };
        authority.certify("root", ECDSA, "");
        authority.certify("between", ECDSA, "-CA root.pem -CAkey root.key");
        authority
    }

    /// Writes `NAME.pem`, with its chain, and `NAME.key`.
    pub(super) fn issue(&self, name: &str, kind: &str, host: &str) {
        let leaf = format!("-addext basicConstraints=CA:FALSE -addext subjectAltName=DNS:{host}");
        self.certify(name, kind, &format!("-CA between.pem -CAkey between.key {leaf}"));
        let chain = [name, "between"].map(|it| fs::read(self.file(&format!("{it}.pem"))).unwrap());
        fs::write(self.file(&format!("{name}.pem")), chain.concat()).unwrap();
    }

    pub(super) fn file(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    pub(super) fn root(&self) -> PathBuf {
        self.file("root.pem")
    }

    /// It trusts no other authority.
    pub(super) fn client(&self) -> Client {
        let root = Certificate::from_pem(&fs::read(self.root()).unwrap()).unwrap();
        Client::builder().no_proxy().tls_certs_only([root]).timeout(None).build().unwrap()
    }

    pub(super) fn openssl(&self, line: &str) {
        Run::of(isolated("openssl", &self.folder).args(line.split_whitespace())).ok();
    }

    fn certify(&self, name: &str, kind: &str, more: &str) {
        self.openssl(&format!(
            "req -x509 -newkey {kind} -nodes -days 2 -subj /CN={name} -keyout {name}.key \
             -out {name}.pem {more}"
        ));
    }
}
