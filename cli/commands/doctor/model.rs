//! Tries the configured model with one small request.

use holdbay_config::ModelSettings;
use holdbay_reviewer::agent::{Model, ModelError, Reply, Request, Stop, Tool, Turn};
use serde_json::json;

use super::{Diagnosis, Health, Setup};

/// Leaves a model room to think first.
const MOST_OUTPUT_TOKENS: u64 = 2048;

pub(super) fn check(setup: &Setup<'_>) -> Vec<Diagnosis> {
    let skipped = |detail| Diagnosis::new("model", Health::Skipped, detail);
    vec![match setup.config.as_ref().map(|config| config.model.as_ref()) {
        Err(_) => skipped("the settings must be mended first"),
        Ok(None) => skipped("none is set up").with_hint("docs/model.md tells how."),
        Ok(Some(settings)) => match crate::settings::model(settings) {
            Ok(model) => try_out(&model, settings),
            Err(error) => Diagnosis::failed("model", &error),
        },
    }]
}

/// A server without tools may turn a request down before the model sees it, which proves little.
fn try_out(model: &dyn Model, settings: &ModelSettings) -> Diagnosis {
    match ask(model, settings) {
        Err(ModelError::ToolsUnsupported) if settings.tools => {
            let plain = try_out(model, &ModelSettings { tools: false, ..settings.clone() });
            if plain.status == Health::Passed {
                no_tools(settings, "answers, but its server has no tool calls")
            } else {
                plain
            }
        }
        reply => judge(reply, settings),
    }
}

fn no_tools(settings: &ModelSettings, what: &str) -> Diagnosis {
    Diagnosis::new("model", Health::Warn, &format!("{} {what}", settings.name))
        .with_hint("Reviews then work from the diff alone. `tools = false` saves trying.")
}

fn ask(model: &dyn Model, settings: &ModelSettings) -> Result<Reply, ModelError> {
    let schema = json!({
        "type": "object",
        "properties": { "ready": { "type": "boolean" } },
        "required": ["ready"],
        "additionalProperties": false,
    });
    let tool =
        Tool { name: "report", description: "Reports readiness.", parameters: schema.clone() };
    let (tools, prompt) = if settings.tools {
        (vec![tool], "Call the tool `report` once, with `ready` set to true.")
    } else {
        (Vec::new(), r#"Answer with {"ready": true}."#)
    };
    model.complete(&Request {
        system: "This is a test of the connection.",
        turns: &[Turn::User(prompt.to_owned())],
        tools: &tools,
        schema: &schema,
        output_tokens: settings.output_tokens.min(MOST_OUTPUT_TOKENS),
        time_left: settings.timeout,
    })
}

fn judge(reply: Result<Reply, ModelError>, settings: &ModelSettings) -> Diagnosis {
    let found =
        |health, what: &str| Diagnosis::new("model", health, &format!("{} {what}", settings.name));
    match reply.map(|reply| (reply.stop, reply.tool_calls.len())) {
        Ok((Stop::End | Stop::ToolCalls, 1..)) => {
            found(Health::Passed, "answers, and tool calls work")
        }
        Ok((Stop::End, 0)) if !settings.tools => found(Health::Passed, "answers; tools are off"),
        Ok((Stop::End | Stop::ToolCalls, 0)) => {
            no_tools(settings, "answers, but made no tool call")
        }
        Ok((Stop::BrokenCall, _)) => {
            no_tools(settings, "answers, but its tool call cannot be read")
        }
        Ok((Stop::OutputLimit, _)) => found(Health::Failed, "did not finish its reply")
            .with_hint("Raise `output_tokens`, or choose another model."),
        Ok((Stop::Refusal, _)) => found(Health::Failed, "refused a harmless request"),
        Ok((Stop::Other(reason), _)) => {
            found(Health::Failed, &format!("ended its reply for an unknown reason ({reason:.80})"))
        }
        Err(error) => Diagnosis::new("model", Health::Failed, &error.to_string()),
    }
}
