//! Resources that come as many files: in a folder, or in a tar archive of one.

use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};

use super::{Input, extension, without_compression};
use crate::{Error, Result};

/// No resource keeps its files deeper, and links in a circle must end.
const MAX_DEPTH: usize = 6;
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
        let mut paths = Vec::new();
        list(bundle, MAX_DEPTH, &mut paths)?;
        paths.retain(|path| keep(path));
        paths.sort();
        return paths.iter().try_for_each(|path| each(&name(path), Input::open(path)?));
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

fn list(folder: &Path, depth: usize, files: &mut Vec<PathBuf>) -> Result<()> {
    let failed = |cause| Error::io(folder.display(), cause);
    for entry in folder.read_dir().map_err(failed)? {
        match entry.map_err(failed)?.path() {
            path if !path.is_dir() => files.push(path),
            path if depth > 0 => list(&path, depth - 1, files)?,
            _ => {}
        }
    }
    Ok(())
}
