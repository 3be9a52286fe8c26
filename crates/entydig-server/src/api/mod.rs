//! The routes, and what their handlers share. `openapi.json` describes each of them.

mod corrections;
mod extract;
mod lexicon;
mod review;
mod tag;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::extract::State;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use entydig::Model;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
pub use tag::Taggers;
use tokio::sync::Semaphore;

use crate::failure::{Failure, Outcome};
use crate::review::Review;
use crate::store::Store;

const JSON: &str = "application/json";
const TEXT: &str = "text/plain; charset=utf-8";
const MAX_NAME: usize = 200;

pub struct Shared {
    pub model: Arc<Model>,
    pub taggers: Taggers,
    pub threads: usize,
    /// Who makes the decisions that name nobody.
    pub reviewer: String,
    /// Locked before `store`, when both are.
    pub review: Mutex<Option<Review>>,
    pub store: Mutex<Store>,
    /// One permit for each thread, which bounds the memory that large requests take.
    pub turns: Arc<Semaphore>,
}

#[derive(Clone)]
pub struct App(pub Arc<Shared>);

impl std::ops::Deref for App {
    type Target = Shared;

    fn deref(&self) -> &Shared {
        &self.0
    }
}

impl App {
    /// Runs work that waits for a lock or the disk, away from the threads that serve connections.
    async fn blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce(&App) -> Outcome<T> + Send + 'static,
    ) -> Outcome<T> {
        let app = self.clone();
        let done = tokio::task::spawn_blocking(move || work(&app)).await;
        done.map_err(|_| Failure::internal("the server failed; please report this"))?
    }

    /// Like [`App::blocking`], for work that takes a core. It waits for its turn.
    async fn heavy<T: Send + 'static>(
        &self,
        work: impl FnOnce(&App) -> Outcome<T> + Send + 'static,
    ) -> Outcome<T> {
        let turn = self.turns.clone().acquire_owned().await;
        // The work goes on if the client leaves, so it is the work that holds the turn.
        self.blocking(move |app| (work(app), turn).0).await
    }

    fn store(&self) -> MutexGuard<'_, Store> {
        self.store.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn reviewer(&self, given: Option<String>) -> Outcome<String> {
        let given = given.as_deref().map(str::trim).filter(|name| !name.is_empty());
        if given.is_some_and(|name| name.chars().count() > MAX_NAME) {
            return Err(Failure::invalid(format!(
                "the reviewer's name is over {MAX_NAME} letters"
            )));
        }
        Ok(given.unwrap_or(&self.reviewer).to_owned())
    }
}

pub fn routes() -> Router<App> {
    let description = include_str!("../../openapi.json");
    Router::new()
        .route("/api/health", get(|| async { Json(json!({ "status": "ok" })) }))
        .route("/api/openapi.json", get(move || async move { typed(JSON, description) }))
        .route("/api/about", get(about))
        .route("/api/tag", post(tag::records))
        .route("/api/tag/document", post(tag::document))
        .route("/api/explain", post(corrections::explain))
        .route("/api/corrections", get(corrections::corpus).post(corrections::correct))
        .route("/api/lookup", get(lexicon::lookup))
        .route("/api/words", get(lexicon::complete))
        .route("/api/graph", get(lexicon::graph))
        .route("/api/thesaurus", post(review::upload))
        .route("/api/review", get(review::desk))
        .route("/api/review/classes", get(review::classes))
        .route("/api/review/decisions", post(review::decide))
        .route("/api/review/undo", post(review::undo))
        .route("/api/review/threshold", get(review::forecast).post(review::accept))
        .route("/api/review/proposals", post(review::propose))
        .route("/api/review/export", get(review::export))
        .fallback(|| async { Failure::missing("no such path; see /api/openapi.json") })
        .method_not_allowed_fallback(|| async {
            Failure::new(StatusCode::METHOD_NOT_ALLOWED, "wrong method; see /api/openapi.json")
        })
}

async fn about(State(app): State<App>) -> Outcome<Json<Value>> {
    app.blocking(|app| {
        Ok(Json(json!({
            "version": env!("CARGO_PKG_VERSION"),
            "model": app.model.name,
            "method": app.taggers.plain.method().name(),
            "senses": app.model.lexicon().senses().len(),
            "graph": app.model.graph.is_some(),
            "reviewer": app.reviewer,
            "corrections": app.store().count_corrections()?,
        })))
    })
    .await
}

pub fn typed(kind: &'static str, body: impl Into<axum::body::Body>) -> Response {
    ([(header::CONTENT_TYPE, HeaderValue::from_static(kind))], body.into()).into_response()
}

/// A file to save. Its name may be a user's, so it is encoded.
fn attachment(name: &str, content: Vec<u8>) -> Response {
    const UNSAFE: &percent_encoding::AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-');
    let value = format!("attachment; filename*=UTF-8''{}", utf8_percent_encode(name, UNSAFE));
    ([(header::CONTENT_DISPOSITION, value)], content).into_response()
}
