//! Decisions on a thesaurus. They are only ever added; an undo marks its action.

use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ValueRef};
use rusqlite::{OptionalExtension, Params, TransactionBehavior};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Store, generation};
use crate::failure::{Failure, Outcome};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// Which sense does this entry have?
    #[default]
    Link,
    /// Which class does this sense belong in?
    Proposal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Chosen,
    None,
    Skipped,
}

/// What a decision is about, told by content alone. A proposal has only `word`: its sense's id.
#[derive(Clone, Debug, Default)]
pub struct Place {
    pub kind: Kind,
    pub class: String,
    pub pos: String,
    pub word: String,
    pub paragraph: String,
    /// The words around it, which tell a class's repeats of a word apart.
    pub neighbours: Vec<String>,
    /// Which of those repeats it is, from 0, and how many there are.
    pub occurrence: u32,
    pub occurrences: u32,
}

#[derive(Clone, Debug, Serialize)]
pub struct Decision {
    #[serde(skip)]
    pub id: i64,
    pub verdict: Verdict,
    /// Sense ids, or the names of classes for a proposal.
    pub choices: Vec<String>,
    pub comment: String,
    /// That of the likeliest alternative, when the decision was made.
    pub probability: f32,
    /// The senses that the thesaurus file named then. For a proposal, a word of the paragraph
    /// that was shown in each chosen class.
    #[serde(skip)]
    pub context: Vec<String>,
    pub reviewer: String,
    pub time: String,
    /// Set if it was accepted along with all others above this, and so read by nobody.
    pub threshold: Option<f64>,
}

/// One step that can be undone: a person's decision, or an acceptance of many.
pub struct Action<'a> {
    pub reviewer: &'a str,
    pub model: &'a str,
    pub threshold: Option<f64>,
    pub comment: &'a str,
    pub verdict: Verdict,
}

/// An action's part for one place.
pub struct Choice {
    /// The place's, if it is stored already.
    pub id: Option<i64>,
    pub place: Place,
    pub choices: Vec<String>,
    pub probability: f32,
    pub context: Vec<String>,
}

/// An enum as its name, or a list as JSON.
struct Coded<T>(T);

fn code(value: impl Serialize) -> String {
    match serde_json::json!(value) {
        Value::String(name) => name,
        list => list.to_string(),
    }
}

impl<T: DeserializeOwned> FromSql for Coded<T> {
    fn column_result(value: ValueRef) -> FromSqlResult<Self> {
        let text = value.as_str()?;
        let parsed = serde_json::from_str(text).or_else(|_| serde_json::from_value(text.into()));
        parsed.map(Self).map_err(|error| FromSqlError::Other(error.into()))
    }
}

impl Store {
    /// Everything that has ever been decided on, with its id, the oldest first.
    pub fn places(&self) -> Outcome<Vec<(i64, Place)>> {
        let mut query = self.connection.prepare(
            "SELECT id, kind, class, pos, word, paragraph, neighbours, occurrence, occurrences
             FROM entries ORDER BY id",
        )?;
        let rows = query.query_map([], |row| {
            let (
                id,
                Coded(kind),
                class,
                pos,
                word,
                paragraph,
                Coded(neighbours),
                occurrence,
                occurrences,
            ) = row.try_into()?;
            Ok((
                id,
                Place { kind, class, pos, word, paragraph, neighbours, occurrence, occurrences },
            ))
        })?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    /// The decisions that hold, each with the id of its place.
    pub fn standing(&self) -> Outcome<Vec<(i64, Decision)>> {
        self.standing_where("true", [])
    }

    /// Those that hold for the places that an action was about.
    pub fn standing_after(&self, action: i64) -> Outcome<Vec<(i64, Decision)>> {
        self.standing_where("entry IN (SELECT entry FROM decisions WHERE action = ?)", [action])
    }

    fn standing_where(&self, test: &str, values: impl Params) -> Outcome<Vec<(i64, Decision)>> {
        let mut query = self.connection.prepare_cached(&format!(
            "SELECT entry, id, verdict, choices, comment, probability, context, reviewer, time, threshold
             FROM standing WHERE {test}"
        ))?;
        let rows = query.query_map(values, |row| {
            let (
                place,
                id,
                Coded(verdict),
                Coded(choices),
                comment,
                probability,
                Coded(context),
                reviewer,
                time,
                threshold,
            ) = row.try_into()?;
            Ok((
                place,
                Decision {
                    id,
                    verdict,
                    choices,
                    comment,
                    probability,
                    context,
                    reviewer,
                    time,
                    threshold,
                },
            ))
        })?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    /// Stores decisions durably: all or none. Returns the action and the places' ids. Nothing is
    /// stored if another process has written since the generation `seen`.
    pub fn record(
        &mut self,
        seen: i64,
        action: &Action,
        decisions: Vec<Choice>,
    ) -> Outcome<(i64, Vec<i64>)> {
        let change = self.connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        if generation(&change)? != seen {
            return Err(Failure::conflict("another server just changed the decisions; try again"));
        }
        let Action { reviewer, model, threshold, comment, verdict } = action;
        let sql = "INSERT INTO actions (reviewer, model, threshold) VALUES (?, ?, ?)";
        let action = change.prepare_cached(sql)?.insert((reviewer, model, threshold))?;
        let mut ids = Vec::new();
        for Choice { id, place, choices, probability, context } in decisions {
            let Place { kind, class, pos, word, paragraph, neighbours, occurrence, occurrences } =
                place;
            let id = change
                .prepare_cached("REPLACE INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)")?
                .insert((
                    id,
                    code(kind),
                    class,
                    pos,
                    word,
                    paragraph,
                    code(neighbours),
                    occurrence,
                    occurrences,
                ))?;
            change
                .prepare_cached("INSERT INTO decisions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)")?
                .execute((
                    action,
                    id,
                    code(verdict),
                    code(choices),
                    comment,
                    probability,
                    code(context),
                ))?;
            ids.push(id);
        }
        change.commit()?;
        Ok((action, ids))
    }

    /// Takes one of a reviewer's actions back, and returns the ids of its places.
    pub fn undo(&mut self, action: i64, reviewer: &str) -> Outcome<Vec<i64>> {
        let sql = "UPDATE actions SET undone = strftime('%Y-%m-%dT%H:%M:%SZ')
                   WHERE id = ? AND reviewer = ? AND undone IS NULL";
        if self.connection.execute(sql, (action, reviewer))? == 0 {
            let message = format!("that is undone already, or was not done by {reviewer}");
            return Err(Failure::conflict(message));
        }
        let mut query = self.connection.prepare("SELECT entry FROM decisions WHERE action = ?")?;
        Ok(query.query_map([action], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    /// A reviewer's latest action that is not undone, one of its places, and a few words on it.
    pub fn last_action(&self, reviewer: &str) -> Outcome<Option<(i64, i64, String)>> {
        let mut query = self.connection.prepare_cached(
            "SELECT a.id, e.id, iif(a.threshold IS NULL, e.word, format('accepting %,d', count(*)))
             FROM actions a JOIN decisions d ON d.action = a.id JOIN entries e ON e.id = d.entry
             WHERE a.id = (SELECT max(id) FROM actions WHERE reviewer = ? AND undone IS NULL)
             GROUP BY a.id",
        )?;
        Ok(query.query_row([reviewer], |row| row.try_into()).optional()?)
    }
}
