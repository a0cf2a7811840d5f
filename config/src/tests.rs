use std::time::Duration;

use super::*;

pub(crate) fn parse(text: &str) -> Config {
    Config::parse(Path::new("holdbay.toml"), text).unwrap()
}

pub(crate) fn error(text: &str) -> String {
    Config::parse(Path::new("holdbay.toml"), text).unwrap_err().to_string()
}

#[test]
fn the_example_file_loads_and_shows_the_defaults() {
    let config = parse(include_str!("../holdbay.example.toml"));
    assert_eq!(config.server, ServerSettings::default());
    assert!(config.review_for("example").leave_alone.contains(b"vendor/a/b.rs"));
}

#[test]
fn a_misspelt_setting_is_reported_with_its_line_and_the_nearest_name() {
    assert_eq!(
        error("[server]\n\nlisen = \":1\"\n"),
        "holdbay.toml:3: unknown setting `lisen`; did you mean `listen`? \
         (valid here: listen, allow_cleartext, trusted_proxies, idle_timeout, stop_delay, \
         refresh_every, review_wait, forge_timeout, checks_at_once, public_url)"
    );
    assert!(error("[sever]\n").contains(":1: unknown setting `sever`; did you mean `server`?"));
    assert!(error("[review.severity]\nstubs = \"warn\"").contains("did you mean `stub`?"));
    assert!(error("[review.severity]\nstub = \"Warning\"").contains("did you mean `warn`?"));
}

#[test]
fn a_bad_value_says_how_to_write_it() {
    assert!(error("[server]\nreview_wait = 5").contains(":2: write a duration in quotes"));
    assert!(error("[server]\nrefresh_every = \"0s\"").contains("longer than zero"));
    assert!(error("[server]\nlisten = \"here\"").contains("like 127.0.0.1:7700"));
    assert!(error("[server]\ntrusted_proxies = ['nginx']").contains(r#"or "10.0.0.0/8""#));
    assert!(error("[review]\nleave_alone = [\"a[\"]").contains(":2: error parsing glob"));
}

#[test]
fn a_sign_in_provider_is_set_up_safely_or_not_at_all() {
    let table = |issuer: &str, secret: &str, admit: &str| {
        format!("[oidc]\nissuer = {issuer:?}\nclient_id = 'c'\nclient_secret = {secret}\n{admit}")
    };
    let (issuer, secret) = ("https://id.example.org/", "{ env = 'SECRET' }");
    let oidc = parse(&table(issuer, secret, "admit = { 'Example.org' = 'viewer' }")).oidc.unwrap();
    assert_eq!((oidc.issuer.as_str(), oidc.name()), (issuer, "id.example.org"));
    assert_eq!(oidc.role_for_domain("example.org"), Some(Role::Viewer));
    assert_eq!(oidc.role_for_domain("mail.example.org"), None);

    assert!(error(&table("http://id.example.org", secret, "")).contains("https URL"));
    let inline = error(&table(issuer, "'opensesame'", ""));
    assert!(inline.contains("out of this file") && !inline.contains("opensesame"));
    assert!(error(&table(issuer, secret, "admit = { '*' = 'admin' }")).contains("not a domain"));
    assert!(error(&table(issuer, secret, "admit = { 'a.org' = 'view' }")).contains("`viewer`?"));
}

#[test]
fn retention_is_off_by_default_and_takes_no_period_that_can_be_misread() {
    assert_eq!(parse(include_str!("../holdbay.example.toml")).retention.shortest(), None);
    let retention =
        parse("[retention]\nclosed_changes = '6months'\nexpired_tasks = '2d'").retention;
    assert_eq!(retention.shortest(), Some(Duration::from_hours(48)));
    assert!(error("[retention]\nclosed_changes = '6m'").contains("months or minutes"));
    assert!(error("[retention]\nclosed_changes = '0d'").contains("leave this setting out"));
    assert!(error("[retention]\nexpired_tasks = 30").contains("like \"90d\""));
}

#[test]
fn a_port_alone_means_loopback() {
    for text in ["8000", ":8000", "localhost:8000", "127.0.0.1:8000"] {
        assert_eq!(ServerSettings::parse_listen(text).unwrap().to_string(), "127.0.0.1:8000");
    }
}

#[test]
fn unchecked_cannot_be_lowered() {
    assert!(error("[review.severity]\nunchecked = \"note\"").contains("always blocks"));
}

#[test]
fn a_repo_adds_to_the_general_settings() {
    let config = parse(
        r#"
        [review]
        leave_alone = ["vendor/"]
        severity = { stub = "warn", secret = "block" }
        [repos.app.review]
        leave_alone = ["*.snap"]
        required_checks = ["model"]
        severity = { stub = "note" }
        "#,
    );
    let (app, other) = (config.review_for("app"), config.review_for("other"));
    assert_eq!(app.severity_of(Category::Stub, Severity::Block), Severity::Note);
    assert_eq!(app.severity_of(Category::Secret, Severity::Warn), Severity::Block);
    assert_eq!(other.severity_of(Category::Stub, Severity::Block), Severity::Warn);
    assert_eq!(other.severity_of(Category::Stub, Severity::Note), Severity::Note);
    assert!(app.leave_alone.contains(b"vendor/x/y.rs") && app.leave_alone.contains(b"a.snap"));
    assert!(!app.leave_alone.contains(b"src/a.snap") && !app.leave_alone.contains(b"src/vendor/x"));
    assert!(!other.leave_alone.contains(b"a.snap"));
    assert!(app.requires(CheckName::Model) && !other.requires(CheckName::Model));
    assert!(other.requires(CheckName::Rules));
}

#[test]
fn files_load_however_they_were_saved() {
    let text = "# café\r\n[server]\r\nreview_wait = \"9s\"\r\n";
    let utf16 = |bom: &str, order: fn(u16) -> [u8; 2]| -> Vec<u8> {
        format!("{bom}{text}").encode_utf16().flat_map(order).collect()
    };
    let forms = [
        format!("\u{feff}{text}").into_bytes(),
        text.replace("\r\n", "\r").into_bytes(),
        encoding_rs::WINDOWS_1252.encode(text).0.into_owned(),
        utf16("\u{feff}", u16::to_le_bytes),
        utf16("\u{feff}", u16::to_be_bytes),
        utf16("", u16::to_le_bytes),
        utf16("", u16::to_be_bytes),
    ];
    for bytes in forms {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, &bytes).unwrap();
        let config = Config::load(file.path()).unwrap();
        assert_eq!(config.server.review_wait, Duration::from_secs(9));
    }
}

#[test]
fn the_examples_receiver_loads_once_it_is_uncommented() {
    let (_, table) = include_str!("../holdbay.example.toml").split_once("# [[notices]]").unwrap();
    let config = parse(&format!("[[notices]]{}", table.replace("\n# ", "\n")));
    let [receiver] = &config.notices[..] else { panic!("{config:?}") };
    assert!(receiver.hears_of("example") && !receiver.hears_of("other"));
    assert!(!format!("{config:?}").contains("hooks.example.org"));
}

#[test]
fn a_receiver_that_cannot_work_is_reported_without_its_url() {
    let table = |rest: &str| format!("[[notices]]\nurl = \"https://a.example/hush\"\n{rest}\n");
    for (text, expected) in [
        (table("format = \"webhook\""), "`webhook` is signed, so it needs a `secret`"),
        (table("format = \"slak\""), "did you mean `slack`?"),
        (table("format = \"slack\"\nsecret = \"hush\""), "takes no `secret`"),
        (table("format = \"ntfy\"\nrepos = []"), "names no repo"),
        (table("format = \"ntfy\"\nsecret = { path = \"hush\" }"), "or { env = \"NAME\" }"),
        (table("format = \"ntfy\"").repeat(2), "give each its own `name`"),
        (table("format = \"ntfy\"\nname = \"\""), "has an empty `name`"),
        (table("format = \"ntfy\"").replace("[[notices]]", "[notices]"), "double brackets"),
    ] {
        let error = error(&text);
        assert!(error.contains(expected) && !error.contains("hush"), "{error}");
    }
}

const MODEL: &str = "[model]\nprovider = \"anthropic\"\nname = \"tiny\"\n";
const LOCAL_MODEL: &str = "[model]\nprovider = \"openai-compatible\"\nname = \"tiny\"\n";

#[test]
fn three_lines_set_a_model_up_and_none_is_the_default() {
    assert!(parse("").model_for("app").is_none());
    let hosted = parse(MODEL).model_for("app").unwrap();
    assert_eq!(hosted.key, Some(KeySource::Variable("ANTHROPIC_API_KEY".to_owned())));

    let local = format!("{LOCAL_MODEL}url = \"http://127.0.0.1:8080/v1/\"\ncontext_tokens = 4096");
    let local = parse(&local).model.unwrap();
    assert_eq!(local.url.as_deref(), Some("http://127.0.0.1:8080/v1"));
    assert_eq!((local.key, local.output_tokens), (None, 1024));
    let whole = parse(&format!("{LOCAL_MODEL}url = 'http://127.0.0.1:8080/v1/chat/completions'"));
    assert_eq!(whole.model.unwrap().url, local.url);
}

#[test]
fn a_key_file_is_beside_the_settings() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("holdbay.toml");
    std::fs::write(&file, format!("{MODEL}key_file = \"model.key\"")).unwrap();
    let key = Config::load(&file).unwrap().model.unwrap().key;
    assert_eq!(key, Some(KeySource::File(folder.path().join("model.key"))));
}

#[test]
fn a_faulty_model_table_says_what_to_change_and_never_repeats_a_key() {
    assert!(error(LOCAL_MODEL).contains("needs a `url`"));
    for (lines, advice) in [
        ("key_env = \"A\"\nkey_file = \"b\"", "only one of"),
        ("key_env = \"not-for-logs\"", "not the key"),
        ("key = \"not-for-logs\"", "unknown setting `key`"),
        ("url = \"https://a.example/?key=not-for-logs\"", "no key or query"),
        ("key_command = []", "needs a program"),
        ("context_tokens = 3000\noutput_tokens = 2000", "room for a diff"),
        ("turns = 0", "nonzero"),
        ("output_parameter = \"max_tokens\"", "only for the provider `openai-compatible`"),
        ("hidden_paths = ['*.sql']", "write `**/*.sql` for every folder, or `/*.sql`"),
        ("[repos.app.model]\nhidden_paths = ['data\\customers']", "put `/` between folders"),
        ("hidden_paths = ['data', '!data/open']", "cannot make an exception"),
        ("hidden_paths = ['data ']", "has space around it"),
        ("hidden_paths = ['.']", "names no path"),
        ("timeout = \"0s\"", "longer than zero"),
        ("prices = { input = -1, output = 2 }", "zero or more"),
    ] {
        let message = error(&format!("{MODEL}{lines}"));
        assert!(message.contains(advice) && !message.contains("not-for-logs"), "{message}");
    }
}

#[test]
fn a_repo_can_hide_more_from_the_model_or_do_without() {
    let config = parse(&format!(
        r#"{MODEL}
        hidden_paths = ["vault"]
        [repos.app.model]
        hidden_paths = ["plans"]
        [repos.private.model]
        enabled = false
        "#
    ));
    let hides = |repo, path| config.model_for(repo).unwrap().hidden_paths.contains(path);
    assert!(hides("app", b"vault/a") && hides("app", b"plans/a") && !hides("other", b"plans/a"));
    assert!(config.model_for("private").is_none());
    let unknown = config.model_for_unknown_repo().unwrap().hidden_paths;
    assert!(unknown.contains(b"vault/a") && unknown.contains(b"plans/a"));
}
