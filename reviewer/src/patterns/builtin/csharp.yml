# Risky code in C#. Each id has its message in ../builtin.rs.
id: sql-injection
language: CSharp
metadata:
  holdbay:
    needs: sql
rule:
  any:
    - kind: interpolated_string_expression
      # These methods of Entity Framework turn the values into parameters.
      not:
        inside:
          kind: argument
          inside:
            inside:
              has:
                field: function
                regex: '(Interpolated|FromSql|ExecuteSql|SqlQuery)(Async)?(<[^(]*>)?$'
    - kind: binary_expression
      has:
        field: operator
        regex: '^[+]$'
    - kind: invocation_expression
      has:
        field: function
        regex: '^[sS]tring[.](Format|Concat)$|[.]Append(Format)?$'
---
id: shell-injection
language: CSharp
metadata:
  holdbay:
    keywords: ["Process", "ProcessStartInfo"]
    subject: last-argument
    needs: variable
rule:
  any:
    - kind: invocation_expression
      has:
        field: function
        regex: '(^|[.])Process[.]Start$'
    - kind: object_creation_expression
      has:
        field: type
        regex: '(^|[.])ProcessStartInfo$'
  all:
    - has:
        field: arguments
        regex: '^[(][[:space:]]*("(/usr)?(/bin/)?(ba|z|da)?sh"|"(cmd|powershell|pwsh)([.]exe)?"),'
---
id: shell-injection
language: CSharp
metadata:
  holdbay:
    keywords: ["Arguments"]
    needs: built
rule:
  kind: assignment_expression
  regex: '^([[:word:].]+[.])?Arguments *=[[:space:]]*[$@]*"(-c|/[cC]|-Command) '
---
id: path-traversal
language: CSharp
metadata:
  holdbay:
    keywords: ["File", "FileStream", "StreamReader", "StreamWriter", "PhysicalFile"]
    subject: first-argument
    needs: request-path
rule:
  any:
    - kind: invocation_expression
      has:
        field: function
        regex: '(^|[.])File[.]((Read|Write|Append)All[A-Za-z]+|Open[A-Za-z]*|Create|Delete)$|^PhysicalFile$'
    - kind: object_creation_expression
      has:
        field: type
        regex: '(^|[.])(FileStream|Stream(Reader|Writer))$'
      not:
        has:
          field: arguments
          regex: '[.]Body'
---
id: code-evaluation
language: CSharp
metadata:
  holdbay:
    keywords: ["CSharpScript"]
    subject: first-argument
    needs: variable
rule:
  kind: invocation_expression
  has:
    field: function
    regex: '^CSharpScript[.](EvaluateAsync|RunAsync|Create)'
---
id: unsafe-deserialisation
language: CSharp
metadata:
  holdbay:
    keywords: ["BinaryFormatter", "SoapFormatter", "LosFormatter", "NetDataContractSerializer", "ObjectStateFormatter", "TypeNameHandling"]
rule:
  any:
    - kind: object_creation_expression
      has:
        field: type
        regex: '(^|[.])((Binary|Soap|Los|ObjectState)Formatter|NetDataContractSerializer)$'
    - kind: assignment_expression
      regex: '^[[:word:].]*TypeNameHandling *= *TypeNameHandling[.](All|Auto|Objects|Arrays)$'
---
id: tls-unverified
language: CSharp
metadata:
  holdbay:
    keywords: ["ServerCertificateValidationCallback", "ServerCertificateCustomValidationCallback", "RemoteCertificateValidationCallback", "DangerousAcceptAnyServerCertificateValidator"]
rule:
  any:
    - kind: assignment_expression
      regex: '(?s)^[[:word:].]*ValidationCallback[[:space:]]*[+]?=[^{;]*(=>[[:space:]]*true|[{][[:space:]]*return true;[[:space:]]*[}])$'
    - kind: member_access_expression
      regex: '[.]DangerousAcceptAnyServerCertificateValidator$'
