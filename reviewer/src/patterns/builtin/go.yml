# Risky code in Go. Each id has its message in ../builtin.rs.
id: sql-injection
language: Go
metadata:
  holdbay:
    needs: sql
rule:
  any:
    - kind: call_expression
      has:
        field: function
        regex: '^fmt[.]Sprintf$'
    - kind: binary_expression
      has:
        field: operator
        regex: '^[+]$'
---
id: sql-injection
language: Go
metadata:
  holdbay:
    keywords: ["Where", "Raw", "Having"]
    subject: first-argument
    needs: built
rule:
  kind: call_expression
  has:
    field: function
    regex: '[.](Where|Raw|Having)$'
  all:
    - has:
        field: arguments
        regex: '^[(][[:space:]]*(fmt[.]Sprintf|"[^"]*" *[+])'
---
id: shell-injection
language: Go
metadata:
  holdbay:
    keywords: ["exec.Command", "exec.CommandContext"]
    subject: last-argument
    needs: variable
rule:
  kind: call_expression
  has:
    field: function
    regex: '^exec[.]Command(Context)?$'
  all:
    - has:
        field: arguments
        regex: '("(/usr)?(/bin/)?(ba|z|da)?sh"|"(cmd|powershell|pwsh)([.]exe)?"),[[:space:]]*"(-l?c|/[cC]|-Command)"'
---
id: path-traversal
language: Go
metadata:
  holdbay:
    keywords: ["os.Open", "os.OpenFile", "os.Create", "os.ReadFile", "os.WriteFile", "os.Remove", "os.RemoveAll", "ioutil"]
    subject: first-argument
    needs: request-path
rule:
  kind: call_expression
  has:
    field: function
    regex: '^(os|ioutil)[.](Open|OpenFile|Create|ReadFile|WriteFile|Remove|RemoveAll)$'
---
# ServeFile itself refuses `..` in the URL's path.
id: path-traversal
language: Go
metadata:
  holdbay:
    keywords: ["ServeFile", "c.File"]
    subject: last-argument
    needs: request-path
rule:
  kind: call_expression
  has:
    field: function
    regex: '^(http[.]ServeFile|c[.]File)$'
  not:
    has:
      field: arguments
      regex: 'r[.]URL[.]Path'
---
id: tls-unverified
language: Go
metadata:
  holdbay:
    keywords: ["InsecureSkipVerify", "InsecureIgnoreHostKey"]
rule:
  any:
    - kind: keyed_element
      regex: '^InsecureSkipVerify:[[:space:]]*true$'
      # With a callback beside it, the check is replaced and not dropped.
      not:
        inside:
          has: { kind: keyed_element, regex: '^Verify(Connection|PeerCertificate):' }
    - kind: assignment_statement
      regex: '[.]InsecureSkipVerify *= *true$'
    - kind: call_expression
      has:
        field: function
        regex: '^ssh[.]InsecureIgnoreHostKey$'
