//! Tagging a document in one of the command line's formats.

use std::io::{self, Write};
use std::sync::{Arc, Weak};

use entydig::formats::tagging::{Conversion, Pipeline};
use entydig::formats::{Format, Labels};
use entydig::io::Input;
use pyo3::prelude::*;

use crate::error::OrRaise;
use crate::interrupt::wait_for;
use crate::tagger::Tagger;

/// Refuses more once nobody waits for it, which stops the tagging.
struct Output {
    bytes: Vec<u8>,
    waiter: Weak<()>,
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.waiter.upgrade().ok_or(io::ErrorKind::BrokenPipe)?;
        self.bytes.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub fn tag(
    py: Python,
    tagger: &Tagger,
    text: String,
    from: &str,
    to: Option<&str>,
) -> PyResult<String> {
    let from: Format = from.parse().or_raise()?;
    let to = to.map_or(Ok(from.default_output()), str::parse).or_raise()?;
    let conversion = Conversion { from, to, labels: Labels::Ignore, skip_bad: false };
    let (mut pipeline, waiter) = (Pipeline::new(&tagger.original, tagger.threads), Arc::new(()));
    let mut out = Output { bytes: Vec::new(), waiter: Arc::downgrade(&waiter) };
    wait_for(py, move || {
        pipeline.run(Input::text("document", text), conversion, &mut out, &|_| ())?;
        String::from_utf8(out.bytes).map_err(entydig::Error::invalid)
    })
}
