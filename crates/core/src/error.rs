//! The one error type.

use std::{fmt, io, path::Path};

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong. `Display` gives the cause, the line where there is one, and what to do.
///
/// Match on [`Error::kind`]; the wording may change between releases.
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    file: Option<String>,
    line: Option<u64>,
    closed_pipe: bool,
}

/// The broad cause of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A size that cannot be, or a pattern larger than its torus.
    Size,
    /// A malformed rule, or a rule or surface that teralife does not run.
    Rule,
    /// A malformed, damaged or unsupported file.
    Format,
    /// Any other argument outside its range.
    Argument,
    /// The torus needs more memory than there is.
    Memory,
    /// No suitable GPU adapter or display.
    Adapter,
    /// The GPU device failed or was lost. Its universe can no longer be used.
    Device,
    /// Reading or writing failed.
    Io,
}

impl Error {
    /// The broad cause.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The line of the input at fault, counted from 1.
    pub fn line(&self) -> Option<u64> {
        self.line
    }
}

#[doc(hidden)]
impl Error {
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), file: None, line: None, closed_pipe: false }
    }

    /// The error for a failure to do an `action`, such as "read", to the file at `path`.
    pub fn file(action: &str, path: &Path, cause: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Io, format!("cannot {action} {}: {cause}", path.display()))
    }

    /// The error for a failure to write the file at `path`, which may be a pipe.
    pub fn writing(path: &Path, cause: io::Error) -> Self {
        let closed_pipe = cause.kind() == io::ErrorKind::BrokenPipe;
        Self { closed_pipe, ..Self::file("write", path, cause) }
    }

    /// Whether whoever was reading the output has stopped, which a command need not report.
    pub fn is_closed_pipe(&self) -> bool {
        self.closed_pipe
    }

    pub fn at_line(mut self, line: u64) -> Self {
        self.line.get_or_insert(line);
        self
    }

    pub fn in_file(mut self, name: Option<&str>) -> Self {
        self.file = self.file.or(name.map(str::to_owned));
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(f, "{file}, line {line}: ")?,
            (Some(file), None) => write!(f, "{file}: ")?,
            (None, Some(line)) => write!(f, "line {line}: ")?,
            (None, None) => {}
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        // Our own readers pass their errors through `io::Read`.
        let closed_pipe = error.kind() == io::ErrorKind::BrokenPipe;
        let own = error.downcast::<Self>();
        let error = own.unwrap_or_else(|error| Self::new(ErrorKind::Io, error.to_string()));
        Self { closed_pipe, ..error }
    }
}

/// Returns early with an error of the given kind and a formatted message.
#[doc(hidden)]
#[macro_export]
macro_rules! bail {
    ($kind:ident, $($message:tt)+) => {
        return Err($crate::Error::new($crate::ErrorKind::$kind, format!($($message)+)))
    };
}
#[doc(hidden)]
pub use bail;
