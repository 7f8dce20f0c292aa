//! Keeps the page's recent drawings and its settings in the browser's local storage.

use wasm_bindgen::prelude::*;

use crate::{Error, ErrorKind, Result, app::Store};

#[wasm_bindgen]
extern "C" {
    /// `storage` in `web/storage.js`.
    pub type Storage;
    #[wasm_bindgen(method, catch)]
    fn keys(this: &Storage) -> Result<Vec<f64>, JsValue>;
    #[wasm_bindgen(method, catch)]
    fn size(this: &Storage, key: f64) -> Result<f64, JsValue>;
    #[wasm_bindgen(method, catch, js_name = read)]
    fn get_item(this: &Storage, key: f64) -> Result<Option<String>, JsValue>;
    #[wasm_bindgen(method, catch, js_name = write)]
    fn set_item(this: &Storage, key: f64, rle: &str) -> Result<(), JsValue>;
    #[wasm_bindgen(method, catch, js_name = remove)]
    fn remove_item(this: &Storage, key: f64) -> Result<(), JsValue>;
    #[wasm_bindgen(method, catch, js_name = hold)]
    fn hold_item(this: &Storage, key: f64, rle: &str) -> Result<(), JsValue>;
    #[wasm_bindgen(method, catch, js_name = held)]
    fn held_key(this: &Storage) -> Result<Option<f64>, JsValue>;
    #[wasm_bindgen(method, js_name = readSettings)]
    fn get_settings(this: &Storage) -> Option<String>;
    #[wasm_bindgen(method, js_name = writeSettings)]
    fn set_settings(this: &Storage, text: &str);
}

fn refused(_: JsValue) -> Error {
    Error::new(ErrorKind::Io, "the browser's storage is full or turned off")
}

impl Store for Storage {
    fn list(&self) -> Result<Vec<(u64, u64)>> {
        let listing = |key: f64| Ok((key as u64, self.size(key).map_err(refused)? as u64));
        self.keys().map_err(refused)?.into_iter().map(listing).collect()
    }

    fn read(&self, key: u64) -> Result<Vec<u8>> {
        let text = self.get_item(key as f64).map_err(refused)?;
        text.map(String::into_bytes)
            .ok_or_else(|| Error::new(ErrorKind::Io, "the drawing has gone"))
    }

    fn write(&self, key: u64, rle: &str) -> Result<()> {
        self.set_item(key as f64, rle).map_err(refused)
    }

    fn remove(&self, key: u64) -> Result<()> {
        self.remove_item(key as f64).map_err(refused)
    }

    fn hold(&self, key: u64, rle: &str) {
        if let Err(error) = self.hold_item(key as f64, rle) {
            log::warn!("{}", refused(error));
        }
    }

    fn read_settings(&self) -> Option<String> {
        self.get_settings()
    }

    fn write_settings(&self, text: &str) {
        self.set_settings(text);
    }

    fn held(&self) -> Option<u64> {
        Some(self.held_key().ok()?? as u64)
    }
}
