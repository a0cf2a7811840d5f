//! What the model wrote, quoted line by line so that none of it passes for ours.

use holdbay_web::api::v1::{ChangeDetail, Conversation, ModelReview, Transcript, Usage};

use crate::output::{BAD, FAINT, STRONG};

pub(super) fn view(detail: &ChangeDetail) -> String {
    let Some(ModelReview { model, summary, look_first, usage, cost }) = &detail.model_review else {
        return String::new();
    };
    let pointers = look_first.iter().map(|pointer| {
        let side = if pointer.side == "old" { " (before)" } else { "" };
        let place = format!("{STRONG}{}:{}{STRONG:#}{side}", pointer.path, pointer.line);
        format!("Look first at {place}\n{}", quoted(&pointer.reason))
    });
    let cost = cost.map(|cost| format!(", costing {cost:.4}")).unwrap_or_default();
    format!(
        "{}{}{FAINT}From {model}, which a branch can mislead. {}{cost}.{FAINT:#}\n\
         {FAINT}Read all of it with: holdbay show {} --transcript{FAINT:#}",
        quoted(summary),
        pointers.collect::<String>(),
        tokens(usage),
        detail.change.summary.id,
    )
}

pub(super) fn transcript(transcript: &Transcript) -> String {
    transcript.conversations.iter().map(conversation).collect::<Vec<_>>().join("\n")
}

fn conversation(Conversation { title, cached, usage, messages, failure }: &Conversation) -> String {
    let origin = if *cached { "kept from an earlier review".to_owned() } else { tokens(usage) };
    let messages =
        messages.iter().map(|it| format!("{FAINT}{}{FAINT:#}\n{}", it.speaker, quoted(&it.text)));
    let failure = failure.iter().map(|cause| format!("{BAD}failed:{BAD:#} {cause}\n"));
    format!("{STRONG}{title}{STRONG:#} ({origin})\n{}", messages.chain(failure).collect::<String>())
}

fn tokens(usage: &Usage) -> String {
    format!("{} tokens in, {} out", usage.input_tokens, usage.output_tokens)
}

fn quoted(text: &str) -> String {
    text.lines().flat_map(|line| ["| ", line, "\n"]).collect()
}
