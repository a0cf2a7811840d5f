//! The form of the model's answer. It has no field that could approve, remove or lower anything.

use holdbay_config::Category;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value, json};

use super::kinds::Kind;
use super::size::clip;
use crate::Side;
use crate::masker::Masker;

const LONGEST_TEXT: usize = 500;

/// Its text is masked and on one line, and nothing else about it has been checked.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub(super) struct Answer {
    pub(super) summary: String,
    pub(super) findings: Vec<Remark>,
    #[serde(default, deserialize_with = "pointers")]
    pub(super) look_first: Vec<Remark>,
}

/// What the model says about one line.
///
/// Servers do not all enforce the schema, and a label that is missing or odd is no reason to lose
/// a finding.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(from = "Map<String, Value>")]
pub(super) struct Remark {
    pub(super) kind: String,
    pub(super) path: Option<String>,
    pub(super) line: Option<i64>,
    pub(super) side: String,
    pub(super) severity: String,
    pub(super) confidence: String,
    pub(super) explanation: String,
}

impl From<Map<String, Value>> for Remark {
    fn from(fields: Map<String, Value>) -> Self {
        let text = |name| fields.get(name).and_then(Value::as_str).map(str::to_owned);
        // As in "12", or "12-15".
        let written_line = || text("line")?.split('-').next()?.trim().parse().ok();
        Self {
            kind: text("kind").unwrap_or_default(),
            path: text("path").or_else(|| text("file")),
            line: fields.get("line").and_then(Value::as_i64).or_else(written_line),
            side: text("side").unwrap_or_default(),
            severity: text("severity").unwrap_or_default(),
            confidence: text("confidence").unwrap_or_default(),
            explanation: text("explanation").or_else(|| text("reason")).unwrap_or_default(),
        }
    }
}

/// They are only a convenience, so their form is no reason to lose the findings either.
fn pointers<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Remark>, D::Error> {
    Ok(serde_json::from_value(Value::deserialize(deserializer)?).unwrap_or_default())
}

impl Answer {
    /// The whole reply must be the answer. One that is picked out of prose could be a quotation
    /// of something that the branch planted.
    pub(super) fn parse(reply: &str, masker: &Masker) -> Option<Self> {
        let reply = reply.trim();
        let in_block = reply.strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
        let json = in_block.map_or(reply, |block| block.trim_start_matches("json").trim_start());
        let mut answer: Self = serde_json::from_str(json).ok().filter(|_| json.starts_with('{'))?;

        let make_safe = |text: &mut String| {
            let line = masker.mask(text).split_whitespace().collect::<Vec<_>>().join(" ");
            *text = clip(&line, LONGEST_TEXT);
        };
        make_safe(&mut answer.summary);
        for remark in answer.findings.iter_mut().chain(&mut answer.look_first) {
            let Remark { kind, path, line: _, side, severity, confidence, explanation } = remark;
            [kind, side, severity, confidence, explanation].into_iter().for_each(make_safe);
            *path = path.as_deref().map(|path| masker.mask_line(path));
        }
        Some(answer)
    }

    pub(super) fn schema(category: Category) -> Value {
        let (string, integer) = (json!({ "type": "string" }), json!({ "type": "integer" }));
        let one_of = |names: &[&str]| json!({ "type": "string", "enum": names });
        let list_of = |fields| json!({ "type": "array", "items": object(fields) });
        let kinds: Vec<&str> = Kind::all_of(category).map(|kind| kind.name).collect();
        let side = one_of(&["new", "old"]);
        object(json!({
            "summary": string,
            "findings": list_of(json!({
                "kind": one_of(&kinds),
                "path": string,
                "line": integer,
                "side": side,
                "severity": one_of(&["warn", "note"]),
                "confidence": one_of(&["low", "medium", "high"]),
                "explanation": string,
            })),
            "look_first": list_of(json!({
                "path": string, "line": integer, "side": side, "reason": string,
            })),
        }))
    }
}

/// The schema of an object, in the one form that every provider's strict mode takes.
pub(super) fn object(fields: Value) -> Value {
    let required: Vec<_> = fields.as_object().into_iter().flat_map(|it| it.keys()).collect();
    let mut schema =
        json!({ "type": "object", "required": required, "additionalProperties": false });
    schema["properties"] = fields;
    schema
}

pub(super) fn side_named(name: &str) -> Side {
    if name.eq_ignore_ascii_case("old") { Side::Old } else { Side::New }
}
