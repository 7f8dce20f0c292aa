//! The kind of device that the app runs on.

#[derive(Clone, Default)]
pub(crate) struct Platform {
    /// In a browser, this is the address that links start with.
    pub address: Option<String>,
    pub is_mac: bool,
    /// Whether a finger is the usual pointer.
    pub is_touch: bool,
    /// Whether it is a touch screen, and a small one.
    pub is_phone: bool,
}

impl Platform {
    pub fn is_web(&self) -> bool {
        self.address.is_some()
    }
}
