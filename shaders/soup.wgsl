// Fills a rectangle at random.

#include edit
#include random

fn new_cells(word: u32, y: u32) -> Planes {
    let planes = soup_planes(edit.soup, edit.colours, word, edit.first_row + y);
    return Planes(planes.x, planes.y, planes.z, 0u, 0u, 0u, 0u, 0u);
}
