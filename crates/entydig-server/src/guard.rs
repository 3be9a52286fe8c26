//! Who may ask: the page itself and programs, but no page from another origin.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use subtle::ConstantTimeEq;

use crate::failure::{Failure, Outcome};

/// Trusted Types make the browser refuse any string as markup, should the page ever try one.
const POLICY: &str = "default-src 'self'; base-uri 'none'; form-action 'none'; \
    frame-ancestors 'none'; require-trusted-types-for 'script'";

const HEADERS: [(&str, &str); 5] = [
    ("content-security-policy", POLICY),
    ("cross-origin-resource-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "same-origin"),
    ("cache-control", "no-store"),
];

/// These hold nothing of the user's.
const PUBLIC: [&str; 2] = ["/api/health", "/api/openapi.json"];

pub async fn guard(
    State(token): State<Option<Arc<str>>>,
    request: Request,
    next: Next,
) -> Response {
    let mut response = match admit(token.as_deref(), request.uri().path(), request.headers()) {
        Ok(()) => next.run(request).await,
        Err(failure) => failure.into_response(),
    };
    if response.status() == StatusCode::UNAUTHORIZED {
        response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    }
    for (name, value) in HEADERS {
        let name = HeaderName::from_static(name);
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

fn admit(token: Option<&str>, path: &str, headers: &HeaderMap) -> Outcome<()> {
    let get = |name: &str| headers.get(name).map(|value| value.to_str().unwrap_or_default());
    let forbidden = |message| Err(Failure::new(StatusCode::FORBIDDEN, message));
    let host = get("host").unwrap_or_default();
    // Another site can point its own name at 127.0.0.1, and would then count as the same origin.
    if token.is_none() && !is_loopback(host) {
        return forbidden("without a token, the server answers only as localhost");
    }
    if !path.starts_with("/api/") || PUBLIC.contains(&path) {
        return Ok(());
    }
    // The browser's own verdict also holds behind a proxy that rewrites `Host`.
    let same_origin = match (get("sec-fetch-site"), get("origin")) {
        (Some(site), _) => matches!(site, "same-origin" | "none"),
        (None, Some(origin)) => origin.split_once("://").is_some_and(|(_, rest)| rest == host),
        (None, None) => true,
    };
    if !same_origin {
        return forbidden("a page from another origin may not use this server");
    }
    let given = get("authorization").and_then(|value| value.split_once(' '));
    let given = given.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
    let given = given.map_or("", |(_, given)| given.trim());
    if token.is_some_and(|token| bool::from(token.as_bytes().ct_ne(given.as_bytes()))) {
        let message = "this server needs its token, as `Authorization: Bearer TOKEN`";
        return Err(Failure::new(StatusCode::UNAUTHORIZED, message));
    }
    Ok(())
}

fn is_loopback(host: &str) -> bool {
    host.parse::<Authority>().is_ok_and(|authority| {
        let name = authority.host().trim_matches(['[', ']']);
        name.eq_ignore_ascii_case("localhost")
            || name.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
    })
}
