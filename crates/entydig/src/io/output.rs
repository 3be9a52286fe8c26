//! Files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::{Error, Result};

/// Written beside its destination, and moved there by [`AtomicFile::commit`]. Dropping it leaves
/// the destination as it was.
pub struct AtomicFile {
    writer: BufWriter<File>,
    /// None for a device or a pipe, which is written directly.
    temporary: Option<TempPath>,
    path: PathBuf,
}

impl AtomicFile {
    pub fn create(path: &Path) -> Result<Self> {
        Self::start(path).map_err(|cause| Error::io(path.display(), cause))
    }

    fn start(path: &Path) -> io::Result<Self> {
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|about| !about.is_file()) {
            let writer = BufWriter::new(File::create(path)?);
            return Ok(Self { writer, temporary: None, path: path.to_owned() });
        }
        // Replace what a link points to, not the link.
        let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let (file, temporary) = tempfile::Builder::new()
            .prefix(".entydig-")
            .suffix(".part")
            .make_in(path.parent().unwrap_or(&path), |name| File::create_new(name))?
            .into_parts();
        if let Some(about) = existing {
            file.set_permissions(about.permissions())?;
        }
        Ok(Self { writer: BufWriter::new(file), temporary: Some(temporary), path })
    }

    pub(crate) fn as_file(&self) -> &File {
        self.writer.get_ref()
    }

    pub fn commit(mut self) -> Result<()> {
        let failed = |cause| Error::io(self.path.display(), cause);
        self.writer.flush().map_err(failed)?;
        if let Some(temporary) = self.temporary {
            self.writer.get_ref().sync_all().map_err(failed)?;
            drop(self.writer);
            temporary.persist(&self.path).map_err(|error| failed(error.error))?;
        }
        Ok(())
    }

    /// Writes a whole file at once.
    pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
        let mut file = Self::create(path)?;
        file.write_all(bytes).map_err(|cause| Error::io(path.display(), cause))?;
        file.commit()
    }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}
