//! The decisions file: a SQLite database that holds all that people have done.

mod corrections;
mod decisions;

use std::path::Path;

pub use corrections::Correction;
pub use decisions::{Action, Choice, Decision, Kind, Place, Verdict};
use entydig::{Error, Result};
use rusqlite::{Connection, OpenFlags, OptionalExtension};

use crate::failure::Outcome;

/// "enty", which tells this file from other programs' databases.
const APPLICATION: i32 = 0x656E_7479;
const VERSION: i32 = 1;

/// A rollback journal rather than a write-ahead log, so that the one file is whole whenever it is
/// copied or sent. `EXTRA` also syncs the journal's removal, which is the commit.
const DURABLE: &str =
    "PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON; PRAGMA foreign_keys = ON;";

pub struct Store {
    connection: Connection,
}

impl Store {
    /// Opens the file, or starts a new one.
    pub fn open_or_create(path: &Path) -> Result<Self> {
        Self::connect(path, OpenFlags::SQLITE_OPEN_CREATE)
    }

    pub fn open(path: &Path) -> Result<Self> {
        path.metadata().map_err(|cause| Error::io(path.display(), cause))?;
        Self::connect(path, OpenFlags::empty())
    }

    fn connect(path: &Path, create: OpenFlags) -> Result<Self> {
        let fault = |message: &str| Error::invalid(format!("{}: {message}", path.display()));
        let start = || {
            let mut connection =
                Connection::open_with_flags(path, create | OpenFlags::SQLITE_OPEN_READ_WRITE)?;
            connection.execute_batch(DURABLE)?;
            let setup = connection.transaction()?;
            let get = |name| setup.pragma_query_value(None, name, |row| row.get::<_, i32>(0));
            if !create.is_empty() && get("schema_version")? == 0 {
                setup.execute_batch(include_str!("schema.sql"))?;
                setup.pragma_update(None, "application_id", APPLICATION)?;
                setup.pragma_update(None, "user_version", VERSION)?;
            }
            let found = (get("application_id")?, get("user_version")?);
            setup.commit()?;
            Ok::<_, rusqlite::Error>((connection, found))
        };
        match start().map_err(|error| fault(&error.to_string()))? {
            (connection, (APPLICATION, VERSION)) => Ok(Self { connection }),
            (_, (APPLICATION, version)) => Err(fault(&format!(
                "the decisions are in version {version}, and this entydig reads version {VERSION}; upgrade it"
            ))),
            _ => Err(fault("this is not a decisions file of entydig")),
        }
    }

    /// A number that changes whenever another process writes to the file.
    pub fn generation(&self) -> Outcome<i64> {
        generation(&self.connection)
    }

    /// The name and content of the thesaurus that was uploaded last.
    pub fn upload(&self) -> Outcome<Option<(String, Vec<u8>)>> {
        let sql = "SELECT name, content FROM upload";
        Ok(self.connection.query_row(sql, [], |row| row.try_into()).optional()?)
    }

    pub fn keep_upload(&mut self, name: &str, content: &[u8]) -> Outcome<()> {
        self.connection.execute("REPLACE INTO upload VALUES (1, ?, ?)", (name, content))?;
        Ok(())
    }
}

fn generation(connection: &Connection) -> Outcome<i64> {
    Ok(connection.pragma_query_value(None, "data_version", |row| row.get(0))?)
}
