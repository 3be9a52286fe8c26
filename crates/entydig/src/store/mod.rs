//! How models are laid out: flat tables that are used straight from a memory map.

mod archive;
mod packed;
mod tables;

pub use archive::{Archive, ArchiveWriter, Stored};
pub use packed::Packed;
pub use tables::{Array, Lists, Multimap, Strings};

/// The 64-bit key of a string. Models store these, so it must never change.
pub fn key(text: &str) -> u64 {
    xxhash_rust::xxh3::xxh3_64(text.as_bytes())
}

/// The key of an ordered pair of keys or small numbers. Models store these too.
#[inline]
pub fn pair(a: u64, b: u64) -> u64 {
    let mixed = (a.rotate_left(23) ^ 0x2545_F491_4F6C_DD1D).wrapping_mul(0x9E37_79B9_7F4A_7C15) ^ b;
    let spread = mixed.wrapping_mul(0xD6E8_FEB8_6659_FD93);
    spread ^ (spread >> 32)
}

/// Declares a struct whose fields are stored as sections named after them.
#[macro_export]
macro_rules! stored {
    ($(#[$meta:meta])* $vis:vis struct $name:ident $(<$item:ident>)? {
        $($(#[$field_meta:meta])* $field_vis:vis $field:ident: $type:ty),* $(,)?
    }) => {
        $(#[$meta])*
        #[derive(Clone)]
        $vis struct $name $(<$item>)? { $($(#[$field_meta])* $field_vis $field: $type),* }

        impl $(<$item: ::bytemuck::Pod>)? $crate::store::Stored for $name $(<$item>)? {
            fn save(&self, name: &str, writer: &mut $crate::store::ArchiveWriter) {
                $(writer.put(&format!("{name}.{}", stringify!($field)), &self.$field);)*
            }

            fn load(name: &str, archive: &$crate::store::Archive) -> $crate::Result<Self> {
                Ok(Self { $($field: archive.get(&format!("{name}.{}", stringify!($field)))?),* })
            }
        }
    };
}
