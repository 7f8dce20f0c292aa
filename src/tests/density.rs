use std::collections::HashMap;

use crate::{
    Size,
    engine::{
        sharded::tests::Workers,
        tests::{all_cells, on_cpu, on_reference},
    },
    world::World,
};
use crate::{
    engine::{Patch, Resolution},
    life::Area,
};

#[test]
fn every_engine_counts_each_cell_in_its_texel_and_kind() {
    let engines = [on_reference(), on_cpu(), Workers::default().options(3, true)];
    for (options, rule) in engines.iter().flat_map(|options| {
        ["Life", "QuadLife", "345/2/6"].map(|rule| (options, rule.parse().unwrap()))
    }) {
        let world = World::soup(Size::of(1001, 301), rule, 1);
        let mut universe = pollster::block_on(world.build(options, &Default::default())).unwrap();
        universe.step(4).unwrap();
        let cells = all_cells(&mut universe);
        for (level, x, width) in
            [(0, 477, 9), (1, 6, 995), (3, 472, 40), (5, 32, 928), (9, 512, 489)]
        {
            let (area, kinds) = (Area { x, y: 5, width, height: 290 }, rule.kinds());
            let mut expected = HashMap::new();
            for (x, y, state) in cells.live() {
                if area.columns().contains(&x) && area.rows().contains(&y) {
                    let kind = usize::from(state - 1).min(kinds - 1);
                    *expected.entry((x >> level, y >> level, kind)).or_insert(0) += 1;
                }
            }
            let patches = universe.density(area, Resolution { level, kinds });
            let mut found = HashMap::new();
            for Patch { texels, counts } in pollster::block_on(patches).unwrap() {
                for (index, count) in counts.into_iter().enumerate().filter(|entry| entry.1 > 0) {
                    let texel = (index / kinds) as u32;
                    let (x, y) = (texels.x + texel % texels.width, texels.y + texel / texels.width);
                    *found.entry((x, y, index % kinds)).or_insert(0) += count;
                }
            }
            assert!(found == expected, "{rule} at level {level} on {universe:?}");
        }
    }
}
