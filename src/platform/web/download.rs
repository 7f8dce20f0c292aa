//! Files that the page hands to the user.

use std::{cell::Cell, io::Write};

use flate2::write::GzEncoder;

use super::Page;
use crate::app::Destination;

/// A download. Its bytes go to the page as they come, so wasm's memory never holds them all.
struct Download {
    page: Page,
    id: u32,
    name: String,
    is_complete: bool,
}

impl Write for Download {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.page.append(self.id, bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

impl Drop for Download {
    fn drop(&mut self) {
        self.page.download(self.id, self.is_complete.then_some(&self.name));
    }
}

impl Destination for Download {
    fn commit(mut self: Box<Self>) -> crate::Result<()> {
        self.is_complete = true;
        Ok(())
    }
}

impl Destination for GzEncoder<Download> {
    fn commit(self: Box<Self>) -> crate::Result<()> {
        Box::new(self.finish()?).commit()
    }
}

/// Returns a function that starts a download, given its name and whether to gzip it.
pub(super) fn factory(page: Page) -> impl Fn(&str, bool) -> crate::Result<Box<dyn Destination>> {
    let started = Cell::new(0);
    move |name, gzip| {
        let id = started.replace(started.get() + 1);
        let download =
            Download { page: page.clone(), id, name: name.to_owned(), is_complete: false };
        Ok(if gzip {
            Box::new(GzEncoder::new(download, flate2::Compression::new(3)))
        } else {
            Box::new(download)
        })
    }
}
