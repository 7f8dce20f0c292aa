//! Where a pattern's bytes come from. A source can be read again, so that a first pass can find
//! the pattern's size and a second can fill the torus, with no list of cells in between.

use std::{
    io::{self, BufRead, BufReader, Read, Seek},
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicU64, Ordering},
    },
};

use flate2::bufread::MultiGzDecoder;

use crate::{
    Error, ErrorKind, Result,
    life::rule_file::name_in,
    rules::{Nearby, read_text, rule_of_text},
};

#[derive(Clone)]
pub struct Source {
    /// The name that messages give it.
    pub name: Option<String>,
    /// The most threads that read it; 0 is one for each core.
    pub threads: usize,
    /// Where its rule is looked for first.
    pub(super) nearby: Nearby,
    /// The file that is wanted from it, if it is a zip archive.
    pub(super) member: Option<String>,
    content: Arc<Mutex<dyn Content>>,
    pub(super) length: u64,
    is_in_memory: bool,
}

trait Content: Read + Seek + Send {}

impl<T: Read + Seek + Send> Content for T {}

pub(super) type Bytes = Box<dyn BufRead + Send>;

/// How many of a source's bytes one reading has taken.
#[derive(Clone, Default)]
pub(super) struct Position(Arc<AtomicU64>);

impl Position {
    pub fn get(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }
}

impl Source {
    fn new(content: impl Content + 'static, length: u64, name: Option<&str>) -> Self {
        let content = Arc::new(Mutex::new(content));
        let (nearby, member) = Default::default();
        Self {
            name: name.map(str::to_owned),
            threads: 0,
            nearby,
            member,
            content,
            length,
            is_in_memory: false,
        }
    }

    pub fn bytes(bytes: impl Into<Vec<u8>>, name: Option<&str>) -> Self {
        let bytes = bytes.into();
        let length = bytes.len() as u64;
        Self { is_in_memory: true, ..Self::new(io::Cursor::new(bytes), length, name) }
    }

    /// The file stays open, so it can still be read after an output has replaced it. A path may go on into
    /// a zip archive, as if that were a folder.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn file(path: &std::path::Path) -> Result<Self> {
        let is_archive = |outer: &&std::path::Path| {
            outer.extension().is_some_and(|it| it.eq_ignore_ascii_case("zip")) && outer.is_file()
        };
        if let Some(archive) = path.ancestors().skip(1).find(is_archive) {
            let member =
                path.strip_prefix(archive).unwrap_or(path).to_string_lossy().replace('\\', "/");
            return Ok(Self { member: Some(member), ..Self::file(archive)? });
        }
        let (name, failed) = (path.display().to_string(), |error| Error::file("read", path, error));
        let file = std::fs::File::open(path).map_err(failed)?;
        let metadata = file.metadata().map_err(failed)?;
        if !metadata.is_file() {
            return Self::stream(file, &name);
        }
        let folder = std::path::absolute(path).ok().and_then(|it| Some(it.parent()?.to_owned()));
        let nearby = Nearby { folder, ..Nearby::default() };
        Ok(Self { nearby, ..Self::new(file, metadata.len(), Some(&name)) })
    }

    /// Reads all of a pipe. It is kept in memory if it is short, and otherwise in a temporary file.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn stream(mut input: impl Read, name: &str) -> Result<Self> {
        const SHORT: u64 = 1 << 24;
        let mut spool = || {
            let mut start = Vec::new();
            if (input.by_ref().take(SHORT).read_to_end(&mut start)? as u64) < SHORT {
                return Ok(Self::bytes(start, Some(name)));
            }
            // Text has no long runs of zero bytes, and an endless stream of them must not fill the disk.
            if start.iter().all(|&byte| byte == 0) {
                return Err(io::Error::other("it is not a pattern"));
            }
            let mut file = tempfile::tempfile()?;
            let length = io::copy(&mut start.chain(&mut input), &mut file)?;
            Ok(Self::new(file, length, Some(name)))
        };
        spool().map_err(|error: io::Error| Error::file("read", name.as_ref(), error))
    }

    /// The bytes of memory that it holds.
    pub fn held(&self) -> u64 {
        if self.is_in_memory { self.length } else { 0 }
    }

    pub(super) fn is_rule_file(&self) -> Result<bool> {
        Ok(name_in(&read_text(self.open()?.0.take(256))?).is_some())
    }

    /// The rule, if this is a rule file and no pattern.
    pub fn as_rule(&self) -> Result<Option<crate::Rule>> {
        if !self.is_rule_file()? {
            return Ok(None);
        }
        let rule = rule_of_text(&read_text(self.open()?.0)?);
        rule.map(Some).map_err(|error| error.in_file(self.name.as_deref()))
    }

    /// The bytes just as they are.
    pub(super) fn raw(&self) -> impl Read + Seek + use<> {
        Cursor { content: self.content.clone(), position: Position::default() }
    }

    /// The bytes from the start, unzipped if they are gzipped.
    pub(super) fn open(&self) -> Result<(Bytes, Position)> {
        let position = Position::default();
        let cursor = Cursor { content: self.content.clone(), position: position.clone() };
        let mut raw = BufReader::with_capacity(1 << 16, cursor);
        if !raw.fill_buf()?.starts_with(&[0x1F, 0x8B]) {
            return Ok((Box::new(raw), position));
        }
        let unzipped = Unzipped(MultiGzDecoder::new(raw));
        Ok((Box::new(BufReader::with_capacity(1 << 16, unzipped)), position))
    }
}

impl std::fmt::Debug for Source {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Source").field("name", &self.name).finish_non_exhaustive()
    }
}

struct Cursor {
    content: Arc<Mutex<dyn Content>>,
    position: Position,
}

impl Read for Cursor {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut content = self.content.lock().unwrap_or_else(PoisonError::into_inner);
        content.seek(io::SeekFrom::Start(self.position.get()))?;
        let count = content.read(buffer)?;
        self.position.0.fetch_add(count as u64, Ordering::Relaxed);
        Ok(count)
    }
}

impl Seek for Cursor {
    fn seek(&mut self, to: io::SeekFrom) -> io::Result<u64> {
        let mut content = self.content.lock().unwrap_or_else(PoisonError::into_inner);
        content.seek(io::SeekFrom::Start(self.position.get()))?;
        content.seek(to).inspect(|&at| self.position.0.store(at, Ordering::Relaxed))
    }
}

/// A gzip stream whose errors say that the file is at fault.
struct Unzipped(MultiGzDecoder<BufReader<Cursor>>);

impl Read for Unzipped {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|error| {
            let why = format!("the gzip stream is damaged or cut short ({error})");
            io::Error::other(Error::new(ErrorKind::Format, why))
        })
    }
}
