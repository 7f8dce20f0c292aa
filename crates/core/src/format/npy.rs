//! NumPy's arrays (`.npy`): a whole torus, indexed `[y, x]`.
//!
//! The header has no room for a rule, or for saying that the cells are from the plane. When either
//! must be said, [comments](super::comments) follow the array, where NumPy does not look.

use std::io::{self, Read, Write};

use npyz::{
    DType, Deserialize, NpyHeader, Order, TypeChar, TypeRead, WriteOptions, WriterBuilder,
    half::f16,
};

use super::{
    Batch, Contents, Encoder, Header, Placement, Reader, Strip,
    comments::{END, TERALIFE_TAG},
    source::Bytes,
};
use crate::{Error, ErrorKind, Rect, Result, Rule, Size, error::bail};

pub(super) const MAGIC: &[u8] = b"\x93NUMPY";
/// This many elements are read at a time.
const ELEMENTS: u64 = 1 << 14;

/// Turns the bytes of some elements into numbers. A float holds every state exactly.
type Decode = Box<dyn Fn(&[u8]) -> io::Result<Vec<f64>> + Send>;

fn decoder<T>(dtype: &DType, number: fn(T) -> f64) -> Option<Decode>
where
    T: Deserialize<TypeReader: Send> + 'static,
{
    let reader = T::reader(dtype).ok()?;
    Some(Box::new(move |mut bytes| {
        let mut numbers = Vec::with_capacity(ELEMENTS as usize);
        while !bytes.is_empty() {
            numbers.push(number(reader.read_one(&mut bytes)?));
        }
        Ok(numbers)
    }))
}

/// The decoder for `dtype`, and the bytes of an element.
fn decoder_for(dtype: &DType) -> Result<(Decode, usize)> {
    const ADVICE: &str = "save array.astype('uint8') instead";
    let DType::Plain(plain) = dtype else {
        bail!(Format, "the array holds records, not numbers: save one field of it");
    };
    let bytes = plain.size_field();
    let decode = match (plain.type_char(), bytes) {
        (TypeChar::Bool, _) => decoder::<bool>(dtype, f64::from),
        (TypeChar::Uint, 1) => decoder::<u8>(dtype, f64::from),
        (TypeChar::Uint, 2) => decoder::<u16>(dtype, f64::from),
        (TypeChar::Uint, 4) => decoder::<u32>(dtype, f64::from),
        (TypeChar::Uint, _) => decoder::<u64>(dtype, |value| value as f64),
        (TypeChar::Int, 1) => decoder::<i8>(dtype, f64::from),
        (TypeChar::Int, 2) => decoder::<i16>(dtype, f64::from),
        (TypeChar::Int, 4) => decoder::<i32>(dtype, f64::from),
        (TypeChar::Int, _) => decoder::<i64>(dtype, |value| value as f64),
        (TypeChar::Float, 2) => decoder::<f16>(dtype, f64::from),
        (TypeChar::Float, 4) => decoder::<f32>(dtype, f64::from),
        (TypeChar::Float, 8) => decoder::<f64>(dtype, f64::from),
        (TypeChar::Float, _) => {
            bail!(Format, "the array holds long doubles, which differ between machines: {ADVICE}")
        }
        (TypeChar::Object, _) => {
            bail!(Format, "the array holds pickled Python objects, which are never read: {ADVICE}")
        }
        _ => None,
    };
    match decode {
        Some(decode) => Ok((decode, bytes as usize)),
        None => bail!(Format, "the array's type is {plain}, not an integer, a boolean or a float"),
    }
}

fn damaged(error: io::Error) -> Error {
    match error.kind() {
        io::ErrorKind::UnexpectedEof => Error::new(ErrorKind::Format, "the array is cut short"),
        io::ErrorKind::InvalidData => {
            let why = error.to_string();
            let why = why.lines().next().unwrap_or_default();
            Error::new(ErrorKind::Format, format!("the array is damaged: {why}"))
        }
        _ => error.into(),
    }
}

/// Reads the header, unless it cannot be that of a plain array. The parser would take as much
/// memory as a header claims, and time that doubles with each nested bracket.
fn read_header(bytes: &mut Bytes) -> Result<NpyHeader> {
    let mut start = Vec::new();
    bytes.take(12).read_to_end(&mut start)?;
    let end = match start[..] {
        [.., 1, _, low, high, _, _] => 10 + u64::from(u16::from_le_bytes([low, high])),
        [.., a, b, c, d] => 12 + u64::from(u32::from_le_bytes([a, b, c, d])),
        _ => 0,
    };
    bytes.take(end.saturating_sub(12).min(1 << 16)).read_to_end(&mut start)?;
    if end > 1 << 16 || start.iter().filter(|byte| b"([{".contains(byte)).count() > 10 {
        bail!(Format, "the array's header is not that of a plain array of numbers");
    }
    NpyHeader::from_reader(&start[..]).map_err(damaged)
}

pub(super) struct NpyReader {
    bytes: Bytes,
    size: Size,
    order: Order,
    decode: Decode,
    element_bytes: usize,
    /// The number of elements that have been read.
    done: u64,
}

impl NpyReader {
    pub fn new(mut bytes: Bytes) -> Result<Self> {
        let header = read_header(&mut bytes)?;
        let (decode, element_bytes) = decoder_for(&header.dtype())?;
        let &[height, width] = header.shape() else {
            let shape = header.shape();
            bail!(Format, "the array has the shape {shape:?}, and a torus needs rows and columns");
        };
        let size = Size::from_sides(width, height)?;
        Ok(Self { bytes, size, order: header.order(), decode, element_bytes, done: 0 })
    }

    /// Reads what follows the array, which can only be teralife's comments.
    fn read_comments(&mut self, header: &mut Header) -> Result<()> {
        let mut rest = Vec::new();
        self.bytes.by_ref().take(1 << 12).read_to_end(&mut rest)?;
        let rest = String::from_utf8_lossy(&rest);
        if rest.is_empty() {
            return Ok(());
        }
        let is_ours = rest.starts_with(&format!("\n# {TERALIFE_TAG}"));
        if !is_ours || !rest.ends_with(&format!("{END}\n")) {
            bail!(
                Format,
                "the file goes on after the array, or is cut short there: save one array in a file"
            );
        }
        // The rule's comment names the torus, if there is one.
        header.size = None;
        let mut comments = rest.lines().filter_map(|line| line.strip_prefix("# "));
        comments.try_for_each(|comment| header.read_comment(comment))
    }

    /// The column and the row of the element at `index`.
    fn place(&self, index: u64) -> (i64, i64) {
        let (width, height) = (u64::from(self.size.width()), u64::from(self.size.height()));
        match self.order {
            Order::C => ((index % width) as i64, (index / width) as i64),
            Order::Fortran => ((index / height) as i64, (index % height) as i64),
        }
    }
}

impl Reader for NpyReader {
    fn pieces_per_batch(&self) -> usize {
        1
    }

    fn read_next(&mut self, header: &mut Header, batch: &mut Batch) -> Result<bool> {
        let whole = self.size.rect();
        header.size = Some(self.size);
        header.placement = Placement::At(whole.x, whole.y);
        let count = ELEMENTS.min(self.size.cells() - self.done);
        let mut bytes = vec![0; count as usize * self.element_bytes];
        self.bytes.read_exact(&mut bytes).map_err(damaged)?;
        for (index, number) in (self.done..).zip((self.decode)(&bytes).map_err(damaged)?) {
            if number == 0.0 {
                continue;
            }
            let (x, y) = self.place(index);
            let state = number as u8;
            if f64::from(state) != number {
                bail!(
                    Format,
                    "the array has {number} at [{y}, {x}], and a state is a whole number from 0 to 255"
                );
            }
            batch.add_cell(x, y, state);
        }
        self.done += count;
        let has_more = self.done < self.size.cells();
        if !has_more {
            self.read_comments(header)?;
        }
        Ok(has_more)
    }
}

/// Writes an array. Unlike other encoders, it must be given every row, whole.
pub(super) struct NpyEncoder {
    /// What follows the array.
    comments: Vec<u8>,
}

impl NpyEncoder {
    pub fn new(contents: &Contents, rect: Rect, out: &mut Vec<u8>) -> Result<Self> {
        let Rect { width, height, .. } = rect;
        let options = WriteOptions::<u8>::new().default_dtype().shape(&[height, width]);
        options.writer(out).write_header_only()?;
        let mut comments = Vec::new();
        // A bare array already means Life on a torus, and the strictest readers want nothing more.
        if !contents.size.is_torus() || contents.rule.without_chance() != Rule::LIFE {
            writeln!(comments, "\n# {TERALIFE_TAG}Pos={},{}", rect.x, rect.y)?;
            writeln!(comments, "# {}\n# {END}", contents.rule_comment())?;
        }
        Ok(Self { comments })
    }
}

impl Encoder for NpyEncoder {
    fn rows(&mut self, strip: &Strip, out: &mut Vec<u8>) -> Result<()> {
        for (_, cells) in &strip.blocks {
            out.append(&mut cells.to_bytes()?);
        }
        Ok(())
    }

    fn finish(&mut self, out: &mut Vec<u8>) -> Result<()> {
        out.append(&mut self.comments);
        Ok(())
    }
}
