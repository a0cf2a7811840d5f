//! Checks exchanges against GitHub's OpenAPI description, which `tests/services/run` installs.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex};

use jsonschema::Validator;
use serde_json::{Map, Value, json};
use url::Url;

static DESCRIPTION: LazyLock<Value> = LazyLock::new(|| {
    let file = std::env::var_os("HOLDBAY_TEST_OPENAPI");
    let file = file.expect("tests/services/run should have installed GitHub's description");
    serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap()
});

pub(crate) struct Operation {
    name: &'static str,
    /// Takes the query as an object.
    query: Validator,
    body: Validator,
    replies: HashMap<u16, Validator>,
    /// Few operations list the errors that any request can meet, such as 401 and 429.
    unlisted_error: Validator,
}

impl Operation {
    /// Panics unless GitHub has an operation such as `GET /user`.
    pub(crate) fn named(name: &'static str) -> Arc<Self> {
        static COMPILED: LazyLock<Mutex<HashMap<&str, Arc<Operation>>>> =
            LazyLock::new(Mutex::default);
        Arc::clone(
            COMPILED.lock().unwrap().entry(name).or_insert_with(|| Self::compile(name).into()),
        )
    }

    pub(crate) fn check_request(&self, url: &Url, body: &Value) -> Vec<String> {
        let typed = |text: &str| text.parse::<u64>().map_or_else(|_| text.into(), Value::from);
        let query = url.query_pairs().map(|(name, value)| (name, typed(&value))).collect();
        [self.faults("query", &self.query, &query), self.faults("body", &self.body, body)].concat()
    }

    pub(crate) fn check_reply(&self, status: u16, body: &Value) -> Vec<String> {
        match self.replies.get(&status).or((status >= 400).then_some(&self.unlisted_error)) {
            Some(schema) => self.faults("reply", schema, body),
            None => vec![format!("{} never answers {status}", self.name)],
        }
    }

    fn faults(&self, part: &str, schema: &Validator, value: &Value) -> Vec<String> {
        let errors = schema.iter_errors(value);
        errors.map(|it| format!("{}: {part}{}: {it}", self.name, it.instance_path())).collect()
    }

    fn compile(name: &'static str) -> Self {
        let (method, path) = name.split_once(' ').unwrap();
        let operation = json_schema(&DESCRIPTION["paths"][path][method.to_lowercase()]);
        assert!(operation.is_object(), "GitHub has no {name}");

        let parameters = operation["parameters"].as_array().into_iter().flatten();
        let in_query = parameters.filter(|parameter| parameter["in"] == "query");
        let query: Value =
            in_query.map(|it| (it["name"].as_str().unwrap(), it["schema"].clone())).collect();
        let body = closed(content(&operation["requestBody"]));
        let is_optional = operation["requestBody"]["required"] != true;
        let replies = operation["responses"].as_object().unwrap().iter();
        Self {
            name,
            query: validator(&closed(json!({ "properties": query }))),
            body: validator(&if is_optional { or_null(&body) } else { body }),
            replies: replies
                .map(|(it, reply)| (it.parse().unwrap(), validator(&content(reply))))
                .collect(),
            unlisted_error: validator(&json_schema(
                &DESCRIPTION["components"]["schemas"]["basic-error"],
            )),
        }
    }
}

/// The schema of a request's or a reply's body, which is null where there is none.
fn content(message: &Value) -> Value {
    let schema = message.pointer("/content/application~1json/schema");
    schema.cloned().unwrap_or_else(|| json!({ "type": "null" }))
}

/// GitHub ignores a field that it does not know, so a misspelt one would go unnoticed there.
fn closed(mut schema: Value) -> Value {
    let object = if schema.get("else").is_some() { &mut schema["else"] } else { &mut schema };
    object["additionalProperties"] = false.into();
    schema
}

/// Writes out references, and OpenAPI 3.0's `nullable`, which JSON Schema lacks.
fn json_schema(part: &Value) -> Value {
    match part {
        Value::Array(items) => items.iter().map(json_schema).collect(),
        Value::Object(fields) => {
            if let Some(pointer) = part["$ref"].as_str() {
                return json_schema(DESCRIPTION.pointer(&pointer[1..]).unwrap());
            }
            let fields = fields.iter().filter(|(name, _)| *name != "examples");
            let fields: Map<_, _> =
                fields.map(|(name, it)| (name.clone(), json_schema(it))).collect();
            if part["nullable"] == true { or_null(&fields.into()) } else { fields.into() }
        }
        _ => part.clone(),
    }
}

/// Unlike `anyOf`, this keeps the schema's own complaints.
fn or_null(schema: &Value) -> Value {
    json!({ "if": { "type": "null" }, "else": schema })
}

fn validator(schema: &Value) -> Validator {
    jsonschema::draft7::options().should_validate_formats(true).build(schema).unwrap()
}
