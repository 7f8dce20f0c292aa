//! Steps cells under a rule that has a decision diagram, by walking that for each cell that can change.
//!
//! The cells come and go as words of 64 in bit planes, and are held as a byte each. After the first
//! generation, only the neighbours of the cells that have just changed are looked at. In the machines that
//! such rules are made for, those are few.
//!
//! A row has `W` words, over which its cells are dealt in turn, as in a [line](super::line).

use std::{array, ops::Range};

use super::line::{transpose_bits, transpose_bytes};
use teralife_core::life::Diagram;

/// One bit plane after another, of the same 64 cells.
pub type Planes = [u64; 8];

/// The same cells, a byte each.
#[inline(always)]
pub fn states_of(planes: Planes) -> [u8; 64] {
    let mut states = [0; 64];
    for (eight, bits) in states.as_chunks_mut().0.iter_mut().zip(transpose_bytes(planes)) {
        *eight = transpose_bits(bits).to_le_bytes();
    }
    states
}

/// Undoes [`states_of`].
#[inline(always)]
pub fn planes_of(states: &[u8; 64]) -> Planes {
    let mut words = [0; 8];
    for (word, &eight) in words.iter_mut().zip(states.as_chunks().0) {
        *word = transpose_bits(u64::from_le_bytes(eight));
    }
    transpose_bytes(words)
}

/// The bytes before the first row and after the last, which a row's outermost cells look at.
const PADDING: usize = 64;

/// Some rows of cells, and the memory to step them.
#[derive(Default)]
pub(super) struct Walker<const W: usize> {
    /// The present generation, and the one before. A cell that has not changed is the same in both.
    cells: Vec<u8>,
    earlier: Vec<u8>,
    /// The cells that the last generation changed, and those that it may have changed since loading.
    changed: Vec<[u64; W]>,
    touched: Vec<[u64; W]>,
    planes: Vec<[Planes; W]>,
}

/// The cells beside those of a row, and those themselves.
#[inline(always)]
fn spread<const W: usize>(row: [u64; W]) -> [u64; W] {
    array::from_fn(|word| {
        let west = row[(word + W - 1) % W] << u32::from(word == 0);
        let east = row[(word + 1) % W] >> u32::from(word == W - 1);
        west | row[word] | east
    })
}

/// Steps the `wanted` ones of 64 cells, given their `inputs`. Returns those that change.
#[inline(always)]
fn walk<const N: usize>(
    diagram: &Diagram,
    inputs: [&[u8; 64]; N],
    own: &[u8; 64],
    next: &mut [u8; 64],
    mut wanted: u64,
) -> u64 {
    let (entries, root, mut changed) = (&diagram.entries[..], diagram.root, 0);
    while wanted != 0 {
        let cell = wanted.trailing_zeros() as usize % 64;
        wanted &= wanted.wrapping_sub(1);
        let mut node = root;
        for input in inputs {
            node = entries[node as usize + usize::from(input[cell])];
        }
        next[cell] = node as u8;
        changed |= u64::from(next[cell] != own[cell]) << cell;
    }
    changed
}

impl<const W: usize> Walker<W> {
    /// Where the bytes of a word begin.
    #[inline(always)]
    fn start(row: usize, word: usize) -> usize {
        PADDING + (row * W + word) * 64
    }

    /// Takes the cells of some `rows`, for stepping under `diagram`.
    pub fn load(&mut self, diagram: &Diagram, rows: impl Iterator<Item = [Planes; W]>) {
        self.planes.clear();
        self.planes.extend(rows);
        self.cells.clear();
        self.cells.resize(Self::start(self.planes.len(), 0) + PADDING, 0);
        self.changed.clear();
        let fills_empty_space = diagram.next_state([0; 9]) != 0;
        for (row, words) in self.planes.iter().enumerate() {
            let occupied = words.map(|planes| planes.iter().fold(0, |any, plane| any | plane));
            for word in (0..W).filter(|&word| occupied[word] != 0) {
                self.cells[Self::start(row, word)..][..64].copy_from_slice(&states_of(words[word]));
            }
            self.changed.push(if fills_empty_space { [u64::MAX; W] } else { occupied });
        }
        // The first generation looks at every cell that is not dead, so only those need differ here.
        self.earlier.clear();
        self.earlier.resize(self.cells.len(), 0);
        self.touched.clear();
        self.touched.resize(self.planes.len(), [0; W]);
    }

    /// Advances the cells that are `within` each of some `rows`, which lie between two others. The rest
    /// must be dead or never looked at again, and later calls must not ask for more.
    pub fn step(&mut self, diagram: &Diagram, rows: Range<usize>, within: [u64; W]) {
        match diagram.inputs[..] {
            [a, b, c, d, e] => self.step_by([a, b, c, d, e], diagram, rows, within),
            _ => self.step_by::<9>(array::from_fn(|at| diagram.inputs[at]), diagram, rows, within),
        }
        std::mem::swap(&mut self.cells, &mut self.earlier);
    }

    fn step_by<const N: usize>(
        &mut self,
        places: [u8; N],
        diagram: &Diagram,
        rows: Range<usize>,
        within: [u64; W],
    ) {
        // How far each input of each word is from the start of the row above, counted from the padding.
        let offsets: [[usize; N]; W] = array::from_fn(|word| {
            places.map(|place| {
                let across = word + W + usize::from(place % 3) - 1;
                Self::start(usize::from(place / 3), across % W) + across / W - 1
            })
        });
        let Self { cells, earlier, changed, touched, .. } = self;
        let bytes = |start: usize| &cells[start..].as_chunks::<64>().0[0];
        let mut above = changed[rows.start - 1];
        for row in rows {
            let (own, below) = (changed[row], changed[row + 1]);
            let near: [u64; W] = array::from_fn(|word| above[word] | own[word] | below[word]);
            above = own;
            if near.iter().fold(0, |any, word| any | word) == 0 {
                continue;
            }
            for (word, near) in spread(near).into_iter().enumerate() {
                let wanted = near & within[word];
                changed[row][word] = if wanted == 0 {
                    0
                } else {
                    let inputs = offsets[word].map(|offset| bytes((row - 1) * W * 64 + offset));
                    let start = Self::start(row, word);
                    let next = &mut earlier[start..].as_chunks_mut().0[0];
                    walk(diagram, inputs, bytes(start), next, wanted)
                };
                touched[row][word] |= changed[row][word];
            }
        }
    }

    /// The present cells of a word.
    pub fn planes(&mut self, row: usize, word: usize) -> &Planes {
        if std::mem::take(&mut self.touched[row][word]) != 0 {
            self.planes[row][word] =
                planes_of(&self.cells[Self::start(row, word)..].as_chunks().0[0]);
        }
        &self.planes[row][word]
    }
}
