//! Finds adapters, and chooses among them.

use wgpu::DeviceType;

use crate::{Result, error::bail};

const ADVICE: &str = if cfg!(target_arch = "wasm32") {
    "turn on graphics acceleration in the browser's settings, or try a recent Chrome, Edge, Firefox or Safari"
} else {
    "install your GPU's Vulkan driver, or mesa-vulkan-drivers for a software one"
};

pub(crate) fn instance(mut descriptor: wgpu::InstanceDescriptor) -> Result<wgpu::Instance> {
    if wgpu::Instance::enabled_backend_features().is_empty() {
        bail!(Adapter, "this build has no GPU back end for this system");
    }
    // Refuse an allocation instead of letting the driver page the torus out to main memory.
    descriptor.memory_budget_thresholds.for_resource_creation = Some(97);
    descriptor.flags = wgpu::InstanceFlags::empty().with_env();
    Ok(wgpu::Instance::new(descriptor))
}

pub(crate) fn is_software(info: &wgpu::AdapterInfo) -> bool {
    info.device_type == DeviceType::Cpu || info.name.to_lowercase().contains("swiftshader")
}

/// Such as `llvmpipe (LLVM 15.0.6, 256 bits), vulkan, software`.
pub(crate) fn describe(info: &wgpu::AdapterInfo) -> String {
    let name = if info.name.is_empty() { "the browser's GPU" } else { &info.name };
    format!("{name}, {}{}", info.backend, if is_software(info) { ", software" } else { "" })
}

/// Every adapter that can run compute shaders, the likeliest to be fast first.
pub(crate) async fn all(instance: &wgpu::Instance) -> Vec<wgpu::Adapter> {
    let mut adapters = if cfg!(target_arch = "wasm32") {
        let power_preference = wgpu::PowerPreference::HighPerformance;
        instance
            .request_adapter(&wgpu::RequestAdapterOptions {
                power_preference,
                ..Default::default()
            })
            .await
            .into_iter()
            .collect()
    } else {
        instance.enumerate_adapters(wgpu::Backends::all()).await
    };
    adapters.retain(|adapter| {
        adapter.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS)
    });
    adapters.sort_by_key(|adapter| match adapter.get_info().device_type {
        DeviceType::DiscreteGpu => 0,
        DeviceType::IntegratedGpu => 1,
        DeviceType::VirtualGpu | DeviceType::Other => 2,
        DeviceType::Cpu => 3,
    });
    adapters
}

/// The first adapter whose description contains `name`, and that can draw on `surface`.
pub(crate) async fn choose(
    instance: &wgpu::Instance,
    name: Option<&str>,
    surface: Option<&wgpu::Surface<'_>>,
) -> Result<wgpu::Adapter> {
    let mut adapters = all(instance).await;
    adapters.retain(|adapter| surface.is_none_or(|surface| adapter.is_surface_supported(surface)));
    deal(adapters, name, 0)
}

/// One of the `adapters` for the process that has this `seat` among those of a machine.
pub(super) fn deal(
    mut adapters: Vec<wgpu::Adapter>,
    name: Option<&str>,
    seat: usize,
) -> Result<wgpu::Adapter> {
    let infos: Vec<_> = adapters.iter().map(wgpu::Adapter::get_info).collect();
    index_for(&infos, name.unwrap_or_default(), seat).map(|index| adapters.swap_remove(index))
}

/// The seats take turns with the adapters that are as good as the first. They go by their order,
/// since identical cards have the same name, and keep to one back end, since each lists every card.
fn index_for(infos: &[wgpu::AdapterInfo], name: &str, seat: usize) -> Result<usize> {
    let names: Vec<String> = infos.iter().map(describe).collect();
    let wanted = name.to_lowercase();
    let mut matches: Vec<usize> = (0..infos.len()).collect();
    matches.retain(|&index| names[index].to_lowercase().contains(&wanted));
    let class = |index: usize| (infos[index].device_type, infos[index].backend);
    match matches.first() {
        Some(&first) => {
            matches.retain(|&index| class(index) == class(first));
            Ok(matches[seat % matches.len()])
        }
        None if names.is_empty() => bail!(Adapter, "no GPU adapter was found: {ADVICE}"),
        None => bail!(
            Adapter,
            "no adapter's name contains {wanted:?}: choose from {}",
            names.join("; ")
        ),
    }
}

#[cfg(test)]
mod tests {
    use wgpu::Backend::{Dx12, Vulkan};

    use super::*;

    #[test]
    fn seats_get_different_cards_even_if_those_are_identical() {
        let info = |name: &str, device_type, backend| wgpu::AdapterInfo {
            name: name.to_owned(),
            device_type,
            backend,
            ..crate::engine::tests::gpu().info.clone()
        };
        let infos = [
            info("H100", DeviceType::DiscreteGpu, Vulkan),
            info("H100", DeviceType::DiscreteGpu, Vulkan),
            info("H100", DeviceType::DiscreteGpu, Dx12),
            info("Radeon", DeviceType::DiscreteGpu, Vulkan),
            info("llvmpipe", DeviceType::Cpu, Vulkan),
        ];
        let dealt = |name| [0, 1, 2, 3].map(|seat| index_for(&infos, name, seat).unwrap());
        assert_eq!(dealt(""), [0, 1, 3, 0]);
        assert_eq!(dealt("h100"), [0, 1, 0, 1]);
        assert_eq!(dealt("llvm"), [4; 4]);
    }
}
