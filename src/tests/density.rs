use std::collections::HashMap;

use crate::{
    Rect, Size, Soup, Universe,
    engine::{
        Kinds, Patch,
        sharded::tests::Workers,
        tests::{all_cells, on_cpu, on_gpu, on_reference},
    },
    life::Area,
    universe::Chart,
    world::World,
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
            let patches =
                universe.count_texels_on(Chart::default(), area, level, Kinds::States(kinds));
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

/// The counts of `patches` of activity that are not 0, by texel and kind.
fn activity_counts(patches: Vec<Patch>) -> HashMap<(u32, u32, usize), u32> {
    let mut found = HashMap::new();
    for Patch { texels, counts } in patches {
        for (index, count) in counts.into_iter().enumerate().filter(|entry| entry.1 > 0) {
            let texel = index as u32 / 2;
            let (x, y) = (texels.x + texel % texels.width, texels.y + texel / texels.width);
            *found.entry((x, y, index % 2)).or_insert(0) += count;
        }
    }
    found
}

#[test]
fn every_engine_counts_the_cells_that_differ_six_generations_later() {
    let engines = [on_reference(), on_cpu(), on_gpu(), Workers::default().options(3, true)];
    let on_tree = crate::Options::new().engine(crate::EngineKind::HashLife);
    let sizes = [Size::of(1001, 301), Size::of(9, 301), Size::PLANE];
    for (options, size) in engines
        .iter()
        .flat_map(|options| sizes.map(|size| (options, size)))
        .chain([(&on_tree, Size::PLANE)])
    {
        for rule in ["Life", "345/2/6"].map(|rule| rule.parse().unwrap()) {
            // On the plane the soup lies across the edges of tiles, with empty space round it.
            let rect = if size.is_plane() { Rect::new(-520, -110, 700, 220) } else { size.rect() };
            let mut universe = Universe::new(size, rule, options).unwrap();
            universe.fill_rect(rect, Soup::half_full(1)).unwrap();
            universe.step(20).unwrap();
            let rect = if size.is_plane() { rect.widened(20) } else { rect };
            let whole = size.area_of(rect);
            let mut found = Vec::new();
            // A tree counts a whole leaf for one texel if that is at least as large.
            let is_tree = universe.tree_step().is_some();
            for level in [1, 2, 3, 4, 6, 9].into_iter().filter(|&level| level < 5 || !is_tree) {
                let x = whole.x >> level << level;
                let area = Area { x, width: whole.columns().end - x, ..whole };
                let patches =
                    universe.count_texels_on(Chart::default(), area, level, Kinds::Activity);
                let patches = pollster::block_on(patches).unwrap();
                found.push((level, activity_counts(patches)));
            }
            let now = pollster::block_on(universe.read(rect)).unwrap();
            universe.step(6).unwrap();
            let later = pollster::block_on(universe.read(rect)).unwrap();
            for (level, found) in found {
                let mut expected = HashMap::new();
                for (x, y, state) in now.live() {
                    let texel = ((whole.x + x) >> level, (whole.y + y) >> level);
                    for kind in 0..=usize::from(later.get(x, y) != state) {
                        *expected.entry((texel.0, texel.1, kind)).or_insert(0) += 1;
                    }
                }
                assert!(expected.keys().any(|key| key.2 == 1) || size.width() == 9);
                assert!(found == expected, "{rule} at level {level} on {universe:?}");
            }
        }
    }
}
