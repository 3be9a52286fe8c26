//! Writes words' vectors as little-endian floats, to compare them with another library's.
//!
//!     vectors FOLDER FIRST_LAYER LAST_LAYER < words.jsonl > vectors.f32
//!
//! Each line of input is `["a sentence", start, end]`, with the word's bytes.

use std::error::Error;
use std::io::{self, Write};

use entydig_encoder::{Checkpoint, Encoder, Word};

fn main() -> Result<(), Box<dyn Error>> {
    let [_, folder, first, last] = &Vec::from_iter(std::env::args())[..] else {
        return Err("expected a checkpoint's folder, a first layer and a last".into());
    };
    let encoder = Encoder::new(Checkpoint::open(folder.as_ref())?, first.parse()?..=last.parse()?)?;
    let rows = serde_json::Deserializer::from_reader(io::stdin().lock()).into_iter();
    let rows: Vec<(String, usize, usize)> = rows.collect::<Result<_, _>>()?;
    let words =
        Vec::from_iter(rows.iter().map(|row| Word { sentence: &row.0, span: row.1..row.2 }));
    let bytes = Vec::from_iter(encoder.encode(&words)?.into_iter().flat_map(f32::to_le_bytes));
    Ok(io::stdout().write_all(&bytes)?)
}
