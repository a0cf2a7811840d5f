//! Syntax patterns, as ast-grep rules.
