//! Sizes and surfaces as people write them: `640x480`, or Golly's `K100*,80`, which follows a rule's colon.

use std::{fmt, str::FromStr};

use super::{Size, Surface};
use crate::{Error, ErrorKind, Result, error::bail, units::grouped};

/// One of the two numbers in Golly's spelling, with what follows it.
#[derive(Clone, Copy, Default)]
struct Side {
    length: u64,
    is_twisted: bool,
    shift: i64,
}

impl Side {
    fn parse(text: &str) -> Option<Self> {
        let (length, shift) = text.split_at(text.find(['+', '-']).unwrap_or(text.len()));
        let (length, is_twisted) = (length.trim_end_matches('*'), length.ends_with('*'));
        let shift: i64 = if shift.is_empty() { 0 } else { shift.parse().ok()? };
        let length: u64 = length.parse().ok()?;
        let shift = shift.checked_rem_euclid(length.try_into().ok()?).unwrap_or(shift);
        Some(Self { length, is_twisted, shift })
    }
}

#[doc(hidden)]
impl Size {
    /// Parses Golly's spelling, such as `T100,80`.
    pub fn from_golly(text: &str) -> Result<Self> {
        let refuse =
            |why: &str| Error::new(ErrorKind::Rule, format!("the surface {text:.40} {why}"));
        let plain = text.replace(' ', "").to_ascii_uppercase();
        let (letter, sides) = plain.split_at_checked(1).unwrap_or_default();
        let (across, down) = sides.split_once(',').map_or((sides, None), |it| (it.0, Some(it.1)));
        let across = Side::parse(across);
        let down = down
            .map_or(across.map(|it| Side { length: it.length, ..Side::default() }), Side::parse);
        let ("T" | "P" | "K" | "C" | "S", Some(across), Some(down)) = (letter, across, down) else {
            return Err(refuse(
                "is unknown or malformed: write T100,80 or P100,80 or K100*,80 or C100,80 or S100",
            ));
        };
        let sides = [across, down];
        let shifted = (0..2).find(|&axis| sides[usize::from(axis)].shift != 0);
        let twisted = u8::from(!across.is_twisted);
        let surface = match (letter, shifted) {
            _ if across.shift != 0 && down.shift != 0 => return Err(refuse("has two shifts")),
            _ if u8::from(across.is_twisted) + u8::from(down.is_twisted)
                > u8::from(letter == "K") =>
            {
                return Err(refuse("has a * too many: only a Klein bottle has one"));
            }
            ("T" | "P", None) if across.length == 0 && down.length == 0 => return Ok(Self::PLANE),
            ("T" | "P", None) if across.length == 0 || down.length == 0 => {
                let side = Self::from_sides(across.length + down.length, 1)?.width();
                let axis = u8::from(across.length == 0);
                return Self::PLANE.on(Surface::Tube { axis, side, wraps: letter == "T" });
            }
            ("T", None) => Surface::Torus,
            ("T", Some(axis)) => {
                Surface::Shifted { axis, by: sides[usize::from(axis)].shift as u32 }
            }
            ("P", None) => Surface::Bounded,
            // Golly shifts it only by one.
            ("K", _) if shifted.is_none_or(|axis| axis == twisted) => {
                Surface::Klein { axis: twisted, is_shifted: shifted.is_some() }
            }
            ("C", None) => Surface::Cross,
            ("S", None) => Surface::Sphere,
            _ => return Err(refuse("has a shift, which only a torus or a twisted side takes")),
        };
        Self::from_sides(across.length, down.length)?.on(surface)
    }

    /// What `--surface` takes for it: `torus`, `plane`, `bounded`, or else Golly's spelling.
    pub fn surface_text(&self) -> String {
        let named = Surface::NAMED[..3].iter().find(|named| named.1 == self.surface());
        named.map_or_else(|| self.as_golly_writes_it(), |named| named.0.to_owned())
    }

    /// Golly's spelling.
    pub fn as_golly_writes_it(&self) -> String {
        let mut sides = [self.width(), self.height()].map(|side| side.to_string());
        let letter = match self.surface() {
            Surface::Torus => 'T',
            Surface::Plane => return "T0,0".to_owned(),
            Surface::Bounded => 'P',
            Surface::Shifted { axis, by } => {
                sides[usize::from(axis)] += &format!("+{by}");
                'T'
            }
            Surface::Klein { axis, is_shifted } => {
                sides[usize::from(axis)] += if is_shifted { "*+1" } else { "*" };
                'K'
            }
            Surface::Cross => 'C',
            Surface::Sphere => return format!("S{}", self.width()),
            Surface::Tube { axis, side, wraps } => {
                sides = [0, 1].map(|other| if other == axis { side } else { 0 }.to_string());
                if wraps { 'T' } else { 'P' }
            }
        };
        format!("{letter}{}", sides.join(","))
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.surface() {
            Surface::Plane => f.write_str("plane"),
            Surface::Torus => write!(f, "{}x{}", self.width(), self.height()),
            _ => f.write_str(&self.as_golly_writes_it()),
        }
    }
}

impl FromStr for Size {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if let [b'T' | b'P' | b'K' | b'C' | b'S', b'0'..=b'9', ..] =
            text.to_ascii_uppercase().as_bytes()
        {
            return Self::from_golly(text);
        }
        let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
        let side = |side: &str| {
            let digits = side.trim();
            if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
                bail!(Argument, "{text:?} is not a size: write 640x480, or 512 for a square");
            }
            digits.parse().or_else(|_| {
                let most = grouped(Self::MAX_SIDE);
                bail!(Size, "a torus cannot be {text}: a side is at most {most}")
            })
        };
        Self::from_sides(side(width)?, side(height)?)
    }
}

/// What `--surface` and a link's `surface` say.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SurfaceText {
    /// A surface of any size.
    Named(Surface),
    Sized(Size),
}

impl FromStr for SurfaceText {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if let Some(&(_, surface)) = Surface::NAMED.iter().find(|named| named.0 == text) {
            return Ok(Self::Named(surface));
        } else if text.contains(|c: char| c.is_ascii_digit()) {
            return Size::from_golly(text.trim_start_matches(':')).map(Self::Sized);
        }
        let names = Surface::NAMED.map(|named| named.0).join(", ");
        bail!(
            Argument,
            "{text:?} is not a surface: write one of {names}, or Golly's spelling, such as K100*,80"
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gollys_spellings_become_canonical() {
        for (text, canonical) in [
            ("t100", "T100,100"),
            ("T30-7,20", "T30+23,20"),
            ("T30,20+40", "T30,20"),
            ("p5,0", "P5,0"),
            ("T0,68", "T0,68"),
            ("K40,20", "K40,20*"),
            ("K40*+6,20", "K40*+1,20"),
            ("K41*+1,20", "K41*,20"),
            ("C4, 2", "C4,2"),
            ("S30", "S30"),
        ] {
            let size: Size = text.parse().unwrap();
            assert_eq!(size.as_golly_writes_it(), canonical);
            assert_eq!(size.to_string().parse::<Size>().unwrap(), size);
        }
        for text in [
            "Tx",
            "é",
            "",
            "T3+1,3+1",
            "P3+1,3",
            "K3*,3*",
            "T3*,3",
            "K4*,4+1",
            "S3,4",
            "K0,5",
            "T0+1,5",
            "T0,3000000000",
        ] {
            assert!(Size::from_golly(text).is_err(), "{text}");
        }
    }
}
