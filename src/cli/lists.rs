//! The commands that only print a list: `adapters`, `patterns` and `kernel`.

use std::collections::BTreeMap;

use crate::{
    Result, Rule,
    bench::device::logic_shader,
    engine::{
        circuit::GateSet,
        gpu::{
            Kernel, adapter,
            variants::{Variant, every_shader},
        },
    },
    format::builtin,
    units,
};

pub(super) fn adapters() -> Result<()> {
    let instance =
        adapter::instance(wgpu::InstanceDescriptor::new_without_display_handle_from_env())?;
    pollster::block_on(adapter::choose(&instance, None, true, 0, None))?;
    for (index, adapter) in pollster::block_on(adapter::all(&instance)).iter().enumerate() {
        let info = adapter.get_info();
        let binding = units::bytes(adapter.limits().max_storage_buffer_binding_size);
        say!("{}", adapter::label(index, &info))?;
        say!("  driver {} {}; bindings of up to {binding}", info.driver, info.driver_info)?;
    }
    Ok(())
}

pub(super) fn patterns() -> Result<()> {
    builtin::ALL.iter().try_for_each(|pattern| {
        say!("{:<18} {:<24} {} ({})", pattern.name, pattern.kind, pattern.about, pattern.credit)
    })
}

#[derive(clap::Args)]
pub(super) struct KernelArguments {
    /// The variant whose WGSL to print
    name: Option<String>,
    /// The rule to print it for. Larger than Life has one kernel, which needs no name
    #[arg(long, default_value = "B3/S23")]
    rule: String,
    /// Print the form that also counts each generation's cells
    #[arg(long, requires = "name")]
    counting: bool,
    /// Print every shader that the rule can need, as a JSON object by name. For the browser's tests
    #[arg(long, conflicts_with = "name", hide = true)]
    all: bool,
}

pub(super) fn kernel(arguments: &KernelArguments) -> Result<()> {
    let rule: Rule = arguments.rule.parse()?;
    match &arguments.name {
        _ if rule.range().is_some() && !arguments.all => {
            let shaders = every_shader(rule, false).into_iter().map(|(_, shader)| shader);
            let mut sums = shaders.filter(|shader| shader.name.is_kernel());
            sums.try_for_each(|shader| say!("{}", shader.source()))
        }
        Some(name) => {
            let variant = Variant { counts: arguments.counting, ..Variant::usual(name.parse()?) };
            say!("{}", variant.shader(rule).source())
        }
        None if arguments.all => {
            let mut shaders = every_shader(rule, false);
            let logic = GateSet::ALL.map(|gates| (format!("logic {gates:?}"), logic_shader(gates)));
            shaders.extend(logic);
            let sources: BTreeMap<_, _> =
                shaders.into_iter().map(|(name, shader)| (name, shader.source())).collect();
            say!("{}", serde_json::json!(sources))
        }
        None => Kernel::ALL.iter().try_for_each(|kernel| say!("{kernel:<16} {}", kernel.summary())),
    }
}
