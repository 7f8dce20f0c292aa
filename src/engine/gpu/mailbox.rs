//! Carries bytes to the device and back, through buffers that are made once and used in turn.
//!
//! `Queue::write_buffer` and a fresh buffer for each answer would be simpler, but both allocate.
//! If another program has taken the video memory meanwhile, a refusal loses the device.

use std::{
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use futures_channel::oneshot;

use super::{Gpu, batch::PARAMETER_BYTES, fault::Fault};
use crate::{Result, error::bail};

/// Bytes of cells or counts that a kept mailbox carries either way.
pub(super) const TRANSFER_BYTES: u64 = 1 << 19;

/// Bytes at the start of an inbox for its stamp, before the answer.
pub(super) const STAMP_BYTES: u64 = 8;

pub(super) struct Mailbox {
    /// Mapped for writing, except while it is away.
    pub outbox: wgpu::Buffer,
    pub inbox: wgpu::Buffer,
}

impl Mailbox {
    pub fn new(gpu: &Gpu, sent: u64, answer: u64) -> Self {
        use wgpu::BufferUsages as Usages;
        let outbox = gpu.create_buffer(&wgpu::BufferDescriptor {
            label: Some("outbox"),
            size: sent,
            usage: Usages::MAP_WRITE | Usages::COPY_SRC,
            mapped_at_creation: true,
        });
        let inbox = gpu.buffer("inbox", STAMP_BYTES + answer, Usages::MAP_READ | Usages::COPY_DST);
        Self { outbox, inbox }
    }
}

/// The kept mailboxes that are not away.
#[derive(Clone, Default)]
pub(super) struct Shelf(Arc<Mutex<Vec<Mailbox>>>);

impl Shelf {
    pub fn put(&self, mailbox: Mailbox) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(mailbox);
    }

    /// A kept mailbox if one is free and large enough, or else a new one for this once. If that is
    /// refused, it waits for a kept one to come back.
    pub fn borrow(&self, gpu: &Gpu, sent: u64, answer: u64) -> Result<Loan> {
        let fits = sent <= PARAMETER_BYTES + TRANSFER_BYTES && answer <= TRANSFER_BYTES;
        loop {
            let kept = self.0.lock().unwrap_or_else(PoisonError::into_inner).pop_if(|_| fits);
            if let Some(mailbox) = kept {
                return Ok(Loan { mailbox, shelf: Some(self.clone()) });
            }
            if let Some(mailbox) = gpu.try_allocating(|| Mailbox::new(gpu, sent, answer)) {
                return Ok(Loan { mailbox, shelf: None });
            }
            gpu.check()?;
            if !fits {
                bail!(Memory, "{} has no memory left for a transfer", gpu.name());
            }
            std::thread::sleep(Duration::from_millis(1));
        }
    }
}

/// A mailbox in use. A kept one goes back to its shelf when this is dropped.
pub(super) struct Loan {
    pub mailbox: Mailbox,
    shelf: Option<Shelf>,
}

impl Drop for Loan {
    fn drop(&mut self) {
        let Mailbox { outbox, inbox } = &self.mailbox;
        if let Some(shelf) = &self.shelf {
            shelf.put(Mailbox { outbox: outbox.clone(), inbox: inbox.clone() });
        } else if cfg!(target_arch = "wasm32") {
            // A browser would free them only when it next collects garbage.
            outbox.destroy();
            inbox.destroy();
        }
    }
}

impl Loan {
    /// Once it has been submitted: gives the `answer` bytes as words when they have come back.
    ///
    /// Metal reports a submission that failed as done. So each ends by writing its `stamp`, and one
    /// that comes back without it raises `fault`, whether or not anyone waits for the answer.
    #[cfg_attr(
        target_arch = "wasm32",
        expect(clippy::arc_with_non_send_sync, reason = "shared across threads natively")
    )]
    pub fn collect(self, stamp: u32, answer: u64, fault: &Fault) -> oneshot::Receiver<Vec<u32>> {
        let (sender, receiver) = oneshot::channel();
        // Each callback holds the loan, so that it ends when both buffers are ready again.
        let loan = Arc::new(self);
        if loan.shelf.is_some() {
            let (held, fault) = (loan.clone(), fault.clone());
            loan.mailbox.outbox.map_async(wgpu::MapMode::Write, .., move |mapped| {
                if let Err(error) = mapped {
                    fault.raise(error);
                }
                drop(held);
            });
        }
        let (held, fault) = (loan.clone(), fault.clone());
        let bytes = STAMP_BYTES + answer;
        loan.mailbox.inbox.map_async(wgpu::MapMode::Read, ..bytes, move |mapped| {
            let words =
                mapped.map_err(|error| error.to_string()).and_then(|()| held.open(stamp, bytes));
            drop(held);
            match words {
                Ok(words) => _ = sender.send(words),
                Err(cause) => _ = fault.raise(cause),
            }
        });
        receiver
    }

    fn open(&self, stamp: u32, bytes: u64) -> Result<Vec<u32>, String> {
        let inbox = &self.mailbox.inbox;
        let view = inbox.get_mapped_range(..bytes).map_err(|error| error.to_string())?;
        let is_stamped = view.starts_with(&stamp.to_le_bytes());
        let words = bytemuck::pod_collect_to_vec(&view[STAMP_BYTES as usize..]);
        drop(view);
        inbox.unmap();
        if is_stamped { Ok(words) } else { Err("it did not finish its work".to_owned()) }
    }
}
