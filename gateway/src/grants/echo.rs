//! Blots a key out of a reply, since services quote it in their errors and debugging pages.

use url::form_urlencoded::byte_serialize;

use crate::Token;

pub(super) struct EchoFilter {
    /// The key as it stands, in JSON and in a URL.
    forms: Vec<Vec<u8>>,
    /// The end of what has come, if the key could begin there.
    held: Vec<u8>,
}

impl EchoFilter {
    pub(super) fn new(key: Option<&Token>) -> Self {
        let forms = key.map(Token::expose).into_iter().flat_map(|key| {
            [key.to_owned(), key.replace('/', "\\/"), byte_serialize(key.as_bytes()).collect()]
        });
        let mut forms: Vec<_> = forms.map(String::into_bytes).collect();
        forms.sort();
        forms.dedup();
        Self { forms, held: Vec::new() }
    }

    pub(super) fn has_key(&self) -> bool {
        !self.forms.is_empty()
    }

    /// Keeps the length, which the reply may have announced.
    pub(super) fn blot(&self, bytes: &mut [u8]) {
        for form in &self.forms {
            for start in memchr::memmem::find_iter(bytes, form).collect::<Vec<_>>() {
                bytes[start..start + form.len()].fill(b'*');
            }
        }
    }

    /// All that can be passed on now. An event's blank line begins no key, so events never wait.
    pub(super) fn pass(&mut self, chunk: &[u8]) -> Vec<u8> {
        let mut bytes = std::mem::take(&mut self.held);
        bytes.extend(chunk);
        self.blot(&mut bytes);
        let overlap = |form: &Vec<u8>| (1..form.len()).rfind(|&n| bytes.ends_with(&form[..n]));
        let doubtful = self.forms.iter().filter_map(overlap).max().unwrap_or(0);
        self.held = bytes.split_off(bytes.len() - doubtful);
        bytes
    }

    pub(super) fn finish(self) -> Vec<u8> {
        self.held
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filter() -> EchoFilter {
        EchoFilter::new(Some(&"sk/ab+sk".into()))
    }

    #[test]
    fn the_key_is_blotted_out_however_the_reply_is_cut() {
        let reply = br"sk sk/ab+sk, sk\/ab+sk, sk%2Fab%2Bsk, sk/a";
        for size in 1..reply.len() {
            let mut filter = filter();
            let mut passed: Vec<u8> = reply.chunks(size).flat_map(|it| filter.pass(it)).collect();
            passed.extend(filter.finish());
            assert_eq!(passed, b"sk ********, *********, ************, sk/a", "{size}");
        }
    }

    #[test]
    fn an_event_is_not_held_back() {
        assert_eq!(filter().pass(b"data: sk\n\n"), b"data: sk\n\n");
    }
}
