//! An ensemble's weights, as a JSON object of names and numbers.

use std::path::Path;

use crate::io::{AtomicFile, Input};
use crate::score::Weights;
use crate::{Error, Result};

pub fn read(input: Input) -> Result<Weights> {
    serde_json::from_reader(input.reader)
        .map_err(|error| Error::line(input.name, error.line() as u64, error))
}

pub fn write(weights: &Weights, path: &Path) -> Result<()> {
    let json = serde_json::to_string_pretty(weights).map_err(Error::invalid)?;
    AtomicFile::write_whole(path, (json + "\n").as_bytes())
}
