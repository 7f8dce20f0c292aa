//! Runs a session, either on the caller's thread whenever it is polled, or on a thread of its own.

use std::{
    pin::Pin,
    task::{Context, Waker},
};

use super::{main_loop, state::Setup};

pub(crate) struct Runner {
    /// The session, if it runs on the caller's thread and has not ended.
    task: Option<Pin<Box<dyn Future<Output = ()>>>>,
    #[cfg(not(target_arch = "wasm32"))]
    thread: Option<std::thread::JoinHandle<()>>,
}

impl Runner {
    pub fn here(setup: Setup) -> Self {
        Self {
            task: Some(Box::pin(main_loop::run(setup))),
            #[cfg(not(target_arch = "wasm32"))]
            thread: None,
        }
    }

    pub fn is_here(&self) -> bool {
        self.task.is_some()
    }

    /// Lets a session on this thread do what it can without waiting.
    pub fn poll(&mut self, waker: &Waker) {
        self.task.take_if(|task| task.as_mut().poll(&mut Context::from_waker(waker)).is_ready());
    }
}

#[cfg(not(target_arch = "wasm32"))]
mod threaded {
    use std::{
        sync::Arc,
        task::Wake,
        thread::{self, Thread},
    };

    use super::{Runner, Setup, Waker};
    use crate::{Error, ErrorKind, Result, clock};

    /// This is as much as a main thread has, since a shader's compiler recurses deeply.
    const STACK_BYTES: usize = 8 << 20;

    struct Unpark(Thread);

    impl Wake for Unpark {
        fn wake(self: Arc<Self>) {
            self.0.unpark();
        }
    }

    fn run(setup: Setup) {
        let channel = setup.channel.clone();
        let waker = Waker::from(Arc::new(Unpark(thread::current())));
        let mut runner = Runner::here(setup);
        loop {
            runner.poll(&waker);
            if channel.is_closed() || runner.task.is_none() {
                return;
            }
            match channel.alarm() {
                Some(alarm) => thread::park_timeout(alarm.saturating_duration_since(clock::now())),
                None => thread::park(),
            }
        }
    }

    impl Runner {
        /// The channel must be closed before the runner is dropped.
        pub fn on_thread(setup: Setup) -> Result<Self> {
            let builder = thread::Builder::new().name("session".into()).stack_size(STACK_BYTES);
            let thread = builder.spawn(move || {
                let channel = setup.channel.clone();
                if let Err(why) = crate::engine::gpu::wait::without_panic(|| run(setup)) {
                    let text = format!("teralife has met a bug, and has stopped: {why}");
                    channel.fail(Error::new(ErrorKind::Device, text));
                }
            })?;
            Ok(Self { task: None, thread: Some(thread) })
        }
    }

    impl Drop for Runner {
        /// Drivers can crash if the process exits while a thread is still inside them.
        fn drop(&mut self) {
            if let Some(thread) = self.thread.take() {
                thread.thread().unpark();
                _ = thread.join();
            }
        }
    }
}
