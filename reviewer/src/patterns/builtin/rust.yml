# Risky code in Rust. Each id has its message in ../builtin.rs.
id: sql-injection
language: Rust
metadata:
  holdbay:
    needs: sql
rule:
  any:
    - kind: macro_invocation
      has:
        field: macro
        regex: '^(std::)?format$'
    - kind: binary_expression
      has:
        field: operator
        regex: '^[+]$'
---
id: shell-injection
language: Rust
metadata:
  holdbay:
    keywords: ["\"-c\"", "\"/C\"", "\"/c\"", "\"-lc\""]
    subject: first-argument
    needs: variable
rule:
  any:
    - kind: call_expression
      has:
        field: function
        regex: '(?s)Command::new[(]("(/usr)?(/bin/)?(ba|z|da)?sh"|"(cmd|powershell|pwsh)([.]exe)?")[)].*"(-l?c|/[cC])"[)][[:space:]]*[.]arg$'
      not:
        has:
          field: function
          regex: '(?s)"(-l?c|/[cC])"[)].*[.]arg[(]'
    - kind: call_expression
      has:
        field: function
        regex: '(?s)Command::new[(]("(/usr)?(/bin/)?(ba|z|da)?sh"|"(cmd|powershell|pwsh)([.]exe)?")[)].*[.]args$'
      all:
        - has:
            field: arguments
            regex: '"(-l?c|/[cC])"'
---
id: path-traversal
language: Rust
metadata:
  holdbay:
    keywords: ["fs::read", "fs::read_to_string", "fs::write", "fs::remove_file", "fs::remove_dir_all", "File::open", "File::create", "NamedFile"]
    subject: first-argument
    needs: request-path
rule:
  kind: call_expression
  has:
    field: function
    regex: '(^|::)(fs::(read|read_to_string|write|remove_file|remove_dir_all)|(Named)?File::(open|open_async|create))$'
---
id: tls-unverified
language: Rust
metadata:
  holdbay:
    keywords: ["danger_accept_invalid_certs", "danger_accept_invalid_hostnames", "tls_danger_accept_invalid_certs", "SslVerifyMode", "set_certificate_verifier", "with_custom_certificate_verifier"]
rule:
  any:
    - kind: call_expression
      has:
        field: function
        regex: 'danger_accept_invalid_(certs|hostnames)$'
      all:
        - has:
            field: arguments
            regex: '^[(][[:space:]]*true,?[[:space:]]*[)]$'
    - kind: call_expression
      has:
        field: function
        regex: '[.]set_verify$'
      all:
        - has:
            field: arguments
            regex: 'SslVerifyMode::NONE'
    - kind: call_expression
      has:
        field: function
        regex: '[.](set|with_custom)_certificate_verifier$'
      all:
        - has:
            field: arguments
            regex: 'No[A-Z]|Skip|Insecure|AcceptA|Danger'
