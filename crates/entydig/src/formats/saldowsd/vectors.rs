//! saldowsd's vector files, used where they lie: start-up reads only the keys.

use std::fs::File;
use std::path::Path;

use bytes::Bytes;
use entydig_math::packed::{Packed, prefetch};
use xxhash_rust::xxh3::xxh3_64;

use crate::formats::word2vec::{self, Layout};
use crate::io::{AtomicFile, Input, without_compression};
use crate::sense_vectors::SenseVectors;
use crate::vectors::Keys;
use crate::vectors::keys::{is_sense_id, is_short_lemgram, short_lemgrams};
use crate::{Error, Model, Result};

/// How many keys or rows ahead memory is asked for.
const AHEAD: usize = 16;

/// The hash of a key, and where its vector starts; zero in a free slot.
type Slot = (u64, usize);

/// A file in word2vec's binary format, with an index.
pub(super) struct VectorFile {
    pub name: String,
    pub dimensions: usize,
    bytes: Bytes,
    slots: Vec<Slot>,
}

impl VectorFile {
    /// `is_key` tells the keys that the file is for, and `kind` describes them.
    fn open(path: &Path, is_key: fn(&[u8]) -> bool, kind: &str) -> Result<Self> {
        let (name, bytes) = (path.display().to_string(), binary(path)?);
        let unkeyed = || Error::invalid(format!("{name} is not keyed by {kind}"));
        let (count, dimensions, mut at) =
            word2vec::binary_header(&name, &bytes)?.ok_or_else(unkeyed)?;
        let (mut entries, mut suits) =
            (Vec::with_capacity(count.min(bytes.len() / 4 / dimensions)), false);
        let (start, size) = (at, 4 * dimensions);
        for number in 1..=count {
            // Keys vary in length, so where a later one starts is a guess.
            let guess = bytes.get(at + AHEAD / 2 * (size + 16) - 64..).unwrap_or_default();
            prefetch(&guess[..guess.len().min(128)]);
            let rest = &bytes[at..bytes.len().min(at + word2vec::MAX_KEY as usize)];
            let end = memchr::memchr(b' ', rest).filter(|end| at + end + 1 + size <= bytes.len());
            let key =
                &rest[..end.ok_or_else(|| word2vec::broken(&name, number, count, dimensions))?];
            entries.push((xxh3_64(key.trim_ascii()), at + key.len() + 1));
            suits = suits || is_key(key.trim_ascii());
            at += key.len() + 1 + size;
        }
        if !bytes[at..].trim_ascii().is_empty() {
            return Err(word2vec::overlong(&name, count, dimensions));
        }
        if !suits {
            let first = bytes[start..].split(|&byte| byte == b' ').next().unwrap_or_default();
            let first = String::from_utf8_lossy(first);
            return Err(Error::invalid(format!(
                "{name} is not keyed by {kind}: its first key is {first:?}"
            )));
        }
        let mut file = Self { name, dimensions, bytes, slots: vec![(0, 0); count + count / 2 + 1] };
        for (number, &entry) in entries.iter().enumerate() {
            entries.get(number + AHEAD).into_iter().for_each(|later| file.expect(later.0));
            let slot = file.slot(entry.0);
            file.slots[slot] = entry;
        }
        Ok(file)
    }

    #[inline]
    fn home(&self, hash: u64) -> usize {
        ((u128::from(hash) * self.slots.len() as u128) >> 64) as usize
    }

    #[inline]
    fn slot(&self, hash: u64) -> usize {
        let mut at = self.home(hash);
        while self.slots[at].1 != 0 && self.slots[at].0 != hash {
            at = if at + 1 < self.slots.len() { at + 1 } else { 0 };
        }
        at
    }

    #[inline]
    fn expect(&self, hash: u64) {
        prefetch(&self.slots[self.home(hash)..][..1]);
    }

    /// The vector of each key, given its hash.
    pub fn find(&self, hashes: &[u64]) -> Vec<Option<&[Packed]>> {
        let vector = |(number, &hash): (usize, &u64)| {
            hashes.get(number + AHEAD).into_iter().for_each(|&later| self.expect(later));
            let start = self.slots[self.slot(hash)].1;
            (start > 0).then(|| self.bytes[start..][..4 * self.dimensions].as_chunks().0)
        };
        hashes.iter().enumerate().map(vector).collect()
    }
}

/// The file's bytes: mapped if it is plain binary, and otherwise converted to that.
fn binary(path: &Path) -> Result<Bytes> {
    let failed = |cause| Error::io(path.display(), cause);
    if path.is_file() && Some(without_compression(path).as_os_str()) == path.file_name() {
        let file = File::open(path).map_err(failed)?;
        // SAFETY: the map is only read. Like any program that maps its input, this one relies on
        // the file not being rewritten in place while it runs.
        let map = unsafe { memmap2::Mmap::map(&file) }.map_err(failed)?;
        if word2vec::binary_header(&path.display().to_string(), &map)?.is_some() {
            return Ok(Bytes::from_owner(map));
        }
    }
    let (vectors, mut bytes) = (word2vec::read(Input::binary(path)?)?, Vec::new());
    let Keys::Words(words) = &vectors.keys else {
        return Err(Error::invalid(format!("{}: floret's table has no keys", path.display())));
    };
    let rows = words.iter().map(String::as_str).zip(vectors.values.chunks(vectors.dimensions));
    word2vec::write(&mut bytes, Layout::Binary, vectors.dimensions, rows).map_err(failed)?;
    Ok(bytes.into())
}

/// saldowsd's model: sense vectors, and context vectors of the same size.
pub struct Vectors {
    pub(super) senses: VectorFile,
    pub(super) contexts: VectorFile,
}

impl Vectors {
    pub fn open(senses: &Path, contexts: &Path) -> Result<Self> {
        let (senses, contexts) = std::thread::scope(|scope| {
            let senses =
                scope.spawn(|| VectorFile::open(senses, is_sense_id, "sense ids such as rock..1"));
            let contexts =
                VectorFile::open(contexts, is_short_lemgram, "short lemgrams such as rock..nn");
            (senses.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), contexts)
        });
        let (senses, contexts) = (senses?, contexts?);
        if senses.dimensions != contexts.dimensions {
            return Err(Error::invalid(format!(
                "the vectors in {} have {} dimensions, and those in {} have {}",
                senses.name, senses.dimensions, contexts.name, contexts.dimensions
            )));
        }
        Ok(Self { senses, contexts })
    }
}

/// Writes `senses.bin` and `contexts.bin`, or `.txt`, in a folder. Only content words are context.
pub fn export(vectors: &SenseVectors, model: &Model, folder: &Path, layout: Layout) -> Result<()> {
    std::fs::create_dir_all(folder).map_err(|cause| Error::io(folder.display(), cause))?;
    let (lexicon, lemgrams) = (model.lexicon(), short_lemgrams(model.lexicon()));
    let senses = lexicon.senses().filter_map(|s| Some((lexicon.sense_name(s), vectors.sense(s)?)));
    let content = lemgrams.iter().filter(|(_, lemma)| lexicon.pos(*lemma).is_content());
    let contexts =
        content.filter_map(|(key, lemma)| Some((key.as_str(), vectors.context(*lemma)?)));
    let write = |name: &str, rows: Vec<(&str, &[f32])>| {
        let path =
            folder.join(name).with_extension(if layout == Layout::Text { "txt" } else { "bin" });
        let mut file = AtomicFile::create(&path)?;
        let written = word2vec::write(&mut file, layout, vectors.dimensions(), rows.into_iter());
        written.map(|()| file).map_err(|cause| Error::io(path.display(), cause))
    };
    // The two belong together, so neither is replaced until both are written.
    [write("senses", senses.collect())?, write("contexts", contexts.collect())?]
        .into_iter()
        .try_for_each(AtomicFile::commit)
}
