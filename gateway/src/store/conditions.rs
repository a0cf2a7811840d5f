//! Queries whose conditions depend on what was asked for.

use sqlx::any::AnyArguments;
use sqlx::{Any, Arguments, AssertSqlSafe, Encode, Type};

use crate::model::ChangeId;
use crate::{Error, Result};

/// A `WHERE` clause. Its text is all ours, and each value is a parameter.
#[derive(Default)]
pub(super) struct Conditions {
    clauses: Vec<String>,
    arguments: AnyArguments,
}

impl Conditions {
    /// Binds a value, and returns what stands for it in a clause.
    pub(super) fn bind<'q>(&mut self, value: impl Encode<'q, Any> + Type<Any>) -> Result<String> {
        self.arguments.add(value).map_err(Error::internal)?;
        Ok(format!("${}", self.arguments.len()))
    }

    /// Requires a clause, in which `?` stands for the value. With no value, it is left out.
    pub(super) fn given<'q>(
        &mut self,
        clause: &'static str,
        value: Option<impl Encode<'q, Any> + Type<Any>>,
    ) -> Result<()> {
        if let Some(value) = value {
            let parameter = self.bind(value)?;
            self.require(&clause.replace('?', &parameter));
        }
        Ok(())
    }

    pub(super) fn require(&mut self, clause: &str) {
        self.clauses.push(format!("({clause})"));
    }

    /// A clause that holds where a column has the word in it, in either case.
    pub(super) fn contains(&mut self, column: &'static str, word: &str) -> Result<String> {
        let literal = word.replace('!', "!!").replace('%', "!%").replace('_', "!_");
        // Here, since PostgreSQL would fold more letters in a parameter than in our columns.
        let pattern = self.bind(format!("%{}%", literal.to_ascii_lowercase()))?;
        Ok(format!("LOWER({column}) LIKE {pattern} ESCAPE '!'"))
    }

    /// A pattern for the commits that start with the word, if it could be a short id.
    pub(super) fn commit_pattern(&mut self, word: &str) -> Result<Option<String>> {
        let could_be = word.len() >= 4 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
        could_be.then(|| self.bind(format!("{}%", word.to_ascii_lowercase()))).transpose()
    }

    pub(super) fn between(self, head: &str, tail: &str) -> (AssertSqlSafe<String>, AnyArguments) {
        let all = if self.clauses.is_empty() { "1 = 1".into() } else { self.clauses.join(" AND ") };
        (AssertSqlSafe(format!("{head} WHERE {all} {tail}")), self.arguments)
    }
}

/// The inside of an `IN (…)`, since the two databases bind no list alike. It is never empty.
pub(super) fn id_list(ids: &[ChangeId]) -> String {
    let ids = ids.iter().map(ToString::to_string).collect::<Vec<_>>();
    if ids.is_empty() { "NULL".to_owned() } else { ids.join(",") }
}
