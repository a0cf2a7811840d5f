//! Writes the OpenAPI 3.1 description, with schemas from the types that the server itself uses.

use holdbay_web::api::v1;
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::{Map, Value, json};

use super::{PREFIX, operations};
use crate::routes::call::{Open, Role};

const JSON: &str = "application/json";

type SchemaOf = fn(&mut SchemaGenerator) -> Schema;

pub(super) struct Operation {
    pub(super) method: &'static str,
    pub(super) path: &'static str,
    id: &'static str,
    summary: &'static str,
    open: Open,
    query: Option<SchemaOf>,
    body: Option<SchemaOf>,
    replies: Vec<(&'static str, SchemaOf)>,
}

/// A field that may be null can be left out of a request, and is always there in a reply.
struct Schemas {
    read: SchemaGenerator,
    written: SchemaGenerator,
}

impl Operation {
    /// `route` is like `GET /changes`. Unless it says more, viewers read and reviewers write.
    pub(super) fn new(route: &'static str, id: &'static str, summary: &'static str) -> Self {
        let (method, path) = route.split_once(' ').unwrap();
        let open = Open::To(if method == "GET" { Role::Viewer } else { Role::Reviewer });
        Self { method, path, id, summary, open, query: None, body: None, replies: Vec::new() }
    }

    pub(super) fn open(self, open: Open) -> Self {
        Self { open, ..self }
    }

    pub(super) fn query<T: JsonSchema>(self) -> Self {
        Self { query: Some(T::json_schema), ..self }
    }

    pub(super) fn takes<T: JsonSchema>(self) -> Self {
        Self { body: Some(SchemaGenerator::subschema_for::<T>), ..self }
    }

    pub(super) fn gives<T: JsonSchema>(self) -> Self {
        self.gives_as::<T>(JSON)
    }

    pub(super) fn gives_as<T: JsonSchema>(mut self, media_type: &'static str) -> Self {
        self.replies.push((media_type, SchemaGenerator::subschema_for::<T>));
        self
    }

    fn describe(&self, schemas: &mut Schemas) -> Value {
        let mut operation = json!({
            "operationId": self.id,
            "summary": self.summary,
            "tags": [operations::tag(self.path)],
            "security": security(self.open),
        });
        let in_path = self.path.split('/').filter_map(|it| it.strip_prefix('{')?.strip_suffix('}'));
        let mut parameters: Vec<Value> = in_path.map(path_parameter).collect();
        parameters
            .extend(self.query.iter().flat_map(|it| query_parameters(&it(&mut schemas.read))));
        if !parameters.is_empty() {
            operation["parameters"] = parameters.into();
        }
        if let Some(body) = self.body {
            let schema = body(&mut schemas.read).to_value();
            operation["requestBody"] = json!({
                "required": schemas.needs_fields(&schema),
                "content": { JSON: { "schema": schema } },
            });
        }
        let content = self.replies.iter().map(|(media_type, schema)| {
            ((*media_type).to_owned(), json!({ "schema": schema(&mut schemas.written) }))
        });
        operation["responses"] = json!({
            "200": { "description": "It is done.", "content": content.collect::<Map<_, _>>() },
            "default": { "$ref": "#/components/responses/Failure" },
        });
        operation
    }
}

impl Schemas {
    fn new() -> Self {
        let settings = SchemaSettings::draft2020_12()
            .with(|settings| settings.definitions_path = "/components/schemas".into());
        let read = settings.clone().for_deserialize().into_generator();
        Self { read, written: settings.for_serialize().into_generator() }
    }

    /// An empty body reads as `{}`.
    fn needs_fields(&self, reference: &Value) -> bool {
        let (_, name) = reference["$ref"].as_str().unwrap().rsplit_once('/').unwrap();
        let schema = &self.read.definitions()[name];
        ["required", "oneOf", "anyOf"].iter().any(|keyword| schema.get(keyword).is_some())
    }

    fn into_components(mut self) -> Map<String, Value> {
        let mut all = self.written.take_definitions(true);
        for (name, schema) in self.read.take_definitions(true) {
            assert_eq!(*all.entry(&name).or_insert(schema.clone()), schema, "{name} has two forms");
        }
        all.sort_keys();
        all
    }
}

pub(super) fn generate() -> Value {
    let mut schemas = Schemas::new();
    let mut paths = json!({});
    for operation in operations::all() {
        paths[operation.path][operation.method.to_lowercase()] = operation.describe(&mut schemas);
    }
    let failure = schemas.written.subschema_for::<v1::Failure>();
    let bearer = |about: &str| json!({ "type": "http", "scheme": "bearer", "description": about });
    json!({
        "openapi": "3.1.0",
        "info": {
            "title": "Holdbay",
            "version": "1",
            "description": "Replies gain fields over time, and none is renamed or removed. An unknown \
                field in a request is an error. Times are RFC 3339, in UTC, and a `commit` is a full \
                id. In `application/x-ndjson`, the schema is that of each line.",
            "license": { "name": env!("CARGO_PKG_LICENSE"), "identifier": env!("CARGO_PKG_LICENSE") },
        },
        "servers": [{ "url": PREFIX }],
        "tags": operations::TAGS.map(|(name, about)| json!({ "name": name, "description": about })),
        "paths": paths,
        "components": {
            "securitySchemes": {
                "personalToken": bearer("A person's token. Each operation names the least role that it takes: viewer, reviewer or admin."),
                "taskToken": bearer("The token of one task, as an agent holds it."),
            },
            "responses": {
                "Failure": {
                    "description": "It was refused, or could not be done.",
                    "content": { JSON: { "schema": failure } },
                },
            },
            "schemas": schemas.into_components(),
        },
    })
}

pub(super) fn security(open: Open) -> Value {
    match open {
        Open::ToAll => json!([]),
        Open::To(role) => json!([{ "personalToken": [role.to_string()] }]),
        _ => json!([{ "taskToken": [] }]),
    }
}

fn path_parameter(name: &str) -> Value {
    let schema = match name {
        "id" | "number" | "thread" | "comment" => json!({ "type": "integer", "format": "int64" }),
        "name" | "check" => json!({ "type": "string" }),
        "format" => json!({ "type": "string", "enum": ["jsonl", "csv"] }),
        _ => panic!("give the parameter `{name}` a type"),
    };
    json!({ "name": name, "in": "path", "required": true, "schema": schema })
}

fn query_parameters(query: &Schema) -> Vec<Value> {
    let required = query.get("required").and_then(Value::as_array);
    let parameter = |(name, schema): (&String, &Value)| {
        // A query has no null: what is not wanted is left out.
        let kind = schema["type"].get(0).unwrap_or(&schema["type"]);
        let is_required = required.is_some_and(|names| names.contains(&json!(name)));
        let mut parameter = json!({ "name": name, "in": "query", "required": is_required, "schema": { "type": kind } });
        if let Some(about) = schema.get("description") {
            parameter["description"] = about.clone();
        }
        parameter
    };
    query.get("properties").unwrap().as_object().unwrap().iter().map(parameter).collect()
}
