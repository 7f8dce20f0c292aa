// Writes cells from the host into a band.

#include edit

// Lines of plain words, each with its first cell in the lowest bit.
@group(0) @binding(2) var<storage, read> upload: array<u32>;

fn new_cells(word: u32, y: u32) -> BitPlanes {
    var bit_planes: BitPlanes;
    #unroll plane BIT_PLANES {
        bit_planes[plane] = upload[((y - edit.rect.top) * BIT_PLANES + plane) * ((edit.rect.width + 31u) / 32u) + word];
    }
    return bit_planes;
}
