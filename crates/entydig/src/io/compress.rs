//! Output files that are compressed as their names say.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::thread::{self, JoinHandle};

use super::AtomicFile;
use super::input::last_extension;
use crate::{Error, Result};

/// Blocks of this many bytes are compressed apart, on threads of their own. All three formats
/// read such members one after another as a single stream.
const BLOCK: usize = 4 << 20;

type Compress = fn(&[u8]) -> io::Result<Vec<u8>>;

fn gzip(bytes: &[u8]) -> io::Result<Vec<u8>> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::new(4));
    encoder.write_all(bytes).and_then(|()| encoder.finish())
}

fn bzip2(bytes: &[u8]) -> io::Result<Vec<u8>> {
    let mut encoder = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::best());
    encoder.write_all(bytes).and_then(|()| encoder.finish())
}

fn zstd(bytes: &[u8]) -> io::Result<Vec<u8>> {
    let mut encoder = zstd::bulk::Compressor::new(zstd::DEFAULT_COMPRESSION_LEVEL)?;
    encoder.include_checksum(true).and_then(|()| encoder.compress(bytes))
}

/// An [`AtomicFile`] that is compressed if its name ends in `.gz`, `.bz2` or `.zst`.
pub struct OutputFile {
    file: AtomicFile,
    path: PathBuf,
    compress: Option<Compress>,
    block: Vec<u8>,
    working: VecDeque<JoinHandle<io::Result<Vec<u8>>>>,
}

impl OutputFile {
    pub fn create(path: &Path) -> Result<Self> {
        let compress = match last_extension(path).as_str() {
            "gz" => Some(gzip as Compress),
            "bz2" => Some(bzip2 as Compress),
            "zst" => Some(zstd as Compress),
            _ => None,
        };
        let (file, path) = (AtomicFile::create(path)?, path.to_owned());
        Ok(Self { file, path, compress, block: Vec::new(), working: VecDeque::new() })
    }

    /// Writes finished blocks until at most `left` are being worked on.
    fn drain(&mut self, left: usize) -> io::Result<()> {
        while self.working.len() > left
            && let Some(thread) = self.working.pop_front()
        {
            let bytes = thread.join().map_err(|_| io::Error::other("compression failed"))?;
            self.file.write_all(&bytes?)?;
        }
        Ok(())
    }

    pub fn commit(mut self) -> Result<()> {
        if let Some(compress) = self.compress {
            compress(&self.block)
                .and_then(|last| self.drain(0).and_then(|()| self.file.write_all(&last)))
                .map_err(|cause| Error::io(self.path.display(), cause))?;
        }
        self.file.commit()
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let Some(compress) = self.compress else { return self.file.write(bytes) };
        if self.block.len() == BLOCK {
            let block = std::mem::replace(&mut self.block, Vec::with_capacity(BLOCK));
            self.working.push_back(thread::Builder::new().spawn(move || compress(&block))?);
            self.drain(thread::available_parallelism().map_or(1, usize::from).min(16))?;
        }
        let taken = bytes.len().min(BLOCK - self.block.len());
        self.block.extend_from_slice(&bytes[..taken]);
        Ok(taken)
    }

    /// Leaves a block that is not full, so that the bytes do not depend on when this is called.
    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}
