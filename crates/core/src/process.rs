//! Tells when a value has been inherited through `fork`, which copies memory but no threads.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Process(u32);

impl Process {
    pub fn current() -> Self {
        Self(if cfg!(unix) { std::process::id() } else { 0 })
    }

    pub fn is_current(self) -> bool {
        self == Self::current()
    }
}
