//! Checks the shaders of Larger than Life. No other kernel could take their place.

use std::num::NonZeroU64;

use super::{Answers, agrees_with_cpu, is_correct, wrong_driver};
use crate::{
    Result, Size, Soup,
    engine::{Engine, Request, TallySchedule, gpu::GpuEngine},
    life::Area,
};

impl GpuEngine {
    /// Fails unless the driver is right on a small torus with the same shaders, or there are none to check.
    pub(crate) async fn check_range(&mut self) -> Result<()> {
        let Some(stepper) = self.range.as_ref().filter(|stepper| !stepper.is_checked) else {
            return Ok(());
        };
        let (gpu, rule) = (&self.context.gpu, self.stepper.config.rule);
        let sources: String = stepper.shaders.iter().map(|shader| shader.source()).collect();
        let variant = format!(
            "{}, by shaders {:08x}",
            format_args!("radius {} under {}", rule.radius(), rule.stepwise_cause()),
            crc32fast::hash(sources.as_bytes())
        );
        let size = Size::of(1000 + 4 * rule.radius(), 45).on(self.context.layout.size.surface())?;
        let mut settings = self.same_shaders();
        // Each walk then pauses.
        settings.overrides.tile_rows = Some(rule.radius() + 6);
        let check = agrees_with_cpu(gpu, size, rule, &settings, |engine| script(engine, size));
        if !is_correct(gpu, &self.context.settings, &variant, Box::pin(check)).await? {
            return Err(wrong_driver(gpu, "under Larger than Life"));
        }
        self.range.iter_mut().for_each(|stepper| stepper.is_checked = true);
        Ok(())
    }
}

/// Steps a soup of all densities, so that some of its sums lie in any rule's ranges. The second generation counts.
fn script(engine: &mut dyn Engine, size: Size) -> Result<Answers> {
    const STRIPES: u32 = 25;
    let (mut answers, width) = (Answers::default(), size.width() / STRIPES);
    for stripe in 0..STRIPES {
        let soup = Soup::new(f64::from(stripe + 1) / f64::from(STRIPES + 1), 1)?;
        engine.fill(size.rect_of(Area { x: stripe * width, width, ..size.area() }), soup)?;
    }
    for schedule in [None, Some(TallySchedule { every: NonZeroU64::MIN, window: 1 })] {
        let slice = engine.advance(Request { generation: 0, most: 1, work: u64::MAX, schedule })?;
        answers.add(slice.finished, super::numbers_of);
        answers.add_all_cells(engine, size);
    }
    Ok(answers)
}
