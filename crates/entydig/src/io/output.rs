//! Files that appear whole or not at all.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use tempfile::TempPath;

use crate::{Error, Result};

const PREFIX: &str = ".entydig-";
const SUFFIX: &str = ".part";
/// Links in a circle must end.
const MAX_LINKS: usize = 40;

/// Written beside its destination, and moved there by [`AtomicFile::commit`]. Dropping it leaves
/// the destination as it was. What a killed process leaves, the next to write in the folder removes.
pub struct AtomicFile {
    writer: BufWriter<File>,
    /// Its file is locked while it is written. None for what is written directly.
    temporary: Option<TempPath>,
    path: PathBuf,
}

impl AtomicFile {
    pub fn create(path: &Path) -> Result<Self> {
        Self::start(path).map_err(|cause| Error::io(path.display(), cause))
    }

    fn start(path: &Path) -> io::Result<Self> {
        let existing = fs::metadata(path).ok();
        let is_special = existing.as_ref().is_some_and(|about| !about.is_file());
        let Some(path) = followed(path)?.filter(|_| !is_special) else {
            let writer = BufWriter::new(File::options().append(true).open(path)?);
            return Ok(Self { writer, temporary: None, path: path.to_owned() });
        };
        // Renaming asks only for the folder's permission.
        if existing.as_ref().is_some_and(|about| about.permissions().readonly()) {
            return Err(io::Error::new(ErrorKind::PermissionDenied, "the file is read-only"));
        }
        let folder = path.parent().unwrap_or(&path).canonicalize()?;
        sweep(&folder);
        let mut builder = tempfile::Builder::new();
        let made = builder.prefix(PREFIX).suffix(SUFFIX).make_in(folder, create_locked)?;
        let (file, temporary) = made.into_parts();
        if let Some(about) = existing {
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, fchown};
                // Only root may give a file away, but a member may give it to the group.
                _ = fchown(&file, Some(about.uid()), Some(about.gid()))
                    .or_else(|_| fchown(&file, None, Some(about.gid())));
            }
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

/// Where any links lead, whether or not a file is there yet. None for an open descriptor such as
/// `/dev/stdout`, whose file may be one that the shell appends to.
fn followed(path: &Path) -> io::Result<Option<PathBuf>> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        if path.starts_with("/dev/fd") || path.starts_with("/proc/self/fd") {
            return Ok(None);
        }
        let Ok(target) = path.read_link() else { return Ok(Some(path)) };
        path.pop();
        path.push(target);
    }
    Err(io::Error::other("its links form a circle"))
}

fn create_locked(path: &Path) -> io::Result<File> {
    let file = File::create_new(path)?;
    // Where the file system has no locks, nothing is swept either.
    _ = file.lock();
    // Another process may have swept it before it was locked. This error gets a new name tried.
    if path.exists() { Ok(file) } else { Err(ErrorKind::AlreadyExists.into()) }
}

/// Removes the temporary files that nobody is writing. Once for each folder, since listing it for
/// each of its files would take quadratic time.
fn sweep(folder: &Path) {
    static SWEPT: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    if !SWEPT.lock().unwrap_or_else(PoisonError::into_inner).insert(folder.to_owned()) {
        return;
    }
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let is_named = |name: &str| name.starts_with(PREFIX) && name.ends_with(SUFFIX);
        if entry.file_name().to_str().is_some_and(is_named)
            && entry.file_type().is_ok_and(|kind| kind.is_file())
            && let Ok(file) = File::options().write(true).open(entry.path())
            && file.try_lock().is_ok()
        {
            // One that stays only takes up room.
            _ = fs::remove_file(entry.path());
        }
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

/// Whether a spreadsheet would take the text for a formula.
pub fn is_formula(text: &str) -> bool {
    text.trim_start().starts_with(['=', '+', '-', '@']) && text.trim().len() > 1
}
