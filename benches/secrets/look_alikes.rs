//! What looks like a secret and is none.

use crate::credentials::{armour, der};
use crate::random::Random;

#[rustfmt::skip]
const TEMPLATES: &[(&str, &str)] = &[
    // Hashes and identifiers
    ("package-lock.json", r#"{"node_modules/js-tokens": {"version": "4.0.0", "integrity": "sha512-«base64 64»"}}"#),
    ("yarn.lock", "registry-auth-token@^4.0.0:\n  resolved \"https://packages.acme.io/registry-auth-token-4.2.2.tgz#«hex 40»\"\n"),
    ("Cargo.lock", "[[package]]\nname = \"secrecy\"\nchecksum = \"«hex 64»\"\n"),
    ("go.sum", "golang.org/x/oauth2 v0.21.0 h1:«base64 32»\n"),
    ("Podfile.lock", "SPEC CHECKSUMS:\n  FirebaseAuth: «hex 40»\n  GTMAppAuth: «hex 40»\n"),
    ("SHA256SUMS", "«hex 64»  secret-tool.tar.gz\n«hex 64»  api-key-manager.zip\n"),
    ("hashes.json", r#"{"src/auth/token.ts": "«hex 40»", "src/auth/password": "«hex 40»"}"#),
    ("release.yml", "steps:\n  - uses: actions/create-github-app-token@«hex 40»\n"),
    ("Dockerfile", "FROM vault@sha256:«hex 64»\nENV GPG_KEY=«upper 40»\n"),
    ("CHANGELOG.md", "- Fix the refresh of a token: «hex 40»\n"),
    ("index.html", "<script src=\"/auth.js\" integrity=\"sha384-«base64 48»\"></script>\n"),
    ("request.json", r#"{"request_id": "«uuid»", "idempotency_key": "«uuid»", "nextPageToken": "«url 40»"}"#),
    ("cache.py", "CACHE_KEY = '«hex 32»'\nETAG = '«hex 32»'\n"),
    ("kms.tf", "kms_key_id = \"«uuid»\"\nsecret = \"arn:aws:secretsmanager:eu-west-1:«digits 12»:secret:db-«any 6»\"\n"),
    ("oauth.js", "const clientId = '«digits 12»-«lower 32».apps.googleusercontent.com';\n"),
    ("App.config", "<assemblyIdentity name=\"Acme\" publicKeyToken=\"«hex 16»\" />\n"),
    ("token.js", "const usdcToken = '0x«hex 40»';\n"),
    ("users.yml", "admin:\n  password: $2b$12$«any 53»\n"),
    ("users.json", r#"{"password": "pbkdf2_sha256$600000$«any 22»$«base64 32»"}"#),
    ("logo.css", ".key { background: url(data:image/png;base64,iVBORw0KGgo«base64 9000»); }\n"),
    // Public or encrypted
    ("authorized_keys", "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI«any 43» ada@acme.io\n"),
    ("peer.conf", "[Peer]\nPublicKey = «base64 32»\n"),
    ("jwks.json", r#"{"keys": [{"kty": "RSA", "kid": "«hex 40»", "e": "AQAB", "n": "«url 342»"}]}"#),
    ("checkout.js", "const STRIPE_KEY = 'pk_live_51«any 97»';\n"),
    ("captcha.js", "const RECAPTCHA_SITE_KEY = '6Lc«url 37»';\n"),
    ("secrets.enc.yaml", "password: ENC[AES256_GCM,data:«base64 18»,iv:«base64 32»,type:str]\n"),
    ("sealed.yaml", "kind: SealedSecret\nspec:\n  encryptedData:\n    password: AgB«any 1»«base64 540»\n"),
    (".travis.yml", "deploy:\n  api_key:\n    secure: «base64 128»\n"),
    // Placeholders and examples from manuals
    (".env.example", "OPENAI_API_KEY=sk-your-key-here\nDB_PASSWORD=changeme\nJWT_SECRET=replace-with-a-long-random-string\n"),
    ("README.md", "export GITHUB_TOKEN=ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx\n"),
    ("slack.md", "SLACK_BOT_TOKEN=xoxb-000000000000-0000000000000-XXXXXXXXXXXXXXXXXXXXXXXX\n"),
    ("hooks.md", "https://hooks.slack.com/services/T00000000/B00000000/XXXXXXXXXXXXXXXXXXXXXXXX\n"),
    ("aws.md", "aws_access_key_id = AKIAIOSFODNN7EXAMPLE\naws_secret_access_key = wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY\n"),
    ("jwt.md", r#"«json {"alg":"HS256","typ":"JWT"}».«json {"sub":"1234567890","name":"John Doe","iat":1516239022}».SflKxwRJSMeKKF2QT4fwpMeJf36POk6yJV_adQssw5c"#),
    ("basic.md", "Authorization: Basic «json Aladdin:open sesame»==\n"),
    ("urls.md", "postgres://user:password@localhost:5432/app\nmongodb+srv://<user>:<password>@cluster0.mongodb.net\n"),
    ("keys.md", "-----BEGIN RSA PRIVATE KEY-----\n<paste your key here>\n-----END RSA PRIVATE KEY-----\n"),
    ("masked.log", "using token ghp_************************************ and key sk-ant-api03-«any 4»...«any 4»\n"),
    ("test_login.py", "password = 'test-password-123'\napi_key = 'abcdefghijklmnopqrstuvwxyz123456'\n"),
    ("compose.yml", "environment:\n  POSTGRES_PASSWORD: postgres\n  DATABASE_URL: postgres://postgres:postgres@db/app\n"),
    // References and code
    ("deploy.yml", "env:\n  NPM_TOKEN: ${{ secrets.NPM_TOKEN }}\n  URL: https://ci:${CI_JOB_TOKEN}@git.acme.io/app.git\n"),
    ("settings.py", "SECRET_KEY = os.environ['SECRET_KEY']\nurl = f'mysql://{user}:{password}@db.acme.io/shop'\n"),
    ("pod.yaml", "secretKeyRef:\n  name: db-credentials-«lower 10»\n  key: password\nsecretName: tls-«lower 10»\n"),
    ("vault.env", "DB_PASSWORD=op://Production/Postgres/password\nAPI_KEY_FILE=/run/secrets/api_key_v2\n"),
    ("Auth.java", "String token = oauth2Client.getAccessToken2FA();\nstatic final String API_KEY = \"com.acme.auth.API_KEY_V2\";\n"),
    ("redact.py", "PATTERNS = [r'ghp_[A-Za-z0-9]{36}', r'AKIA[0-9A-Z]{16}', '-----BEGIN RSA PRIVATE KEY-----']\n"),
    ("alphabet.go", "const tokenAlphabet = \"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789\"\n"),
    ("de.json", r#"{"password": "Passwortbestätigung", "forgotPassword": "Zurücksetzen", "apiKey": "API-Schlüssel"}"#),
    ("pl.json", r#"{"password": "Wprowadzhaslo", "token": "Uwierzytelnianie"}"#),
    ("spinner.html", "<div class=\"sk-fading-circle-container-with-large-margins\" data-key=\"«hex 24»\"></div>\n"),
    ("model.py", "eos_token = '<|end_of_text|>'\ntokenizer = 'meta-llama/Llama-3.1-8B-Instruct'\nhf_hub_download_with_retries_and_backoff()\n"),
];

pub(crate) fn all(random: &mut Random) -> Vec<(&'static str, String)> {
    let mut public = |label| armour(label, &der(0x30, &der(0x30, &random.bytes(600))));
    let mut files = vec![("ca.pem", public("CERTIFICATE")), ("verify.pem", public("PUBLIC KEY"))];
    files.extend(TEMPLATES.iter().map(|&(file, template)| (file, random.fill(template))));
    files
}
