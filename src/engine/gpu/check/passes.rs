//! Checks the variants of an engine's kernel, and changes to another kernel if one is wrong.
//!
//! The small torus has five columns of tiles, the last only nine cells wide, and three strips. It
//! is in three bands if the user's torus is in several, and finds its sleeping tiles in the same
//! way. If tiles can sleep, it first runs this:
//!
//! ```text
//!     S . . . .     B is a beacon, which sleeps and must still be counted.
//!     . . B . .     S is a soup, added later, which must wake its neighbours
//!     . . . . .     on all sides and across the wrap.
//! ```
//!
//! Then a soup covers it for one pass. For a resident kernel, the torus is instead the largest that
//! fits one workgroup.

use std::num::NonZeroU64;

use super::{Answers, agrees_with_cpu, is_correct, numbers_of, wrong_driver};
use crate::{
    Cells, Result, Rule, Size, Soup,
    engine::{
        Engine, Request, TallySchedule,
        gpu::{
            Context, GpuEngine, GpuOverrides, GpuSettings, Kernel, skipping::SkipMode,
            stepper::PassKind,
        },
    },
    error::bail,
    life::{Area, Blend},
};

/// A small torus that reaches one variant of a kernel.
pub struct Case {
    pub size: Size,
    pub settings: GpuSettings,
    rule: Rule,
    /// The tile at the top left.
    tile: Area,
    /// The length of each pass.
    pub generations: u64,
    counts: bool,
}

impl Case {
    fn pass(&self, engine: &mut dyn Engine, answers: &mut Answers) -> Result<()> {
        let schedule = self.counts.then_some(TallySchedule { every: NonZeroU64::MIN, window: 1 });
        // With half of its work in a slice, the pass is cut into parts.
        let work = self.size.cells() * self.generations / 2;
        let mut generation = 0;
        while generation < self.generations {
            let most = self.generations - generation;
            let slice = engine.advance(Request { generation, most, work, schedule })?;
            generation += slice.generations;
            answers.add(slice.finished, numbers_of);
        }
        Ok(())
    }

    fn script(&self, engine: &mut dyn Engine) -> Result<Answers> {
        let mut answers = Answers::default();
        if !self.settings.dense {
            let tile = self.size.rect_of(self.tile);
            let middle = tile.moved([tile.width as i64 * 5 / 2, tile.height as i64 * 3 / 2]);
            engine.write([middle.x, middle.y], &beacon(self.rule)?, Blend::Replace)?;
            self.pass(engine, &mut answers)?;
            self.pass(engine, &mut answers)?;
            engine.fill(tile, Soup::half_full(2))?;
            self.pass(engine, &mut answers)?;
            self.pass(engine, &mut answers)?;
            answers.add_all_cells(engine, self.size);
        }
        engine.fill(self.size.rect(), Soup::half_full(1))?;
        self.pass(engine, &mut answers)?;
        answers.add_all_cells(engine, self.size);
        Ok(answers)
    }
}

fn beacon(rule: Rule) -> Result<Cells> {
    let mut cells = Cells::with_bit_planes(4, 4, rule.bit_planes())?;
    for (x, y) in [(0, 0), (1, 0), (0, 1), (3, 2), (2, 3), (3, 3)] {
        cells.set(x, y, 1)?;
    }
    Ok(cells)
}

impl GpuEngine {
    /// Settings that give a small torus this engine's shaders. Nothing checks them there.
    pub(in crate::engine::gpu) fn same_shaders(&self) -> GpuSettings {
        let config = &self.stepper.config;
        let overrides = GpuOverrides {
            capabilities: Some(self.context.capabilities),
            halvings: Some(config.halvings),
            ..GpuOverrides::default()
        };
        let counts_births = self.context.settings.counts_births;
        GpuSettings {
            kernel: Some(config.kernel),
            counts_births,
            trusts_driver: true,
            overrides,
            ..GpuSettings::default()
        }
    }

    /// The case for this engine's passes of one `kind`.
    pub(in crate::engine::gpu) fn case(&self, kind: PassKind) -> Case {
        let (config, mode) = (&self.stepper.config, self.stepper.skipping.mode);
        let blocks = self.context.layout.blocks;
        let tile = Size::of(blocks.cells(), config.least_tile_rows()).area();
        let mut settings = GpuSettings { dense: mode == SkipMode::Off, ..self.same_shaders() };
        settings.overrides.lists = Some(mode == SkipMode::List);
        // A dispatch then has several rows of workgroups.
        settings.overrides.workgroups = Some(3);
        if self.context.layout.halo > 0 {
            settings.overrides.band_rows = Some(tile.height + 2 * blocks.ghosts());
        }
        let (size, generations) = if config.is_resident {
            (Size::of(473, tile.height), 37)
        } else {
            let size = Size::of(4 * tile.width + 9, 3 * tile.height - 1);
            (size, kind.compiled_length.unwrap_or(blocks.ghosts()).into())
        };
        let size = size.on(self.context.layout.size.surface()).unwrap_or(size);
        Case {
            size,
            settings,
            rule: config.rule,
            tile,
            generations,
            counts: kind.counts || !config.rule.is_deterministic(),
        }
    }

    /// Whether the kernel is right in every variant with which a slice for `request` can begin.
    async fn check_kernel(&mut self, request: Request) -> Result<bool> {
        while let Some(kind) = self.stepper.unchecked(&self.context, request) {
            let (gpu, settings) = (&self.context.gpu, &self.context.settings);
            let (config, mode) = (&self.stepper.config, self.stepper.skipping.mode);
            let is_banded = self.context.layout.halo > 0;
            let variant = format!("{config}, {kind:?}, {mode:?}, banded: {is_banded}");
            let case = self.case(kind);
            let script = |engine: &mut dyn Engine| case.script(engine);
            let check = agrees_with_cpu(gpu, case.size, case.rule, &case.settings, script);
            if !is_correct(gpu, settings, &variant, Box::pin(check)).await? {
                return Ok(false);
            }
            self.stepper.checked.insert(kind);
        }
        Ok(true)
    }

    /// The kernels that could take this one's place. Those with the same blocks come first, since
    /// the cells need not move for them.
    fn substitutes(&self) -> Vec<Kernel> {
        let Context { settings, capabilities, layout, .. } = &self.context;
        let (size, rule, current) =
            (layout.size, self.stepper.config.rule, self.stepper.config.kernel);
        let mut kernels = Kernel::ALL.to_vec();
        kernels.retain(|&kernel| {
            let can_count = !settings.counts_births || kernel.for_births(rule) == kernel;
            can_count && kernel != current && kernel.suits(capabilities, size, rule)
        });
        kernels.sort_by_key(|kernel| kernel.layout(size, rule).blocks != layout.blocks);
        kernels
    }

    /// Makes sure that the kernel is correct for `request`, by changing to another if necessary.
    pub(crate) async fn ensure_correct_kernel(&mut self, request: Request) -> Result<()> {
        if self.check_kernel(request).await? {
            return Ok(());
        }
        let (gpu, wrong) = (self.context.gpu.clone(), self.stepper.config.kernel);
        let fault = format!("the driver of {} gives wrong results with kernel {wrong}", gpu.name());
        if self.context.settings.kernel.is_some() {
            bail!(Adapter, "{fault}: name another, or none");
        }
        for kernel in self.substitutes() {
            // A frame may still draw the old buffers, so they are not destroyed.
            drop(self.switch_to(kernel).await?);
            if self.stepper.config.kernel == kernel && self.check_kernel(request).await? {
                self.context.settings.warnings.give(format!("{fault}, so {kernel} takes over"));
                return Ok(());
            }
        }
        Err(wrong_driver(&gpu, "with every kernel"))
    }
}
