//! Brings a database to the current format.

use super::sql::{Dialect, params};
use super::{Sql, StoreError};

/// One step: what both databases run, then what only SQLite and only PostgreSQL do.
const MIGRATIONS: [[&str; 3]; 2] = [
    [
        include_str!("migrations/1.sql"),
        include_str!("migrations/1.sqlite.sql"),
        include_str!("migrations/1.postgres.sql"),
    ],
    [include_str!("migrations/2.sql"), "", ""],
];

/// The storage format that this version writes. It migrates older ones and refuses newer ones.
pub const FORMAT_VERSION: i64 = MIGRATIONS.len() as i64;

/// Runs the missing steps, in a transaction that the caller has begun and that keeps others out.
pub fn migrate(sql: &mut dyn Sql) -> Result<(), StoreError> {
    sql.script("CREATE TABLE IF NOT EXISTS format (version BIGINT NOT NULL)")?;
    let found = sql.row("SELECT MAX(version) FROM format", &[])?.map_or(0, |mut row| row.int());
    if found > FORMAT_VERSION {
        return Err(StoreError::Newer(found));
    }
    for (version, [common, sqlite, postgres]) in (1_i64..).zip(MIGRATIONS).filter(|step| step.0 > found) {
        let (serial, key, bytes, own) = match sql.dialect() {
            Dialect::Sqlite => ("INTEGER PRIMARY KEY AUTOINCREMENT", "INTEGER PRIMARY KEY", "BLOB", sqlite),
            Dialect::Postgres => ("BIGSERIAL PRIMARY KEY", "BIGINT PRIMARY KEY", "BYTEA", postgres),
        };
        sql.script(&common.replace("$SERIAL", serial).replace("$KEY", key).replace("$BYTES", bytes))?;
        sql.script(own)?;
        sql.query("INSERT INTO format (version) VALUES (?1)", &params![version])?;
    }
    sql.script("COMMIT")
}
