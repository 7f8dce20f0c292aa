//! `adapters`, `patterns` and `kernel`.

use std::collections::BTreeMap;

use crate::{
    Result, Rule, Size,
    bench::device::logic_shader,
    engine::{
        circuit::GateSet,
        gpu::{Capabilities, Kernel, Layout, Name, Processor, adapter},
    },
    format::builtin,
    units,
};

pub(super) fn adapters() -> Result<()> {
    let instance =
        adapter::instance(wgpu::InstanceDescriptor::new_without_display_handle_from_env())?;
    pollster::block_on(adapter::choose(&instance, None, None))?;
    for adapter in pollster::block_on(adapter::all(&instance)) {
        let (info, binding) =
            (adapter.get_info(), units::bytes(adapter.limits().max_storage_buffer_binding_size));
        say!(
            "{}\n  driver {} {}; bindings of up to {binding}",
            adapter::describe(&info),
            info.driver,
            info.driver_info
        )?;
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
    /// The rule to print it for
    #[arg(long, default_value = "B3/S23")]
    rule: String,
    /// Print every shader that the rule can need, as a JSON object by name. For the browser's tests
    #[arg(long, conflicts_with = "name", hide = true)]
    all: bool,
}

fn every_shader(rule: Rule) -> BTreeMap<String, String> {
    let layout = Layout::lone(Size::DEFAULT, rule.planes());
    let plain = Capabilities::least(Processor::OtherGpu);
    let mut shaders = BTreeMap::new();
    for &name in Name::ALL.iter().filter(|&&name| !name.is_kernel() && name != Name::Logic) {
        shaders.insert(name.file().0.to_owned(), layout.shader(name).with_access(&plain).source());
    }
    shaders.extend(
        GateSet::ALL.map(|gates| (format!("logic {gates:?}"), logic_shader(gates).source())),
    );
    for (kernel, software) in Kernel::all().flat_map(|kernel| [(kernel, false), (kernel, true)]) {
        let capabilities = if software { Capabilities::least(Processor::Software) } else { plain };
        let program = kernel.for_rule(rule, &capabilities);
        for length in (1..=8).map(|most| program.pass_length(most)) {
            let source = program.shader(length, &layout, &capabilities).source();
            if !shaders.values().any(|known| *known == source) {
                shaders.insert(
                    format!(
                        "{kernel}, {length} generations{}",
                        if software { ", software" } else { "" }
                    ),
                    source,
                );
            }
        }
    }
    shaders
}

pub(super) fn kernel(arguments: &KernelArguments) -> Result<()> {
    let rule: Rule = arguments.rule.parse()?;
    match &arguments.name {
        Some(name) => {
            let capabilities = Capabilities::least(Processor::OtherGpu);
            let program = name.parse::<Kernel>()?.for_rule(rule, &capabilities);
            let layout = Layout::lone(Size::DEFAULT, rule.planes());
            say!("{}", program.shader(program.pass_length(8), &layout, &capabilities).source())
        }
        None if arguments.all => say!("{}", serde_json::json!(every_shader(rule))),
        None => Kernel::all().try_for_each(|kernel| say!("{kernel:<16} {}", kernel.summary())),
    }
}
