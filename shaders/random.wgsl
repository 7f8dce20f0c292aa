// Makes a soup's cells as docs/hashes.md defines them, exactly as `life/soup.rs` does. A `soup` is
// its seed and then its threshold, each with the low half first.

#include threefry

// Compares 32 cells' random numbers with the threshold at once, from the top bit down.
fn alive_cells(soup: vec4<u32>, word: u32, y: u32) -> u32 {
    var alive = 0u - soup.w;
    var undecided = ~0u;
    var rest = soup.z;
    for (var draw = 0u; rest != 0u && undecided != 0u; draw++) {
        let random = threefry(soup.xy, vec2(word * 16u + draw, y));
        #unroll half 2 {
            let threshold_bit = 0u - (rest >> 31u);
            alive |= undecided & threshold_bit & ~random[half];
            undecided &= ~(threshold_bit ^ random[half]);
            rest <<= 1u;
        }
    }
    return alive;
}

// The low three bit planes of cells `32 * word..` of row `y`.
fn soup_planes(soup: vec4<u32>, colours: u32, word: u32, y: u32) -> vec3<u32> {
    let alive = alive_cells(soup, word, y);
    var colour = vec2(0u);
    if BIT_PLANES > 1u && colours > 1u {
        colour = threefry(soup.xy, vec2(word, y | 0x80000000u));
        colour.y *= u32(colours == 4u);
    }
    // The state is 1 + colour.x + 2 * colour.y.
    return vec3(alive & ~colour.x, alive & (colour.x ^ colour.y), alive & colour.x & colour.y);
}
