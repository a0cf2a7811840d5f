//! The filters of a granted service's reply, for the targets in `fuzz/`.

use http::HeaderMap;
use url::Url;

use super::echo::EchoFilter;
use super::links::Relinker;

/// A body that arrives in these chunks, as the agent gets it.
pub fn blotted<'a>(key: &str, chunks: impl Iterator<Item = &'a [u8]>) -> Vec<u8> {
    let mut filter = EchoFilter::new(Some(&key.into()));
    let mut passed: Vec<u8> = chunks.flat_map(|chunk| filter.pass(chunk)).collect();
    passed.extend(filter.finish());
    passed
}

pub fn relink(service: &Url, headers: &mut HeaderMap) {
    Relinker { asked: service, service, grant: "http://door/grants/service" }.rewrite(headers);
}
