//! Ways to damage a file. Where checksums guard it, they are mostly made right again.

use std::collections::BTreeMap;
use std::io::{Cursor, Read, Write};

use entydig::io::Input;
use entydig::store::{Archive, ArchiveWriter, Array, Packed, Stored};
use fastrand::Rng;
use zip::write::SimpleFileOptions;

const PIECES: &str = "\n~\n\n~\r~\r\n~\t~ ~\"~'~<~>~</~/>~<!--~<?~]]>~&~&#0;~&#10;~&#9;~&#xD800;~&lt;~\
    |~:~;~,~.~..~#~%~=~[~]~{~}~\\~\\n~\\t~\\u0000~\\ud800~-~_~/~0~1~-1~255~65536~4294967295~\
    18446744073709551615~1e38~1e99~1e-45~NaN~inf~null~å~İ~ß~😀~\u{301}~\u{ad}~\u{a0}~\u{85}~\u{2028}~\
    \0~\u{b}~\u{feff}";
/// As integers and as floats.
const NUMBERS: [u32; 10] =
    [0, 1, 2, 255, 1 << 16, 0x7f7f_ffff, 0x7f80_0000, 0x7fc0_0000, 0xbf80_0000, u32::MAX];

pub fn shown(bytes: &[u8]) -> String {
    format!("{:?}", String::from_utf8_lossy(&bytes[..bytes.len().min(1500)]))
}

/// A damaged copy, and words for the damage.
pub fn damaged(sample: &[u8], rng: &mut Rng) -> (Vec<u8>, String) {
    let forged = match sample {
        _ if rng.u8(..10) == 0 => None,
        [b'P', b'K', 3, 4, ..] => forged_zip(sample, rng),
        _ => Sections::of(sample).map(|mut sections| {
            let (how, mut writer) = (sections.forge(rng), ArchiveWriter::default());
            writer.put("", &sections);
            (writer.to_vec(), how)
        }),
    };
    forged.unwrap_or_else(|| {
        let bytes = mutated(sample, rng);
        let how = shown(&bytes);
        (bytes, how)
    })
}

fn mutated(sample: &[u8], rng: &mut Rng) -> Vec<u8> {
    let (mut bytes, pieces) = (sample.to_vec(), Vec::from_iter(PIECES.split('~')));
    for _ in 0..rng.usize(1..4) {
        // A long file's header is where its parser is.
        let reach = if rng.bool() { bytes.len().min(4096) } else { bytes.len() };
        let start = rng.usize(..=reach);
        let is_field = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte > 127;
        let end = match rng.u8(..20) {
            0 => bytes.len(),
            1..8 => start,
            8..15 => start + bytes[start..].iter().take_while(is_field).count(),
            _ => bytes.len().min(start + rng.usize(..30)),
        };
        let new = match rng.u8(..12) {
            0 => vec![rng.u8(..)],
            1 | 2 => Vec::new(),
            3 if end - start < 100 => bytes[start..end].repeat(if rng.bool() { 2 } else { 300 }),
            4 | 5 => {
                let from = rng.usize(..=bytes.len());
                bytes[from..bytes.len().min(from + rng.usize(..80))].to_vec()
            }
            _ => pieces[rng.usize(..pieces.len())].as_bytes().to_vec(),
        };
        bytes.splice(start..end, new);
    }
    bytes
}

fn forged_zip(sample: &[u8], rng: &mut Rng) -> Option<(Vec<u8>, String)> {
    let mut source = zip::ZipArchive::new(Cursor::new(sample)).ok()?;
    let (mut out, mut how) = (zip::ZipWriter::new(Cursor::new(Vec::new())), String::new());
    let names = Vec::from_iter(source.file_names().flatten().map(|name| name.into_owned()));
    let is_sheet = |name: &String| name.contains("worksheets/");
    let chosen = names.iter().find(|name| is_sheet(name) && rng.bool());
    let chosen = chosen.or(names.get(rng.usize(..names.len().max(1))))?;
    for name in &names {
        let mut bytes = Vec::new();
        source.by_name(name).ok()?.read_to_end(&mut bytes).ok()?;
        if name == chosen {
            bytes = mutated(&bytes, rng);
            how = format!("{name} as {}", shown(&bytes));
        }
        let plain = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
        out.start_file(name.as_str(), plain).ok()?;
        out.write_all(&bytes).ok()?;
    }
    Some((out.finish().ok()?.into_inner(), how))
}

/// The tables of a model, or of another file in its format.
struct Sections(BTreeMap<String, Vec<u8>>);

impl Stored for Sections {
    fn save(&self, _: &str, writer: &mut ArchiveWriter) {
        self.0.iter().for_each(|(name, bytes)| writer.put(name, &Array::from(bytes.clone())));
    }

    fn load(_: &str, _: &Archive) -> entydig::Result<Self> {
        Err(entydig::Error::invalid("sections are only written"))
    }
}

impl Sections {
    fn of(file: &[u8]) -> Option<Self> {
        let header = file.strip_prefix(b"entydig model\n\0\0")?;
        let start = u64::from_le_bytes(*header.get(16..)?.first_chunk()?) as usize;
        let index: BTreeMap<String, (usize, usize)> =
            serde_json::from_slice(file.get(start..)?).ok()?;
        let section = |(name, (at, length)): (String, (usize, usize))| {
            Some((name, file.get(at..)?.get(..length)?.to_vec()))
        };
        Some(Self(index.into_iter().map(section).collect::<Option<_>>()?))
    }

    fn unpacked(bytes: &[u8]) -> Option<Self> {
        let (frame, mut plain) = (bytes.starts_with(b"\x28\xb5\x2f\xfd"), Vec::new());
        let packed = Cursor::new(frame.then(|| bytes.to_vec())?);
        Input::decompressed("a.zst".as_ref(), packed).ok()?.reader.read_to_end(&mut plain).ok()?;
        Self::of(&plain)
    }

    fn packed(self) -> Vec<u8> {
        let mut writer = ArchiveWriter::default();
        writer.put("", &Packed::new(self));
        Self::of(&writer.to_vec()).unwrap().0.into_values().next().unwrap()
    }

    fn forge(&mut self, rng: &mut Rng) -> String {
        let chosen = rng.usize(..self.0.len().max(1));
        let Some(name) = self.0.keys().nth(chosen).cloned() else { return String::new() };
        let mut bytes = self.0.remove(&name).unwrap();
        let words = bytes.len() / 4;
        let how = match (Self::unpacked(&bytes), rng.u8(..12)) {
            (_, 0) => return format!("{name} is missing"),
            (Some(mut inner), 4..) => {
                let how = inner.forge(rng);
                bytes = inner.packed();
                how
            }
            (_, 1 | 2) => {
                bytes.truncate(4 * rng.usize(..=words));
                format!("is cut to {} bytes", bytes.len())
            }
            (_, 3) => {
                bytes.extend_from_within(..);
                "is doubled".into()
            }
            _ if bytes.len() < 1000
                && serde_json::from_slice::<serde_json::Value>(&bytes).is_ok() =>
            {
                bytes = mutated(&bytes, rng);
                format!("is {}", shown(&bytes))
            }
            (_, kind) => {
                let number = if rng.bool() { NUMBERS[rng.usize(..10)] } else { rng.u32(..40) };
                let (at, count) = (rng.usize(..=words), if kind < 6 { words } else { 1 });
                let cells = bytes.chunks_exact_mut(4).skip(at).take(count);
                cells.for_each(|cell| cell.copy_from_slice(&number.to_le_bytes()));
                format!("has {number:#x} in {count} words from word {at}")
            }
        };
        self.0.insert(name.clone(), bytes);
        format!("{name} {how}")
    }
}
