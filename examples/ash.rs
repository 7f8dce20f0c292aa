//! Lets a soup burn down to ash, printing its density on the way: `cargo run --example ash`.

use teralife::{Options, Rect, Rule, Size, Soup, Universe};

fn main() -> teralife::Result<()> {
    let size = Size::new(1024, 1024)?;
    let mut universe = Universe::new(size, Rule::LIFE, &Options::new())?;
    println!("engine: {}", universe.adapter().unwrap_or("the CPU"));
    universe.fill(Soup::new(0.375, 1)?)?;
    for generation in [0, 10, 100, 1000, 10_000] {
        universe.step(generation - universe.generation())?;
        let density = universe.population()? as f64 / size.cells() as f64;
        println!("generation {generation:>6}: density {density:.4}");
    }

    let middle = universe.region(Rect::new(-32, -8, 64, 16))?;
    for y in 0..middle.height() {
        let row = (0..middle.width()).map(|x| if middle.get(x, y) == 0 { '.' } else { 'O' });
        println!("{}", row.collect::<String>());
    }
    Ok(())
}
