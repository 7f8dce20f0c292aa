//! The one thread of a rank that calls MPI. It sends the other threads' messages, and delivers
//! those that arrive.

use std::{
    collections::{HashMap, VecDeque},
    sync::{
        OnceLock,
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
/// So this thread polls: often while messages are moving, and less often when none has for a while.
const SHORTEST_POLL: Duration = Duration::from_micros(50);
const LONGEST_POLL: Duration = Duration::from_millis(1);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tag {
    /// A job or a neighbour's rows, for the rank's worker.
    Message,
    /// The answer to the oldest job that the leader gave the sender.
    Answer,
    Failure,
    Signal,
    End,
}

const TAGS: [Tag; 5] = [Tag::Message, Tag::Answer, Tag::Failure, Tag::Signal, Tag::End];

type Reply = oneshot::Sender<Vec<u32>>;

/// What another thread wants done.
pub(super) enum Command {
    Ask(u32, Message, Reply),
    Send(u32, Message),
    TellLeader(Tag, Vec<u32>),
    End,
}

/// A message whose words must stay where they are until the receiver has them.
struct PendingSend {
    request: Request<'static, [u32], StaticScope>,
    words: Vec<u32>,
}

/// What this thread has learnt, for the rank's other threads to read.
#[derive(Default)]
pub(super) struct State {
    /// The first thing that went wrong on any rank. No job is answered after it.
    pub failure: OnceLock<Error>,
    pub is_over: AtomicBool,
}

pub(super) struct MpiThread<'a> {
    world: &'a SimpleCommunicator,
    jobs: Sender<Message>,
    sends: Vec<PendingSend>,
    /// Where the answers to the leader's open jobs go, for each rank.
    replies: HashMap<u32, VecDeque<Reply>>,
    state: &'a State,
    poll_interval: Duration,
}

impl<'a> MpiThread<'a> {
    pub fn new(world: &'a SimpleCommunicator, jobs: Sender<Message>, state: &'a State) -> Self {
        let (sends, replies) = (Vec::new(), HashMap::new());
        Self { world, jobs, sends, replies, state, poll_interval: SHORTEST_POLL }
    }

    /// Works until the leader has finished, and no rank has a message on its way.
    pub fn run(mut self, commands: &Receiver<Command>, signal: &dyn Fn() -> Option<u8>) {
        let mut has_told_of_signal = false;
        while !self.state.is_over.load(Ordering::Relaxed) {
            if let Ok(first) = commands.recv_timeout(self.poll_interval) {
                self.execute(first);
                commands.try_iter().for_each(|command| self.execute(command));
            }
            if !has_told_of_signal && let Some(number) = signal() {
                has_told_of_signal = true;
                self.send(0, Tag::Signal, vec![number.into()]);
            }
            self.poll();
        }
        // A send ends only when it is received, so none is left once all ranks are at the barrier.
        while !self.sends.is_empty() {
            self.wait_and_poll();
        }
        let mut barrier = self.world.immediate_barrier();
        while let Err(unfinished) = barrier.test() {
            barrier = unfinished;
            self.wait_and_poll();
        }
    }

    fn wait_and_poll(&mut self) {
        std::thread::sleep(self.poll_interval);
        self.poll();
    }

    fn execute(&mut self, command: Command) {
        self.poll_interval = SHORTEST_POLL;
        match command {
            // Dropping the reply tells the leader of the failure.
            Command::Ask(..) if self.state.failure.get().is_some() => {}
            Command::Ask(rank, message, reply) => {
                self.replies.entry(rank).or_default().push_back(reply);
                self.send_message(rank, message);
            }
            Command::Send(rank, message) => self.send_message(rank, message),
            Command::TellLeader(tag, words) => self.send(0, tag, words),
            Command::End => {
                for rank in (0..self.world.size() as u32).rev() {
                    self.send(rank, Tag::End, Vec::new());
                }
            }
        }
    }

    fn send_message(&mut self, rank: u32, message: Message) {
        let words = [pack_bytes(message.head.as_bytes()), message.words].concat();
        self.send(rank, Tag::Message, words);
    }

    fn send(&mut self, rank: u32, tag: Tag, words: Vec<u32>) {
        if rank == self.world.rank() as u32 {
            return self.deliver(rank, tag, words);
        }
        if i32::try_from(words.len()).is_err() {
            let why = b"a message is too long for MPI: try a smaller --halo";
            return self.send(0, Tag::Failure, pack_bytes(why));
        }
        // SAFETY: `PendingSend` keeps the words, unchanged, until the request has finished, and moving a
        // vector does not move its contents. `run` does not return while a send is pending.
        let buffer = unsafe { std::slice::from_raw_parts(words.as_ptr(), words.len()) };
        let receiver = self.world.process_at_rank(rank as i32);
        let request = receiver.immediate_synchronous_send_with_tag(StaticScope, buffer, tag as i32);
        self.sends.push(PendingSend { request, words });
    }

    /// Delivers the messages that have arrived, and frees those that have been received elsewhere.
    fn poll(&mut self) {
        self.poll_interval = LONGEST_POLL.min(self.poll_interval + self.poll_interval / 4);
        while let Some(found) = self.world.any_process().immediate_matched_probe() {
            let (words, status) = found.matched_receive_vec();
            self.deliver(status.source_rank() as u32, TAGS[status.tag() as usize], words);
            self.poll_interval = SHORTEST_POLL;
        }
        for PendingSend { request, words } in std::mem::take(&mut self.sends) {
            if let Err(request) = request.test() {
                self.sends.push(PendingSend { request, words });
                self.poll_interval = SHORTEST_POLL;
            }
        }
    }

    fn deliver(&mut self, sender: u32, tag: Tag, mut words: Vec<u32>) {
        let text = |words: &[u32]| String::from_utf8_lossy(unpack_bytes(words)).into_owned();
        match tag {
            Tag::Message => {
                let head = text(&words);
                words.drain(..1 + head.len().div_ceil(4));
                _ = self.jobs.send(Message { head, words });
            }
            Tag::Answer => {
                if let Some(reply) = self.replies.get_mut(&sender).and_then(VecDeque::pop_front) {
                    _ = reply.send(words);
                }
            }
            Tag::Failure => {
                self.state.failure.get_or_init(|| Error::new(ErrorKind::Device, text(&words)));
                self.replies.clear();
            }
            Tag::Signal => _ = signal_hook::low_level::raise(words[0] as i32),
            Tag::End => self.state.is_over.store(true, Ordering::Relaxed),
        }
    }
}
