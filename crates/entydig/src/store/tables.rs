//! Immutable tables that look the same over a `Vec` and over a memory map.

use std::marker::PhantomData;
use std::ops::Deref;

use bytemuck::{Pod, Zeroable};
use bytes::Bytes;

use super::{Archive, ArchiveWriter, Stored};
use crate::{Result, stored};

/// A shared slice; cloning it copies nothing.
#[derive(Clone)]
pub struct Array<T> {
    bytes: Bytes,
    item: PhantomData<T>,
}

struct Owner<T>(Vec<T>);

impl<T: Pod> AsRef<[u8]> for Owner<T> {
    fn as_ref(&self) -> &[u8] {
        bytemuck::cast_slice(&self.0)
    }
}

impl<T: Pod + Send> From<Vec<T>> for Array<T> {
    fn from(items: Vec<T>) -> Self {
        Self { bytes: Bytes::from_owner(Owner(items)), item: PhantomData }
    }
}

impl<T: Pod + Send> FromIterator<T> for Array<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Vec::from_iter(items).into()
    }
}

impl<T> Array<T> {
    pub(super) fn into_bytes(self) -> Bytes {
        self.bytes
    }
}

impl<T: Pod> Deref for Array<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        // Loading checks alignment, so only an empty slice can fail here.
        bytemuck::try_cast_slice(&self.bytes).unwrap_or_default()
    }
}

impl<T: Pod> Stored for Array<T> {
    fn save(&self, name: &str, writer: &mut ArchiveWriter) {
        writer.section(name, self.bytes.clone());
    }

    fn load(name: &str, archive: &Archive) -> Result<Self> {
        let bytes = archive.section(name)?;
        if !bytes.is_empty() && bytemuck::try_cast_slice::<u8, T>(&bytes).is_err() {
            return Err(archive.damaged(&format!("section {name} has the wrong shape")));
        }
        Ok(Self { bytes, item: PhantomData })
    }
}

stored! {
    /// A numbered sequence of lists.
    pub struct Lists<T> {
        bounds: Array<u32>,
        items: Array<T>,
    }
}

impl<T: Pod> Lists<T> {
    pub fn len(&self) -> usize {
        self.bounds.len().saturating_sub(1)
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The list with this number; empty past the end.
    #[inline]
    pub fn get(&self, index: usize) -> &[T] {
        match self.bounds.get(index..index + 2) {
            Some(&[start, end]) => self.items.get(start as usize..end as usize).unwrap_or_default(),
            _ => &[],
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &[T]> {
        (0..self.len()).map(|index| self.get(index))
    }
}

impl<T: Pod + Send, L: AsRef<[T]>> FromIterator<L> for Lists<T> {
    fn from_iter<I: IntoIterator<Item = L>>(lists: I) -> Self {
        let (mut bounds, mut items) = (vec![0], Vec::new());
        for list in lists {
            items.extend_from_slice(list.as_ref());
            bounds.push(u32::try_from(items.len()).expect("a table holds under 2^32 items"));
        }
        Self { bounds: bounds.into(), items: items.into() }
    }
}

stored! {
    /// A numbered sequence of strings.
    pub struct Strings {
        text: Lists<u8>,
    }
}

impl Strings {
    pub fn len(&self) -> usize {
        self.text.len()
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    /// The string with this number; empty past the end.
    #[inline]
    pub fn get(&self, index: usize) -> &str {
        std::str::from_utf8(self.text.get(index)).unwrap_or_default()
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.len()).map(|index| self.get(index))
    }
}

impl<S: AsRef<str>> FromIterator<S> for Strings {
    fn from_iter<I: IntoIterator<Item = S>>(strings: I) -> Self {
        Self { text: strings.into_iter().map(|s| s.as_ref().as_bytes().to_vec()).collect() }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Slot {
    key: u64,
    start: u32,
    /// Zero in a free slot.
    len: u32,
}

stored! {
    /// A hash table from [`key`](super::key)s to lists. It keeps no strings: among a few million
    /// 64-bit keys, a look-up meets a stranger's once in 10^12.
    pub struct Multimap<T> {
        slots: Array<Slot>,
        values: Array<T>,
    }
}

#[inline]
fn home(key: u64, slots: usize) -> usize {
    ((u128::from(key) * slots as u128) >> 64) as usize
}

impl<T: Pod> Multimap<T> {
    /// The values of a key, in the order they were given.
    #[inline]
    pub fn get(&self, key: u64) -> &[T] {
        let slots: &[Slot] = &self.slots;
        // Slots are in key order, and overflow runs past the end rather than around it.
        let from = home(key, slots.len().saturating_sub(OVERFLOW));
        match slots[from..].iter().find(|slot| slot.len == 0 || slot.key >= key) {
            Some(slot) if slot.key == key => {
                let start = slot.start as usize;
                self.values.get(start..start + slot.len as usize).unwrap_or_default()
            }
            _ => &[],
        }
    }
}

const OVERFLOW: usize = 64;

impl<T: Pod + Send> FromIterator<(u64, T)> for Multimap<T> {
    fn from_iter<I: IntoIterator<Item = (u64, T)>>(entries: I) -> Self {
        let mut entries = Vec::from_iter(entries);
        entries.sort_by_key(|entry| entry.0);
        let groups = || entries.chunk_by(|a, b| a.0 == b.0);
        let mut size = groups().count() * 3 / 2 + 1;
        let slots = loop {
            let (mut slots, mut start) = (Vec::with_capacity(size + OVERFLOW), 0);
            for group in groups() {
                let (key, len) = (group[0].0, group.len() as u32);
                slots.resize(slots.len().max(home(key, size)), Slot::zeroed());
                slots.push(Slot { key, start, len });
                start += len;
            }
            if slots.len() <= size + OVERFLOW {
                slots.resize(size + OVERFLOW, Slot::zeroed());
                break slots;
            }
            size *= 2;
        };
        Self { slots: slots.into(), values: entries.iter().map(|entry| entry.1).collect() }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;

    #[test]
    fn multimap_agrees_with_a_hash_map() {
        let mut rng = fastrand::Rng::with_seed(2);
        for size in [0, 1, 7, 5000] {
            let keys: Vec<u64> = (0..=size).map(|_| rng.u64(..)).chain([0, u64::MAX]).collect();
            let entries: Vec<_> = (0..size).map(|i| (keys[rng.usize(..keys.len())], i)).collect();
            let mut oracle = HashMap::<u64, Vec<u32>>::new();
            entries.iter().for_each(|&(key, value)| oracle.entry(key).or_default().push(value));
            let map = Multimap::from_iter(entries);
            for key in keys {
                assert_eq!(map.get(key), oracle.get(&key).cloned().unwrap_or_default());
            }
        }
    }
}
