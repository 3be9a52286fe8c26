//! Reading requests, with limits and with errors in the API's own shape.

use axum::body::{Bytes, HttpBody};
use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::StatusCode;
use axum::http::request::Parts;
use http_body_util::BodyExt;
use serde::de::DeserializeOwned;
use tokio::time::timeout;

use crate::connections::PATIENCE;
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
        let stalled = |_| Failure::new(StatusCode::REQUEST_TIMEOUT, "the body stopped coming");
        let (mut body, mut bytes) = (request.into_body(), Vec::new());
        while let Some(frame) = timeout(PATIENCE, body.frame()).await.map_err(stalled)? {
            let unread = |error| Failure::invalid(format!("the body could not be read: {error}"));
            let data = frame.map_err(unread)?.into_data().unwrap_or_default();
            if bytes.len() + data.len() > MIB << 20 {
                return Err(too_large());
            }
            bytes.extend_from_slice(&data);
        }
        Ok(Self(bytes.into()))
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

#[cfg(test)]
mod tests {
    use std::io::{Read, Write};
    use std::net::{TcpListener, TcpStream};

    use super::*;

    #[test]
    fn a_client_that_stalls_is_let_go() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        let echo = axum::routing::post(|Body(body): Body<1>| async { body });
        let runtime = tokio::runtime::Runtime::new().unwrap();
        runtime.spawn(crate::connections::serve(listener, axum::Router::new().route("/", echo)));
        // Reading ends without an error only if the server closes the connection.
        let answer = |sent: &str| {
            let (mut stream, mut answer) = (TcpStream::connect(address).unwrap(), String::new());
            stream.set_read_timeout(Some(100 * PATIENCE)).unwrap();
            stream.write_all(sent.as_bytes()).unwrap();
            stream.read_to_string(&mut answer).unwrap();
            answer
        };
        let whole = "POST / HTTP/1.1\r\nContent-Length: 3\r\n\r\nfil";
        assert_eq!([answer(""), answer(&whole[..20])], ["", ""]);
        assert!(answer(&whole[..whole.len() - 1]).starts_with("HTTP/1.1 408"));
        assert!(answer(whole).ends_with("\r\n\r\nfil"));
    }
}
