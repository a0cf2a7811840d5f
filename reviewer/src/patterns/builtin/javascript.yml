# Risky code in JavaScript, TypeScript and TSX. Each id has its message in ../builtin.rs.
id: sql-injection
language: JavaScript
metadata:
  holdbay:
    needs: sql
rule:
  any:
    - kind: template_string
      has: { kind: template_substitution }
      # A tag, as in sql`…`, receives the values apart from the text.
      not:
        inside: { kind: call_expression }
    - kind: binary_expression
      has:
        field: operator
        regex: '^[+]$'
---
id: sql-injection
language: JavaScript
metadata:
  holdbay:
    keywords: ["whereRaw", "orderByRaw", "havingRaw", "queryRawUnsafe", "executeRawUnsafe"]
    subject: first-argument
    needs: built
rule:
  kind: call_expression
  has:
    field: function
    regex: '[.]((where|orderBy|having)Raw|[$](query|execute)RawUnsafe)$'
---
id: shell-injection
language: JavaScript
metadata:
  holdbay:
    keywords: ["exec", "execSync", "execAsync", "execPromise"]
    subject: first-argument
    needs: built
rule:
  kind: call_expression
  has:
    field: function
    regex: '^((child_?[pP]rocess|cp|shell(js)?|require[(].(node:)?child_process.[)])[.])?exec(Sync|Async|Promise)?$'
  all:
    - has: { field: arguments, kind: arguments }
---
id: shell-injection
language: JavaScript
metadata:
  holdbay:
    keywords: ["shell", "spawn", "spawnSync", "execFile", "execFileSync"]
    subject: any-argument
    needs: built
rule:
  kind: call_expression
  has:
    field: function
    regex: '(^|[.])(spawn|execFile)(Sync)?$'
  all:
    - has:
        field: arguments
        regex: 'shell: *true|^[(][[:space:]]*["''](/bin/)?(ba|z)?sh["''],[[:space:]]*\[[[:space:]]*["'']-c'
---
id: path-traversal
language: JavaScript
metadata:
  holdbay:
    keywords: ["readFile", "readFileSync", "writeFile", "writeFileSync", "createReadStream", "createWriteStream", "unlink", "unlinkSync", "rm", "rmSync", "readdir", "readdirSync", "sendFile", "download"]
    subject: first-argument
    needs: request-path
rule:
  kind: call_expression
  has:
    field: function
    regex: '(^|[.])((readFile|writeFile|unlink|rm|readdir)(Sync)?|create(Read|Write)Stream)$|^res[a-z]*[.](sendFile|download)$'
  not:
    has:
      field: arguments
      regex: '[{,][[:space:]]*root(?-u:\b)'
---
id: code-evaluation
language: JavaScript
metadata:
  holdbay:
    keywords: ["eval", "runInThisContext", "runInNewContext", "runInContext"]
    subject: first-argument
    needs: variable
rule:
  kind: call_expression
  has:
    field: function
    regex: '^((window|global|globalThis)[.])?eval$|^vm[.]runIn(This|New)?Context$'
---
id: code-evaluation
language: JavaScript
metadata:
  holdbay:
    keywords: ["Function"]
    subject: last-argument
    needs: variable
rule:
  any:
    - kind: new_expression
      has:
        field: constructor
        regex: '^Function$'
    - kind: call_expression
      has:
        field: function
        regex: '^Function$'
---
id: unsafe-deserialisation
language: JavaScript
metadata:
  holdbay:
    keywords: ["unserialize"]
    subject: first-argument
    needs: variable
rule:
  kind: call_expression
  has:
    field: function
    regex: '(^|[.])unserialize$'
---
id: tls-unverified
language: JavaScript
metadata:
  holdbay:
    keywords: ["rejectUnauthorized", "strictSSL", "NODE_TLS_REJECT_UNAUTHORIZED", "checkServerIdentity"]
rule:
  any:
    - kind: pair
      regex: '^.?(rejectUnauthorized|strictSSL).?:[[:space:]]*false$|^.?NODE_TLS_REJECT_UNAUTHORIZED.?: *.?0.?$'
    - kind: pair
      regex: '^checkServerIdentity: *[(][^)]*[)] *=> *(undefined|null|[{] *[}])$'
    - kind: assignment_expression
      regex: '^[^=]*(NODE_TLS_REJECT_UNAUTHORIZED[^=]{0,3}= *.?0.?|[.]rejectUnauthorized *= *false)$'
