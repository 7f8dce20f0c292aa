// Fills a rectangle at random.

#include edit
#include random

fn new_cells(word: u32, y: u32) -> BitPlanes {
    let bit_planes = soup_planes(edit.soup, edit.colours, word, edit.first_row + y);
    return BitPlanes(bit_planes.x, bit_planes.y, bit_planes.z, 0u, 0u, 0u, 0u, 0u);
}
