//! The Tag view: a text with its choices explained, and people's corrections of them.

use std::collections::BTreeMap;

use axum::Json;
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use entydig::model::Entry;
use entydig::text::Passage;
use serde::{Deserialize, Serialize};

use super::extract::Sent;
use super::{App, attachment};
use crate::failure::{Failure, Outcome};
use crate::store::Correction;

#[derive(Deserialize)]
pub struct Text {
    text: String,
}

#[derive(Default, Serialize)]
struct Explained<'a> {
    sentences: Vec<Sentence<'a>>,
    /// Each candidate that occurs, by its id.
    senses: BTreeMap<&'a str, Entry<'a>>,
}

#[derive(Serialize)]
struct Sentence<'a> {
    /// The white space before it.
    gap: &'a str,
    text: &'a str,
    words: Vec<Word<'a>>,
}

#[derive(Serialize)]
struct Word<'a> {
    /// In code points of the sentence.
    start: usize,
    end: usize,
    form: &'a str,
    senses: Vec<Ranked<'a>>,
    because: Vec<&'a str>,
    correction: Option<String>,
}

#[derive(Serialize)]
struct Ranked<'a> {
    id: &'a str,
    p: f32,
}

pub async fn explain(State(app): State<App>, Sent(Text { text }): Sent<Text>) -> Outcome<Response> {
    app.heavy(move |app| {
        let (mut passage, model) = (Passage::default(), &app.model);
        passage.read(&text);
        app.taggers.explaining.clone().tag(std::slice::from_mut(&mut passage))?;
        let (mut explained, mut at) = (Explained::default(), 0);
        for tokens in passage.sentences() {
            let span = passage.span(tokens.start).start..passage.span(tokens.end - 1).end;
            let (gap, sentence) = (&text[at..span.start], &text[span.clone()]);
            let mut corrections = app.store().corrections_in(sentence)?;
            let (mut words, mut end) = (Vec::new(), 0);
            at = span.start;
            for index in tokens {
                let token = passage.token(index, model.lexicon());
                let start = end + text[at..token.span().start].chars().count();
                (at, end) = (token.span().end, start + token.form().chars().count());
                let own = passage.senses(index).iter().filter(|_| passage.heads_senses(index));
                let senses = Vec::from_iter(own.map(|candidate| {
                    let id = model.lexicon().sense_name(candidate.sense);
                    let entry = || model.entry(candidate.lemma, candidate.sense);
                    explained.senses.entry(id).or_insert_with(entry);
                    Ranked { id, p: candidate.p }
                }));
                let (form, because) = (token.form(), token.reasons().collect());
                let correction = corrections.remove(&(start as u32, end as u32));
                words.push(Word { start, end, form, senses, because, correction });
            }
            explained.sentences.push(Sentence { gap, text: sentence, words });
        }
        Ok(Json(explained).into_response())
    })
    .await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Change {
    text: String,
    start: u32,
    end: u32,
    /// None takes the correction back.
    sense: Option<String>,
    /// The correction that the sender believes there is.
    previous: Option<String>,
    reviewer: Option<String>,
}

#[derive(Serialize)]
pub struct Count {
    corrections: u32,
}

pub async fn correct(State(app): State<App>, Sent(change): Sent<Change>) -> Outcome<Json<Count>> {
    app.blocking(move |app| {
        let Change { text, start, end, sense, previous, reviewer } = change;
        if start >= end || end as usize > text.chars().count() {
            return Err(Failure::invalid(format!("start {start} and end {end} mark no word")));
        }
        let entry = |id: &str| {
            let entry = app.model.lookup(id).pop().filter(|entry| entry.id == id);
            entry.ok_or_else(|| Failure::invalid(format!("there is no sense {id:?}")))
        };
        let entry = sense.as_deref().map(entry).transpose()?;
        let (lemma, pos) = entry.map(|entry| (entry.lemma.into(), entry.pos.into())).unzip();
        let reviewer = app.reviewer(reviewer)?;
        let correction = Correction { text, start, end, lemma, pos, sense, reviewer };
        let mut store = app.store();
        store.correct(&correction, previous.as_deref())?;
        Ok(Json(Count { corrections: store.count_corrections()? }))
    })
    .await
}

/// The corrections as a corpus that `entydig add` and `entydig eval` read.
pub async fn corpus(State(app): State<App>) -> Outcome<Response> {
    app.blocking(|app| {
        let mut lines = Vec::new();
        for correction in app.store().corrections()? {
            serde_json::to_writer(&mut lines, &correction)?;
            lines.push(b'\n');
        }
        Ok(attachment("corrections.jsonl", lines))
    })
    .await
}
