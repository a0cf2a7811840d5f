# Risky code in Ruby. Each id has its message in ../builtin.rs.
id: sql-injection
language: Ruby
metadata:
  holdbay:
    needs: sql
rule:
  any:
    - any: [{ kind: string }, { kind: heredoc_body }]
      has: { kind: interpolation }
    - kind: binary
      has:
        field: operator
        regex: '^[+%]$'
---
id: sql-injection
language: Ruby
metadata:
  holdbay:
    keywords: ["where", "order", "having", "joins", "group", "find_by_sql"]
    subject: first-argument
    needs: built
rule:
  kind: call
  has:
    field: method
    regex: '^(where|order|having|joins|group|find_by_sql)$'
  all:
    - has:
        field: arguments
        has: { nthChild: 1, any: [{ kind: string }, { kind: binary }] }
---
id: shell-injection
language: Ruby
metadata:
  holdbay:
    keywords: ["system", "exec", "spawn", "popen", "Open3"]
    subject: first-argument
    needs: built
rule:
  kind: call
  has:
    field: method
    regex: '^(system|exec|spawn|popen[23]?e?|capture[23]e?)$'
  not:
    has:
      field: receiver
      not: { regex: '^(Kernel|Process|IO|Open3)$' }
  # With more arguments, or with a list, no shell is started.
  all:
    - has:
        field: arguments
        not:
          has:
            any:
              - kind: array
              - kind: splat_argument
              - nthChild: 2
                not: { kind: pair }
---
id: shell-injection
language: Ruby
metadata:
  holdbay:
    keywords: ["`", "%x"]
    needs: built
rule:
  kind: subshell
---
id: path-traversal
language: Ruby
metadata:
  holdbay:
    keywords: ["File", "FileUtils", "IO", "send_file"]
    subject: first-argument
    needs: request-path
rule:
  any:
    - kind: call
      has:
        field: method
        regex: '^(open|new|read|binread|readlines|write|delete|rm|rm_r|rm_rf)$'
      all:
        - has:
            field: receiver
            regex: '^(File|FileUtils|IO)$'
    - kind: call
      has:
        field: method
        regex: '^send_file$'
---
id: code-evaluation
language: Ruby
metadata:
  holdbay:
    keywords: ["eval"]
    subject: first-argument
    needs: variable
rule:
  kind: call
  has:
    field: method
    regex: '^eval$'
  not:
    has:
      field: receiver
      not: { regex: '^(Kernel|Process|IO|Open3)$' }
---
id: code-evaluation
language: Ruby
metadata:
  holdbay:
    keywords: ["instance_eval", "class_eval", "module_eval"]
    subject: first-argument
    needs: built
rule:
  kind: call
  has:
    field: method
    regex: '^(instance|class|module)_eval$'
  all:
    - has:
        field: arguments
        regex: 'params'
---
id: unsafe-deserialisation
language: Ruby
metadata:
  holdbay:
    keywords: ["Marshal", "unsafe_load", "unsafe_load_file"]
rule:
  any:
    - kind: call
      has:
        field: method
        regex: '^(load|restore)$'
      all:
        - has:
            field: receiver
            regex: '^(::)?Marshal$'
      not:
        has:
          field: arguments
          regex: 'Marshal[.]dump'
    - kind: call
      has:
        field: method
        regex: '^unsafe_load(_file)?$'
---
id: tls-unverified
language: Ruby
metadata:
  holdbay:
    keywords: ["VERIFY_NONE", "verify", "verify_ssl", "ssl_verifypeer"]
rule:
  any:
    - any: [{ kind: assignment }, { kind: pair }]
      has: { kind: scope_resolution, regex: 'SSL::VERIFY_NONE$' }
    - kind: pair
      regex: '^:?(verify_ssl|ssl_verifypeer)(:| *=>) *false$'
    - kind: pair
      regex: '^:?ssl(:| *=>) *[{] *:?verify(:| *=>) *false'
