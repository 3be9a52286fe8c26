//! Looking up words, and walking the graph.

use axum::Json;
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use entydig::Model;
use entydig::lexicon::{SenseId, fold};
use entydig::model::Entry;
use serde::{Deserialize, Serialize};

use super::App;
use super::extract::Query;
use crate::failure::{Failure, Outcome};

const COMPLETIONS: usize = 12;

#[derive(Deserialize)]
pub struct Word {
    word: String,
}

pub async fn lookup(State(app): State<App>, Query(Word { word }): Query<Word>) -> Response {
    Json(app.model.lookup(&word)).into_response()
}

#[derive(Deserialize)]
pub struct Prefix {
    prefix: String,
}

/// The lemmas that begin so, the most central first.
pub async fn complete(
    State(app): State<App>,
    Query(Prefix { prefix }): Query<Prefix>,
) -> Outcome<Json<Vec<String>>> {
    app.heavy(move |app| {
        let (lexicon, prefix) = (app.model.lexicon(), fold(prefix.trim_start()));
        let begins = |&lemma: &_| {
            let mut letters = lexicon.spelling(lemma).chars().flat_map(char::to_lowercase);
            prefix.chars().all(|letter| letters.next() == Some(letter))
                && !lexicon.senses_of(lemma).is_empty()
        };
        let mut found = Vec::from_iter(lexicon.lemmas().filter(begins));
        found.sort_by_key(|&lemma| (!lexicon.centrality(lemma), lexicon.spelling(lemma).len()));
        let mut words = Vec::new();
        for word in found.into_iter().map(|lemma| lexicon.spelling(lemma).to_owned()) {
            if words.len() < COMPLETIONS && !words.contains(&word) {
                words.push(word);
            }
        }
        Ok(Json(words))
    })
    .await
}

#[derive(Deserialize)]
pub struct Sense {
    sense: String,
}

#[derive(Serialize)]
struct Node<'a> {
    id: &'a str,
    gloss: Option<&'a str>,
    /// How many senses have it as their primary descriptor.
    children: u32,
}

#[derive(Serialize)]
struct Neighbourhood<'a> {
    sense: Entry<'a>,
    path: Vec<Node<'a>>,
    secondaries: Vec<Node<'a>>,
    children: Vec<Node<'a>>,
    secondary_children: Vec<Node<'a>>,
}

pub async fn graph(
    State(app): State<App>,
    Query(Sense { sense }): Query<Sense>,
) -> Outcome<Response> {
    app.heavy(move |app| Ok(Json(neighbourhood(&app.model, &sense)?).into_response())).await
}

fn neighbourhood<'a>(model: &'a Model, id: &str) -> Outcome<Neighbourhood<'a>> {
    if model.graph.is_none() {
        let lacks = model.lacks("the graph", "all of the lexicon", "entydig setup");
        return Err(Failure::unavailable(lacks));
    }
    let (lexicon, unknown) =
        (model.lexicon(), || Failure::missing(format!("there is no sense {id:?}")));
    let centre = lexicon.sense(id).ok_or_else(unknown)?;
    let sense = model.lookup(id).pop().ok_or_else(unknown)?;
    // One pass over the lexicon takes under a millisecond, so there is no reverse index.
    let mut counts = vec![0; lexicon.senses().len()];
    let (mut children, mut secondary_children) = (Vec::new(), Vec::new());
    for other in lexicon.senses() {
        if let Some(primary) = lexicon.primary(other) {
            counts[primary.index()] += 1;
            children.extend((primary == centre).then_some(other));
        }
        secondary_children.extend(lexicon.secondaries(other).contains(&centre).then_some(other));
    }
    let nodes = |senses: &[SenseId]| {
        Vec::from_iter(senses.iter().map(|&sense| Node {
            id: lexicon.sense_name(sense),
            gloss: model.profiles.gloss(sense),
            children: counts[sense.index()],
        }))
    };
    for list in [&mut children, &mut secondary_children] {
        list.sort_by_key(|&sense| (!counts[sense.index()], lexicon.sense_name(sense)));
    }
    Ok(Neighbourhood {
        sense,
        path: nodes(&Vec::from_iter(lexicon.path(centre).skip(1))),
        secondaries: nodes(lexicon.secondaries(centre)),
        children: nodes(&children),
        secondary_children: nodes(&secondary_children),
    })
}
