//! Reading, writing and streaming, whatever the format.

mod bundle;
mod compress;
pub mod download;
mod foreign;
mod input;
mod output;
mod stream;

pub use bundle::{each_member, is_bundle};
pub use compress::OutputFile;
pub use foreign::refuse_foreign;
pub(crate) use input::is_invisible;
pub use input::{Input, extension, tidy, without_compression};
pub use output::AtomicFile;
pub use stream::{Chunk, Chunks, Cut, MAX_RECORD, Piece, cut, in_order};
pub(crate) use stream::{NOT_UTF8, count_lines, too_long};
