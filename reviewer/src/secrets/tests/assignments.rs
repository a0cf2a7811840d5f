//! Credentials that only their place gives away. `§` stands for the value.

use super::*;
use crate::secrets::position::POSITIONS;

#[test]
fn a_random_value_under_a_telling_name_is_found_in_any_syntax() {
    for template in [
        "api_key = \"§\"",
        "const API_KEY: &'static str = \"§\";",
        "const API_KEY: &str = r#\"§\"#;",
        "API_TOKEN = \"\"\"§\"\"\"",
        "api_key:\n  §\n",
        "git clone https://§@git.acme.io/shop.git",
        "apiToken := []byte(`§`)",
        "char secret[] = \"§\";",
        "'client_secret' => '§',",
        "{\"authToken\":\"§\"}",
        "config[\"SECRET_KEY\"] = b'§'",
        "SECRET_KEY = (\n    '§'\n)",
        "os.getenv(\"DB_PASSWORD\", \"§\")",
        "process.env.JWT_SECRET || '§'",
        "source.setPassword(\"§\");",
        "export ACME_KEY=§\n",
        "ENV SERVICE_TOKEN §\n",
        "TOKEN=${API_TOKEN:-§}",
        "spring.datasource.password = §\r\n",
        "  secret_key_base: § # production",
        "password: >-\n  §\n",
        "- name: DB_PASSWORD\n  value: §\n",
        "<password>§</password>",
        "<add key=\"ApiKey\" value=\"§\" />",
        "<key>API_KEY</key>\n<string>§</string>",
        "Server=db;User Id=sa;Password=§;Encrypt=true",
        "https://acme.io/v1?access_token=§&page=2",
        "//registry.acme.io/:_authToken=§",
        "machine acme.io login ada password §",
        "curl -H \"Authorization: Bearer §\"",
        "headers = {'Authorization': 'Token §'}",
        "deploy --api-key § --force",
        "PGPASSWORD=§ psql",
        "curl -s -u ada:§ https://acme.io",
        "mysql -u root -p§ shop",
        "docker login -u ada -p '§'",
        "CREATE USER ada IDENTIFIED BY '§';",
        "ada:§@tcp(db.acme.io:3306)/shop",
        "redis://:§@cache:6379",
        "NEXT_AUTH_SECRET=§",
        "API_KEY_BILLING=§",
        "mistralKey = '§'",
        "**API key:** `§`",
        "The admin password is \"§\".",
        "public string ApiKey { get; set; } = \"§\";",
        "variable \"db_password\" {\n  type = string\n  default = \"§\"\n}",
        "smtp.login(sender, '§')",
        "jwt.sign({ id, role }, '§')",
        "DriverManager.getConnection(url, \"ada\", \"§\")",
        "db.acme.io:5432:*:ada:§\n",
    ] {
        check_masked(template, &random(ALPHANUMERIC, 24));
    }
    for (_, lead) in POSITIONS {
        assert!(!compile(lead).is_match(b" --help"));
    }
}

#[test]
fn a_password_may_hold_signs_or_be_thought_up() {
    check_masked(
        "DB_PASSWORD=§\n",
        &format!("{}#&{}", random(ALPHANUMERIC, 7), random(ALPHANUMERIC, 8)),
    );
    let bracketed = format!("{}({}", random(ALPHANUMERIC, 2), random(ALPHANUMERIC, 17));
    check_masked("  password: §\n", &bracketed);
    let chosen = ["Sunflower", "2031!"].concat();
    check_masked("password = '§'", &chosen);
    assert_eq!(find(format!("pwd: {chosen}").as_bytes())[0].certainty, Certainty::Faint);
}

#[test]
fn a_random_value_under_another_name_is_quiet() {
    for name in [
        "sha256",
        "commit",
        "id",
        "key",
        "cacheKey",
        "PUBLIC_KEY",
        "publicKeyToken",
        "password_hash",
        "next_page_token",
        "csrf_token",
        "token_id",
        "author",
        "bypass",
        "PARTITION_KEY",
        "API_KEY_ID",
        "password_reset_nonce",
        "\"src/auth/token\"",
    ] {
        check(&format!("{name} = \"{}\"", random("0123456789abcdef", 40)), &[]);
    }
}

#[test]
fn a_fingerprint_is_no_signing_key() {
    let fingerprint = random("0123456789ABCDEF", 40);
    check(&format!("signingkey = {fingerprint}"), &[]);
    check(&format!("apikey = {fingerprint}"), &["possible key or token"]);
}

#[test]
fn code_prose_and_stand_ins_are_left_alone() {
    for text in [
        "password = request.form2.password",
        "token = get_access_token(user, 3600)",
        "implementation 'io.jsonwebtoken:jjwt-jackson-0.11.2'",
        "priv_key = BN_bin2bn(CBS_data(&key), length);",
        "KMS_KEY = 'fs.s3.cse.kms.keyId'",
        "puts \"tcp://#{@options[:Host]}:#{@options[:Port]}\"",
        "new_secret = uuid4().hex",
        "let secret: Uint8Array = sha256Digest;",
        "secret: Option<Base64Url>,",
        "password=hashedPassword2,",
        "password: ${{ secrets.DB_PASSWORD }}",
        "DB_PASSWORD=$POSTGRES_PASSWORD_2",
        "password = \"{{ vault_password }}\"",
        "\"password\": \"Enter 8 characters!\"",
        "api_key = \"<YOUR_API_KEY>\"",
        "API_KEY=your-api-key-goes-here",
        "token = \"ACCESS_TOKEN_HEADER_NAME\"",
        "password = \"P@ssw0rd123!\"",
        "password = \"TestAccount#42\"",
        "password: cGFzc3dvcmQxMjM=",
        "secret: /run/secrets/db_password_v2",
        "\"registry-auth-token\": \"^5.0.2-beta.1\"",
        "arn:aws:secretsmanager:eu-west-1:111122223333:secret:db-x7Kq2Z",
        "Authorization: Bearer $ACCESS_TOKEN",
        "mysql -h db -P3306 --port=3306 -p",
        "possible password: remove it from history",
        "GitHub token ghp_…sNRP: remove it from history",
    ] {
        check(text, &[]);
    }
    for start in ["$2b$12$", "pk_live_", "ENC[AES256_GCM,data:", "sha256:"] {
        check(&format!("secret = '{start}{}'", random(ALPHANUMERIC, 53)), &[]);
    }
}

#[test]
fn a_map_below_a_name_and_a_public_key_in_a_url_are_quiet() {
    let value = random(ALPHANUMERIC, 32);
    check(&format!("credentials:\n  {value}:\n    user: ada\n"), &[]);
    check(&format!("https://{value}@errors.acme.io/12"), &[]);
    check(&format!("https://cdn.acme.io:8080/{value}@acme.io"), &[]);
}

#[test]
fn a_password_in_a_url_may_have_slashes() {
    let password = format!("{}/{}", random(ALPHANUMERIC, 11), random(ALPHANUMERIC, 12));
    check_masked("postgres://ada:§@db.acme.io/shop", &password);
}
