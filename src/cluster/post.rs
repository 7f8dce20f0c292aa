//! The one thread of a rank that calls MPI. It sends what the others hand it, and delivers what comes.

use std::{
    collections::{HashMap, VecDeque},
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering},
        mpsc::{Receiver, Sender},
    },
    time::Duration,
};

use futures_channel::oneshot;
use mpi::{
    request::{Request, StaticScope},
    topology::SimpleCommunicator,
    traits::*,
};

use crate::{
    Error, ErrorKind,
    engine::sharded::{Message, pack_bytes, unpack_bytes},
};

/// MPI moves messages only while it is called, and its own waits spin on a core that is needed.
/// So the post naps: briefly while messages are moving, and longer when none has for a while.
const SHORTEST_NAP: Duration = Duration::from_micros(50);
const LONGEST_NAP: Duration = Duration::from_millis(1);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tag {
    /// A job or an edge, for the rank's desk.
    Message,
    /// To the oldest job that the leader gave the sender.
    Answer,
    Failure,
    Signal,
    End,
}

const TAGS: [Tag; 5] = [Tag::Message, Tag::Answer, Tag::Failure, Tag::Signal, Tag::End];

type Reply = oneshot::Sender<Vec<u32>>;

/// What another thread wants done.
pub(super) enum Errand {
    Ask(u32, Message, Reply),
    Pass(u32, Message),
    TellLeader(Tag, Vec<u32>),
    End,
}

/// Words on their way, which must stay where they are until the receiver has them.
struct Parcel {
    request: Request<'static, [u32], StaticScope>,
    words: Vec<u32>,
}

pub(super) struct Post<'a> {
    world: &'a SimpleCommunicator,
    tray: Sender<Message>,
    parcels: Vec<Parcel>,
    /// By rank, the leader's jobs that have had no answer.
    replies: HashMap<u32, VecDeque<Reply>>,
    failure: Arc<OnceLock<Error>>,
    is_over: Arc<AtomicBool>,
    nap: Duration,
}

impl<'a> Post<'a> {
    pub fn new(
        world: &'a SimpleCommunicator,
        tray: Sender<Message>,
        failure: Arc<OnceLock<Error>>,
        is_over: Arc<AtomicBool>,
    ) -> Self {
        let (parcels, replies) = (Vec::new(), HashMap::new());
        Self { world, tray, parcels, replies, failure, is_over, nap: SHORTEST_NAP }
    }

    /// Works until the leader has finished, and no rank has a message on its way.
    pub fn run(mut self, errands: &Receiver<Errand>, signal: &dyn Fn() -> Option<u8>) {
        let mut has_told_of_signal = false;
        while !self.is_over.load(Ordering::Relaxed) {
            if let Ok(first) = errands.recv_timeout(self.nap) {
                self.attend(first);
                errands.try_iter().for_each(|errand| self.attend(errand));
            }
            if !has_told_of_signal && let Some(number) = signal() {
                has_told_of_signal = true;
                self.send(0, Tag::Signal, vec![number.into()]);
            }
            self.exchange();
        }
        // A send ends only when it is received, so none is left once all ranks are at the barrier.
        while !self.parcels.is_empty() {
            self.linger();
        }
        let mut barrier = self.world.immediate_barrier();
        while let Err(unfinished) = barrier.test() {
            barrier = unfinished;
            self.linger();
        }
    }

    fn linger(&mut self) {
        std::thread::sleep(self.nap);
        self.exchange();
    }

    fn attend(&mut self, errand: Errand) {
        self.nap = SHORTEST_NAP;
        match errand {
            // Dropping the reply tells the leader of the failure.
            Errand::Ask(..) if self.failure.get().is_some() => {}
            Errand::Ask(rank, message, reply) => {
                self.replies.entry(rank).or_default().push_back(reply);
                self.pass(rank, message);
            }
            Errand::Pass(rank, message) => self.pass(rank, message),
            Errand::TellLeader(tag, words) => self.send(0, tag, words),
            Errand::End => {
                for rank in (0..self.world.size() as u32).rev() {
                    self.send(rank, Tag::End, Vec::new());
                }
            }
        }
    }

    fn pass(&mut self, rank: u32, message: Message) {
        self.send(
            rank,
            Tag::Message,
            [pack_bytes(message.head.as_bytes()), message.words].concat(),
        );
    }

    fn send(&mut self, rank: u32, tag: Tag, words: Vec<u32>) {
        if rank == self.world.rank() as u32 {
            return self.deliver(rank, tag, words);
        }
        if i32::try_from(words.len()).is_err() {
            let why = b"a message is too long for MPI: try a smaller --halo";
            return self.send(0, Tag::Failure, pack_bytes(why));
        }
        // SAFETY: the parcel keeps the words, unchanged, until the request has finished, and moving a
        // vector does not move its contents. `run` does not return while there is a parcel.
        let lasting = unsafe { std::slice::from_raw_parts(words.as_ptr(), words.len()) };
        let receiver = self.world.process_at_rank(rank as i32);
        let request =
            receiver.immediate_synchronous_send_with_tag(StaticScope, lasting, tag as i32);
        self.parcels.push(Parcel { request, words });
    }

    /// Delivers what has come, and lets go of the parcels that have arrived.
    fn exchange(&mut self) {
        self.nap = LONGEST_NAP.min(self.nap + self.nap / 4);
        while let Some(found) = self.world.any_process().immediate_matched_probe() {
            let (words, status) = found.matched_receive_vec();
            self.deliver(status.source_rank() as u32, TAGS[status.tag() as usize], words);
            self.nap = SHORTEST_NAP;
        }
        for Parcel { request, words } in std::mem::take(&mut self.parcels) {
            if let Err(request) = request.test() {
                self.parcels.push(Parcel { request, words });
                self.nap = SHORTEST_NAP;
            }
        }
    }

    fn deliver(&mut self, sender: u32, tag: Tag, mut words: Vec<u32>) {
        let text = |words: &[u32]| String::from_utf8_lossy(unpack_bytes(words)).into_owned();
        match tag {
            Tag::Message => {
                let head = text(&words);
                words.drain(..1 + head.len().div_ceil(4));
                _ = self.tray.send(Message { head, words });
            }
            Tag::Answer => {
                if let Some(reply) = self.replies.get_mut(&sender).and_then(VecDeque::pop_front) {
                    _ = reply.send(words);
                }
            }
            Tag::Failure => {
                self.failure.get_or_init(|| Error::new(ErrorKind::Device, text(&words)));
                self.replies.clear();
            }
            Tag::Signal => _ = signal_hook::low_level::raise(words[0] as i32),
            Tag::End => self.is_over.store(true, Ordering::Relaxed),
        }
    }
}
