// What the three shaders of Larger than Life share. A generation is stepped in *slabs* of whole rows:
//
//   range_masks    copies the cells that count, with a radius all round them, to lines of plain words;
//   range_sums     finds from those which cells have a sum of birth or of survival;
//   range_states   writes the next states to the band's other buffer, and counts them.

#include layout
#include dispatch

struct Slab {
    band: Band,
    // Its rows, and those of the whole world.
    top: u32,
    height: u32,
    world_height: u32,
    radius: u32,
    // The plain words across the world. A line of the masks has `border` more on each side, and one to spare.
    words: u32,
    border: u32,
    // The rows that an invocation of range_sums judges, and the part of its walk that this dispatch does.
    strip_rows: u32,
    first_step: u32,
    end_step: u32,
    // Where the taps end in the recipe, then the ranges of birth, and then those of survival.
    taps_end: u32,
    births_end: u32,
    survivals_end: u32,
    // The first of the totals that this generation's counts are added to.
    first_total: u32,
}

@group(0) @binding(0) var<uniform> slab: Slab;

fn line_words() -> u32 {
    return slab.words + 2u * slab.border + 1u;
}
