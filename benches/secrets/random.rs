//! Draws the set from a seed, the same on every platform and with every version of every crate.

use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};

const BASE62: &str = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

/// The generator known as `SplitMix64`.
pub(crate) struct Random(pub(crate) u64);

impl Random {
    fn byte(&mut self) -> u8 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb).to_be_bytes()[0]
    }

    pub(crate) fn bytes(&mut self, length: usize) -> Vec<u8> {
        (0..length).map(|_| self.byte()).collect()
    }

    pub(crate) fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[usize::from(u16::from_be_bytes([self.byte(), self.byte()])) % items.len()]
    }

    /// Fills each slot of a template, such as `«hex 40»`.
    pub(crate) fn fill(&mut self, template: &str) -> String {
        let mut parts = template.split('«');
        let mut text = parts.next().unwrap().to_owned();
        for part in parts {
            let (slot, rest) = part.split_once('»').unwrap();
            let (sort, argument) = slot.split_once(' ').unwrap_or((slot, "0"));
            text += &self.slot(sort, argument);
            text += rest;
        }
        text
    }

    fn slot(&mut self, sort: &str, argument: &str) -> String {
        let length = || argument.parse().unwrap();
        let alphabet = match sort {
            "digits" => "123456789".to_owned(),
            "hex" => BASE62[..16].to_lowercase(),
            "lower" => BASE62[..36].to_lowercase(),
            "upper" => BASE62[..36].to_owned(),
            "letters" => BASE62[10..].to_owned(),
            "base32" => format!("{}234567", &BASE62[10..36]),
            "bech32" => "QPZRY9X8GF2TVDW0S3JN54KHCE6MUA7L".to_owned(),
            "any" => BASE62.to_owned(),
            "url" => format!("{BASE62}-_"),
            "signs" => format!("{BASE62}!#%*+^~"),
            "base64" => return BASE64_STANDARD.encode(self.bytes(length())),
            "uuid" => return self.fill("«hex 8»-«hex 4»-4«hex 3»-a«hex 3»-«hex 12»"),
            "summed" => return with_checksum(&self.fill(&format!("«any {argument}»"))),
            "json" => return BASE64_URL_SAFE_NO_PAD.encode(argument),
            "basic" => return BASE64_STANDARD.encode(self.fill("deploy:«any 20»")),
            _ => panic!("no slot is called {sort}"),
        };
        (0..length()).map(|_| char::from(*self.pick(alphabet.as_bytes()))).collect()
    }
}

/// GitHub and npm end a token in its CRC-32, and a scanner may rightly ignore one that does not.
fn with_checksum(body: &str) -> String {
    let shift = |sum: u32, _| (sum >> 1) ^ (0xedb8_8320 * (sum & 1));
    let sum = !body.bytes().fold(!0, |sum, byte| (0..8).fold(sum ^ u32::from(byte), shift));
    let digit = |place| char::from(BASE62.as_bytes()[(sum / 62_u32.pow(place) % 62) as usize]);
    body.chars().chain((0..6).rev().map(digit)).collect()
}
