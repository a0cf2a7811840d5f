# Risky code in Python. Each id has its message in ../builtin.rs.
id: sql-injection
language: Python
metadata:
  holdbay:
    needs: sql
rule:
  any:
    - kind: string
      has: { kind: interpolation }
    - kind: concatenated_string
    - kind: binary_operator
      has:
        field: operator
        regex: '^[+%]$'
    - kind: call
      has:
        field: function
        regex: '["'')][.]format$'
---
# A statement that is kept in a variable, and filled in at the call.
id: sql-injection
language: Python
metadata:
  holdbay:
    keywords: ["execute", "executemany", "executescript", "raw", "read_sql"]
    subject: first-argument
    needs: built
rule:
  kind: call
  has:
    field: function
    regex: '[.](execute(many|script)?|raw|read_sql)$'
  all:
    - has:
        field: arguments
        has:
          nthChild: 1
          any: [{ kind: call }, { kind: binary_operator }]
          regex: '^[[:word:].]*(?i:sql|query|stmt)[[:word:]]*([.]format[(]| *[%+] )'
---
id: shell-injection
language: Python
metadata:
  holdbay:
    keywords: ["system", "popen", "shell", "getoutput", "getstatusoutput", "create_subprocess_shell", "subprocess"]
    subject: first-argument
    needs: variable
rule:
  any:
    - kind: call
      has:
        field: function
        regex: '^(os[.](system|popen)|(subprocess[.])?get(status)?output|(asyncio[.])?create_subprocess_shell)$'
    - kind: call
      has:
        field: function
        regex: '(^|[.])(run|call|check_call|check_output|Popen)$'
      all:
        - has:
            field: arguments
            has:
              kind: keyword_argument
              regex: '^shell *= *True$'
---
id: shell-injection
language: Python
metadata:
  holdbay:
    keywords: ["subprocess", "Popen"]
    subject: first-argument
    needs: built
rule:
  kind: call
  has:
    field: function
    regex: '(^|[.])(run|call|check_call|check_output|Popen)$'
  all:
    - has:
        field: arguments
        regex: '^[(][[:space:]]*\[ *["''](/bin/)?(ba|z)?sh["''],[[:space:]]*["'']-l?c["'']'
---
id: path-traversal
language: Python
metadata:
  holdbay:
    keywords: ["open", "send_file", "FileResponse", "remove", "unlink", "rmtree"]
    subject: first-argument
    needs: request-path
rule:
  kind: call
  has:
    field: function
    regex: '^(open|(flask[.])?send_file|FileResponse|os[.](remove|unlink)|shutil[.]rmtree|aiofiles[.]open)$'
---
id: path-traversal
language: Python
metadata:
  holdbay:
    keywords: ["read_text", "read_bytes", "write_text", "write_bytes", "unlink"]
    needs: request-path
rule:
  kind: attribute
  regex: '[.]((read|write)_(text|bytes)|unlink)$'
---
id: path-traversal
language: Python
metadata:
  holdbay:
    keywords: ["save"]
    subject: first-argument
    needs: request-path
rule:
  kind: call
  has:
    field: function
    regex: '[.]save$'
  all:
    - has:
        field: arguments
        regex: '(?i)join|path|folder|dir'
---
id: code-evaluation
language: Python
metadata:
  holdbay:
    keywords: ["eval", "exec"]
    subject: first-argument
    needs: variable
rule:
  kind: call
  has:
    field: function
    regex: '^(builtins[.])?(eval|exec)$'
---
id: unsafe-deserialisation
language: Python
metadata:
  holdbay:
    keywords: ["pickle", "cPickle", "dill", "marshal", "jsonpickle", "yaml", "weights_only", "allow_pickle"]
rule:
  any:
    - kind: call
      has:
        field: function
        regex: '^((c?[pP]ickle|dill|marshal)[.]loads?|jsonpickle[.]decode|yaml[.]unsafe_load(_all)?)$'
      not:
        has:
          field: arguments
          regex: '^[(][[:word:]]+[.]dumps[(]'
    - kind: call
      has:
        field: function
        regex: '^yaml[.]load(_all)?$'
      all:
        - has:
            field: arguments
            regex: 'Loader|loader'
      not:
        has:
          field: arguments
          regex: '(Safe|Base|Full)Loader'
    - kind: call
      has:
        field: function
        regex: '[.]load$'
      all:
        - has:
            field: arguments
            has:
              kind: keyword_argument
              regex: '^(weights_only *= *False|allow_pickle *= *True)$'
---
# ruamel.yaml has a safe method of the same name.
id: unsafe-deserialisation
language: Python
metadata:
  holdbay:
    keywords: ["yaml"]
rule:
  kind: call
  has:
    field: function
    regex: '^yaml[.]load(_all)?$'
  not:
    has:
      field: arguments
      regex: 'Loader|loader'
  inside:
    stopBy: end
    kind: module
    not: { regex: ruamel }
---
id: tls-unverified
language: Python
metadata:
  holdbay:
    keywords: ["verify", "verify_ssl", "verify_certs", "ssl", "check_hostname", "CERT_NONE", "_create_unverified_context", "AutoAddPolicy"]
rule:
  any:
    - kind: keyword_argument
      regex: '^(verify_ssl|verify_certs) *= *False$|^cert_reqs *=.*CERT_NONE'
    - kind: keyword_argument
      regex: '^verify *= *False$'
      inside:
        inside:
          kind: call
          has:
            field: function
            regex: '(?i)(^|[.])(get|post|put|patch|delete|head|request|stream|resource|[a-z]*client|[a-z]*transport)$'
    - kind: keyword_argument
      regex: '^ssl *= *False$'
      inside:
        inside: { kind: call, regex: '^[[:word:].]*TCPConnector' }
    - kind: assignment
      regex: '^[[:word:].]+[.](verify|check_hostname) *= *False$|^[[:word:].]+[.]verify_mode *= *[a-z.]*CERT_NONE$'
    - kind: attribute
      regex: '^(ssl[.]_create_unverified_context|paramiko[.]AutoAddPolicy)$'
