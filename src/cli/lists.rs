//! `adapters`, `patterns` and `kernel`.

use std::collections::BTreeMap;

use crate::{
    Result, Rule,
    bench::device::logic_source,
    engine::{
        circuit::GateSet,
        gpu::{HELPERS, Kernel, Shader, adapter, helper_source, layout::GHOSTS},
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
    let mut shaders: BTreeMap<_, _> =
        HELPERS.iter().map(|&name| (name.to_owned(), helper_source(name, rule.planes()))).collect();
    shaders.extend(
        ["baseline", "copy"]
            .map(|name| (name.to_owned(), Shader::new(name, 1).with_access(false).source())),
    );
    shaders.extend(
        ["density", "draw", "shade"]
            .map(|name| (name.to_owned(), Shader::new(name, rule.planes()).source())),
    );
    shaders.extend(GateSet::ALL.map(|gates| (format!("logic {gates:?}"), logic_source(gates))));
    for (kernel, software) in Kernel::all().flat_map(|kernel| [(kernel, false), (kernel, true)]) {
        let program = kernel.for_rule(rule, software);
        for length in (1..=GHOSTS).map(|most| program.pass_length(most)) {
            let source = program.source(length, false);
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
    let rule = arguments.rule.parse()?;
    match &arguments.name {
        Some(name) => {
            let program = name.parse::<Kernel>()?.for_rule(rule, false);
            say!("{}", program.source(program.pass_length(GHOSTS), false))
        }
        None if arguments.all => say!("{}", serde_json::json!(every_shader(rule))),
        None => Kernel::all().try_for_each(|kernel| say!("{kernel:<16} {}", kernel.summary())),
    }
}
