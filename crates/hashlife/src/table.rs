//! A set of rows of words, which gives equal keys the same index. Many threads can add to it at once.
//!
//! The rows lie in one array, in the order in which they were added. A second array of *slots* is a
//! hash table with linear probing. A slot holds a row's index, and in its spare high bits a part of
//! the row's hash, so that a search seldom reads a row other than the one that it wants.

use std::sync::atomic::{
    AtomicU32, AtomicU64,
    Ordering::{AcqRel, Acquire, Relaxed},
};

/// The most rows, which leaves the top bit of an index to the tree.
pub const MOST_ROWS: usize = 1 << 30;

pub struct Table {
    /// A row has so many words, of which the first `key_words` are its key. No key is all zeros.
    row_words: usize,
    key_words: usize,
    /// Row 0 is all zeros, and is in no slot.
    rows: Vec<AtomicU64>,
    slots: Vec<AtomicU32>,
    /// The rows that have been handed out. Once the table is full, it may be above the capacity.
    length: AtomicU32,
    capacity: u32,
    /// The bits of a slot that hold an index.
    index_mask: u32,
}

/// Which rows a collection keeps, and the indices that they will have.
pub struct Marks {
    bits: Vec<u64>,
    /// For each word of `bits`, the marks before it.
    ranks: Vec<u32>,
}

impl Marks {
    pub fn is_marked(&self, index: u32) -> bool {
        self.bits[index as usize / 64] >> (index % 64) & 1 == 1
    }

    /// Returns whether the row was unmarked until now.
    pub fn mark(&mut self, index: u32) -> bool {
        let is_new = !self.is_marked(index);
        self.bits[index as usize / 64] |= 1 << (index % 64);
        is_new
    }

    /// This must come after the last mark, and before [`Self::new_index`].
    pub fn finish(&mut self) {
        let mut before = 0;
        let rank = |word: &u64| {
            before += word.count_ones();
            before - word.count_ones()
        };
        self.ranks = self.bits.iter().map(rank).collect();
    }

    pub fn new_index(&self, index: u32) -> u32 {
        let word = index as usize / 64;
        self.ranks[word] + (self.bits[word] & ((1 << (index % 64)) - 1)).count_ones()
    }
}

#[inline(always)]
pub fn hash(key: impl IntoIterator<Item = u64>) -> u64 {
    let fold = |product: u128| product as u64 ^ (product >> 64) as u64;
    let mix = |hash: u64, word: u64| fold(u128::from(hash ^ word) * 0x9E37_79B9_7F4A_7C15);
    mix(key.into_iter().fold(0x243F_6A88_85A3_08D3, mix), 0)
}

/// Makes `items` so long, with zeros. Returns `None` if there is no memory for that.
fn lengthen<T: Default>(items: &mut Vec<T>, length: usize) -> Option<()> {
    items.try_reserve_exact(length.saturating_sub(items.len())).ok()?;
    // Lookups land all over the table, and with small pages most would also miss the processor's
    // cache of pages.
    #[cfg(target_os = "linux")]
    if size_of::<T>() * items.capacity() >= 1 << 22 {
        let start = items.as_mut_ptr().cast::<libc::c_void>();
        let bytes = size_of::<T>() * items.capacity() + start.addr() % 4096;
        // SAFETY: this is advice on how to back pages that are mapped, and it changes no byte of them.
        unsafe { libc::madvise(start.map_addr(|at| at - at % 4096), bytes, libc::MADV_HUGEPAGE) };
    }
    items.resize_with(length, T::default);
    Some(())
}

impl Table {
    /// A table with no room yet.
    pub fn new(row_words: usize, key_words: usize) -> Self {
        let (rows, slots, length) = (Vec::new(), Vec::new(), AtomicU32::new(1));
        Self { row_words, key_words, rows, slots, length, capacity: 0, index_mask: 0 }
    }

    pub fn len(&self) -> usize {
        self.length.load(Relaxed).min(self.capacity) as usize
    }

    pub fn capacity(&self) -> usize {
        self.capacity as usize
    }

    /// The memory that a row takes, with its slots.
    pub fn row_bytes(&self) -> usize {
        8 * self.row_words + 6
    }

    #[inline(always)]
    pub fn row(&self, index: u32) -> &[AtomicU64] {
        &self.rows[index as usize * self.row_words..][..self.row_words]
    }

    #[inline(always)]
    fn first_slot(&self, hash: u64) -> usize {
        (((hash >> 32) * self.slots.len() as u64) >> 32) as usize
    }

    /// Starts to fetch the slot of a key from memory.
    #[inline(always)]
    pub fn prefetch_slot(&self, hash: u64) {
        prefetch(&self.slots[self.first_slot(hash)]);
    }

    /// Starts to fetch the row that a key is likeliest to have.
    #[inline(always)]
    pub fn prefetch_row(&self, hash: u64) {
        let first = self.first_slot(hash);
        for slot in &self.slots[first..self.slots.len().min(first + 3)] {
            let entry = slot.load(Relaxed);
            if (entry ^ hash as u32) & !self.index_mask == 0 {
                return prefetch(&self.row(entry & self.index_mask)[0]);
            }
        }
    }

    /// The index of the row with this `key` and its `hash`, which is added if it is new. Returns `None`
    /// if the table is full.
    #[inline(always)]
    pub fn intern(&self, key: &[u64], hash: u64) -> Option<u32> {
        let tag = hash as u32 & !self.index_mask;
        let mut slot = self.first_slot(hash);
        let mut fresh = None;
        loop {
            let mut entry = self.slots[slot].load(Acquire);
            if entry == 0 {
                let index = if let Some(index) = fresh { index } else { self.add_row(key)? };
                fresh = Some(index);
                match self.slots[slot].compare_exchange(0, tag | index, AcqRel, Acquire) {
                    Ok(_) => return Some(index),
                    Err(other) => entry = other,
                }
            }
            let index = entry & self.index_mask;
            let differs = |(word, wanted): (&AtomicU64, &u64)| word.load(Relaxed) != *wanted;
            if entry & !self.index_mask == tag && !self.row(index).iter().zip(key).any(differs) {
                // Another thread was quicker. A row of zeros is never given a slot.
                fresh.iter().flat_map(|&own| self.row(own)).for_each(|word| word.store(0, Relaxed));
                return Some(index);
            }
            slot = if slot + 1 == self.slots.len() { 0 } else { slot + 1 };
        }
    }

    #[inline(always)]
    fn add_row(&self, key: &[u64]) -> Option<u32> {
        let index = self.length.fetch_add(1, Relaxed);
        let row = (index < self.capacity).then(|| self.row(index))?;
        row.iter().zip(key).for_each(|(word, &value)| word.store(value, Relaxed));
        row[key.len()..].iter().for_each(|word| word.store(0, Relaxed));
        Some(index)
    }

    /// Changes the room to `capacity` rows, which is at least as many as it has. If there is no memory
    /// for more, it stays as it is. [`Self::rehash`] must follow.
    pub fn resize(&mut self, capacity: usize) {
        *self.length.get_mut() = self.len().max(1) as u32;
        let grown = lengthen(&mut self.rows, capacity * self.row_words)
            .and_then(|()| lengthen(&mut self.slots, capacity + capacity / 2));
        if grown.is_some() {
            self.capacity = capacity as u32;
            self.index_mask = self.capacity.next_power_of_two() - 1;
        }
        self.rows.truncate(self.capacity() * self.row_words);
        self.rows.shrink_to_fit();
        self.slots.shrink_to_fit();
    }

    /// Gives each row its slot again.
    pub fn rehash(&mut self) {
        /// The slots of so many rows are fetched from memory at once.
        const BATCH: usize = 32;
        self.slots.iter_mut().for_each(|slot| *slot.get_mut() = 0);
        let mut batch = Vec::with_capacity(BATCH);
        for first in (1..self.len() as u32).step_by(BATCH) {
            for index in first..(first + BATCH as u32).min(self.len() as u32) {
                let key = self.row(index)[..self.key_words].iter().map(|word| word.load(Relaxed));
                if key.clone().any(|word| word != 0) {
                    let hash = hash(key);
                    self.prefetch_slot(hash);
                    batch.push((index, hash));
                }
            }
            for (index, hash) in batch.drain(..) {
                let mut slot = self.first_slot(hash);
                while *self.slots[slot].get_mut() != 0 {
                    slot = if slot + 1 == self.slots.len() { 0 } else { slot + 1 };
                }
                *self.slots[slot].get_mut() = hash as u32 & !self.index_mask | index;
            }
        }
    }

    /// Marks in which only row 0 is kept.
    pub fn new_marks(&self) -> Marks {
        let mut marks = Marks { bits: vec![0; self.len() / 64 + 1], ranks: Vec::new() };
        marks.mark(0);
        marks
    }

    /// Moves the marked rows together, and lets `renumber` change each word of them, given its place in
    /// the row. [`Self::rehash`] must follow.
    pub fn compact(&mut self, marks: &Marks, renumber: impl Fn(usize, u64) -> u64) {
        let mut kept = 1;
        for index in (1..self.len()).filter(|&index| marks.is_marked(index as u32)) {
            for place in 0..self.row_words {
                let word = *self.rows[index * self.row_words + place].get_mut();
                *self.rows[kept * self.row_words + place].get_mut() = renumber(place, word);
            }
            kept += 1;
        }
        *self.length.get_mut() = kept as u32;
    }
}

#[inline(always)]
fn prefetch<T>(item: &T) {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: every x86-64 processor has this hint, and it reads nothing.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(item).cast()) }
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = item;
}
