//! Styles, scripts and the icon, embedded in the binary.

use axum::http::header;
use axum::response::IntoResponse;
use holdbay_gateway::Error;

use super::{Checked, PageError};
use crate::extract::Segment;

macro_rules! embedded {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../../assets/", $name)))),*]
    };
}

const ASSETS: &[(&str, &str)] = embedded![
    "icon.svg",
    "scripts/account.js",
    "scripts/actions.js",
    "scripts/address.js",
    "scripts/api.js",
    "scripts/audit.js",
    "scripts/comments.js",
    "scripts/context.js",
    "scripts/conversation.js",
    "scripts/dialogs.js",
    "scripts/diff-keys.js",
    "scripts/diff.js",
    "scripts/drafts.js",
    "scripts/editor.js",
    "scripts/files.js",
    "scripts/forms.js",
    "scripts/inbox.js",
    "scripts/join.js",
    "scripts/keys.js",
    "scripts/layout.js",
    "scripts/live.js",
    "scripts/login.js",
    "scripts/outlook.js",
    "scripts/page.js",
    "scripts/people.js",
    "scripts/placement.js",
    "scripts/provider.js",
    "scripts/pulse.js",
    "scripts/repos.js",
    "scripts/reveal.js",
    "scripts/rows.js",
    "scripts/scope.js",
    "scripts/selection.js",
    "scripts/tasks.js",
    "scripts/tokens.js",
    "scripts/tree.js",
    "scripts/viewed.js",
    "styles/agent.css",
    "styles/base.css",
    "styles/change.css",
    "styles/controls.css",
    "styles/diff.css",
    "styles/evidence.css",
    "styles/files.css",
    "styles/inbox.css",
    "styles/lists.css",
    "styles/markdown.css",
    "styles/scope.css",
    "styles/team.css",
    "styles/threads.css",
];

pub(super) async fn serve(name: Checked<Segment<String>>) -> Result<impl IntoResponse, PageError> {
    let Segment(wanted) = name?;
    let asset = ASSETS.iter().find(|(name, _)| *name == wanted);
    let &(name, text) = asset.ok_or_else(|| Error::not_found("there is no such file"))?;
    let media_type = match name.split_once('/') {
        Some(("scripts", _)) => "text/javascript; charset=utf-8",
        Some(("styles", _)) => "text/css; charset=utf-8",
        _ => "image/svg+xml",
    };
    Ok(([(header::CONTENT_TYPE, media_type)], text))
}
