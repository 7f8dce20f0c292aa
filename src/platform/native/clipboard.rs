//! The desktop's clipboard.

use winit::event_loop::ActiveEventLoop;

use crate::{Error, ErrorKind, Result};

/// The clipboard stays open, because on Linux copied text lasts only as long as its owner.
pub(super) enum Clipboard {
    /// This is opened when it is first used.
    Arboard(Option<arboard::Clipboard>),
    /// Wayland gives access to the clipboard only through the window's own connection.
    #[cfg(target_os = "linux")]
    Wayland {
        clipboard: smithay_clipboard::Clipboard,
        _connection: winit::event_loop::OwnedDisplayHandle,
    },
}

fn no_text() -> Error {
    Error::new(ErrorKind::Io, "the clipboard holds no text: copy a pattern first")
}

fn with_arboard<T>(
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
            return Self::Arboard(None);
        };
        // SAFETY: the pointer is to the display that `connection` keeps open, and fields are
        // dropped in order, so the clipboard goes first.
        let clipboard = unsafe { smithay_clipboard::Clipboard::new(handle.display.as_ptr()) };
        Self::Wayland { clipboard, _connection: connection }
    }

    #[cfg(not(target_os = "linux"))]
    pub fn new(_: &ActiveEventLoop) -> Self {
        Self::Arboard(None)
    }

    pub fn text(&mut self) -> Result<String> {
        match self {
            Self::Arboard(clipboard) => with_arboard(clipboard, arboard::Clipboard::get_text),
            #[cfg(target_os = "linux")]
            Self::Wayland { clipboard, .. } => clipboard.load().map_err(|_| no_text()),
        }
    }

    pub fn set_text(&mut self, text: String) -> Result<()> {
        match self {
            Self::Arboard(clipboard) => {
                with_arboard(clipboard, |clipboard| clipboard.set_text(text))
            }
            #[cfg(target_os = "linux")]
            Self::Wayland { clipboard, .. } => {
                clipboard.store(text);
                Ok(())
            }
        }
    }
}
