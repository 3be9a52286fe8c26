//! Reviewing a thesaurus. Every change answers with what to show next.

use std::sync::PoisonError;

use axum::Json;
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use entydig_thesaurus::Thesaurus;
use serde::Deserialize;

use super::extract::{Body, Query, Sent};
use super::{App, MAX_NAME, attachment};
use crate::failure::{Failure, Outcome};
use crate::review::{Filter, Found, Position, Review, Submission};
use crate::store::Store;

const MAX_UPLOAD_MIB: usize = 64;

#[derive(Deserialize)]
pub struct Viewer {
    item: Option<usize>,
    at: Option<usize>,
    reviewer: Option<String>,
}

#[derive(Deserialize)]
pub struct Upload {
    name: String,
}

#[derive(Deserialize)]
pub struct Threshold {
    threshold: f64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Acceptance {
    threshold: f64,
    count: usize,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Undoing {
    action: i64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ProposalSearch {
    #[serde(default)]
    words: Vec<String>,
    threshold: Option<f32>,
}

impl App {
    fn check_reviewable(&self) -> Outcome<()> {
        let lacks = || self.model.lacks("review", "all of the lexicon", "entydig setup");
        self.model.graph.as_ref().map(drop).ok_or_else(|| Failure::unavailable(lacks()))
    }

    async fn reviewing<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Review, &mut Store) -> Outcome<T> + Send + 'static,
    ) -> Outcome<T> {
        self.check_reviewable()?;
        self.blocking(|app| {
            // After a panic the links may disagree with the file, and must not be exported.
            let broken = |_| Failure::internal("the review has failed; start the server again");
            let mut review = app.review.lock().map_err(broken)?;
            let review = review.as_mut().ok_or(Failure::missing("no thesaurus is open"))?;
            let mut store = app.store();
            review.catch_up(&store)?;
            work(review, &mut store)
        })
        .await
    }

    /// Lets `change` work in the reviewer's name and say what to show, and answers with the desk.
    async fn changing<F>(&self, filter: Filter, viewer: Viewer, change: F) -> Outcome<Response>
    where
        F: FnOnce(&mut Review, &mut Store, &Filter, &str) -> Outcome<Position> + Send + 'static,
    {
        let reviewer = self.reviewer(viewer.reviewer)?;
        self.reviewing(move |review, store| {
            let position = change(review, store, &filter, &reviewer)?;
            Ok(Json(review.desk(store, &filter, position, &reviewer)?).into_response())
        })
        .await
    }
}

pub async fn upload(
    State(app): State<App>,
    Query(Upload { name }): Query<Upload>,
    Query(viewer): Query<Viewer>,
    Body(content): Body<MAX_UPLOAD_MIB>,
) -> Outcome<Response> {
    app.check_reviewable()?;
    if name.is_empty() || name.len() > MAX_NAME || name.contains(['/', '\\']) {
        return Err(Failure::invalid("`name` must be the file's name, without a folder"));
    }
    app.heavy(move |app| {
        let thesaurus = Thesaurus::from_bytes(&name, content.to_vec())?;
        let mut review = app.review.lock().unwrap_or_else(PoisonError::into_inner);
        let mut store = app.store();
        let started = Review::start(&app.model, thesaurus, &store)?;
        store.keep_upload(&name, &content)?;
        *review = Some(started);
        Ok(())
    })
    .await?;
    app.changing(Filter::default(), viewer, |_, _, _, _| Ok(Position::At(0))).await
}

pub async fn desk(
    State(app): State<App>,
    Query(filter): Query<Filter>,
    Query(viewer): Query<Viewer>,
) -> Outcome<Response> {
    let position = viewer.item.map_or(Position::At(viewer.at.unwrap_or(0)), Position::Item);
    app.changing(filter, viewer, |_, _, _, _| Ok(position)).await
}

pub async fn classes(State(app): State<App>) -> Outcome<Response> {
    app.reviewing(|review, _| {
        let names = review.thesaurus().classes().iter().map(|class| &class.name);
        Ok(Json(Vec::from_iter(names)).into_response())
    })
    .await
}

pub async fn decide(
    State(app): State<App>,
    Query(filter): Query<Filter>,
    Query(viewer): Query<Viewer>,
    Sent(submission): Sent<Submission>,
) -> Outcome<Response> {
    let next = Position::After { at: viewer.at.unwrap_or(0), decided: submission.item };
    app.changing(filter, viewer, |review, store, _, reviewer| {
        review.decide(store, submission, reviewer).map(|()| next)
    })
    .await
}

pub async fn undo(
    State(app): State<App>,
    Query(filter): Query<Filter>,
    Query(viewer): Query<Viewer>,
    Sent(Undoing { action }): Sent<Undoing>,
) -> Outcome<Response> {
    app.changing(filter, viewer, move |review, store, _, reviewer| {
        Ok(review.undo(store, action, reviewer)?.map_or(Position::At(0), Position::Item))
    })
    .await
}

pub async fn forecast(
    State(app): State<App>,
    Query(filter): Query<Filter>,
    Query(Threshold { threshold }): Query<Threshold>,
) -> Outcome<Response> {
    app.reviewing(move |review, _| Ok(Json(review.forecast(&filter, threshold)?).into_response()))
        .await
}

pub async fn accept(
    State(app): State<App>,
    Query(filter): Query<Filter>,
    Query(viewer): Query<Viewer>,
    Sent(Acceptance { threshold, count }): Sent<Acceptance>,
) -> Outcome<Response> {
    app.changing(filter, viewer, move |review, store, filter, reviewer| {
        review.accept(store, filter, (threshold, count), reviewer).map(|()| Position::At(0))
    })
    .await
}

pub async fn propose(
    State(app): State<App>,
    Query(filter): Query<Filter>,
    Query(viewer): Query<Viewer>,
    Sent(ProposalSearch { words, threshold }): Sent<ProposalSearch>,
) -> Outcome<Response> {
    // The search may take a minute, so it works on a copy while others go on deciding.
    let linker = app.reviewing(|review, _| Ok(review.linker().clone())).await?;
    let threshold = threshold.unwrap_or(0.5);
    let found = app.heavy(move |_| Found::search(&linker, &words, threshold)).await?;
    app.changing(filter, viewer, move |review, _, _, _| {
        review.add_proposals(found).map(|()| Position::At(0))
    })
    .await
}

pub async fn export(State(app): State<App>) -> Outcome<Response> {
    app.reviewing(|review, _| review.export().map(|(name, content)| attachment(&name, content)))
        .await
}
