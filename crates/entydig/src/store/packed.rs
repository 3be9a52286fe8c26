//! Tables that are seldom read, and so are stored compressed.

use std::sync::{Arc, OnceLock};

use super::{Archive, ArchiveWriter, Array, Stored};
use crate::Result;

const NAME: &str = "packed";
/// Past this many bytes, packing tightly takes too long.
const SMALL: usize = 8 << 20;

/// A value that is unpacked when it is first wanted.
#[derive(Clone)]
pub struct Packed<T> {
    bytes: Array<u8>,
    value: Arc<OnceLock<Option<T>>>,
}

impl<T: Stored> Packed<T> {
    pub fn new(value: T) -> Self {
        let mut writer = ArchiveWriter::default();
        writer.put(NAME, &value);
        let plain = writer.to_vec();
        let level = if plain.len() < SMALL { 16 } else { 3 };
        let bytes = zstd::bulk::compress(&plain, level).expect("writing to memory cannot fail");
        Self { bytes: bytes.into(), value: Arc::new(Some(value).into()) }
    }

    /// None only for bytes that were forged to pass the file's checksum.
    pub fn get(&self) -> Option<&T> {
        let unpack =
            || Archive::from_vec(NAME, zstd::decode_all(&*self.bytes).ok()?).ok()?.get(NAME).ok();
        self.value.get_or_init(unpack).as_ref()
    }
}

impl<T> Stored for Packed<T> {
    fn save(&self, name: &str, writer: &mut ArchiveWriter) {
        writer.put(name, &self.bytes);
    }

    fn load(name: &str, archive: &Archive) -> Result<Self> {
        Ok(Self { bytes: archive.get(name)?, value: Arc::default() })
    }
}
