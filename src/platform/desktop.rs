//! The desktop's clipboard, file dialogs and files.

use std::{
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use crate::{Error, ErrorKind, Result, app::Destination, format::atomic::AtomicFile};

/// It stays open, because on X11 what was copied lasts only as long as its owner.
#[derive(Default)]
pub(super) struct Clipboard(Option<arboard::Clipboard>);

impl Clipboard {
    fn with<T>(
        &mut self,
        action: impl FnOnce(&mut arboard::Clipboard) -> Result<T, arboard::Error>,
    ) -> Result<T> {
        let opened = self.0.take().map_or_else(arboard::Clipboard::new, Ok);
        opened.and_then(|clipboard| action(self.0.insert(clipboard))).map_err(|error| match error {
            arboard::Error::ContentNotAvailable => {
                Error::new(ErrorKind::Io, "the clipboard holds no text: copy a pattern first")
            }
            error => Error::new(ErrorKind::Io, format!("cannot use the clipboard: {error}")),
        })
    }

    pub fn text(&mut self) -> Result<String> {
        self.with(arboard::Clipboard::get_text)
    }

    pub fn set_text(&mut self, text: String) -> Result<()> {
        self.with(|clipboard| clipboard.set_text(text))
    }
}

pub(super) enum Picked {
    Open(PathBuf),
    Save(PathBuf),
    /// The system has no file dialog.
    Unavailable,
}

/// Shows a dialog for opening, or for saving under `name`, while the window goes on.
pub(super) fn pick(name: Option<&str>, answer: impl FnOnce(Picked) + Send + 'static) {
    let (dialog, began) = (rfd::AsyncFileDialog::new(), Instant::now());
    // Some systems want the dialog made on the main thread, though it is awaited on another.
    let choice: std::pin::Pin<Box<dyn Future<Output = _> + Send>> = match name {
        Some(name) => Box::pin(
            dialog
                .set_file_name(Path::new(name).file_name().unwrap_or_default().to_string_lossy())
                .save_file(),
        ),
        None => Box::pin(dialog.pick_file()),
    };
    let picked = if name.is_some() { Picked::Save } else { Picked::Open };
    _ = std::thread::Builder::new().spawn(move || match pollster::block_on(choice) {
        Some(file) => answer(picked(file.path().to_owned())),
        // A missing dialog looks like a cancelled one, except that nobody is so quick.
        None if began.elapsed() < Duration::from_millis(500) => answer(Picked::Unavailable),
        None => {}
    });
}

impl Destination for AtomicFile {
    fn commit(self: Box<Self>) -> Result<()> {
        AtomicFile::commit(*self)
    }
}

pub(super) fn create(name: &str, gzip: bool) -> Result<Box<dyn Destination>> {
    Ok(Box::new(AtomicFile::create(name.as_ref(), gzip)?))
}
