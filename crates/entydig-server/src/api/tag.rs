//! Tagging, with the records and formats of `entydig tag`.

use std::io::Cursor;
use std::sync::{Mutex, PoisonError};

use axum::extract::State;
use axum::response::Response;
use entydig::formats::tagging::{Conversion, Pipeline};
use entydig::formats::{Format, Labels};
use entydig::io::Input;
use entydig::{Method, Options, Tagger};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::extract::{Body, Query, without_bom};
use super::{App, JSON, TEXT, typed};
use crate::failure::{Failure, Outcome};

/// In bytes. Tagging this much takes about as long as handing it to another thread and back.
const SMALL: usize = 2048;
const MAX_MIB: usize = 16;

pub struct Taggers {
    pub plain: Tagger,
    pub explaining: Tagger,
    /// Pipelines with warm caches. There are never more than the runtime has threads.
    idle: Mutex<Vec<Pipeline>>,
}

impl Taggers {
    pub fn new(plain: Tagger, mut options: Options) -> entydig::Result<Self> {
        options.explain = true;
        let explaining = Tagger::new(plain.model().clone(), plain.method(), options)?;
        Ok(Self { plain, explaining, idle: Mutex::default() })
    }

    fn with_idle<T>(&self, work: impl FnOnce(&mut Pipeline) -> T) -> T {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let taken = idle().pop();
        let mut pipeline = taken.unwrap_or_else(|| Pipeline::new(&self.plain, 1));
        let result = work(&mut pipeline);
        idle().push(pipeline);
        result
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RecordOptions {
    #[serde(default)]
    explain: bool,
}

/// Tags a record, or an array of them.
pub async fn records(
    State(app): State<App>,
    Query(RecordOptions { explain }): Query<RecordOptions>,
    Body(body): Body<MAX_MIB>,
) -> Outcome<Response> {
    let tagged = if body.len() <= SMALL && !explain && app.taggers.plain.method() == Method::Auto {
        app.taggers.with_idle(|pipeline| tag_json(pipeline, &body))
    } else {
        with_pipeline(&app, explain, body.len(), move |pipeline| tag_json(pipeline, &body)).await
    };
    Ok(typed(JSON, tagged?))
}

fn tag_json(pipeline: &mut Pipeline, body: &[u8]) -> Outcome<Vec<u8>> {
    let body = without_bom(body).trim_ascii();
    let is_batch = body.starts_with(b"[");
    let records: Vec<&RawValue> =
        if is_batch { serde_json::from_slice(body)? } else { vec![serde_json::from_slice(body)?] };
    let mut lines = Vec::with_capacity(body.len() + 1);
    for record in records {
        // In valid JSON a raw line break can only be white space.
        let flat = |byte| if matches!(byte, b'\n' | b'\r') { b' ' } else { byte };
        lines.extend(record.get().bytes().map(flat).chain([b'\n']));
    }
    let mut out = Vec::from_iter(is_batch.then_some(b'['));
    let input = Input::new("record", Cursor::new(lines));
    pipeline.run(input, conversion(Format::Jsonl, Format::Jsonl), &mut out, &|_| ())?;
    if is_batch {
        out.pop_if(|last| *last == b'\n');
        out.iter_mut().for_each(|byte| *byte = if *byte == b'\n' { b',' } else { *byte });
        out.extend(b"]\n");
    }
    Ok(out)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DocumentOptions {
    format: Option<String>,
    to: Option<String>,
    #[serde(default)]
    explain: bool,
}

/// Tags the content of a file in any format.
pub async fn document(
    State(app): State<App>,
    Query(options): Query<DocumentOptions>,
    Body(body): Body<MAX_MIB>,
) -> Outcome<Response> {
    let from: Format = options.format.as_deref().unwrap_or("text").parse()?;
    let to = options.to.map_or(Ok(from.default_output()), |to| to.parse())?;
    let tagged = with_pipeline(&app, options.explain, body.len(), move |pipeline| {
        let (input, mut out) = (Input::new("body", Cursor::new(body)).decoded(), Vec::new());
        pipeline.run(input, conversion(from, to), &mut out, &|_| ())?;
        Ok::<_, Failure>(out)
    });
    Ok(typed(TEXT, tagged.await?))
}

fn conversion(from: Format, to: Format) -> Conversion {
    Conversion { from, to, labels: Labels::Ignore, skip_bad: false }
}

/// A new pipeline, so that sentences are numbered from 1, with a thread for each 64 KiB chunk.
async fn with_pipeline(
    app: &App,
    explain: bool,
    bytes: usize,
    work: impl FnOnce(&mut Pipeline) -> Outcome<Vec<u8>> + Send + 'static,
) -> Outcome<Vec<u8>> {
    app.heavy(move |app| {
        let tagger = if explain { &app.taggers.explaining } else { &app.taggers.plain };
        work(&mut Pipeline::new(tagger, app.threads.min(bytes >> 16)))
    })
    .await
}
