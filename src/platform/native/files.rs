//! The desktop's file dialogs and files.

use std::{
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use crate::{
    Result,
    app::{Destination, Request},
    format::atomic::AtomicFile,
};

pub(super) enum Picked {
    Open(PathBuf),
    Save(PathBuf),
    /// The system has no file dialog.
    Unavailable,
}

/// Shows the dialog that a `request` asks for, without blocking the window.
pub(super) fn pick(request: &Request, answer: impl FnOnce(Picked) + Send + 'static) {
    let (dialog, began) = (rfd::AsyncFileDialog::new(), Instant::now());
    // Some systems want the dialog made on the main thread, though it is awaited on another.
    let choice: std::pin::Pin<Box<dyn Future<Output = _> + Send>> = match request {
        Request::PickPath(name) => {
            let file_name = Path::new(name).file_name().unwrap_or_default().to_string_lossy();
            Box::pin(dialog.set_file_name(file_name).save_file())
        }
        Request::PickFolder => Box::pin(dialog.pick_folder()),
        _ => Box::pin(dialog.pick_file()),
    };
    let picked = if matches!(request, Request::PickPath(_)) { Picked::Save } else { Picked::Open };
    _ = std::thread::Builder::new().spawn(move || match pollster::block_on(choice) {
        Some(file) => answer(picked(file.path().to_owned())),
        // rfd reports a missing dialog as a cancelled one, but no user cancels this quickly.
        None if began.elapsed() < Duration::from_millis(500) => answer(Picked::Unavailable),
        None => {}
    });
}

impl Destination for AtomicFile {
    fn keep_checkpoint(&self) -> Result<Option<String>> {
        AtomicFile::keep_checkpoint(self)
    }

    fn commit(self: Box<Self>) -> Result<()> {
        AtomicFile::commit(*self)
    }
}

pub(super) fn create(name: &str, gzip: bool) -> Result<Box<dyn Destination>> {
    Ok(Box::new(AtomicFile::create(name.as_ref(), gzip)?))
}
