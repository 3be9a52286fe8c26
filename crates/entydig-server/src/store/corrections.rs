//! People's corrections of tagged text.

use std::collections::HashMap;

use rusqlite::{OptionalExtension, TransactionBehavior};
use serde::Serialize;

use super::Store;
use crate::failure::{Failure, Outcome};

/// A word in a sentence, with its right sense: a record of an annotated corpus.
#[derive(Serialize)]
pub struct Correction {
    pub text: String,
    pub start: u32,
    pub end: u32,
    pub lemma: Option<String>,
    pub pos: Option<String>,
    /// None takes a correction back.
    pub sense: Option<String>,
    pub reviewer: String,
}

const AT: &str = r#"FROM corrections WHERE text = ? AND start = ? AND "end" = ?"#;

impl Store {
    /// Replaces the word's correction, if that is still `previous`.
    pub fn correct(&mut self, correction: &Correction, previous: Option<&str>) -> Outcome<()> {
        let Correction { text, start, end, lemma, pos, sense, reviewer } = correction;
        let change = self.connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let place = (text, start, end);
        let found: Option<(String, String)> = change
            .query_row(&format!("SELECT sense, reviewer {AT}"), place, |row| row.try_into())
            .optional()?;
        if found.as_ref().map(|found| found.0.as_str()) != previous {
            let now = found.map_or("its correction was taken back".into(), |(sense, reviewer)| {
                format!("{reviewer} corrected it to {sense}")
            });
            return Err(Failure::conflict(format!("the word has changed meanwhile: {now}")));
        }
        change.execute(&format!("DELETE {AT}"), place)?;
        if sense.is_some() {
            change.execute(
                r#"INSERT INTO corrections (text, start, "end", lemma, pos, sense, reviewer)
                   VALUES (?, ?, ?, ?, ?, ?, ?)"#,
                (text, start, end, lemma, pos, sense, reviewer),
            )?;
        }
        Ok(change.commit()?)
    }

    /// A sentence's corrected senses, by start and end.
    pub fn corrections_in(&self, text: &str) -> Outcome<HashMap<(u32, u32), String>> {
        let sql = r#"SELECT start, "end", sense FROM corrections WHERE text = ?"#;
        let mut query = self.connection.prepare_cached(sql)?;
        let rows = query.query_map([text], |row| Ok(((row.get(0)?, row.get(1)?), row.get(2)?)))?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    /// All of them, the oldest first.
    pub fn corrections(&self) -> Outcome<Vec<Correction>> {
        let mut query = self.connection.prepare(
            r#"SELECT text, start, "end", lemma, pos, sense, reviewer FROM corrections ORDER BY rowid"#,
        )?;
        let rows = query.query_map([], |row| {
            let (text, start, end, lemma, pos, sense, reviewer) = row.try_into()?;
            Ok(Correction { text, start, end, lemma, pos, sense, reviewer })
        })?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    pub fn count_corrections(&self) -> Outcome<u32> {
        Ok(self.connection.query_row("SELECT count(*) FROM corrections", [], |row| row.get(0))?)
    }
}
