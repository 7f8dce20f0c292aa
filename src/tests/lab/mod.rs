mod census;
mod identity;
mod search;
mod soups;
mod stability;

use crate::{Cells, Pattern, Rule, identity::shape::Shape};

/// A built-in pattern, an apgcode or RLE.
fn cells(text: &str) -> Cells {
    Pattern::builtin(text).or_else(|_| text.parse()).unwrap().to_cells(Rule::LIFE).unwrap()
}

fn cells_of(shape: &Shape) -> Cells {
    shape.to_cells(Rule::LIFE).unwrap()
}

/// So many phases of a pattern of Life, each in all eight orientations.
fn appearances(text: &str, phases: u64) -> Vec<Cells> {
    Shape::of(&cells(text))
        .phases(Rule::LIFE, 0)
        .take(phases as usize)
        .flat_map(|shape| shape.orientations(Rule::LIFE).collect::<Vec<_>>())
        .map(|shape| cells_of(&shape))
        .collect()
}
