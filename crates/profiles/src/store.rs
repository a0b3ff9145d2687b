//! The SQLite file. An open [`Store`] holds its lock, so commands take turns.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, OptionalExtension, Params};
use sayso_policy::platform;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Error;

const VERSION: i64 = 1;
const LOCK_PATIENCE: Duration = Duration::from_secs(30);

/// Each table maps a key to a JSON record.
#[derive(Clone, Copy)]
pub(crate) enum Table {
    /// By name.
    Profiles,
    /// By settings file, as `CLAUDE_CONFIG_DIR` lets one user have several.
    Activations,
    /// By settings file: the change that is under way.
    Journal,
}

impl Table {
    fn name(self) -> &'static str {
        match self {
            Self::Profiles => "profiles",
            Self::Activations => "activations",
            Self::Journal => "journal",
        }
    }
}

pub(crate) struct Store {
    connection: Connection,
    pub path: PathBuf,
}

pub(crate) fn path(data_dir: &Path) -> PathBuf {
    data_dir.join("profiles.sqlite")
}

fn failed(path: &Path, cause: impl Display) -> Error {
    Error::Store { path: path.to_owned(), cause: cause.to_string() }
}

impl Store {
    pub fn open(data_dir: &Path) -> Result<Self, Error> {
        let path = path(data_dir);
        // SQLite would make the file readable by all, and it holds a copy of the settings.
        let created =
            platform::create_private_folder(data_dir).and_then(|()| platform::append_privately(&path));
        drop(created.map_err(|cause| failed(&path, cause))?);
        let connection = Connection::open(&path).map_err(|cause| failed(&path, cause))?;
        let store = Self { connection, path };
        match store.checked(store.lock_and_lay_out())? {
            VERSION => Ok(store),
            other => Err(failed(
                &store.path,
                format_args!("its format is version {other}, and this sayso reads {VERSION}; update sayso"),
            )),
        }
    }

    /// Returns the format's version.
    fn lock_and_lay_out(&self) -> rusqlite::Result<i64> {
        let connection = &self.connection;
        connection.busy_timeout(LOCK_PATIENCE)?;
        // In the other order, two commands could each keep a shared lock and wait for the other's.
        connection.execute_batch("BEGIN EXCLUSIVE")?;
        connection.pragma_update(None, "locking_mode", "EXCLUSIVE")?;
        connection.pragma_update(None, "secure_delete", true)?;
        let mut version = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
        if version == 0 {
            for table in [Table::Profiles, Table::Activations, Table::Journal].map(Table::name) {
                connection.execute_batch(&format!(
                    "CREATE TABLE {table} (key TEXT PRIMARY KEY, record TEXT NOT NULL) STRICT, WITHOUT ROWID"
                ))?;
            }
            version = VERSION;
            connection.pragma_update(None, "user_version", version)?;
        }
        connection.execute_batch("COMMIT")?;
        Ok(version)
    }

    fn checked<T>(&self, result: Result<T, impl Display>) -> Result<T, Error> {
        result.map_err(|cause| failed(&self.path, cause))
    }

    fn execute(&self, statement: &str, parameters: impl Params) -> Result<(), Error> {
        crate::journal::checkpoint()?;
        self.checked(self.connection.execute(statement, parameters)).map(drop)
    }

    pub fn get<T: DeserializeOwned>(&self, table: Table, key: &str) -> Result<Option<T>, Error> {
        let query = format!("SELECT record FROM {} WHERE key = ?1", table.name());
        let record: Option<String> =
            self.checked(self.connection.query_row(&query, [key], |row| row.get(0)).optional())?;
        self.checked(record.map(|record| serde_json::from_str(&record)).transpose())
    }

    pub fn keys(&self, table: Table) -> Result<Vec<String>, Error> {
        let query = format!("SELECT key FROM {} ORDER BY key", table.name());
        let mut statement = self.checked(self.connection.prepare(&query))?;
        self.checked(statement.query_map([], |row| row.get(0)).and_then(Iterator::collect))
    }

    pub fn put(&self, table: Table, key: &str, record: Option<&impl Serialize>) -> Result<(), Error> {
        let Some(record) = record else { return self.delete(table, key) };
        let record = self.checked(serde_json::to_string(record))?;
        self.execute(&format!("REPLACE INTO {} VALUES (?1, ?2)", table.name()), [key, &record])
    }

    pub fn delete(&self, table: Table, key: &str) -> Result<(), Error> {
        self.execute(&format!("DELETE FROM {} WHERE key = ?1", table.name()), [key])
    }

    pub fn atomically(&self, work: impl FnOnce() -> Result<(), Error>) -> Result<(), Error> {
        let transaction = self.checked(self.connection.unchecked_transaction())?;
        work()?;
        crate::journal::checkpoint()?;
        self.checked(transaction.commit())
    }
}
