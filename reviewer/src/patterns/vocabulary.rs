//! The names that tell, in any of the languages, where a value comes from and what a call does.

/// One of these is in nearly every line that begins or extends an SQL statement.
#[rustfmt::skip]
pub(super) const SQL_KEYWORDS: &[&str] = &[
    "SELECT", "INSERT", "UPDATE", "DELETE", "DROP", "WHERE", "VALUES", "ORDER BY", " AND ", "LIKE",
    "\"select ", "'select ", "`select ", "select *", "insert into", "delete from", "\"update ",
    "'update ", "`update ",
];

/// The members of a request that its sender chooses, in lower case.
#[rustfmt::skip]
const REQUEST_MEMBERS: &[&str] = &[
    "args", "body", "cookies", "data", "defaultquery", "files", "form", "formvalue", "get",
    "get_json", "getheader", "getparameter", "getpathinfo", "getquerystring", "getrequesturi",
    "header", "headers", "json", "match_info", "originalurl", "param", "params", "path",
    "path_params", "pathvalue", "post", "postform", "postformvalue", "query", "query_params",
    "queryparam", "querystring", "url", "values",
];

/// The members that are telling even on a name as short as `r`, `c` or `ctx`.
#[rustfmt::skip]
const SHORT_NAME_MEMBERS: &[&str] = &[
    "DefaultQuery", "FormValue", "Param", "PathValue", "PostForm", "PostFormValue", "QueryParam",
    "URL", "params", "query", "req", "request",
];

/// Annotations and extractor types that fill a parameter from the request.
#[rustfmt::skip]
pub(super) const REQUEST_PARAMETERS: &[&str] = &[
    "@PathVariable", "@RequestParam", "@RequestHeader", "@RequestBody", "@PathParam", "@QueryParam",
    "@FormParam", "@Param(", "@Query(", "@Body(", "[FromQuery", "[FromRoute", "[FromForm",
    "[FromBody", "[FromHeader", "Path<", "Query<", "Form<", "Json<",
];

/// Decorators and attributes that fill all parameters of a function from the request.
#[rustfmt::skip]
pub(super) const ROUTE_MARKERS: &[&str] = &[
    ".route(", ".get(", ".post(", ".put(", ".patch(", ".delete(", "[HttpGet", "[HttpPost",
    "[HttpPut", "[HttpDelete",
];

/// Whether a file can hold anything that the lists above take for a request's input.
pub(super) fn mentions_request(text: &str) -> bool {
    #[rustfmt::skip]
    const SIGNS: &[&str] = &[
        "req.", "request.", "Request", "params", "ctx.", "Param(", "Query(", "@app.", "route",
        "[Http",
    ];
    let mut signs = SIGNS.iter().chain(REQUEST_PARAMETERS);
    signs.any(|sign| memchr::memmem::find(text.as_bytes(), sign.as_bytes()).is_some())
}

/// Whether `owner.member` is a part of a request.
pub(super) fn is_request_member(owner: &str, member: &str) -> bool {
    let owner = owner.rsplit('.').next().unwrap_or(owner).to_ascii_lowercase();
    match owner.as_str() {
        "req" | "request" => REQUEST_MEMBERS.contains(&member.to_ascii_lowercase().as_str()),
        "mux" => member == "Vars",
        "chi" => member == "URLParam",
        "c" | "ctx" | "r" => SHORT_NAME_MEMBERS.contains(&member),
        _ => false,
    }
}

/// Whether a function or property gives a number, or text that is made safe.
pub(super) fn makes_safe(name: &str) -> bool {
    #[rustfmt::skip]
    const NAMES: &[&str] = &[
        "atoi", "base", "basename", "count", "file_name", "float", "formatint", "getfilename",
        "getpid", "hexdigest", "int", "integer", "itoa", "len", "length", "nameof", "now",
        "number", "parsefloat", "parseint", "parselong", "pid", "randomuuid", "size", "to_f",
        "to_i", "toint32", "toint64", "uuid", "uuid4",
    ];
    const PARTS: &[&str] = &["escape", "quote", "saniti", "secure_", "safe_join", "shelljoin"];
    let name = name.to_ascii_lowercase();
    NAMES.contains(&name.as_str())
        || (!name.starts_with("un") && PARTS.iter().any(|part| name.contains(part)))
}

/// Whether a function joins its receiver and arguments into one text.
pub(super) fn builds_text(name: &str) -> bool {
    const NAMES: &[&str] =
        &["append", "appendformat", "concat", "format", "formatted", "join", "replace", "sprintf"];
    NAMES.iter().any(|known| known.eq_ignore_ascii_case(name))
}

/// Whether a function's result holds nothing but its receiver and arguments.
pub(super) fn passes_on(name: &str) -> bool {
    #[rustfmt::skip]
    const NAMES: &[&str] = &[
        "abspath", "as_str", "b64decode", "clean", "clone", "combine", "decodeuricomponent",
        "dedent", "dirname", "expand_path", "file", "freeze", "from", "into", "joinpath", "lower",
        "normalize", "normpath", "of", "path", "repeat", "resolve", "squish", "str", "string",
        "stringbuilder", "strip", "to_owned", "to_s", "to_string", "tostring", "trim", "unquote",
        "upper", "valueof",
    ];
    NAMES.iter().any(|known| known.eq_ignore_ascii_case(name))
}

/// Whether a function tests that a path stays inside a folder.
pub(super) fn confines_path(name: &str) -> bool {
    #[rustfmt::skip]
    const NAMES: &[&str] = &[
        "commonpath", "hasprefix", "is_relative_to", "islocal", "relative_to", "start_with?",
        "starts_with", "startswith",
    ];
    NAMES.iter().any(|known| known.eq_ignore_ascii_case(name))
}

/// Whether a value of this type can hold no syntax.
pub(super) fn is_plain_type(name: &str) -> bool {
    #[rustfmt::skip]
    const NAMES: &[&str] = &[
        "bool", "boolean", "decimal", "double", "f", "float", "guid", "i", "int", "integer",
        "isize", "long", "number", "short", "u", "uint", "usize", "uuid",
    ];
    let name = name.trim_matches([':', ' ', '?', '&']).to_ascii_lowercase();
    name.len() > 1 && NAMES.contains(&name.trim_end_matches(|c: char| c.is_ascii_digit()))
}

/// Whether a name of unknown origin says that its value is fixed.
pub(super) fn sounds_constant(name: &str) -> bool {
    let is_shouted = name.len() > 1
        && name.contains(|c: char| c.is_ascii_uppercase())
        && !name.contains(|c: char| c.is_ascii_lowercase())
        && !matches!(name, "ARGV" | "ENV" | "ID" | "URL");
    is_shouted
        || matches!(name, "__dirname" | "__file__" | "__filename" | "__dir__" | "table_name")
        || name.to_ascii_lowercase().contains("placeholder")
}
