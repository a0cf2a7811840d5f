//! Copies every row from one database to another, of either kind, a few rows at a time.

use std::hash::{DefaultHasher, Hash, Hasher};

use futures_util::TryStreamExt;
use sqlx::any::AnyRow;
use sqlx::{AssertSqlSafe, Row, query, query_scalar};

use super::format::RECORD;
use super::schema::{self, Table};
use super::{Dialect, FORMAT, Store, Tx};
use crate::{Error, Result};

/// SQLite takes quadratic time to bind the values of one statement.
const CELLS_PER_INSERT: usize = 400;
const BYTES_PER_INSERT: usize = 1 << 20;

#[derive(Debug, Hash)]
enum Cell {
    Number(Option<i64>),
    Text(Option<String>),
}

/// Sums up a table's rows, whatever their order.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Tally {
    rows: u64,
    digest: u64,
}

impl Store {
    /// Copies the database as it is at one moment, in its own format, and returns how many rows
    /// that took. The copy is read back before it is committed, so it arrives whole or not at all.
    ///
    /// The copy belongs to `installation`. What `target` holds for that one is replaced.
    pub(crate) async fn copy_to(&self, target: &Self, installation: &str) -> Result<u64> {
        target.ensure_vacant(installation).await?;
        let format = self.format().await?;
        let tables = schema::tables(format).await?;
        target.migrate_to(format).await?;
        let (mut from, mut to) = (self.read().await?, target.write().await?);
        // Again, now that no server can come between.
        to.ensure_no_installation_but(installation).await?;
        for table in tables.iter().rev() {
            let delete = AssertSqlSafe(format!("DELETE FROM {}", table.name));
            query(delete).execute(to.connection()).await?;
        }
        let mut rows = 0;
        for table in &tables {
            let copied = copy_rows(table, &mut from, &mut to).await;
            rows += copied.map_err(|it| it.within(&format!("cannot copy {}", table.name)))?;
            if let Some(key) = &table.generated_key
                && let Some(last) = from.last_key(self.dialect, table, key).await?
            {
                to.set_last_key(target.dialect, table, key, last).await?;
            }
        }
        to.set_installation_id(installation).await?;
        to.commit().await?;
        Ok(rows)
    }

    /// Refuses a database that holds anything but empty tables of ours, or an earlier copy.
    pub(crate) async fn ensure_vacant(&self, installation: &str) -> Result<()> {
        let ours = schema::tables(FORMAT).await?;
        let mut tx = self.read().await?;
        let names = tx.table_names(self.dialect).await?;
        let is_ours = |name: &str| ours.iter().any(|table| table.name == name);
        // Another program's tables may have the names of ours, but not their record of migrations.
        let is_migrated = names.iter().any(|name| name == RECORD);
        let names: Vec<_> = names.iter().filter(|name| *name != RECORD).collect();
        match names.iter().find(|name| !is_migrated || !is_ours(name)) {
            Some(name) => Err(occupied(&format!("has a table named {name}"))),
            None if names.is_empty() => Ok(()),
            None => tx.ensure_no_installation_but(installation).await,
        }
    }
}

impl Tx {
    pub(super) async fn tally(&mut self, table: &Table) -> Result<Tally> {
        let mut tally = Tally::default();
        let mut rows = query(table.select_all()).fetch(self.connection());
        while let Some(row) = rows.try_next().await? {
            tally.add(&cells(table, &row)?);
        }
        Ok(tally)
    }

    pub(super) async fn table_names(&mut self, dialect: Dialect) -> Result<Vec<String>> {
        let names = query_scalar(match dialect {
            Dialect::Sqlite => {
                "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
            }
            Dialect::Postgres => {
                "SELECT tablename::text FROM pg_tables WHERE schemaname = current_schema()"
            }
        });
        Ok(names.fetch_all(self.connection()).await?)
    }

    async fn ensure_no_installation_but(&mut self, id: &str) -> Result<()> {
        let other = query("SELECT id FROM installation WHERE id <> $1").bind(id);
        match other.fetch_optional(self.connection()).await? {
            Some(_) => Err(occupied("holds a Holdbay installation")),
            None => Ok(()),
        }
    }

    async fn insert_rows(&mut self, table: &Table, cells: Vec<Cell>) -> Result<()> {
        let places: Vec<_> = (1..=cells.len()).map(|number| format!("${number}")).collect();
        let rows: Vec<_> = places.chunks(table.columns.len()).map(|row| row.join(",")).collect();
        let (name, columns, rows) = (&table.name, table.column_list(), rows.join("),("));
        let insert =
            query(AssertSqlSafe(format!("INSERT INTO {name} ({columns}) VALUES ({rows})")));
        let insert = cells.into_iter().fold(insert, |insert, cell| match cell {
            Cell::Number(number) => insert.bind(number),
            Cell::Text(text) => insert.bind(text),
        });
        insert.execute(self.connection()).await?;
        Ok(())
    }

    /// The highest key ever given out. Its row may be gone, while the audit log still names it.
    async fn last_key(
        &mut self,
        dialect: Dialect,
        table: &Table,
        key: &str,
    ) -> Result<Option<i64>> {
        let counter = match dialect {
            Dialect::Sqlite => "SELECT seq FROM sqlite_sequence WHERE name = $1".to_owned(),
            Dialect::Postgres => {
                format!("SELECT pg_sequence_last_value(pg_get_serial_sequence($1, '{key}'))")
            }
        };
        let last = query_scalar(AssertSqlSafe(format!(
            "SELECT MAX(used) FROM (SELECT MAX({key}) AS used FROM {} UNION {counter}) AS either",
            table.name
        )));
        Ok(last.bind(&table.name).fetch_one(self.connection()).await?)
    }

    async fn set_last_key(
        &mut self,
        dialect: Dialect,
        table: &Table,
        key: &str,
        last: i64,
    ) -> Result<()> {
        let set = match dialect {
            Dialect::Sqlite => {
                let forget = query("DELETE FROM sqlite_sequence WHERE name = $1");
                forget.bind(&table.name).execute(self.connection()).await?;
                "INSERT INTO sqlite_sequence VALUES ($1, $2)".to_owned()
            }
            Dialect::Postgres => {
                format!("SELECT setval(pg_get_serial_sequence($1, '{key}'), $2) WHERE $2 > 0")
            }
        };
        query(AssertSqlSafe(set)).bind(&table.name).bind(last).execute(self.connection()).await?;
        Ok(())
    }
}

async fn copy_rows(table: &Table, from: &mut Tx, to: &mut Tx) -> Result<u64> {
    let (mut sent, mut batch) = (Tally::default(), Vec::new());
    let mut rows = query(table.select_all()).fetch(from.connection());
    while let Some(row) = rows.try_next().await? {
        let cells = cells(table, &row)?;
        sent.add(&cells);
        batch.extend(cells);
        if batch.len() >= CELLS_PER_INSERT
            || batch.iter().map(Cell::bytes).sum::<usize>() >= BYTES_PER_INSERT
        {
            to.insert_rows(table, std::mem::take(&mut batch)).await?;
        }
    }
    if !batch.is_empty() {
        to.insert_rows(table, batch).await?;
    }
    if to.tally(table).await? != sent {
        return Err(Error::internal("the rows that were read back are not those that were sent"));
    }
    Ok(sent.rows)
}

fn cells(table: &Table, row: &AnyRow) -> sqlx::Result<Vec<Cell>> {
    let cells = table.columns.iter().enumerate().map(|(index, column)| {
        if column.is_text {
            // As it would be written, should an older row have what PostgreSQL refuses.
            let text = row.try_get::<Option<&str>, _>(index)?;
            Ok(Cell::Text(text.map(|text| text.replace('\0', "\u{fffd}"))))
        } else {
            row.try_get(index).map(Cell::Number)
        }
    });
    cells.collect()
}

fn occupied(how: &str) -> Error {
    Error::refused(format!("the database is not empty: it {how}"))
        .with_hint("Nothing was changed. Make a new database with `createdb`, and name that one.")
}

impl Cell {
    fn bytes(&self) -> usize {
        match self {
            Self::Text(Some(text)) => text.len(),
            _ => 0,
        }
    }
}

impl Tally {
    fn add(&mut self, row: &[Cell]) {
        let mut hasher = DefaultHasher::new();
        row.hash(&mut hasher);
        self.rows += 1;
        self.digest = self.digest.wrapping_add(hasher.finish());
    }
}
