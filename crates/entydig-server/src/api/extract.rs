//! Reading requests, with limits and with errors in the API's own shape.

use axum::body::{Bytes, HttpBody};
use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::StatusCode;
use axum::http::request::Parts;
use http_body_util::{BodyExt, LengthLimitError, Limited};
use serde::de::DeserializeOwned;

use crate::failure::{Failure, Outcome};

/// A body of at most this many MiB.
pub struct Body<const MIB: usize>(pub Bytes);

impl<S: Sync, const MIB: usize> FromRequest<S> for Body<MIB> {
    type Rejection = Failure;

    async fn from_request(request: Request, _: &S) -> Outcome<Self> {
        let too_large = || {
            let message = format!("the body is over {MIB} MiB, the limit for this request");
            Failure::new(StatusCode::PAYLOAD_TOO_LARGE, message)
        };
        // A declared length is refused before a byte is read.
        if request.body().size_hint().lower() > (MIB << 20) as u64 {
            return Err(too_large());
        }
        match Limited::new(request.into_body(), MIB << 20).collect().await {
            Ok(body) => Ok(Self(body.to_bytes())),
            Err(error) if error.is::<LengthLimitError>() => Err(too_large()),
            Err(error) => Err(Failure::invalid(format!("the body could not be read: {error}"))),
        }
    }
}

/// A small JSON body. Its declared type is not checked, so that `curl -d` works as it is.
pub struct Sent<T>(pub T);

impl<S: Sync, T: DeserializeOwned> FromRequest<S> for Sent<T> {
    type Rejection = Failure;

    async fn from_request(request: Request, state: &S) -> Outcome<Self> {
        let Body(bytes) = Body::<1>::from_request(request, state).await?;
        Ok(Self(serde_json::from_slice(without_bom(&bytes))?))
    }
}

pub fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}

/// The query string.
pub struct Query<T>(pub T);

impl<S: Sync, T: DeserializeOwned> FromRequestParts<S> for Query<T> {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Outcome<Self> {
        Ok(Self(axum::extract::Query::try_from_uri(&parts.uri)?.0))
    }
}
