//! `holdbay move-to-postgres`

use serde::Serialize;

use crate::context::Context;
use crate::error::Result;
use crate::maintenance::Installation;

/// Move the data folder's SQLite database to PostgreSQL
///
/// Stop the server first, and name an empty database in the settings or in
/// `HOLDBAY_DATABASE_URL`. The SQLite file is kept. If the move is interrupted, run it again.
#[derive(clap::Args)]
pub(crate) struct MoveToPostgres {
    #[command(flatten)]
    installation: Installation,
}

#[derive(Serialize)]
struct Moved {
    rows: Option<u64>,
    sqlite_file: Option<String>,
}

impl MoveToPostgres {
    pub(super) fn run(self, context: &Context) -> Result {
        let moved = self.installation.maintain(context, async |it| it.move_to_postgres().await)?;
        let sqlite_file = moved.sqlite_file.map(|file| file.display().to_string());
        context.show(&Moved { rows: moved.rows, sqlite_file }, |Moved { rows, sqlite_file }| {
            let done = match rows {
                Some(rows) => format!("Moved {rows} rows to PostgreSQL, and compared them."),
                None => "This installation is on PostgreSQL already.".to_owned(),
            };
            let kept =
                sqlite_file.as_ref().map(|file| format!("\nThe SQLite file is kept as {file}."));
            format!("{done} Serve with the same database setting.{}", kept.unwrap_or_default())
        })
    }
}
