//! `docs/openapi.json` is what the types and the router say, and what the server does.

mod description;
mod operations;

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fs;

use serde_json::{Value, json};
use url::form_urlencoded;

use super::call::{Call, Caller, Reply};
use super::stage::Stage;
use super::{router, tour};

const PREFIX: &str = "/api/v1";
const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/openapi.json");

#[test]
fn the_description_is_current() {
    let generated = format!("{:#}\n", description::generate());
    if std::env::var_os("HOLDBAY_UPDATE_DOCS").is_some() {
        fs::write(FILE, &generated).unwrap();
    }
    let stored = fs::read_to_string(FILE).unwrap().replace("\r\n", "\n");
    assert!(stored == generated, "run `HOLDBAY_UPDATE_DOCS=1 cargo test`");
}

#[test]
fn it_has_the_routes_of_the_router_and_no_others() {
    let mut routed = router::all();
    routed.retain(|route| route.contains(&format!(" {PREFIX}/")));
    let described: BTreeSet<String> =
        operations::all().iter().map(|it| format!("{} {PREFIX}{}", it.method, it.path)).collect();
    let differences: Vec<_> = routed.symmetric_difference(&described).collect();
    assert!(differences.is_empty(), "mend tests/routes/openapi/operations.rs: {differences:#?}");
}

#[test]
fn real_requests_and_replies_fit_what_is_served() {
    let stage = Stage::new();
    let served = stage.read(&format!("{PREFIX}/openapi.json"), Caller::Nobody);
    let description = Description::strict(serde_json::from_str(&served).unwrap());
    let tried = RefCell::new(BTreeSet::new());
    tour::take(&stage, &|call| {
        let caller = call.open.admitted().next()?;
        let Some(operation) = description.operation(call) else {
            return Some(stage.send(call, caller));
        };
        description.check_request(operation, call);
        if caller != Caller::Nobody {
            description.check_reply(operation, &stage.send(call, Caller::Nobody));
        }
        let reply = stage.send(call, caller);
        description.check_reply(operation, &reply);
        tried.borrow_mut().insert(operation["operationId"].to_string());
        Some(reply)
    });
    assert_eq!(tried.borrow().len(), operations::all().len());
}

#[test]
fn a_field_that_is_undescribed_missing_or_of_another_type_does_not_fit() {
    let description = Description::strict(description::generate());
    let schema = json!({ "$ref": "#/components/schemas/Failure" });
    let fits = |error: Value| description.faults(&schema, &json!({ "error": error })).is_empty();
    assert!(fits(json!({ "kind": "invalid", "message": "no", "hint": null })));
    assert!(!fits(json!({ "kind": "invalid", "message": "no", "hint": null, "code": 1 })));
    assert!(!fits(json!({ "kind": "invalid", "message": "no" })));
    assert!(!fits(json!({ "kind": "invalid", "message": 1, "hint": null })));
}

struct Description(Value);

impl Description {
    /// Clients are told to expect new fields. Here, one that is not described is a fault.
    fn strict(mut description: Value) -> Self {
        fn close(value: &mut Value) {
            match value {
                Value::Object(fields) => {
                    fields.values_mut().for_each(close);
                    if fields.get("type").is_some_and(|kind| kind == "object") {
                        fields.entry("additionalProperties").or_insert(false.into());
                    }
                }
                Value::Array(items) => items.iter_mut().for_each(close),
                _ => {}
            }
        }
        close(&mut description);
        Self(description)
    }

    fn operation(&self, call: &Call) -> Option<&Value> {
        let route = call.route()?;
        let (method, path) = route.split_once(' ')?;
        self.0["paths"][path.strip_prefix(PREFIX)?].get(method.to_lowercase())
    }

    fn check_request(&self, operation: &Value, call: &Call) {
        let id = &operation["operationId"];
        assert_eq!(operation["security"], description::security(call.open), "{id}");

        let (_, query) = call.target.split_once('?').unwrap_or_default();
        for (name, text) in form_urlencoded::parse(query.as_bytes()) {
            let mut parameters = operation["parameters"].as_array().into_iter().flatten();
            let parameter = parameters.find(|it| it["name"] == *name && it["in"] == "query");
            let schema = &parameter.unwrap_or_else(|| panic!("{id} has no `{name}`"))["schema"];
            let is_text = schema["type"] == "string";
            let value = if is_text { text.into() } else { serde_json::from_str(&text).unwrap() };
            self.check(id, schema, &value);
        }

        let body = &operation["requestBody"];
        if call.body.is_empty() {
            assert_ne!(body["required"], true, "{id}");
        } else {
            let schema = &body["content"]["application/json"]["schema"];
            self.check(id, schema, &serde_json::from_slice(&call.body).unwrap());
        }
    }

    fn check_reply(&self, operation: &Value, reply: &Reply) {
        let (id, replies) = (&operation["operationId"], &operation["responses"]);
        let described = replies
            .get(reply.status.to_string())
            .unwrap_or(&self.0["components"]["responses"]["Failure"]);
        let schema = &described["content"][&reply.media_type]["schema"];
        match reply.media_type.as_str() {
            "application/json" | "application/x-ndjson" => {
                let values = serde_json::Deserializer::from_str(&reply.text).into_iter();
                values.for_each(|value| self.check(id, schema, &value.unwrap()));
            }
            _ => self.check(id, schema, &reply.text.as_str().into()),
        }
    }

    fn check(&self, id: &Value, schema: &Value, value: &Value) {
        assert!(schema.is_object(), "{id} does not describe {value}");
        let faults = self.faults(schema, value);
        assert!(faults.is_empty(), "{id}: {faults:#?} in {value:#}");
    }

    fn faults(&self, schema: &Value, value: &Value) -> Vec<String> {
        let whole = json!({ "allOf": [schema], "components": self.0["components"] });
        let validator = jsonschema::draft202012::new(&whole).unwrap();
        validator.iter_errors(value).map(|it| format!("{}: {it}", it.instance_path())).collect()
    }
}
