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

// The bit planes of cells `32 * word..` of row `y`, where a live one has any of so many `states`.
fn soup_planes(soup: vec4<u32>, states: u32, word: u32, y: u32) -> array<u32, 8> {
    let alive = alive_cells(soup, word, y);
    var planes: array<u32, 8>;
    if BIT_PLANES == 1u || states == 1u {
        planes[0] = alive;
    } else if states == 2u || states == 4u {
        let colour = threefry(soup.xy, vec2(word, y | 0x80000000u)) * vec2(1u, u32(states == 4u));
        // The state is 1 + colour.x + 2 * colour.y.
        planes[0] = alive & ~colour.x;
        planes[1] = alive & (colour.x ^ colour.y);
        planes[2] = alive & colour.x & colour.y;
    } else {
        for (var draw = 0u; draw < 16u; draw++) {
            let numbers = threefry(soup.xy, vec2(word * 16u + draw, y | 0x80000000u));
            let pair = 1u + (((numbers >> vec2(8u)) * states) >> vec2(24u));
            #unroll plane BIT_PLANES {
                let bits = (pair >> vec2(plane)) & vec2(1u);
                planes[plane] |= alive & ((bits.x + 2u * bits.y) << (2u * draw));
            }
        }
    }
    return planes;
}
