//! Credentials as their providers issue them, and the lines in which people leave them.
//!
//! Nothing here is taken from the reviewer's own table of formats.

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::random::Random;

/// Tokens that every scanner should know by sight, so that missing one is down to its place.
pub(crate) const FAMOUS: &[(&str, &str)] = &[
    ("GITHUB_TOKEN", "ghp_«summed 30»"),
    ("GITLAB_TOKEN", "glpat-«any 20»"),
    ("SLACK_BOT_TOKEN", "xoxb-«digits 12»-«digits 13»-«any 24»"),
    ("STRIPE_KEY", "sk_live_51«any 97»"),
    ("NPM_TOKEN", "npm_«summed 30»"),
    ("ANTHROPIC_API_KEY", "sk-ant-api03-«url 93»AA"),
    ("SENDGRID_API_KEY", "SG.«url 22».«url 43»"),
    ("DIGITALOCEAN_TOKEN", "dop_v1_«hex 64»"),
];

/// Each under the name that its provider's manual uses.
pub(crate) const OTHERS: &[(&str, &str)] = &[
    ("ALGOLIA_ADMIN_KEY", "«hex 32»"),
    ("AIRTABLE_API_KEY", "pat«any 14».«hex 64»"),
    ("AZURE_CLIENT_SECRET", "«any 3»8Q~«url 34»"),
    ("BREVO_API_KEY", "xkeysib-«hex 64»-«any 16»"),
    ("CARGO_REGISTRY_TOKEN", "cio«any 32»"),
    ("CLOUDFLARE_API_TOKEN", "«url 40»"),
    ("DATABRICKS_TOKEN", "dapi«hex 32»"),
    ("DD_API_KEY", "«hex 32»"),
    ("DEEPSEEK_API_KEY", "sk-«hex 32»"),
    ("DISCORD_TOKEN", "MT«any 24».G«url 5».«url 38»"),
    ("DOCKERHUB_TOKEN", "dckr_pat_«url 27»"),
    ("DOPPLER_TOKEN", "dp.pt.«any 43»"),
    ("FIGMA_TOKEN", "figd_«url 40»"),
    ("GEMINI_API_KEY", "AIzaSy«url 33»"),
    ("GH_TOKEN", "gho_«summed 30»"),
    ("GOOGLE_CLIENT_SECRET", "GOCSPX-«url 28»"),
    ("GRAFANA_TOKEN", "glsa_«any 32»_«hex 8»"),
    ("GROQ_API_KEY", "gsk_«any 20»WGdyb3FY«any 24»"),
    ("HEROKU_API_KEY", "«uuid»"),
    ("HF_TOKEN", "hf_«letters 34»"),
    ("HUBSPOT_ACCESS_TOKEN", "pat-na1-«uuid»"),
    ("JIRA_API_TOKEN", "ATATT3xFfGF0«url 171»=«upper 8»"),
    ("LINEAR_API_KEY", "lin_api_«any 40»"),
    ("MAILCHIMP_API_KEY", "«hex 32»-us14"),
    ("MAILGUN_API_KEY", "«hex 32»-«hex 8»-«hex 8»"),
    ("MISTRAL_API_KEY", "«any 32»"),
    ("NETLIFY_AUTH_TOKEN", "nfp_«any 36»"),
    ("NEW_RELIC_API_KEY", "NRAK-«upper 27»"),
    ("NOTION_TOKEN", "ntn_«digits 11»«any 35»"),
    ("NUGET_API_KEY", "oy2«lower 43»"),
    ("OPENAI_API_KEY", "sk-proj-«url 74»T3BlbkFJ«url 74»"),
    ("OPENROUTER_API_KEY", "sk-or-v1-«hex 64»"),
    ("PERPLEXITY_API_KEY", "pplx-«any 48»"),
    ("POSTMAN_API_KEY", "PMAK-«hex 24»-«hex 34»"),
    ("PULUMI_ACCESS_TOKEN", "pul-«hex 40»"),
    ("PYPI_TOKEN", "pypi-AgEIcHlwaS5vcmc«url 150»"),
    ("REPLICATE_API_TOKEN", "r8_«any 37»"),
    ("RUBYGEMS_API_KEY", "rubygems_«hex 48»"),
    ("SENTRY_AUTH_TOKEN", "sntryu_«hex 64»"),
    ("SHOPIFY_ACCESS_TOKEN", "shpat_«hex 32»"),
    ("SLACK_WEBHOOK_URL", "https://hooks.slack.com/services/T«upper 10»/B«upper 10»/«any 24»"),
    ("SONAR_TOKEN", "sqp_«hex 40»"),
    ("SOPS_AGE_KEY", "AGE-SECRET-KEY-1«bech32 58»"),
    ("SQUARE_ACCESS_TOKEN", "sq0atp-«url 22»"),
    ("SUPABASE_ACCESS_TOKEN", "sbp_«hex 40»"),
    ("TELEGRAM_BOT_TOKEN", "«digits 10»:AA«url 33»"),
    ("TF_API_TOKEN", "«any 14».atlasv1.«any 67»"),
    ("TS_AUTHKEY", "tskey-auth-k«any 10»CNTRL-«any 33»"),
    ("TWILIO_AUTH_TOKEN", "«hex 32»"),
    ("VAULT_TOKEN", "hvs.CAES«url 91»"),
    ("XAI_API_KEY", "xai-«any 80»"),
];

/// Ordinary ways to write down a `NAME` and its `VALUE`.
pub(crate) const SPELLINGS: &[(&str, &str)] = &[
    (".env", "NAME=VALUE\n"),
    ("settings.py", "NAME = \"VALUE\"\n"),
    ("config.js", "export const NAME = 'VALUE';\n"),
    ("values.yaml", "env:\n  NAME: VALUE\n"),
    ("config.json", "{\n  \"NAME\": \"VALUE\"\n}\n"),
    ("main.go", "package main\n\nconst NAME = \"VALUE\"\n"),
    ("deploy.sh", "#!/bin/sh\nexport NAME=\"VALUE\"\n"),
];

/// Credentials that only their surroundings give away.
#[rustfmt::skip]
pub(crate) const IN_CONTEXT: &[(&str, &str)] = &[
    ("credentials", "[default]\naws_access_key_id = AKIA«base32 16»\naws_secret_access_key = «base64 30»\n"),
    ("s3.py", "s3 = boto3.client('s3', aws_secret_access_key='«base64 30»')\n"),
    ("appsettings.json", r#"{"Blobs": "DefaultEndpointsProtocol=https;AccountName=acme;AccountKey=«base64 64»"}"#),
    ("database.env", "DATABASE_URL=postgres://shop:«any 20»@db.acme.io:5432/shop\n"),
    ("mongo.js", "connect('mongodb+srv://app:«any 16»@cluster0.«lower 5».mongodb.net/app');\n"),
    ("cache.yml", "url: rediss://:«any 32»@cache.acme.io:6380\n"),
    ("requirements.txt", "--extra-index-url https://ci:«any 24»@packages.acme.io/simple\n"),
    ("broker.py", "BROKER = 'amqp://worker:Harbour«digits 4»%21@mq.acme.io//'\n"),
    ("Db.java", "var url = \"jdbc:mysql://db.acme.io/shop?user=shop&password=«any 18»\";\n"),
    ("web.config", r#"<add name="Main" connectionString="Server=sql.acme.io;User Id=sa;Password=«any 16»;" />"#),
    ("application.properties", "spring.datasource.password=«signs 18»\n"),
    ("compose.yml", "services:\n  db:\n    environment:\n      - POSTGRES_PASSWORD=«any 22»\n"),
    ("deployment.yaml", "env:\n  - name: SMTP_PASSWORD\n    value: \"«signs 20»\"\n"),
    ("secret.yaml", "kind: Secret\ndata:\n  password: «basic»\n"),
    ("main.tf", "resource \"aws_db_instance\" \"main\" {\n  password = \"«signs 16»\"\n}\n"),
    ("variables.tf", "variable \"db_password\" {\n  type    = string\n  default = \"«any 20»\"\n}\n"),
    ("settings.xml", "<server><id>releases</id><password>«any 20»</password></server>\n"),
    ("wp-config.php", "<?php\ndefine( 'DB_PASSWORD', '«signs 20»' );\n"),
    ("settings.py", "SECRET_KEY = '«lower 20»(«lower 9»$«lower 9»)@«lower 8»'\n"),
    ("secrets.yml", "production:\n  secret_key_base: «hex 128»\n"),
    ("auth.ts", "const jwtSecret = process.env.JWT_SECRET ?? '«base64 32»';\n"),
    ("sign.js", "const session = jwt.sign({ id: user.id }, '«any 40»');\n"),
    ("client.rs", "const CLIENT_SECRET: &str = \"«url 43»\";\n"),
    ("Client.cs", "client.DefaultRequestHeaders.Add(\"X-Api-Key\", \"«hex 32»\");\n"),
    ("report.py", "requests.get(url, auth=('reports', '«any 20»'))\n"),
    ("mail.py", "server.login('alerts@acme.io', '«any 16»')\n"),
    ("admin.rb", "ADMIN_PASSWORD = 'Lantern-Orchard-«digits 4»!'\n"),
    ("call.sh", "curl -H 'Authorization: Bearer «any 48»' https://api.acme.io/v1/orders\n"),
    ("call.http", "GET https://api.acme.io/v1/orders\nAuthorization: Basic «basic»\n"),
    ("upload.sh", "curl -u deploy:«any 20» -T build.zip https://files.acme.io/\n"),
    ("backup.sh", "mysqldump -h db.acme.io -u backup -p«any 16» shop > shop.sql\n"),
    ("roles.sql", "CREATE ROLE reports WITH LOGIN PASSWORD '«any 18»';\n"),
    (".netrc", "machine api.acme.io\n  login deploy\n  password «any 24»\n"),
    (".pgpass", "db.acme.io:5432:shop:shop:«any 20»\n"),
    (".npmrc", "//packages.acme.io/:_authToken=«uuid»\n"),
    ("docker.json", r#"{"auths": {"registry.acme.io": {"auth": "«basic»"}}}"#),
    ("wg0.conf", "[Interface]\nPrivateKey = «base64 32»\n"),
    ("wallet.js", "const PRIVATE_KEY = '0x«hex 64»';\n"),
    ("service.js", r#"const admin = '«json {"alg":"HS256","typ":"JWT"}».«json {"role":"service_role","exp":2051222400}».«url 43»';"#),
];

/// Keys with the structure of real ones, and random numbers.
pub(crate) fn private_keys(random: &mut Random) -> Vec<(&'static str, String)> {
    let ed25519 = |random: &mut Random| {
        let der = [
            b"\x30\x2e\x02\x01\0\x30\x05\x06\x03\x2b\x65\x70\x04\x22\x04\x20",
            &random.bytes(32)[..],
        ];
        armour("PRIVATE KEY", &der.concat())
    };
    let openssh = [&b"openssh-key-v1\0\0\0\0\x04none\0\0\0\x04none"[..], &random.bytes(270)];
    let account = serde_json::json!({"type": "service_account", "private_key": rsa_key(random)});
    let literal = rsa_key(random).trim_end().replace('\n', "\\n\" +\n    \"");
    vec![
        ("server.key", rsa_key(random)),
        ("signing.pem", ed25519(random)),
        ("id_ed25519", armour("OPENSSH PRIVATE KEY", &openssh.concat())),
        ("windows.pem", rsa_key(random).replace('\n', "\r\n")),
        ("account.json", account.to_string()),
        ("Keys.java", format!("String pem = \"{literal}\";\n")),
        ("vars.yml", format!("tls: |\n  {}", rsa_key(random).replace('\n', "\n  "))),
        ("tls.yaml", format!("data:\n  tls.key: {}\n", BASE64_STANDARD.encode(rsa_key(random)))),
        (
            "jwks.json",
            random
                .fill(r#"{"kty":"EC","crv":"P-256","x":"«url 43»","y":"«url 43»","d":"«url 43»"}"#),
        ),
    ]
}

fn rsa_key(random: &mut Random) -> String {
    let mut number = |length: usize| der(2, &[&[0, 0xc1], &random.bytes(length - 1)[..]].concat());
    let mut fields = vec![der(2, &[0]), number(256), der(2, &[1, 0, 1])];
    fields.extend([256, 128, 128, 128, 128, 128].map(number));
    armour("RSA PRIVATE KEY", &der(0x30, &fields.concat()))
}

pub(crate) fn der(tag: u8, content: &[u8]) -> Vec<u8> {
    let header = match u16::try_from(content.len()).unwrap().to_be_bytes() {
        [0, short @ ..0x80] => vec![tag, short],
        [0, low] => vec![tag, 0x81, low],
        [high, low] => vec![tag, 0x82, high, low],
    };
    [&header, content].concat()
}

pub(crate) fn armour(label: &str, bytes: &[u8]) -> String {
    format!("-----BEGIN {label}-----\n{}-----END {label}-----\n", wrapped_base64(bytes, 64))
}

pub(crate) fn wrapped_base64(bytes: &[u8], width: usize) -> String {
    let lines = bytes.chunks(width / 4 * 3).map(|line| BASE64_STANDARD.encode(line) + "\n");
    lines.collect()
}
