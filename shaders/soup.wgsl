// Fills a rectangle at random.

#include edit
#include random

fn new_cells(word: u32, y: u32) -> BitPlanes {
    return soup_planes(edit.soup, edit.states, word, edit.first_row + y);
}
