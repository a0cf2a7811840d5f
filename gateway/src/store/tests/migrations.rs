use crate::store::Dialect;
use crate::store::format::migrations;

/// For each released format, how the checksums begin that SQLite and PostgreSQL keep of its
/// migration. A release adds a line, and no line ever changes.
const RELEASED: &[(i64, [&str; 2])] = &[(1, ["d1806db729145b75", "ae4b084795dbba52"])];

/// A comment counts, and so do the words that a dialect fills in.
#[test]
fn no_released_migration_has_changed() {
    for &(format, released) in RELEASED {
        let checksums = [Dialect::Sqlite, Dialect::Postgres].map(|dialect| {
            let migration = migrations(dialect, format).find(|it| it.version == format).unwrap();
            hex::encode(&migration.checksum[..8])
        });
        assert_eq!(
            checksums, released,
            "every installation would be refused: leave migration {format} as it was, and add another"
        );
    }
}
