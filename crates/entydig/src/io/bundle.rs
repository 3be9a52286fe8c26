//! Resources that come as many files: in a folder, or in a tar archive of one.

use std::io::{Cursor, Read};
use std::path::Path;

use walkdir::WalkDir;

use super::{Input, extension, without_compression};
use crate::{Error, Result};

/// No resource keeps its files deeper.
const MAX_DEPTH: usize = 7;
/// In bytes, unpacked. Members of an archive are held in memory, so that they can be sorted.
const MAX_ARCHIVE: u64 = 4 << 30;

/// Whether `path` is a folder or is named as a tar archive.
pub fn is_bundle(path: &Path) -> bool {
    path.is_dir() || matches!(extension(path).as_str(), "tar" | "tgz")
}

/// Calls `each` with the text files whose lower-case name, less any compression, is `wanted`, in
/// the order of their paths. Hidden files, such as those that macOS adds, are passed over.
pub fn each_member(
    bundle: &Path,
    wanted: impl Fn(&str) -> bool,
    mut each: impl FnMut(&str, Input) -> Result<()>,
) -> Result<()> {
    let failed = |cause| Error::io(bundle.display(), cause);
    let name = |path: &Path| without_compression(path).to_string_lossy().to_lowercase();
    let keep = |path: &Path| !name(path).starts_with('.') && wanted(&name(path));
    if bundle.is_dir() {
        for entry in
            WalkDir::new(bundle).follow_links(true).max_depth(MAX_DEPTH).sort_by_file_name()
        {
            match entry {
                Ok(entry) if entry.file_type().is_dir() || !keep(entry.path()) => {}
                Ok(entry) => each(&name(entry.path()), Input::open(entry.path())?)?,
                // A link that leads nowhere, or in a circle, matters only if its file is wanted.
                Err(error) if error.path().is_some_and(|path| path.is_symlink() && !keep(path)) => {
                }
                Err(error) => return Err(failed(error.into())),
            }
        }
        return Ok(());
    }
    let (mut members, mut size) = (Vec::new(), 0u64);
    for entry in tar::Archive::new(Input::binary(bundle)?.reader).entries().map_err(failed)? {
        let mut entry = entry.map_err(failed)?;
        let path = entry.path().map_err(failed)?.into_owned();
        if entry.header().entry_type().is_file() && keep(&path) {
            size = size.saturating_add(entry.size());
            if size > MAX_ARCHIVE {
                let bundle = bundle.display();
                return Err(Error::invalid(format!("{bundle} holds over 4 GiB; unpack it first")));
            }
            let mut bytes = Vec::new();
            entry.read_to_end(&mut bytes).map_err(failed)?;
            members.push((path, bytes));
        }
    }
    members.sort_by(|a, b| a.0.cmp(&b.0));
    members.into_iter().try_for_each(|(path, bytes)| {
        each(&name(&path), Input::decompressed(&bundle.join(&path), Cursor::new(bytes))?.decoded())
    })
}
