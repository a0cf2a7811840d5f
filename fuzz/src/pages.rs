//! What a browser sends, and what a person is shown.

use std::net::IpAddr;
use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use holdbay_gateway::fuzzing::patch;
use holdbay_reviewer::secrets;
use holdbay_reviewer::text::is_hidden;
use holdbay_web::fuzzing::{self, client_address, token_in};
use regex::Regex;

use crate::history::History;
use crate::input::{headers, parts, text};
use crate::promises::assert_printable;

/// Only harmless tags come out, with no attribute that could run or load anything.
pub(crate) fn markdown(input: &[u8]) {
    static HARMLESS: LazyLock<Regex> = LazyLock::new(|| {
        let bare = "a|blockquote|code|del|em|li|ol|p|pre|strong|table|tbody|td|th|thead|tr|ul";
        let others =
            r#"br /|hr /|ol start="\d+"|p class="heading"|a href="(https?|mailto):[^"<>]*""#;
        Regex::new(&format!("<(/?({bare})|{others})>")).expect("the pattern is valid")
    });
    for html in fuzzing::markdown(&text(input)) {
        assert_printable(&html);
        assert!(!HARMLESS.replace_all(&html, "").contains('<'), "{html}");
    }
}

/// Headers. A token that is found in them is found again when git sends it.
pub(crate) fn authorization(input: &[u8]) {
    let Some(token) = token_in(&headers(input)).filter(|it| !it.expose().is_empty()) else {
        return;
    };
    let login = BASE64_STANDARD.encode(format!("agent:{}", token.expose()));
    let again = token_in(&headers(format!("authorization: Basic {login}").as_bytes()));
    assert!(again.is_some_and(|again| again.expose() == token.expose()));
}

/// Headers. None lets a client choose its address, with a proxy or without.
pub(crate) fn forwarded_for(input: &[u8]) {
    let (client, proxy) = (IpAddr::from([192, 0, 2, 1]), IpAddr::from([127, 0, 0, 1]));
    let mut headers = headers(input);
    assert_eq!(client_address(client, &headers), client);
    let claimed = client_address(proxy, &headers);
    assert_eq!(claimed, claimed.to_canonical());
    headers.append("x-forwarded-for", client.to_string().parse().expect("it is ASCII"));
    assert_eq!(client_address(proxy, &headers), client);
}

/// What is shown of a [`History`] is printable. Where nothing had to be masked, it is what lands.
pub(crate) fn diff(input: &[u8]) {
    let Some(History { repo, change, .. }) = &History::of(input) else { return };
    let shown = patch(repo, change.merge_base, change.head).expect("the change can be shown");
    assert_printable(&shown.replace("\r\n", "\n"));

    let is_plain = |bytes| {
        str::from_utf8(bytes)
            .is_ok_and(|it| !it.contains(is_hidden) && secrets::locate(it).is_empty())
    };
    let [path, before, after, _message] = parts(input);
    // libgit2 reads fewer forms of path than git does.
    let is_simple = path.iter().all(|byte| byte.is_ascii_alphanumeric() || b"/._".contains(byte));
    if is_simple && [path, before, after].into_iter().all(is_plain) && before != after {
        let tree = |commit| repo.find_commit(commit)?.tree();
        let apply = || {
            let parsed = git2::Diff::from_buffer(shown.as_bytes())?;
            repo.apply_to_tree(&tree(change.merge_base)?, &parsed, None)?.write_tree_to(repo)
        };
        assert_eq!(apply(), tree(change.head).map(|tree| tree.id()), "{shown}");
    }
}
