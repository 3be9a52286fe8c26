//! The encoder itself, on threads of its own.

use entydig_encoder::{Checkpoint, Encoder, Word};
use rayon::{ThreadPool, ThreadPoolBuilder};
use xxhash_rust::xxh3::xxh3_64;

use super::hub;
use crate::io::download::Progress;
use crate::store::pair;
use crate::{Error, Result};

pub(super) struct Reader {
    encoder: Encoder,
    /// All workers share it, so one long sentence list uses every thread, and many use no more.
    pool: ThreadPool,
    /// Tells apart encoders that give other vectors, wherever their files lie.
    pub stamp: u64,
}

impl Reader {
    pub fn open(name: &str, threads: Option<usize>, progress: Progress) -> Result<Self> {
        let folder = hub::folder(name, progress)?;
        let checkpoint = Checkpoint::open(&folder).map_err(Error::invalid)?;
        // Senses lie furthest apart near the top; the very last layers turn back to word pieces.
        let last = (checkpoint.depth() * 3 / 4 + 2).min(checkpoint.depth());
        let layers = last.saturating_sub(2).max(1)..=last;
        let stamp = checkpoint.samples().map(xxh3_64).fold(last as u64, pair);
        let pool = ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0)).build();
        let pool = pool.map_err(Error::invalid)?;
        let encoder = pool.install(|| Encoder::new(checkpoint, layers)).map_err(Error::invalid)?;
        Ok(Self { encoder, pool, stamp })
    }

    pub fn width(&self) -> usize {
        self.encoder.width()
    }

    /// The words' vectors, end to end.
    pub fn encode(&self, words: &[Word]) -> Result<Vec<f32>> {
        if words.is_empty() {
            return Ok(Vec::new());
        }
        // A caller that is a rayon worker would take on other jobs while it waited for the pool,
        // and one of them may want a lock that it holds. A plain thread only waits.
        let work = || self.pool.install(|| self.encoder.encode(words));
        let done = std::thread::scope(|scope| scope.spawn(work).join());
        let vectors = done.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        Some(vectors.map_err(Error::invalid)?)
            .filter(|vectors| vectors.iter().all(|value| value.is_finite()))
            .ok_or_else(|| Error::invalid("the encoder's weights are damaged; get them again"))
    }
}
