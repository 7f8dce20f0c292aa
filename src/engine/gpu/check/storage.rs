//! Checks the shaders that fill, write, read, count and hash a torus.
//!
//! This comes before any cells are stored, because they could not be saved from a driver that
//! fails it.

use super::{Answers, agrees_with_cpu, is_correct, wrong_driver};
use crate::{
    Result, Rule, Size, Soup,
    engine::{
        Engine,
        gpu::{GpuEngine, GpuSettings},
    },
    life::{Area, Blend},
};

impl GpuEngine {
    /// Fails unless the driver can be trusted with cells in this engine's blocks.
    pub(crate) async fn check_storage(&self) -> Result<()> {
        let (gpu, settings) = (&self.context.gpu, &self.context.settings);
        let (kernel, rule) = (self.stepper.config.kernel, self.stepper.config.rule);
        let blocks = self.context.layout.blocks;
        let (states, colours) = (rule.states(), rule.soup_states());
        let variant = format!("storing {states} states of {colours} colours in {blocks:?} blocks");
        // Two full blocks, and a few cells of a third.
        let size = Size::of(2 * blocks.cells() + 9, 13);
        let small = GpuSettings { kernel: Some(kernel), dense: true, ..GpuSettings::default() };
        let check = agrees_with_cpu(gpu, size, rule, &small, |engine| script(engine, size, rule));
        if is_correct(gpu, settings, &variant, Box::pin(check)).await? {
            return Ok(());
        }
        Err(wrong_driver(gpu, "when it stores cells"))
    }
}

fn script(engine: &mut dyn Engine, size: Size, rule: Rule) -> Result<Answers> {
    let mut answers = Answers::default();
    engine.fill(size.rect(), Soup::half_full(1))?;
    let piece = Area { x: 0, y: 0, width: size.width() - 20, height: 3 };
    let cells = Soup::half_full(2).cells(piece, rule)?;
    for (y, blend) in [(1, Blend::Replace), (5, Blend::Draw), (9, Blend::Erase), (3, Blend::Toggle)]
    {
        let place = size.rect().moved([y + 2, y]);
        engine.write([place.x, place.y], &cells, blend)?;
    }
    answers.add_all_cells(engine, size);
    answers.add(engine.count(size.rect()), |counts| counts[1..].to_vec());
    answers.add(engine.word_sum(), |sum| sum.0.map(u128::from).into());
    Ok(answers)
}
