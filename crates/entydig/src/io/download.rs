//! Fetching a file over HTTP, whole or not at all.

use std::io::{self, Read, Write};
use std::path::Path;
use std::time::Duration;

use ureq::RequestBuilder;
use ureq::config::RedirectAuthHeaders;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::typestate::WithoutBody;

use super::AtomicFile;
use crate::{Error, Result};

const TRIES: u32 = 4;
/// How much of each end of a file its check sees.
const END: usize = 4096;

/// Hears what is being done, and how many bytes of how many are done.
pub type Progress<'a> = &'a (dyn Fn(&str, u64, Option<u64>) + Sync);

/// Tells from a file's first and last bytes whether it is whole and of the right kind. Servers and
/// proxies send error pages as successes, and not every cut connection is noticed.
pub type Check = fn(&[u8], &[u8]) -> bool;

/// Downloads `url` to `path`, with retries.
pub fn download(url: &str, path: &Path, check: Check, progress: Progress) -> Result<()> {
    Client::new(None).download(url, path, check, progress)
}

pub(crate) struct Client {
    agent: ureq::Agent,
    /// Sent to the host that is asked, and to none that it redirects to.
    token: Option<String>,
}

impl Client {
    pub fn new(token: Option<String>) -> Self {
        // The default provider adds 2 MB to the program, and a minute to its build.
        #[allow(deprecated, reason = "ring lacks only post-quantum key exchange")]
        let tls = TlsConfig::builder()
            .unversioned_rustls_crypto_provider(rustls::crypto::ring::default_provider().into())
            .root_certs(RootCerts::PlatformVerifier);
        let agent = ureq::Agent::config_builder()
            .tls_config(tls.build())
            .user_agent(concat!("entydig/", env!("CARGO_PKG_VERSION")))
            .redirect_auth_headers(RedirectAuthHeaders::SameHost)
            .timeout_connect(Some(Duration::from_secs(10)))
            .timeout_recv_response(Some(Duration::from_secs(60)))
            .timeout_recv_body(Some(Duration::from_secs(2 * 3600)))
            .build()
            .new_agent();
        Self { agent, token }
    }

    fn signed(&self, request: RequestBuilder<WithoutBody>) -> RequestBuilder<WithoutBody> {
        match &self.token {
            Some(token) => request.header("authorization", format!("Bearer {}", token.trim())),
            None => request,
        }
    }

    /// A header of the response to `url`, or else of the one that its redirects end in.
    pub fn header(&self, url: &str, name: &str) -> Result<Option<String>> {
        for redirects in [0, 10] {
            let request = || self.signed(self.agent.head(url)).config().max_redirects(redirects);
            let response = with_retries(|| request().build().call()).map_err(|e| failed(url, e))?;
            let value = response.headers().get(name).and_then(|value| value.to_str().ok());
            if value.is_some() || !response.status().is_redirection() {
                return Ok(value.map(String::from));
            }
        }
        Ok(None)
    }

    pub fn download(&self, url: &str, path: &Path, check: Check, progress: Progress) -> Result<()> {
        let folder = path.parent().unwrap_or(path);
        std::fs::create_dir_all(folder).map_err(|cause| Error::io(folder.display(), cause))?;
        // The inner result is the disk's, which another try would not change.
        let outcome = with_retries(|| {
            let mut file = match AtomicFile::create(path) {
                Ok(file) => file,
                Err(error) => return Ok(Err(error)),
            };
            let body = self.signed(self.agent.get(url)).call()?.into_body();
            match receive(body, url, &mut file, check, progress) {
                Err(ureq::Error::Io(cause)) if cause.kind() == io::ErrorKind::StorageFull => {
                    Ok(Err(Error::io(path.display(), cause)))
                }
                received => received.map(|()| file.commit()),
            }
        });
        outcome.map_err(|error| failed(url, error))?
    }
}

/// What the server lacks or denies gets the kind of error that such a file has.
fn failed(url: &str, error: ureq::Error) -> Error {
    let cause = match error {
        ureq::Error::StatusCode(404) => io::Error::new(io::ErrorKind::NotFound, error),
        ureq::Error::StatusCode(401 | 403) => {
            io::Error::new(io::ErrorKind::PermissionDenied, error)
        }
        _ => error.into_io(),
    };
    Error::io(url, cause)
}

fn with_retries<T>(mut attempt: impl FnMut() -> Result<T, ureq::Error>) -> Result<T, ureq::Error> {
    for tries in 1..TRIES {
        match attempt() {
            settled @ (Ok(_) | Err(ureq::Error::StatusCode(400..=404))) => return settled,
            Err(_) => std::thread::sleep(Duration::from_millis(100 << tries)),
        }
    }
    attempt()
}

fn receive(
    body: ureq::Body,
    url: &str,
    file: &mut AtomicFile,
    check: Check,
    progress: Progress,
) -> Result<(), ureq::Error> {
    let (total, mut reader) = (body.content_length(), body.into_reader());
    let label = format!("downloading {}", url.rsplit('/').next().unwrap_or(url));
    let (mut first, mut last, mut buffer, mut done) = (Vec::new(), Vec::new(), vec![0; 1 << 16], 0);
    while let count @ 1.. = reader.read(&mut buffer)? {
        file.write_all(&buffer[..count])?;
        first.extend(&buffer[..count.min(END - first.len())]);
        last.extend(&buffer[count.saturating_sub(END)..count]);
        last.drain(..last.len().saturating_sub(END));
        done += count as u64;
        progress(&label, done, total);
    }
    if !check(&first, &last) {
        return Err(
            io::Error::other("the server sent something else, or only a part of the file").into()
        );
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader};
    use std::net::TcpListener;
    use std::sync::mpsc::channel;

    use super::*;

    #[test]
    fn redirects_keep_the_first_header_and_take_the_token_to_no_other_host() {
        let (listener, (report, requests)) = (TcpListener::bind("127.0.0.1:0").unwrap(), channel());
        let port = listener.local_addr().unwrap().port();
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let head = Vec::from_iter(lines.take_while(|line| !line.is_empty())).join("\n");
                let path = head.split(' ').nth(1).unwrap().to_owned();
                let status = match &*path {
                    "/renamed" => "307 Moved\r\nLocation: /hub".to_owned(),
                    "/hub" => {
                        format!("302 Found\r\nX-A: 1\r\nLocation: http://localhost:{port}/store")
                    }
                    "/store" => "302 Found\r\nLocation: /file".to_owned(),
                    "/file" => "200 OK\r\nX-B: 2".to_owned(),
                    _ => "404 Not Found".to_owned(),
                };
                report.send((path, head.contains("Bearer made-up"))).ok();
                write!(
                    stream,
                    "HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: 0\r\n\r\n"
                )
                .ok();
            }
        });
        let (client, folder) = (Client::new(Some("made-up".into())), tempfile::tempdir().unwrap());
        let url = |path| format!("http://127.0.0.1:{port}/{path}");
        let get = |path| {
            client.download(&url(path), &folder.path().join("f"), |_, _| true, &|_, _, _| {})
        };
        get("renamed").unwrap();
        let expected = [("/renamed", true), ("/hub", true), ("/store", false), ("/file", false)];
        assert_eq!(
            Vec::from_iter(requests.try_iter()),
            expected.map(|(path, is)| (path.to_owned(), is))
        );
        assert_eq!(client.header(&url("hub"), "x-a").unwrap().as_deref(), Some("1"));
        assert_eq!(client.header(&url("renamed"), "x-b").unwrap().as_deref(), Some("2"));
        let missing = get("other");
        assert!(
            matches!(missing, Err(Error::Io { cause, .. }) if cause.kind() == io::ErrorKind::NotFound)
        );
    }
}
