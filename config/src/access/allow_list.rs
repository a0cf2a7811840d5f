//! Lists of hosts, and whether a destination is on one.

use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};
use url::Host;

use super::presets::PRESETS;
use crate::nearest_name;

const USUAL_PORTS: [u16; 2] = [443, 80];
const LONGEST_NAME: usize = 253;

/// Hosts, written as `example.org`, `*.example.org`, `example.org:8443` or a preset's name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(try_from = "Vec<String>", into = "Vec<String>")]
pub struct AllowList(BTreeSet<Rule>);

/// A host and a port. `Display` gives the one form that is compared, judged and dialled.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Destination {
    host: Host,
    port: u16,
    /// The host, with the capitals that it was given.
    spelling: String,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Rule {
    host: Host,
    /// It covers the names under `host`, at any depth, and not `host` itself.
    is_wildcard: bool,
    port: Option<u16>,
}

impl AllowList {
    pub fn parse(entries: impl IntoIterator<Item: AsRef<str>>) -> Result<Self, String> {
        let mut rules = BTreeSet::new();
        for entry in entries {
            let entry = entry.as_ref().trim();
            let preset = PRESETS.iter().find(|(name, _)| name.eq_ignore_ascii_case(entry));
            for text in preset.map_or(&[entry][..], |(_, hosts)| hosts) {
                rules.insert(Rule::parse(text)?);
            }
        }
        Ok(Self(rules))
    }

    pub fn covers(&self, destination: &Destination) -> bool {
        self.0.iter().any(|rule| rule.covers(destination))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// With each preset spelled out.
    pub fn entries(&self) -> Vec<String> {
        self.0.iter().map(Rule::to_string).collect()
    }

    #[must_use]
    pub fn joined(&self, other: &Self) -> Self {
        Self(&self.0 | &other.0)
    }
}

impl TryFrom<Vec<String>> for AllowList {
    type Error = String;

    fn try_from(entries: Vec<String>) -> Result<Self, String> {
        Self::parse(entries)
    }
}

impl From<AllowList> for Vec<String> {
    fn from(list: AllowList) -> Self {
        list.entries()
    }
}

impl Destination {
    pub fn new(host: &str, port: u16) -> Option<Self> {
        let given = host.strip_suffix('.').unwrap_or(host);
        let host = canonical_host(host)?;
        let plain = host.to_string();
        let spelling = if given.eq_ignore_ascii_case(&plain) { given.to_owned() } else { plain };
        Some(Self { host, port, spelling })
    }

    /// For showing and recording: in small letters, a secret in the name would escape the mask.
    pub fn as_spelled(&self) -> String {
        format!("{}:{}", self.spelling, self.port)
    }

    pub fn host(&self) -> &Host {
        &self.host
    }

    pub fn port(&self) -> u16 {
        self.port
    }

    /// The entry of an allow-list that a person would write for it: a preset, where one has it.
    pub fn entry(&self) -> String {
        let host = self.host.to_string();
        if !USUAL_PORTS.contains(&self.port) || is_one_word(&self.host) {
            return self.as_spelled();
        }
        let presets = PRESETS.iter().filter(|(_, hosts)| hosts.contains(&host.as_str()));
        let smallest = presets.min_by_key(|(_, hosts)| hosts.len());
        smallest.map_or(self.spelling.as_str(), |(name, _)| name).to_owned()
    }
}

impl fmt::Display for Destination {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.host, self.port)
    }
}

impl Rule {
    fn parse(text: &str) -> Result<Self, String> {
        let malformed = || {
            // What was written may be a URL with a password in it.
            let shown = text.rsplit('@').next().unwrap_or(text);
            format!(
                "{shown:?} is not a host; write it like example.org, *.example.org or \
                 example.org:8443, with no scheme and no path"
            )
        };
        let (name, port) = match text.rsplit_once(':').filter(|_| !text.ends_with(']')) {
            Some((name, port)) => {
                (name, Some(port.parse().ok().filter(|&port| port != 0).ok_or_else(malformed)?))
            }
            None => (text, None),
        };
        let parent = name.strip_prefix("*.");
        let host = canonical_host(parent.unwrap_or(name)).ok_or_else(malformed)?;
        match (parent, port) {
            (Some(_), _) if !matches!(host, Host::Domain(_)) => Err(malformed()),
            (None, None) if is_one_word(&host) => Err(unknown_preset(name)),
            _ => Ok(Self { host, is_wildcard: parent.is_some(), port }),
        }
    }

    fn covers(&self, Destination { host, port, .. }: &Destination) -> bool {
        let has_host = match (&self.host, host) {
            (Host::Domain(parent), Host::Domain(name)) if self.is_wildcard => {
                name.strip_suffix(parent).is_some_and(|start| start.ends_with('.'))
            }
            (own, asked) => own == asked,
        };
        has_host && self.port.map_or(USUAL_PORTS.contains(port), |own| own == *port)
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.is_wildcard { "*." } else { "" }, self.host)?;
        self.port.map_or(Ok(()), |port| write!(f, ":{port}"))
    }
}

/// Spellings that a resolver would take for an address, such as `0x7f.1`, become that address.
fn canonical_host(text: &str) -> Option<Host> {
    let is_label = |label: &str| {
        !label.is_empty() && label.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
    };
    match Host::parse(text.strip_suffix('.').unwrap_or(text)).ok()? {
        Host::Domain(name) if name.len() > LONGEST_NAME || !name.split('.').all(is_label) => None,
        host => Some(host),
    }
}

fn is_one_word(host: &Host) -> bool {
    matches!(host, Host::Domain(name) if !name.contains('.'))
}

fn unknown_preset(given: &str) -> String {
    let names: Vec<_> = PRESETS.iter().map(|(name, _)| *name).collect();
    let is_slip = |name: &&str| strsim::osa_distance(&given.to_lowercase(), name) <= 2;
    let nearest = nearest_name(given, names.iter().copied().filter(is_slip));
    let guess = nearest.map(|name| format!("; did you mean `{name}`?")).unwrap_or_default();
    format!(
        "there is no preset `{given}`{guess} (presets: {}). Give a host in full, like \
         example.org, or with its port, like {given}:443",
        names.join(", ")
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn covers(entry: &str, host: &str, port: u16) -> bool {
        let list = AllowList::parse([entry]).unwrap();
        Destination::new(host, port).is_some_and(|it| list.covers(&it))
    }

    #[test]
    fn a_name_covers_itself_on_the_usual_ports() {
        assert!(covers("Example.org", "example.ORG.", 443));
        assert!(covers("example.org", "example.org", 80));
        assert!(!covers("example.org", "example.org", 22));
        assert!(!covers("example.org", "www.example.org", 443));
        assert!(covers("example.org:8443", "example.org", 8443));
        assert!(!covers("example.org:8443", "example.org", 443));
    }

    #[test]
    fn a_wildcard_covers_whole_labels_under_its_name() {
        assert!(covers("*.example.org", "a.b.example.org", 443));
        for host in ["example.org", "badexample.org", ".example.org", "a.example.org.evil.test"] {
            assert!(!covers("*.example.org", host, 443), "{host}");
        }
    }

    #[test]
    fn every_spelling_of_an_address_is_that_address() {
        for odd in ["2130706433", "0x7f.1", "0177.0.0.1", "127.1", "127.0.0.1.", "１２７.0.0.1"]
        {
            assert_eq!(Destination::new(odd, 80).unwrap().to_string(), "127.0.0.1:80", "{odd}");
        }
        assert!(covers("[2001:db8::1]", "[2001:DB8:0::1]", 443));
    }

    #[test]
    fn presets_are_spelled_out_and_cover_no_host_above_or_below_their_own() {
        for (preset, hosts) in PRESETS {
            for host in *hosts {
                let (_, parent) = host.split_once('.').unwrap();
                assert!(covers(preset, host, 443), "{host}");
                assert!(!covers(preset, &format!("upload.{host}"), 443), "{host}");
                assert_eq!(covers(preset, parent, 443), hosts.contains(&parent), "{host}");
            }
        }
        let all = AllowList::parse(PRESETS.iter().map(|(name, _)| name)).unwrap();
        assert_eq!(AllowList::parse(all.entries()).unwrap(), all);
    }

    #[test]
    fn the_entry_for_a_destination_covers_it() {
        let host_of = |preset| PRESETS.iter().find(|(name, _)| *name == preset).unwrap().1[0];
        for (host, port, entry) in [
            (host_of("maven"), 443, "maven"),
            (&host_of("pypi").to_uppercase(), 443, "pypi"),
            ("Example.org.", 80, "Example.org"),
            ("Example.org", 22, "Example.org:22"),
            ("mirror", 443, "mirror:443"),
        ] {
            assert_eq!(Destination::new(host, port).unwrap().entry(), entry);
            assert!(covers(entry, host, port));
        }
    }

    #[test]
    fn a_mistake_is_explained() {
        let problem = |entry| AllowList::parse([entry]).unwrap_err();
        assert!(problem("pipy").contains("did you mean `pypi`"));
        assert!(!problem("github").contains("did you mean"));
        for entry in ["", "*", "a.*.org", "*.10.0.0.1", "https://a.org", "a.org/x", "a.org:0"] {
            assert!(problem(entry).contains("is not a host"), "{entry}");
        }
        assert!(!problem("https://me:hunter2@a.org").contains("hunter2"));
    }
}
