//! Reading, writing and streaming, whatever the format.

mod bundle;
mod compress;
pub mod download;
mod input;
mod output;
mod stream;

pub use bundle::{each_member, is_bundle};
pub use compress::OutputFile;
pub use input::{Input, extension, without_compression};
pub use output::AtomicFile;
pub(crate) use stream::count_lines;
pub use stream::{Chunk, Chunks, Cut, MAX_RECORD, Piece, cut, in_order};
