//! What a sharded engine and its workers send each other. All of them run the same build.

use serde::{Deserialize, Serialize};

use crate::{
    Error, ErrorKind, Result,
    engine::{Patch, Request, cpu::Side},
    life::{Area, Blend},
};

/// A [`Head`] as JSON, and any cells or counts as plain words, which a browser moves without a copy.
#[derive(Default)]
pub(crate) struct Message {
    pub head: String,
    pub words: Vec<u32>,
}

/// Each message names its torus by a number, since the app has two while it replaces one.
#[derive(Serialize, Deserialize)]
pub(super) enum Head {
    /// A job from the engine. Each job gets one answer in words, in order.
    Job(u32, Job),
    /// An edge from the shard that lies on this side of the receiver's.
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
    /// Makes a shard on a rank. The answer describes its engine.
    #[cfg(feature = "mpi")]
    MakeOnRank(super::ranks::ShardSpec),
    /// Encodes these rows of a torus of this size as the pieces of a snapshot, and keeps them.
    #[cfg(feature = "mpi")]
    Pack(Area, String),
    /// Returns the next bytes of those pieces, or none once all have been fetched.
    #[cfg(feature = "mpi")]
    Fetch,
    /// Makes a plane, which this worker has whole.
    #[cfg(all(feature = "window", any(test, target_arch = "wasm32")))]
    MakePlane {
        rule: String,
        engine: crate::EngineKind,
        dense: bool,
    },
    #[cfg(all(feature = "window", any(test, target_arch = "wasm32")))]
    Plane(PlaneJob),
    Drop,
    SetRule(String),
    Fill {
        area: Area,
        density: f64,
        seed: u64,
    },
    /// The message's words are the cells.
    Write(Area, Blend),
    Read(Area),
    /// Advances by exactly the request's `most` generations.
    Advance(Request),
    Count(Area),
    Density(Area, u32),
    /// Trades edges with the neighbours, as each round does first. Every shard must get this job.
    TradeEdges,
    Activity(Area, u32),
    WordSum,
    Tune,
    /// Answers once all earlier jobs are done.
    Finish,
}

/// The corner and the sides of a rectangle.
#[cfg(all(feature = "window", any(test, target_arch = "wasm32")))]
pub(super) type Place = (i64, i64, u64, u64);

/// The calls of an engine for the plane. Nobody waits for those up to `AskForTree`.
#[cfg(all(feature = "window", any(test, target_arch = "wasm32")))]
#[derive(Clone, Serialize, Deserialize)]
pub(super) enum PlaneJob {
    SetRule(String),
    Fill(Place, f64, u64),
    /// The message's words are the cells.
    Write(Place, Blend),
    AskForTree,
    /// The message's words are the tree.
    Graft {
        bit_planes: usize,
        shift: [i64; 2],
        states: Vec<u8>,
    },
    Advance(Request),
    Finish,
    Read(Place),
    Count,
    WordSum,
    Density(Area, u32),
    Activity(Area, u32),
    LiveAreas,
    Bounds,
    Sample {
        rect: Place,
        side: u64,
        kinds: crate::engine::Kinds,
        slack: u64,
        unit: f32,
    },
    Tree,
}

fn garbled(error: serde_json::Error) -> Error {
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

/// Packs the number of `bytes` into one word, and the bytes themselves into the words after it.
pub(crate) fn pack_bytes(bytes: &[u8]) -> Vec<u32> {
    let mut words = vec![0; 1 + bytes.len().div_ceil(4)];
    words[0] = bytes.len() as u32;
    bytemuck::cast_slice_mut(&mut words[1..])[..bytes.len()].copy_from_slice(bytes);
    words
}

/// Returns the packed bytes at the start of `words`.
pub(crate) fn unpack_bytes(words: &[u32]) -> &[u8] {
    &bytemuck::cast_slice(&words[1..])[..words[0] as usize]
}

pub(crate) fn pack_json(value: &impl Serialize) -> Result<Vec<u32>> {
    Ok(pack_bytes(&serde_json::to_vec(value).map_err(garbled)?))
}

pub(crate) fn unpack_json<T: serde::de::DeserializeOwned>(words: &[u32]) -> Result<T> {
    serde_json::from_slice(unpack_bytes(words)).map_err(garbled)
}

/// Packs each patch as its texels, the number of its counts, and the counts.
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
