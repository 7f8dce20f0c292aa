//! A set of rows of words, which gives equal keys the same index. Many threads can add to it at once.
//!
//! The rows lie in one array, in the order in which they were added. A second array of *slots* is a
//! hash table with linear probing. A slot holds a row's index, and in its spare high bits a part of
//! the row's hash, so that a search seldom reads a row other than the one that it wants.

use std::{
    ops::Range,
    sync::atomic::{
        AtomicU32, AtomicU64,
        Ordering::{AcqRel, Acquire, Relaxed, Release},
    },
};

/// The most rows, which leaves the top bit of an index to the tree.
const MOST_ROWS: usize = 1 << 30;
const FEWEST_ROWS: usize = 128;
/// A thread takes so many unused rows at a time.
const LEASE: u32 = 64;
/// Memory is asked for so many keys before it is needed.
const LEAD: usize = 16;
/// A key is nearly always found within so many slots.
const LIKELY_SLOTS: usize = 4;
const HUGE_PAGE: usize = 1 << 21;

/// Runs a job on each of several threads, if there are several.
pub type Crew<'a> = Option<&'a dyn Fn(&(dyn Fn() + Sync))>;

pub struct Table {
    /// A row has so many words, of which the first `key_words` are its key.
    row_words: usize,
    key_words: usize,
    /// Row 0 is all zeros, as are the unused ones. None of those is in a slot.
    rows: Vec<AtomicU64>,
    slots: Vec<AtomicU32>,
    /// The rows that have been leased. Once the table is full, it may be above the capacity.
    length: AtomicU32,
    capacity: u32,
    /// The bits of a slot that hold an index.
    index_mask: u32,
}

/// What one thread needs to add rows to one table. A collection makes it invalid.
#[derive(Default)]
pub struct Writer {
    /// Whether other threads may be adding rows at the same time.
    pub is_shared: bool,
    unused_rows: Range<u32>,
    /// The hash and the place of each key of a batch.
    hashes: Vec<(u64, usize)>,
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

/// Makes room in `items` for about `most` of them, without touching that memory. Returns `None` if there
/// is none.
fn reserve<T>(items: &mut Vec<T>, most: usize) -> Option<()> {
    let bytes = most.checked_mul(size_of::<T>())?;
    if bytes < HUGE_PAGE {
        return items.try_reserve_exact(most - items.len()).ok();
    }
    // Lookups land all over a table, and with small pages most would also miss the processor's cache of
    // pages. Linux aligns a mapping of whole huge pages, and the allocator puts a header in its first.
    let bytes = bytes.checked_add(2 * HUGE_PAGE)? / HUGE_PAGE * HUGE_PAGE - 64;
    items.try_reserve_exact(bytes / size_of::<T>() - items.len()).ok()?;
    #[cfg(target_os = "linux")]
    {
        let start = items.as_mut_ptr().cast::<libc::c_void>();
        let bytes = bytes + start.addr() % 4096;
        // SAFETY: this is advice on how to back pages that are mapped, and it changes no byte of them.
        unsafe { libc::madvise(start.map_addr(|at| at - at % 4096), bytes, libc::MADV_HUGEPAGE) };
    }
    Some(())
}

impl Table {
    pub fn new(row_words: usize, key_words: usize) -> Self {
        let rows = (0..row_words).map(|_| AtomicU64::new(0)).collect();
        let (slots, length) = (vec![AtomicU32::new(0)], AtomicU32::new(1));
        Self { row_words, key_words, rows, slots, length, capacity: 1, index_mask: 0 }
    }

    pub fn len(&self) -> usize {
        self.length.load(Relaxed).min(self.capacity) as usize
    }

    pub fn is_full(&self) -> bool {
        self.length.load(Relaxed) > self.capacity
    }

    pub fn bytes(&self) -> usize {
        8 * self.rows.len() + 4 * self.slots.len()
    }

    #[inline(always)]
    pub fn row(&self, index: u32) -> &[AtomicU64] {
        &self.rows[index as usize * self.row_words..][..self.row_words]
    }

    #[inline(always)]
    fn first_slot(&self, hash: u64) -> usize {
        (((hash >> 32) * self.slots.len() as u64) >> 32) as usize
    }

    #[inline(always)]
    fn next_slot(&self, slot: usize) -> usize {
        if slot + 1 == self.slots.len() { 0 } else { slot + 1 }
    }

    /// Starts to fetch a row from memory. It may lie in two lines of the cache.
    #[inline(always)]
    pub fn prefetch_row(&self, index: u32) {
        let first = self.rows.as_ptr().wrapping_add((index as usize).wrapping_mul(self.row_words));
        prefetch(first);
        prefetch(first.wrapping_add(self.row_words - 1));
    }

    #[inline(always)]
    fn prefetch_slot(&self, hash: u64) {
        let first = self.slots.as_ptr().wrapping_add(self.first_slot(hash));
        prefetch(first);
        prefetch(first.wrapping_add(LIKELY_SLOTS - 1));
    }

    /// Starts to fetch the row that a key is likeliest to have.
    #[inline(always)]
    fn prefetch_likely_row(&self, hash: u64) {
        let Some(slots) = self.slots[self.first_slot(hash)..].first_chunk::<LIKELY_SLOTS>() else {
            return;
        };
        let likely = slots.iter().rfold(0, |later, slot| {
            let entry = slot.load(Relaxed);
            let has_tag = (entry ^ hash as u32) & !self.index_mask == 0;
            std::hint::select_unpredictable(has_tag, entry & self.index_mask, later)
        });
        self.prefetch_row(likely);
    }

    /// Replaces `indices` with the index of the row of each of the `keys`, which have `words` words each.
    /// A new key is added, and one of zeros has the index 0. Returns `None` if the table is full.
    ///
    /// Nearly all of the time goes in waiting for memory, first for a slot and then for a row. So three
    /// stages run some keys apart, and many waits overlap.
    #[inline(always)]
    pub fn intern_all(
        &self,
        (keys, words): (&[u64], usize),
        indices: &mut Vec<u32>,
        writer: &mut Writer,
    ) -> Option<()> {
        let Writer { is_shared, unused_rows, hashes } = writer;
        indices.clear();
        indices.resize(keys.len() / words, 0);
        hashes.resize(hashes.len().max(indices.len()), (0, 0));
        let mut count = 0;
        for (place, key) in keys.chunks_exact(words).enumerate() {
            hashes[count] = (hash(key.iter().copied()), place);
            count += usize::from(key.iter().fold(0, |any, word| any | word) != 0);
        }
        let hashes = &hashes[..count];
        hashes.iter().take(2 * LEAD).for_each(|&(hash, _)| self.prefetch_slot(hash));
        hashes.iter().take(LEAD).for_each(|&(hash, _)| self.prefetch_likely_row(hash));
        for (turn, &(hash, place)) in hashes.iter().enumerate() {
            if let Some(&(later, _)) = hashes.get(turn + 2 * LEAD) {
                self.prefetch_slot(later);
            }
            if let Some(&(later, _)) = hashes.get(turn + LEAD) {
                self.prefetch_likely_row(later);
            }
            let key = &keys[place * words..][..words];
            indices[place] = self.intern(key, hash, unused_rows, *is_shared)?;
        }
        Some(())
    }

    #[inline(always)]
    fn intern(
        &self,
        key: &[u64],
        hash: u64,
        unused_rows: &mut Range<u32>,
        is_shared: bool,
    ) -> Option<u32> {
        let tag = hash as u32 & !self.index_mask;
        let mut slot = self.first_slot(hash);
        loop {
            let mut entry = self.slots[slot].load(Acquire);
            if entry == 0 {
                if unused_rows.start == unused_rows.end {
                    *unused_rows = self.lease()?;
                }
                let index = unused_rows.start;
                let row = &self.row(index)[..key.len()];
                row.iter().zip(key).for_each(|(word, &value)| word.store(value, Relaxed));
                entry = self.claim(slot, tag | index, is_shared);
                if entry == 0 {
                    return unused_rows.next();
                }
                // Another thread was quicker.
                row.iter().for_each(|word| word.store(0, Relaxed));
            }
            if entry & !self.index_mask == tag {
                let row = &self.row(entry & self.index_mask)[..key.len()];
                let add =
                    |any, (word, wanted): (&AtomicU64, &u64)| any | word.load(Relaxed) ^ wanted;
                if row.iter().zip(key).fold(0, add) == 0 {
                    return Some(entry & self.index_mask);
                }
            }
            slot = self.next_slot(slot);
        }
    }

    /// Puts an `entry` in a slot that was empty. Returns 0, or the entry that another thread has put there.
    #[inline(always)]
    fn claim(&self, slot: usize, entry: u32, is_shared: bool) -> u32 {
        if is_shared {
            return self.slots[slot]
                .compare_exchange(0, entry, AcqRel, Acquire)
                .unwrap_or_else(|other| other);
        }
        self.slots[slot].store(entry, Release);
        0
    }

    fn lease(&self) -> Option<Range<u32>> {
        let first = self.length.fetch_add(LEASE, Relaxed);
        // Claiming a slot waits until the row has been written.
        (first..first + LEASE).step_by(2).for_each(|index| self.prefetch_row(index));
        (first < self.capacity).then(|| first..(first + LEASE).min(self.capacity))
    }

    /// Makes room for more rows, unless the table would then take more than `budget` bytes, or there is
    /// no memory for it. Rows keep their indices.
    pub fn grow(&mut self, budget: usize, crew: Crew<'_>) -> Option<()> {
        *self.length.get_mut() = self.len() as u32;
        // Rows are cheap to add, so few are spare. More slots mean a rehash, so they double.
        let capacity = self.capacity as usize + (self.capacity as usize / 16).max(FEWEST_ROWS);
        let (words, fewest_slots) = (capacity.checked_mul(self.row_words)?, capacity / 3 * 4);
        let affordable_slots = budget.checked_sub(words.checked_mul(8)?)? / 4;
        if capacity > MOST_ROWS || affordable_slots < fewest_slots.max(self.slots.len()) {
            return None;
        }
        if words > self.rows.capacity() {
            // Where memory that is never touched costs nothing, the rows had better seldom move.
            let ample = words.saturating_mul(if cfg!(unix) { 8 } else { 2 }).min(budget / 8);
            reserve(&mut self.rows, ample).or_else(|| reserve(&mut self.rows, words))?;
        }
        if self.slots.len() < fewest_slots {
            let most_rows = budget / (8 * self.row_words + 6);
            let count = (most_rows / 3 * 4).clamp(fewest_slots, 2 * fewest_slots);
            let mut slots = Vec::new();
            reserve(&mut slots, count)?;
            self.slots = slots;
            self.slots.resize_with(count, AtomicU32::default);
            self.rehash(crew);
        }
        self.rows.resize_with(words, AtomicU64::default);
        self.capacity = capacity as u32;
        Some(())
    }

    /// Gives each row its slot. All slots must be empty.
    fn rehash(&mut self, crew: Crew<'_>) {
        /// The slots of so many rows are fetched from memory at once.
        const BATCH: u32 = 64;
        /// A thread takes so many rows at a time.
        const SHARE: u32 = 1 << 14;
        self.index_mask = (self.slots.len().next_power_of_two() - 1) as u32;
        let (length, next) = (self.len() as u32, AtomicU32::new(0));
        let work = |is_shared: bool| {
            let mut batch = Vec::with_capacity(BATCH as usize);
            let shares = std::iter::repeat_with(|| next.fetch_add(SHARE, Relaxed));
            let shares = shares.take_while(|&first| first < length);
            for first in
                shares.flat_map(|first| (first..length.min(first + SHARE)).step_by(BATCH as usize))
            {
                for index in first..length.min(first + BATCH) {
                    self.prefetch_row(index + BATCH);
                    let key =
                        self.row(index)[..self.key_words].iter().map(|word| word.load(Relaxed));
                    if key.clone().any(|word| word != 0) {
                        let hash = hash(key);
                        prefetch(&self.slots[self.first_slot(hash)]);
                        batch.push((index, hash));
                    }
                }
                for (index, hash) in batch.drain(..) {
                    let (mut slot, entry) =
                        (self.first_slot(hash), hash as u32 & !self.index_mask | index);
                    while self.slots[slot].load(Relaxed) != 0
                        || self.claim(slot, entry, is_shared) != 0
                    {
                        slot = self.next_slot(slot);
                    }
                }
            }
        };
        match crew.filter(|_| length > 2 * SHARE) {
            Some(crew) => crew(&|| work(true)),
            None => work(false),
        }
    }

    /// Marks in which only row 0 is kept.
    pub fn new_marks(&self) -> Marks {
        let mut marks = Marks { bits: vec![0; self.len() / 64 + 1], ranks: Vec::new() };
        marks.mark(0);
        marks
    }

    /// Moves the marked rows together, and frees the memory of the others. `renumber` changes each word
    /// of a row, given its place in the row.
    pub fn compact(&mut self, marks: &Marks, renumber: impl Fn(usize, u64) -> u64) {
        let mut kept = 1;
        for index in (1..self.len()).filter(|&index| marks.is_marked(index as u32)) {
            for place in 0..self.row_words {
                let word = *self.rows[index * self.row_words + place].get_mut();
                *self.rows[kept * self.row_words + place].get_mut() = renumber(place, word);
            }
            kept += 1;
        }
        self.capacity = kept as u32;
        *self.length.get_mut() = kept as u32;
        self.rows.truncate(kept * self.row_words);
        self.rows.shrink_to_fit();
        self.slots.truncate(3 * kept);
        self.slots.shrink_to_fit();
        self.slots.iter_mut().for_each(|slot| *slot.get_mut() = 0);
        self.rehash(None);
    }
}

#[inline(always)]
fn prefetch<T>(item: *const T) {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: every x86-64 processor has this hint, and it reads nothing.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(item.cast()) }
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: this hint reads nothing, and cannot fault at any address.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) item, options(nostack, preserves_flags));
    }
    let _ = item;
}
