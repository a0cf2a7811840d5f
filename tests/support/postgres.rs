//! A database of one's own, on the server that `HOLDBAY_TEST_POSTGRES` names.

use sqlx::{AssertSqlSafe, Connection, PgConnection, Row};

use super::random_text;

const SERVER: &str = "HOLDBAY_TEST_POSTGRES";

/// The database goes with the value.
pub(crate) struct Postgres {
    pub(crate) url: String,
    pub(crate) name: String,
    server: String,
}

impl Postgres {
    pub(crate) fn new() -> Self {
        let server = std::env::var(SERVER).expect("tests/services/run starts PostgreSQL");
        let name = format!("world_{}", random_text(12).to_lowercase());
        run(&format!("{server}/postgres"), &format!("CREATE DATABASE {name}")).unwrap();
        Self { url: format!("{server}/{name}"), name, server }
    }

    /// `None` where the stories run on SQLite, which they can even with a server at hand.
    pub(crate) fn if_wanted() -> Option<Self> {
        let is_set = |name| std::env::var_os(name).is_some();
        (is_set(SERVER) && !is_set("HOLDBAY_TEST_SQLITE")).then(Self::new)
    }

    /// Runs statements, and returns the first column of their rows, which must be text.
    pub(crate) fn texts(&self, statements: &str) -> Vec<String> {
        run(&self.url, statements).unwrap()
    }

    /// Every row of every table.
    pub(crate) fn contents(&self) -> Vec<String> {
        let tables =
            self.texts("SELECT tablename::text FROM pg_tables WHERE schemaname = 'public'");
        assert!(!tables.is_empty(), "the server has not used its database");
        let values = |table: &String| {
            format!("SELECT value FROM {table} t, json_each_text(to_json(t)) WHERE value <> '';")
        };
        self.texts(&tables.iter().map(values).collect::<Vec<_>>().concat())
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        let statement = format!("DROP DATABASE {} WITH (FORCE)", self.name);
        run(&format!("{}/postgres", self.server), &statement).ok();
    }
}

/// On a thread of its own, since the story's may already have a runtime.
pub(crate) fn run(url: &str, statements: &str) -> sqlx::Result<Vec<String>> {
    let exchange = || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        runtime.block_on(async {
            let mut connection = PgConnection::connect(url).await?;
            let rows = sqlx::raw_sql(AssertSqlSafe(statements)).fetch_all(&mut connection).await?;
            connection.close().await?;
            rows.iter().map(|row| row.try_get(0)).collect()
        })
    };
    std::thread::scope(|scope| scope.spawn(exchange).join().unwrap())
}
