//! Fetching a file over HTTP, whole or not at all.

use std::io::{self, Read, Write};
use std::path::Path;
use std::time::Duration;

use entydig::io::AtomicFile;
use entydig::{Error, Result};
use ureq::tls::{RootCerts, TlsConfig};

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
    let agent = ureq::Agent::config_builder()
        .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
        .user_agent(concat!("entydig/", env!("CARGO_PKG_VERSION")))
        .timeout_connect(Some(Duration::from_secs(10)))
        .timeout_recv_response(Some(Duration::from_secs(60)))
        .timeout_recv_body(Some(Duration::from_secs(2 * 3600)))
        .build()
        .new_agent();
    let folder = path.parent().unwrap_or(path);
    std::fs::create_dir_all(folder).map_err(|cause| Error::io(folder.display(), cause))?;
    let mut tries = 0;
    loop {
        let mut file = AtomicFile::create(path)?;
        tries += 1;
        match attempt(&agent, url, &mut file, check, progress) {
            Ok(()) => return file.commit(),
            Err(ureq::Error::Io(cause)) if cause.kind() == io::ErrorKind::StorageFull => {
                return Err(Error::io(path.display(), cause));
            }
            Err(error) if tries == TRIES || matches!(error, ureq::Error::StatusCode(400..=404)) => {
                return Err(Error::io(url, error.into_io()));
            }
            Err(_) => std::thread::sleep(Duration::from_millis(100 << tries)),
        }
    }
}

fn attempt(
    agent: &ureq::Agent,
    url: &str,
    file: &mut AtomicFile,
    check: Check,
    progress: Progress,
) -> Result<(), ureq::Error> {
    let body = agent.get(url).call()?.into_body();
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
