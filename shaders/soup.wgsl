// Fills a rectangle at random: the twin of src/life/soup.rs, defined in docs/hashes.md.

#include edit
#include threefry

// Compares 32 cells' random numbers with the threshold at once, from the top bit down.
fn alive_cells(word: u32, y: u32) -> u32 {
    var alive = 0u - edit.soup.w;
    var undecided = ~0u;
    var rest = edit.soup.z;
    for (var draw = 0u; rest != 0u && undecided != 0u; draw++) {
        let random = threefry(edit.soup.xy, vec2(word * 16u + draw, y));
        #unroll half 2 {
            let threshold_bit = 0u - (rest >> 31u);
            alive |= undecided & threshold_bit & ~random[half];
            undecided &= ~(threshold_bit ^ random[half]);
            rest <<= 1u;
        }
    }
    return alive;
}

fn new_cells(word: u32, y: u32) -> Planes {
    let alive = alive_cells(word, y);
    var colour = vec2(0u);
    if PLANES > 1u && edit.colours > 1u {
        colour = threefry(edit.soup.xy, vec2(word, y | 0x80000000u));
        colour.y *= u32(edit.colours == 4u);
    }
    // The state is 1 + colour.x + 2 * colour.y.
    return Planes(alive & ~colour.x, alive & (colour.x ^ colour.y), alive & colour.x & colour.y, 0u, 0u, 0u, 0u, 0u);
}
