# Risky code in Java. Each id has its message in ../builtin.rs.
id: sql-injection
language: Java
metadata:
  holdbay:
    needs: sql
rule:
  any:
    - kind: binary_expression
      has:
        field: operator
        regex: '^[+]$'
    - kind: method_invocation
      has:
        field: name
        regex: '^(format|formatted|append|concat)$'
---
id: shell-injection
language: Java
metadata:
  holdbay:
    keywords: ["exec"]
    subject: first-argument
    needs: built
rule:
  kind: method_invocation
  has:
    field: name
    regex: '^exec$'
  regex: '^(Runtime[.]getRuntime[(][)]|runtime|rt)'
---
id: shell-injection
language: Java
metadata:
  holdbay:
    keywords: ["ProcessBuilder", "command", "exec"]
    subject: last-argument
    needs: variable
rule:
  any:
    - kind: object_creation_expression
      has:
        field: type
        regex: '(^|[.])ProcessBuilder$'
    - kind: method_invocation
      has:
        field: name
        regex: '^(command|exec)$'
  all:
    - has:
        field: arguments
        regex: '("(/usr)?(/bin/)?(ba|z|da)?sh"|"(cmd|powershell|pwsh)([.]exe)?"),[[:space:]]*"(-l?c|/[cC]|-Command)"'
---
id: path-traversal
language: Java
metadata:
  holdbay:
    keywords: ["File", "FileInputStream", "FileOutputStream", "FileReader", "FileWriter", "Paths", "Path.of", "resolve"]
    subject: any-argument
    needs: request-path
rule:
  any:
    - kind: object_creation_expression
      has:
        field: type
        regex: '(^|[.])File((In|Out)putStream|Reader|Writer)?$'
    - kind: method_invocation
      regex: '^(Paths[.]get|Path[.]of)[(]'
    - kind: method_invocation
      has:
        field: name
        regex: '^resolve$'
---
id: code-evaluation
language: Java
metadata:
  holdbay:
    keywords: ["eval", "parseExpression", "evaluate"]
    subject: first-argument
    needs: variable
rule:
  any:
    - kind: method_invocation
      has:
        field: name
        regex: '^parseExpression$'
    - kind: method_invocation
      has:
        field: name
        regex: '^(eval|evaluate)$'
      all:
        - has: { field: object, regex: '(?i)engine|groovy|shell|mvel' }
---
id: unsafe-deserialisation
language: Java
metadata:
  holdbay:
    keywords: ["ObjectInputStream", "XMLDecoder", "enableDefaultTyping", "AnyTypePermission"]
rule:
  any:
    - kind: object_creation_expression
      has:
        field: type
        regex: '(^|[.])(ObjectInputStream|XMLDecoder)$'
    - kind: method_invocation
      has:
        field: name
        regex: '^enableDefaultTyping$'
    - kind: field_access
      regex: '^AnyTypePermission[.]ANY$'
---
id: tls-unverified
language: Java
metadata:
  holdbay:
    keywords: ["NoopHostnameVerifier", "ALLOW_ALL_HOSTNAME_VERIFIER", "InsecureTrustManagerFactory", "TrustAllStrategy", "checkServerTrusted", "setHostnameVerifier", "setDefaultHostnameVerifier", "hostnameVerifier"]
rule:
  any:
    - kind: field_access
      regex: '^(NoopHostnameVerifier|InsecureTrustManagerFactory|TrustAllStrategy)[.]INSTANCE$|[.]ALLOW_ALL_HOSTNAME_VERIFIER$'
    - kind: object_creation_expression
      has:
        field: type
        regex: '^(NoopHostnameVerifier|TrustAllStrategy)$'
    - kind: method_invocation
      has:
        field: name
        regex: '[hH]ostnameVerifier$'
      all:
        - has:
            field: arguments
            regex: '->[[:space:]]*true[[:space:]]*[)]$'
    - kind: method_declaration
      has:
        field: name
        regex: '^checkServerTrusted$'
      all:
        - has:
            field: body
            not:
              has:
                any:
                  - kind: expression_statement
                  - kind: if_statement
                  - kind: try_statement
                  - kind: throw_statement
                  - kind: enhanced_for_statement
                  - kind: for_statement
