//! The tables of a format, as its migrations make them. No list of ours can then lack one.

use sqlx::{AnyConnection, AssertSqlSafe, Connection, query_as, raw_sql};

use super::Dialect;
use super::format::migrations;
use crate::{Error, Result};

#[derive(Debug)]
pub(super) struct Table {
    pub(super) name: String,
    pub(super) columns: Vec<Column>,
    /// The column whose values the database gives out.
    pub(super) generated_key: Option<String>,
    pub(super) references: Vec<Reference>,
}

/// One that is not `TEXT` is `BIGINT`.
#[derive(Debug)]
pub(super) struct Column {
    pub(super) name: String,
    pub(super) is_text: bool,
}

#[derive(Debug, sqlx::FromRow)]
pub(super) struct Reference {
    pub(super) own_column: String,
    pub(super) parent: String,
    pub(super) parent_column: String,
}

/// Each table comes after those that it refers to.
pub(super) async fn tables(format: i64) -> Result<Vec<Table>> {
    sqlx::any::install_default_drivers();
    let mut model = AnyConnection::connect("sqlite::memory:").await?;
    for migration in migrations(Dialect::Sqlite, format) {
        raw_sql(migration.sql).execute(&mut model).await?;
    }
    let listed: Vec<(String, String)> = query_as(
        "SELECT name, sql FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'",
    )
    .fetch_all(&mut model)
    .await?;
    let mut tables = Vec::new();
    for (name, definition) in listed {
        tables.push(describe(&mut model, name, &definition).await?);
    }
    model.close().await?;
    parents_first(tables)
}

async fn describe(model: &mut AnyConnection, name: String, definition: &str) -> Result<Table> {
    let columns = query_as("SELECT name, type, pk FROM pragma_table_info($1)").bind(&name);
    let columns: Vec<(String, String, i64)> = columns.fetch_all(&mut *model).await?;
    let references = query_as(
        r#"SELECT "from" AS own_column, "table" AS parent, "to" AS parent_column
           FROM pragma_foreign_key_list($1)"#,
    );
    let references = references.bind(&name).fetch_all(&mut *model).await?;
    let key = columns.iter().find(|(_, _, place_in_key)| *place_in_key == 1);
    let generated_key =
        key.filter(|_| definition.contains("AUTOINCREMENT")).map(|(name, ..)| name.clone());
    let column = |(name, kind, _): (String, String, i64)| Column { name, is_text: kind == "TEXT" };
    Ok(Table {
        name,
        columns: columns.into_iter().map(column).collect(),
        generated_key,
        references,
    })
}

fn parents_first(mut waiting: Vec<Table>) -> Result<Vec<Table>> {
    let mut ordered: Vec<Table> = Vec::new();
    while !waiting.is_empty() {
        let is_placed = |to: &Reference| ordered.iter().any(|table| table.name == to.parent);
        let next = waiting.iter().position(|table| table.references.iter().all(is_placed));
        let next =
            next.ok_or_else(|| Error::internal("the tables refer to each other in a ring"))?;
        ordered.push(waiting.remove(next));
    }
    Ok(ordered)
}

impl Table {
    /// The columns' names, as a statement lists them.
    pub(super) fn column_list(&self) -> String {
        let names: Vec<_> = self.columns.iter().map(|it| format!("\"{}\"", it.name)).collect();
        names.join(", ")
    }

    pub(super) fn select_all(&self) -> AssertSqlSafe<String> {
        AssertSqlSafe(format!("SELECT {} FROM {}", self.column_list(), self.name))
    }
}
