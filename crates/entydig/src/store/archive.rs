//! The model file: named, aligned, checksummed sections. `docs/models.md` gives the layout.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use bytemuck::{Pod, Zeroable};
use bytes::Bytes;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::Array;
use crate::io::AtomicFile;
use crate::{Error, Result};

const MAGIC: [u8; 16] = *b"entydig model\n\0\0";
const ALIGNMENT: usize = 64;
pub const FORMAT_VERSION: u64 = 1;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    magic: [u8; 16],
    version: u64,
    file_length: u64,
    index_start: u64,
    index_checksum: u64,
    body_checksum: u64,
    /// The modification time that the file was given when written, in seconds. While it still has
    /// it, nothing has touched the body, and opening need not read it all.
    sealed: u64,
}

/// Section name to start and length.
type Index = BTreeMap<String, (usize, usize)>;

/// A value that lives in an archive, in the sections whose names start with its own.
pub trait Stored: Sized {
    fn save(&self, name: &str, writer: &mut ArchiveWriter);
    fn load(name: &str, archive: &Archive) -> Result<Self>;
}

impl<T: Stored> Stored for Option<T> {
    fn save(&self, name: &str, writer: &mut ArchiveWriter) {
        if let Some(value) = self {
            writer.section(&format!("{name}?"), Bytes::new());
            value.save(name, writer);
        }
    }

    fn load(name: &str, archive: &Archive) -> Result<Self> {
        archive.index.contains_key(&format!("{name}?")).then(|| archive.get(name)).transpose()
    }
}

impl<T: Stored> Stored for Arc<T> {
    fn save(&self, name: &str, writer: &mut ArchiveWriter) {
        T::save(self, name, writer);
    }

    fn load(name: &str, archive: &Archive) -> Result<Self> {
        archive.get(name).map(Arc::new)
    }
}

macro_rules! stored_as_json {
    ($($type:ty),*) => {$(
        impl Stored for $type {
            fn save(&self, name: &str, writer: &mut ArchiveWriter) {
                writer.section(name, serde_json::json!(self).to_string().into());
            }

            fn load(name: &str, archive: &Archive) -> Result<Self> {
                serde_json::from_slice(&archive.section(name)?)
                    .map_err(|_| archive.damaged(&format!("section {name} is unreadable")))
            }
        }
    )*};
}

stored_as_json!(bool, u64, usize, f32, String, BTreeMap<String, f32>);

/// Collects sections and writes them as one file.
#[derive(Default)]
pub struct ArchiveWriter {
    sections: BTreeMap<String, Bytes>,
}

impl ArchiveWriter {
    pub fn put(&mut self, name: &str, value: &impl Stored) {
        value.save(name, self);
    }

    pub(super) fn section(&mut self, name: &str, bytes: Bytes) {
        self.sections.insert(name.to_owned(), bytes);
    }

    /// A checksum of everything put so far, to tell whether two values are the same.
    pub fn fingerprint(&self) -> u64 {
        self.sections.values().fold(0, |sum, bytes| super::pair(sum, xxh3_64(bytes)))
    }

    /// Writes the archive; whatever was at `path` stays until the new file is whole.
    pub fn save(&self, path: &Path) -> Result<()> {
        // A moment ago, so that any later write gives the file another time.
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        let sealed = now.as_secs().saturating_sub(4) & !1;
        let mut file = AtomicFile::create(path)?;
        self.write(&mut file, sealed)
            .and_then(|()| file.flush())
            .and_then(|()| file.as_file().set_modified(UNIX_EPOCH + Duration::from_secs(sealed)))
            .map_err(|cause| Error::io(path.display(), cause))?;
        file.commit()
    }

    /// The archive's bytes, which depend on nothing but its content.
    pub fn to_vec(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.write(&mut bytes, 0).expect("writing to memory cannot fail");
        bytes
    }

    fn write(&self, out: &mut impl Write, sealed: u64) -> io::Result<()> {
        let (mut index, mut body, mut end) = (Index::new(), Vec::new(), size_of::<Header>());
        for (name, bytes) in &self.sections {
            let padding = end.next_multiple_of(ALIGNMENT) - end;
            body.extend([&[0; ALIGNMENT][..padding], bytes]);
            index.insert(name.clone(), (end + padding, bytes.len()));
            end += padding + bytes.len();
        }
        let index = serde_json::to_vec(&index)?;
        let mut checksum = Xxh3::new();
        body.iter().for_each(|bytes| checksum.update(bytes));
        out.write_all(bytemuck::bytes_of(&Header {
            magic: MAGIC,
            version: FORMAT_VERSION,
            file_length: (end + index.len()) as u64,
            index_start: end as u64,
            index_checksum: xxh3_64(&index),
            body_checksum: checksum.digest(),
            sealed,
        }))?;
        body.iter().try_for_each(|bytes| out.write_all(bytes))?;
        out.write_all(&index)
    }
}

/// An open model file.
pub struct Archive {
    file: String,
    bytes: Bytes,
    index: Index,
    is_sealed: bool,
}

impl Archive {
    pub fn open(path: &Path) -> Result<Self> {
        let failed = |cause| Error::io(path.display(), cause);
        // Opening a pipe would wait for a writer.
        if !path.metadata().map_err(failed)?.is_file() {
            return Err(Error::invalid(format!("{} is not a regular file", path.display())));
        }
        let file = File::open(path).map_err(failed)?;
        let modified = file.metadata().and_then(|about| about.modified()).ok();
        let age = modified.and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        // SAFETY: models are replaced by renaming and never written in place, so the mapped bytes
        // do not change.
        let map = unsafe { memmap2::Mmap::map(&file) }.map_err(failed)?;
        let untouched = |header: &Header| age == Some(Duration::from_secs(header.sealed));
        Self::parse(path.display().to_string(), Bytes::from_owner(map), untouched)
    }

    /// Opens an archive that is compiled into the program, aligned to 64 bytes.
    pub fn from_static(name: &str, bytes: &'static [u8]) -> Result<Self> {
        Self::parse(name.to_owned(), Bytes::from_static(bytes), |_| true)
    }

    pub fn from_vec(name: &str, bytes: Vec<u8>) -> Result<Self> {
        // Tables need their items' alignment, which a vector of bytes does not promise.
        let aligned = Array::from(bytemuck::pod_collect_to_vec::<u8, u64>(&bytes));
        Self::parse(name.to_owned(), aligned.into_bytes().slice(..bytes.len()), |_| false)
    }

    fn parse(file: String, bytes: Bytes, untouched: impl Fn(&Header) -> bool) -> Result<Self> {
        let mut archive = Self { file, bytes, index: Index::new(), is_sealed: false };
        let Self { file, bytes, .. } = &archive;
        if !bytes.starts_with(&MAGIC) {
            return Err(Error::invalid(format!("{file} is not an entydig model")));
        }
        let header = bytes.get(..size_of::<Header>()).map(bytemuck::pod_read_unaligned::<Header>);
        let header = header.ok_or_else(|| archive.damaged("it is truncated"))?;
        if header.version != FORMAT_VERSION {
            return Err(Error::invalid(format!(
                "{file} has model format {}, and this entydig reads format {FORMAT_VERSION}; \
                 upgrade entydig",
                header.version
            )));
        }
        if header.file_length != bytes.len() as u64 {
            let (found, expected) = (bytes.len(), header.file_length);
            let kind = if (found as u64) < expected { "truncated" } else { "too long" };
            return Err(archive.damaged(&format!("it is {kind}: {found} bytes, not {expected}")));
        }
        let (start, is_sealed) = (header.index_start as usize, untouched(&header));
        let parts = bytes.get(size_of::<Header>()..start).zip(bytes.get(start..));
        let index = parts
            .filter(|(_, index)| xxh3_64(index) == header.index_checksum)
            .filter(|(body, _)| is_sealed || xxh3_64(body) == header.body_checksum)
            .and_then(|(_, index)| serde_json::from_slice(index).ok());
        archive.index = index.ok_or_else(|| archive.damaged("its checksum is wrong"))?;
        Ok(Self { is_sealed, ..archive })
    }

    /// Whether the file is as this program wrote it, so that its content needs no checking.
    pub(crate) fn is_sealed(&self) -> bool {
        self.is_sealed
    }

    pub fn get<T: Stored>(&self, name: &str) -> Result<T> {
        T::load(name, self)
    }

    pub(super) fn section(&self, name: &str) -> Result<Bytes> {
        self.index
            .get(name)
            .and_then(|&(start, length)| self.bytes.get(start..start.checked_add(length)?))
            .map(|section| self.bytes.slice_ref(section))
            .ok_or_else(|| self.damaged(&format!("it lacks the section {name}")))
    }

    pub(crate) fn damaged(&self, how: &str) -> Error {
        Error::invalid(format!("the model {} is damaged ({how}); build it again", self.file))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::Strings;

    #[test]
    fn every_cut_and_every_changed_byte_is_noticed_or_harmless() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.model");
        let mut writer = ArchiveWriter::default();
        writer.put("words", &Strings::from_iter(["fil", "", "mjölk"]));
        writer.save(&path).unwrap();
        let read = || {
            let words: Strings = Archive::open(&path)?.get("words")?;
            Ok::<_, Error>(words.iter().collect::<Vec<_>>().join(","))
        };
        assert_eq!(read().unwrap(), "fil,,mjölk");

        let whole = std::fs::read(&path).unwrap();
        let time_stamp = size_of::<Header>() - 8..size_of::<Header>();
        for at in 0..whole.len() {
            std::fs::write(&path, &whole[..at]).unwrap();
            let message = read().unwrap_err().to_string();
            assert!(message.contains(if at < 16 { "not an entydig model" } else { "truncated" }));
            let mut changed = whole.clone();
            changed[at] ^= 1;
            std::fs::write(&path, changed).unwrap();
            assert_eq!(read().is_ok(), time_stamp.contains(&at), "byte {at}");
        }
    }
}
