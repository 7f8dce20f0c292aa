//! Streams a torus, or part of one, through a format's encoder.

use std::io::Write;

use super::{
    Encoder, Format, Notes, Occupancy,
    lif::LifEncoder,
    macrocell::MacrocellEncoder,
    npy::NpyEncoder,
    occupancy::Read,
    plaintext::PlaintextEncoder,
    rle::RleEncoder,
    snapshot::{BlockEncoder, CrcWriter, Provenance, SnapshotEncoder, write_tree},
};
use crate::{Rect, Result, Rule, Size, error::bail, progress::Progress, tree::Quadtree};

/// All that a file says of a torus, besides its cells.
#[derive(Clone, Debug)]
pub struct Contents {
    pub size: Size,
    pub rule: Rule,
    pub generation: u64,
    /// The seed of the soup that the cells grew from.
    pub seed: Option<u64>,
    pub notes: Notes,
    pub provenance: Provenance,
}

impl Contents {
    /// The rule as Golly writes it, with any surface but the plane.
    pub(super) fn rule_on_surface(&self) -> String {
        let rule = self.rule.as_golly_writes_it();
        if self.size.is_plane() {
            rule
        } else {
            format!("{rule}:{}", self.size.as_golly_writes_it())
        }
    }

    fn is_complemented_in(&self, format: Format) -> bool {
        matches!(format, Format::Rle | Format::Macrocell)
            && self.rule.has_live_background(self.size, self.generation)
    }

    /// What a file in `format` loses or changes, in sentences for the user.
    pub fn losses(&self, format: Format) -> Vec<String> {
        let (rule, generation) = (self.rule, self.generation);
        let is_rule_in_comment = match format {
            Format::Plaintext | Format::Npy => rule.without_chance() != Rule::LIFE,
            Format::Life106 => rule.fills_empty_space(),
            _ => false,
        };
        let mut losses = Vec::new();
        if is_rule_in_comment {
            losses.push(format!(
                "only teralife finds the rule in this format: tell other programs that it is {rule}"
            ));
        }
        if rule.file().is_some() && !matches!(format, Format::Rle | Format::Snapshot | Format::Png)
        {
            losses.push(format!(
                "this format only names the rule, so whoever opens it needs {rule}.rule"
            ));
        }
        if !rule.is_deterministic() && !matches!(format, Format::Snapshot | Format::Png) {
            losses.push("only a .tlife file keeps the update probability and the noise".to_owned());
        }
        if format == Format::Npy && generation > 0 {
            losses.push(format!(
                "a .npy file holds no generation, so it reopens at 0 and not at {generation}"
            ));
        }
        if self.is_complemented_in(format) {
            losses.push(
                "as in Golly, a B0 rule's cells are written as their complement at this generation"
                    .to_owned(),
            );
        }
        losses
    }
}

/// Writes a `tree` that has cells, in a format that [holds trees](Format::holds_trees).
pub fn encode_tree(
    format: Format,
    contents: &Contents,
    tree: &Quadtree,
    out: &mut (impl Write + ?Sized),
) -> Result<()> {
    match format {
        Format::Macrocell => MacrocellEncoder::write_tree(contents, tree, out),
        _ => write_tree(contents, tree, out),
    }
}

/// Writes the cells that `read` gives, in any format but a picture, on at most so many `threads`; 0 is one for each
/// core.
pub async fn encode(
    format: Format,
    contents: &Contents,
    mut occupancy: Occupancy,
    mut read: impl Read,
    out: &mut (impl Write + ?Sized),
    threads: usize,
    progress: &Progress,
) -> Result<()> {
    format.check(contents.rule)?;
    let is_complemented = contents.is_complemented_in(format);
    if is_complemented {
        occupancy = Occupancy::unknown(contents.size);
    }
    let mut read_as_stored = |rect| {
        let reading = read(rect);
        async move {
            let mut cells = reading.await?;
            if is_complemented {
                cells.invert();
            }
            Ok(cells)
        }
    };
    let rect = match format {
        Format::Snapshot => contents.size.rect(),
        Format::Npy if !contents.size.is_endless() => contents.size.rect(),
        _ => {
            // An array has at least one cell.
            let least = u64::from(format == Format::Npy);
            let bounds = occupancy.bounds(&mut read_as_stored, progress).await?;
            bounds.unwrap_or(Rect::new(0, 0, least, least))
        }
    };
    if contents.size.is_endless() {
        format.check_on_plane(rect)?;
    }
    let mut bytes = Vec::new();
    let mut encoder: Box<dyn Encoder> = match format {
        Format::Rle => Box::new(RleEncoder::new(contents, rect, threads, &mut bytes)?),
        Format::Plaintext => Box::new(PlaintextEncoder::new(contents, rect, &mut bytes)?),
        Format::Life106 => Box::new(LifEncoder::new(contents, rect, &mut bytes)?),
        Format::Macrocell => Box::new(MacrocellEncoder::new(contents, rect, &mut bytes)?),
        Format::Snapshot if contents.size.is_endless() => {
            Box::new(BlockEncoder(CrcWriter::start(contents, false, &mut bytes)))
        }
        Format::Snapshot => Box::new(SnapshotEncoder::new(contents, &mut bytes)),
        Format::Npy => {
            let encoder = NpyEncoder::new(contents, rect, &mut bytes)?;
            occupancy = Occupancy::all_of(rect, contents.size)?;
            Box::new(encoder)
        }
        Format::Png => bail!(Argument, "a picture does not hold the cells themselves"),
    };
    let write = |strip| {
        encoder.rows(&strip, &mut bytes)?;
        out.write_all(&bytes)?;
        bytes.clear();
        Ok(())
    };
    occupancy.scan(rect, &mut read_as_stored, progress, write).await?;
    encoder.finish(&mut bytes)?;
    Ok(out.write_all(&bytes)?)
}
