//! The desktop's clipboard.

use winit::event_loop::ActiveEventLoop;

use crate::{Error, ErrorKind, Result};

/// It stays open, because on Linux what was copied lasts only as long as its owner.
pub(super) enum Clipboard {
    /// Opened when it is first used.
    Usual(Option<arboard::Clipboard>),
    /// Wayland lets a program at the clipboard only through its window's own connection.
    #[cfg(target_os = "linux")]
    Wayland {
        clipboard: smithay_clipboard::Clipboard,
        _connection: winit::event_loop::OwnedDisplayHandle,
    },
}

fn no_text() -> Error {
    Error::new(ErrorKind::Io, "the clipboard holds no text: copy a pattern first")
}

fn with_usual<T>(
    clipboard: &mut Option<arboard::Clipboard>,
    action: impl FnOnce(&mut arboard::Clipboard) -> Result<T, arboard::Error>,
) -> Result<T> {
    let opened = clipboard.take().map_or_else(arboard::Clipboard::new, Ok);
    opened.and_then(|opened| action(clipboard.insert(opened))).map_err(|error| match error {
        arboard::Error::ContentNotAvailable => no_text(),
        error => Error::new(ErrorKind::Io, format!("cannot use the clipboard: {error}")),
    })
}

impl Clipboard {
    #[cfg(target_os = "linux")]
    pub fn new(events: &ActiveEventLoop) -> Self {
        use winit::raw_window_handle::{HasDisplayHandle, RawDisplayHandle};

        let connection = events.owned_display_handle();
        let Ok(RawDisplayHandle::Wayland(handle)) = connection.display_handle().map(Into::into)
        else {
            return Self::Usual(None);
        };
        // SAFETY: the pointer is to the display that `connection` keeps open, and fields are
        // dropped in order, so the clipboard goes first.
        let clipboard = unsafe { smithay_clipboard::Clipboard::new(handle.display.as_ptr()) };
        Self::Wayland { clipboard, _connection: connection }
    }

    #[cfg(not(target_os = "linux"))]
    pub fn new(_: &ActiveEventLoop) -> Self {
        Self::Usual(None)
    }

    pub fn text(&mut self) -> Result<String> {
        match self {
            Self::Usual(clipboard) => with_usual(clipboard, arboard::Clipboard::get_text),
            #[cfg(target_os = "linux")]
            Self::Wayland { clipboard, .. } => clipboard.load().map_err(|_| no_text()),
        }
    }

    pub fn set_text(&mut self, text: String) -> Result<()> {
        match self {
            Self::Usual(clipboard) => with_usual(clipboard, |clipboard| clipboard.set_text(text)),
            #[cfg(target_os = "linux")]
            Self::Wayland { clipboard, .. } => {
                clipboard.store(text);
                Ok(())
            }
        }
    }
}
