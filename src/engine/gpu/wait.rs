//! Makes wgpu's callbacks fire without blocking the caller.
//!
//! A browser fires them from its own event loop. Natively something must call `Device::poll`, so
//! a thread does.

use std::{cell::Cell, panic};

pub(super) use imp::Waiter;

thread_local! {
    static CATCHING: Cell<bool> = const { Cell::new(false) };
}

/// Whether a panic on this thread is about to become an error, so that a hook need not print it.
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

#[cfg(not(target_arch = "wasm32"))]
mod imp {
    use std::{sync::mpsc, thread};

    use futures_channel::oneshot;

    type Request = (wgpu::SubmissionIndex, oneshot::Sender<Result<(), String>>);

    pub struct Waiter(Option<(mpsc::Sender<Request>, thread::JoinHandle<()>)>);

    impl Waiter {
        pub fn new(device: &wgpu::Device) -> crate::Result<Self> {
            let (device, (sender, requests)) = (device.clone(), mpsc::channel::<Request>());
            let thread = thread::Builder::new().name("teralife-gpu".into()).spawn(move || {
                for (submission, reply) in requests {
                    let wait =
                        wgpu::PollType::Wait { submission_index: Some(submission), timeout: None };
                    let polled = super::without_panic(|| {
                        device.poll(wait).map(drop).map_err(|error| error.to_string())
                    });
                    _ = reply.send(polled.flatten());
                }
            })?;
            Ok(Self(Some((sender, thread))))
        }

        pub fn wait_for(
            &self,
            submission: wgpu::SubmissionIndex,
        ) -> impl Future<Output = Result<(), String>> + use<> {
            let (reply, answer) = oneshot::channel();
            if let Some((sender, _)) = &self.0 {
                _ = sender.send((submission, reply));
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
}

#[cfg(target_arch = "wasm32")]
mod imp {
    pub struct Waiter;

    impl Waiter {
        pub fn new(_: &wgpu::Device) -> crate::Result<Self> {
            Ok(Self)
        }

        pub fn wait_for(
            &self,
            _: wgpu::SubmissionIndex,
        ) -> impl Future<Output = Result<(), String>> + use<> {
            std::future::ready(Ok(()))
        }
    }
}
