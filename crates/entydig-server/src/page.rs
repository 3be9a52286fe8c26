//! The page's files. They are in the binary, so no request can name one on the disk.

use axum::Router;
use axum::routing::get;

use crate::api::typed;

macro_rules! files {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../page/", $name)))),*]
    };
}

const FILES: &[(&str, &str)] = &files![
    "index.html",
    "icon.svg",
    "base.css",
    "views.css",
    "api.js",
    "dom.js",
    "graph.js",
    "lexicon.js",
    "main.js",
    "review.js",
    "review-card.js",
    "review-dialogs.js",
    "review-queue.js",
    "senses.js",
    "tag.js"
];

pub fn routes<S: Clone + Send + Sync + 'static>() -> Router<S> {
    FILES.iter().fold(Router::new(), |router, &(name, content)| {
        let (path, kind) = match name.rsplit('.').next() {
            Some("html") => ("", "text/html; charset=utf-8"),
            Some("css") => (name, "text/css; charset=utf-8"),
            Some("svg") => (name, "image/svg+xml"),
            _ => (name, "text/javascript; charset=utf-8"),
        };
        router.route(&format!("/{path}"), get(move || async move { typed(kind, content) }))
    })
}
