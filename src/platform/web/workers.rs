//! Passes messages between the page and its Web Workers, each of which runs this same module.

use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use super::to_js_error;
use crate::{
    Error, ErrorKind,
    engine::{
        Pending,
        sharded::{Message, Outbox, Transport, Worker},
    },
};

#[wasm_bindgen]
extern "C" {
    /// The page's end, in `web/workers.js`.
    pub type Workers;
    #[wasm_bindgen(method, js_name = ask)]
    fn post(this: &Workers, worker: u32, head: &str, words: Vec<u32>) -> js_sys::Promise;
    #[wasm_bindgen(method, js_name = losses)]
    fn count_losses(this: &Workers) -> u32;

    /// A worker's end, in `web/serve.js`.
    pub type Ports;
    #[wasm_bindgen(method, js_name = answer)]
    fn post_answer(this: &Ports, words: Vec<u32>);
    #[wasm_bindgen(method, js_name = send)]
    fn post_to(this: &Ports, worker: u32, head: &str, words: Vec<u32>);
}

impl Transport for Workers {
    fn ask(&self, worker: u32, message: Message) -> Pending<Vec<u32>> {
        let answer = JsFuture::from(self.post(worker, &message.head, message.words));
        Box::pin(async {
            let stopped = |_| Error::new(ErrorKind::Device, "a worker has stopped");
            Ok(js_sys::Uint32Array::from(answer.await.map_err(stopped)?).to_vec())
        })
    }

    fn losses(&self) -> u32 {
        self.count_losses()
    }
}

impl Outbox for Ports {
    fn answer(&mut self, words: Vec<u32>) {
        self.post_answer(words);
    }

    fn send(&mut self, worker: u32, message: Message) {
        self.post_to(worker, &message.head, message.words);
    }
}

/// Receives a worker's messages from `web/serve.js`.
#[wasm_bindgen]
pub struct Inbox(Worker, Ports);

#[wasm_bindgen]
impl Inbox {
    #[wasm_bindgen(constructor)]
    pub fn new(ports: Ports) -> Self {
        Self(Worker::default(), ports)
    }

    pub fn receive(&mut self, head: String, words: Vec<u32>) -> Result<(), JsValue> {
        self.0.receive(Message { head, words }, &mut self.1).map_err(to_js_error)
    }
}
