//! Turns the signals that would end the process into a request to stop.

use std::{
    sync::{
        Arc, LazyLock,
        atomic::{AtomicU64, AtomicUsize, Ordering},
    },
    time::Instant,
};

use signal_hook::{consts, flag, low_level};

use crate::Result;

/// Milliseconds after a Ctrl-C in which more count as the same one. Wrappers such as `timeout` send
/// their signal twice, to the process and to its group.
const SAME_INTERRUPT: u64 = 1000;

/// The number of the signal that asked to stop, or 0.
static RECEIVED: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

/// Whether the process was started with this signal ignored, as `nohup` does with SIGHUP.
#[cfg(unix)]
fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: all zeros is a valid `sigaction`. With no new action, the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action);
        action.sa_sigaction == libc::SIG_IGN
    }
}

/// Has a second Ctrl-C end the process at once.
fn end_on_second_interrupt() -> Result<()> {
    let origin = Instant::now();
    let first = AtomicU64::new(u64::MAX);
    let handler = move || {
        let now = origin.elapsed().as_millis() as u64;
        let earlier = first.fetch_min(now, Ordering::Relaxed);
        if now.saturating_sub(earlier) > SAME_INTERRUPT {
            _ = low_level::emulate_default_handler(consts::SIGINT);
        }
    };
    // SAFETY: the handler reads the monotonic clock, changes an atomic and raises a signal. All of
    // that is allowed in a signal handler: none of it locks, allocates or panics.
    unsafe { low_level::register(consts::SIGINT, handler) }?;
    Ok(())
}

/// Starts catching signals. From now on, only a second Ctrl-C ends the process at once.
pub(super) fn catch() -> Result<()> {
    let stop_on = |signal| flag::register_usize(signal, RECEIVED.clone(), signal as usize);
    // These come first, so that a Ctrl-C is heeded from the moment that it is caught.
    stop_on(consts::SIGINT)?;
    stop_on(consts::SIGTERM)?;
    end_on_second_interrupt()?;
    #[cfg(unix)]
    {
        // A closed terminal sends the first, and schedulers send the others before time is up.
        for signal in [consts::SIGHUP, consts::SIGUSR1, consts::SIGUSR2, consts::SIGXCPU] {
            if !is_ignored(signal) {
                stop_on(signal)?;
            }
        }
        // A limit on the size of files then fails the write, as a full disk does.
        flag::register(consts::SIGXFSZ, Arc::<std::sync::atomic::AtomicBool>::default())?;
    }
    Ok(())
}

/// The number of the signal that asked to stop, if one has.
pub(super) fn received() -> Option<u8> {
    Some(RECEIVED.load(Ordering::Relaxed) as u8).filter(|&signal| signal != 0)
}
