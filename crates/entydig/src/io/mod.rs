//! Reading, writing and streaming, whatever the format.

mod bundle;
mod compress;
pub mod download;
mod foreign;
mod input;
mod output;
mod stream;

#[doc(hidden)]
pub use bundle::{each_member, is_bundle};
pub use compress::OutputFile;
#[doc(hidden)]
pub use foreign::refuse_foreign;
pub use input::Input;
pub(crate) use input::is_invisible;
#[doc(hidden)]
pub use input::{extension, tidy, without_compression};
pub use output::{AtomicFile, is_formula};
#[doc(hidden)]
pub use stream::{Chunk, in_order};
pub(crate) use stream::{Chunks, Cut, MAX_RECORD, Piece, cut};
pub(crate) use stream::{NOT_UTF8, count_lines, too_long};
