//! What a sharded engine and its workers send each other. All of them run the same build.

use serde::{Deserialize, Serialize};

use crate::{
    Error, ErrorKind, Result,
    engine::{MOST_KINDS, Patch, Request, Tally, cpu::Side},
    life::{Area, Blend},
};

/// A [`Head`] as JSON, and any cells or counts as plain words, which a browser moves without a copy.
#[derive(Default)]
pub(crate) struct Message {
    pub head: String,
    pub words: Vec<u32>,
}

/// Each names its torus, since the app has two while it replaces one.
#[derive(Serialize, Deserialize)]
pub(super) enum Head {
    /// From the engine, which gets one answer in words for each, in order.
    Job(u32, Job),
    /// From the shard on this side of the receiver's.
    Edge(u32, Side),
}

/// The calls of [`Engine`](crate::engine::Engine), for the rows of one shard.
#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Job {
    Make {
        size: String,
        rule: String,
        most_shards: u32,
        shard: u32,
        dense: bool,
    },
    /// The same on a rank. The answer describes its engine.
    #[cfg(feature = "mpi")]
    Join(super::ranks::Share),
    /// Makes the pieces of a snapshot, and keeps them.
    #[cfg(feature = "mpi")]
    Pack,
    /// The next bytes of those; none once all have been given.
    #[cfg(feature = "mpi")]
    Fetch,
    Drop,
    SetRule(String),
    Fill {
        area: Area,
        density: f64,
        seed: u64,
    },
    /// Comes with the words of the cells.
    Write(Area, Blend),
    Read(Area),
    /// By exactly the request's `most` generations.
    Advance(Request),
    Count(Area),
    Density(Area, u32),
    WordSum,
    Tune,
    /// Does nothing, but after all earlier jobs.
    Finish,
}

pub(super) fn garbled(error: serde_json::Error) -> Error {
    Error::new(ErrorKind::Device, format!("a worker's message is garbled: {error}"))
}

impl Message {
    pub(super) fn new(head: &Head, words: Vec<u32>) -> Result<Self> {
        Ok(Self { head: serde_json::to_string(head).map_err(garbled)?, words })
    }

    pub(super) fn head(&self) -> Result<Head> {
        serde_json::from_str(&self.head).map_err(garbled)
    }
}

pub(super) fn pack_numbers(numbers: &[u64]) -> Vec<u32> {
    bytemuck::pod_collect_to_vec(numbers)
}

pub(super) fn unpack_numbers(words: &[u32]) -> Vec<u64> {
    bytemuck::pod_collect_to_vec(words)
}

/// Their number, and then the bytes.
#[cfg(feature = "mpi")]
pub(crate) fn pack_bytes(bytes: &[u8]) -> Vec<u32> {
    let mut words = vec![0; 1 + bytes.len().div_ceil(4)];
    words[0] = bytes.len() as u32;
    bytemuck::cast_slice_mut(&mut words[1..])[..bytes.len()].copy_from_slice(bytes);
    words
}

/// The bytes with which `words` begin.
#[cfg(feature = "mpi")]
pub(crate) fn unpack_bytes(words: &[u32]) -> &[u8] {
    &bytemuck::cast_slice(&words[1..])[..words[0] as usize]
}

/// For each tally, its generation, its births and then its cells.
pub(super) fn pack_tallies(tallies: &[Tally]) -> Vec<u32> {
    let numbers = |tally: &Tally| [tally.generation, tally.births].into_iter().chain(tally.cells);
    pack_numbers(&tallies.iter().flat_map(numbers).collect::<Vec<_>>())
}

pub(super) fn unpack_tallies(words: &[u32]) -> Vec<Tally> {
    let numbers = unpack_numbers(words);
    let (tallies, _) = numbers.as_chunks::<{ 2 + MOST_KINDS }>();
    let tallies = tallies.iter();
    tallies.map(|&[generation, births, cells @ ..]| Tally { generation, cells, births }).collect()
}

/// For each patch, its texels, the number of its counts, and the counts.
pub(super) fn pack_patches(patches: &[Patch]) -> Vec<u32> {
    let mut words = Vec::new();
    for Patch { texels, counts } in patches {
        words.extend([texels.x, texels.y, texels.width, texels.height, counts.len() as u32]);
        words.extend_from_slice(counts);
    }
    words
}

pub(super) fn unpack_patches(mut words: &[u32]) -> Vec<Patch> {
    let mut patches = Vec::new();
    while let Some((&[x, y, width, height, length], rest)) = words.split_first_chunk() {
        let (counts, later) = rest.split_at(length as usize);
        patches.push(Patch { texels: Area { x, y, width, height }, counts: counts.to_vec() });
        words = later;
    }
    patches
}
