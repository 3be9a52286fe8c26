//! The word vectors of a spaCy package: floret's table, or one with a row for each word.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use walkdir::WalkDir;

use super::spacy_keys;
use super::word2vec::{check_floret, grow};
use crate::io::Input;
use crate::vectors::{Embeddings, Floret, Keys, MAX_DIMENSIONS};
use crate::{Error, Result};

const TABLE: &str = "vectors";
const SETTINGS: &str = "vectors.cfg";
const ROWS: &str = "key2row";
const STRINGS: &str = "strings.json";
/// In bytes, for each of the files beside the table. spaCy's own are under 20 MiB.
const MAX_LIST: u64 = 256 << 20;

#[derive(Deserialize)]
struct Settings {
    minn: usize,
    maxn: usize,
    hash_count: usize,
    hash_seed: u32,
    bow: String,
    eow: String,
}

/// Reads a package from its folder, or a folder above that, or its `.tar.gz`.
pub fn read(path: &Path) -> Result<Embeddings> {
    let failed = |cause| Error::io(path.display(), cause);
    let (mut settings, mut table) = (None, None);
    let (mut rows, mut strings) = (Vec::new(), Vec::new());
    if !path.is_dir() {
        for entry in tar::Archive::new(Input::binary(path)?.reader).entries().map_err(failed)? {
            let entry = entry.map_err(failed)?;
            let name = entry.path().map_err(failed)?.into_owned();
            if name.ends_with(Path::new("vocab").join(SETTINGS)) {
                settings = Some(serde_json::from_reader(entry.take(MAX_LIST)));
            } else if name.ends_with(Path::new("vocab").join(TABLE)) {
                table = Some(read_numpy(entry).map_err(failed)?);
            } else if name.ends_with(Path::new("vocab").join(ROWS)) {
                entry.take(MAX_LIST).read_to_end(&mut rows).map_err(failed)?;
            } else if name.ends_with(Path::new("vocab").join(STRINGS)) {
                entry.take(MAX_LIST).read_to_end(&mut strings).map_err(failed)?;
            }
        }
    } else if let Some(vocab) = find_vocab(path)? {
        settings = Some(serde_json::from_reader(Input::binary(&vocab.join(SETTINGS))?.reader));
        table = Some(read_numpy(Input::binary(&vocab.join(TABLE))?.reader).map_err(failed)?);
        if matches!(settings, Some(Err(_))) {
            let read = |name| {
                std::fs::read(vocab.join(name))
                    .map_err(|e| Error::io(vocab.join(name).display(), e))
            };
            (rows, strings) = (read(ROWS)?, read(STRINGS)?);
        }
    }
    let invalid = |problem| Error::invalid(format!("{}: {problem}", path.display()));
    let (settings, (dimensions, values)) =
        settings.zip(table).ok_or_else(|| invalid("found no vocab/vectors of a spaCy package"))?;
    let Ok(Settings { minn, maxn, hash_count, hash_seed, bow, eow }) = settings else {
        return spacy_keys::by_word(&rows, &strings, dimensions, &values)
            .ok_or_else(|| invalid("vocab/key2row or vocab/strings.json is missing or damaged"));
    };
    let (shortest, longest, hashes, seed) = (minn, maxn, hash_count, hash_seed.into());
    let floret = Floret { shortest, longest, hashes, seed, start: bow, end: eow };
    check_floret(&floret).map_err(failed)?;
    Ok(Embeddings { dimensions, values, keys: Keys::Floret(floret) })
}

fn find_vocab(folder: &Path) -> Result<Option<PathBuf>> {
    let files = WalkDir::new(folder).max_depth(8).follow_links(true).sort_by_file_name();
    let mut found = files.into_iter().flatten().filter(|entry| entry.file_name() == SETTINGS);
    let mut next = || Some(found.next()?.path().parent()?.to_owned());
    let first = next();
    // conda links `lib/python3.1` to `lib/python3.12`, which shows one package twice.
    let place = |path: &PathBuf| path.canonicalize().ok();
    match std::iter::from_fn(next).find(|other| place(other) != first.as_ref().and_then(place)) {
        Some(other) => Err(Error::invalid(format!(
            "{} has several spaCy packages, such as {}; name one",
            folder.display(),
            other.display()
        ))),
        None => Ok(first),
    }
}

/// Reads a NumPy matrix of 32-bit floats, and returns its width and values.
fn read_numpy(mut reader: impl Read) -> io::Result<(usize, Vec<f32>)> {
    let mut start = [0; 10];
    reader.read_exact(&mut start)?;
    let mut header = vec![0; u16::from_le_bytes([start[8], start[9]]).into()];
    reader.read_exact(&mut header)?;
    let header = String::from_utf8_lossy(&header).replace(' ', "");
    let shape = || {
        let (rows, width) = header.split_once("'shape':(")?.1.split_once(')')?.0.split_once(',')?;
        Some((rows.parse::<usize>().ok()?, width.parse().ok()?))
    };
    if matches!(shape(), Some((0, _))) {
        return Err(io::Error::other(
            "the package has no word vectors; take one that ends in _md or _lg",
        ));
    }
    let is_plain = header.contains("'<f4'") && header.contains("'fortran_order':False");
    let Some((rows @ 1.., width @ 1..=MAX_DIMENSIONS)) =
        shape().filter(|_| start.starts_with(b"\x93NUMPY\x01") && is_plain)
    else {
        return Err(io::Error::other("vocab/vectors is not a NumPy matrix of 32-bit floats"));
    };
    let (mut values, mut row) = (Vec::new(), vec![0; 4 * width]);
    for _ in 0..rows {
        grow(&mut values, rows, width)?;
        reader.read_exact(&mut row).map_err(|_| io::Error::other("vocab/vectors is truncated"))?;
        values.extend(row.as_chunks().0.iter().map(|&four| f32::from_le_bytes(four)));
    }
    Ok((width, values))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_package_without_vectors_and_a_folder_of_several_are_named() {
        let folder = tempfile::tempdir().unwrap();
        let add = |package: &str| {
            let vocab = folder.path().join(package).join("vocab");
            let header = "{'descr': '<f4', 'fortran_order': False, 'shape': (0, 0), }\n";
            let table = [&b"\x93NUMPY\x01\0"[..], &[header.len() as u8, 0], header.as_bytes()];
            std::fs::create_dir_all(&vocab).unwrap();
            std::fs::write(vocab.join(SETTINGS), r#"{"mode": "default"}"#).unwrap();
            std::fs::write(vocab.join(TABLE), table.concat()).unwrap();
            read(folder.path()).err().unwrap().to_string()
        };
        assert!(add("en_sm").contains("the package has no word vectors"));
        assert!(add("sv_sm").contains("has several spaCy packages"));
    }
}
