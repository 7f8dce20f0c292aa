//! Makes wgpu's callbacks fire without blocking the caller.
//!
//! A browser fires them from its own event loop. Natively something must call `Device::poll`, so
//! a thread does.

use std::{cell::Cell, panic, sync::mpsc, thread};

use futures_channel::oneshot;

thread_local! {
    static CATCHING: Cell<bool> = const { Cell::new(false) };
}

/// Whether a panic on this thread is about to become an error, so that a hook need not print it.
#[cfg(feature = "cli")]
pub(crate) fn panic_is_handled() -> bool {
    CATCHING.get()
}

/// Runs `calls`, turning a panic into its message.
pub(crate) fn without_panic<T>(calls: impl FnOnce() -> T) -> Result<T, String> {
    let outer = CATCHING.replace(true);
    let result = panic::catch_unwind(panic::AssertUnwindSafe(calls));
    CATCHING.set(outer);
    result.map_err(|panic| {
        panic.downcast::<String>().map_or_else(|_| "the driver failed".to_owned(), |text| *text)
    })
}

type Request = (wgpu::SubmissionIndex, oneshot::Sender<Result<(), String>>);

/// The thread that polls a device, and the way to it. A browser has neither.
pub(super) struct Waiter(Option<(mpsc::Sender<Request>, thread::JoinHandle<()>)>);

impl Waiter {
    #[cfg(target_arch = "wasm32")]
    pub fn new(_: &wgpu::Device) -> crate::Result<Self> {
        Ok(Self(None))
    }

    #[cfg(not(target_arch = "wasm32"))]
    pub fn new(device: &wgpu::Device) -> crate::Result<Self> {
        let (device, (sender, requests)) = (device.clone(), mpsc::channel::<Request>());
        let thread = thread::Builder::new().name("teralife-gpu".into()).spawn(move || {
            for (index, reply) in requests {
                let wait = wgpu::PollType::Wait { submission_index: Some(index), timeout: None };
                let poll = || device.poll(wait).map(drop).map_err(|error| error.to_string());
                _ = reply.send(without_panic(poll).flatten());
            }
        })?;
        Ok(Self(Some((sender, thread))))
    }

    pub fn wait_for(
        &self,
        submission: wgpu::SubmissionIndex,
    ) -> impl Future<Output = Result<(), String>> + use<> {
        let (reply, answer) = oneshot::channel();
        match &self.0 {
            Some((sender, _)) => _ = sender.send((submission, reply)),
            None => _ = reply.send(Ok(())),
        }
        async { answer.await.unwrap_or_else(|_| Err("it was closed".to_owned())) }
    }
}

impl Drop for Waiter {
    /// Drivers can crash if the process exits while a thread is still inside them.
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.0.take() {
            drop(sender);
            _ = thread.join();
        }
    }
}
