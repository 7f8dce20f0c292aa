//! Finds adapters, and chooses among them.

use std::collections::HashSet;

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

/// Returns a text such as `llvmpipe (LLVM 15.0.6, 256 bits), vulkan, software`.
pub(crate) fn describe(info: &wgpu::AdapterInfo) -> String {
    let name = if info.name.is_empty() { "the browser's GPU" } else { &info.name };
    format!("{name}, {}{}", info.backend, if is_software(info) { ", software" } else { "" })
}

/// Returns an address such as `0000:01:00.0`. Only Vulkan's can be trusted: on Direct3D, wgpu finds
/// the address by the card's model, so identical cards all get the first one's.
pub(crate) fn pci_address(info: &wgpu::AdapterInfo) -> Option<&str> {
    let is_known = info.backend == wgpu::Backend::Vulkan && !info.device_pci_bus_id.is_empty();
    is_known.then_some(&info.device_pci_bus_id)
}

/// Lists the adapters that can run compute shaders, the likeliest to be fast first. The Vulkan
/// loader repeats a card for each manifest that names its driver, so duplicates are removed.
pub(crate) async fn all(instance: &wgpu::Instance) -> Vec<wgpu::Adapter> {
    let mut adapters = if cfg!(target_arch = "wasm32") {
        let power_preference = wgpu::PowerPreference::HighPerformance;
        let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
        instance.request_adapter(&options).await.into_iter().collect()
    } else {
        instance.enumerate_adapters(wgpu::Backends::all()).await
    };
    adapters.retain(|adapter| {
        adapter.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS)
    });
    let mut seen = HashSet::new();
    adapters.retain(|adapter| {
        let info = adapter.get_info();
        pci_address(&info)
            .is_none_or(|address| seen.insert((address.to_owned(), info.driver.clone())))
    });
    adapters.sort_by_key(|adapter| match adapter.get_info().device_type {
        DeviceType::DiscreteGpu => 0,
        DeviceType::IntegratedGpu => 1,
        DeviceType::VirtualGpu | DeviceType::Other => 2,
        DeviceType::Cpu => 3,
    });
    adapters
}

/// Chooses among the adapters that match `name` and can draw on `surface`. The processes of one
/// machine pass their `local_rank`, and get different cards if there are enough.
pub(crate) async fn choose(
    instance: &wgpu::Instance,
    name: Option<&str>,
    allow_software: bool,
    local_rank: usize,
    surface: Option<&wgpu::Surface<'_>>,
) -> Result<wgpu::Adapter> {
    let mut adapters = all(instance).await;
    let infos: Vec<_> = adapters.iter().map(wgpu::Adapter::get_info).collect();
    let mut matches = named(&infos, name.unwrap_or_default())?;
    let first = &infos[matches[0]];
    if let Some(surface) = surface {
        matches.retain(|&index| adapters[index].is_surface_supported(surface));
    }
    if matches.is_empty() {
        bail!(Adapter, "{} cannot draw on this display", describe(first));
    }
    let index = index_for(&infos, matches, local_rank);
    if !allow_software && is_software(&infos[index]) {
        bail!(Adapter, "there is no hardware GPU");
    }
    Ok(adapters.swap_remove(index))
}

/// Returns the indices of the adapters that match `name`, and fails if there are none. A name is an
/// index of one or two digits, a PCI address, or a part of the description.
fn named(infos: &[wgpu::AdapterInfo], name: &str) -> Result<Vec<usize>> {
    let wanted = name.to_lowercase();
    let wanted_index = name.parse::<usize>().ok().filter(|_| name.len() <= 2);
    // lspci leaves the domain out, and nvidia-smi writes it with eight digits.
    let is_at = |address: &str| {
        [address.trim_start_matches("0000:"), address, &format!("0000{address}")]
            .contains(&&*wanted)
    };
    let is_named = |info| {
        pci_address(info).is_some_and(is_at) || describe(info).to_lowercase().contains(&wanted)
    };
    let is_match = |&index: &usize| wanted_index.map_or(is_named(&infos[index]), |at| at == index);
    let matches: Vec<usize> = (0..infos.len()).filter(is_match).collect();
    if infos.is_empty() {
        bail!(Adapter, "no GPU adapter was found: {ADVICE}");
    }
    if matches.is_empty() {
        let choices: Vec<String> =
            infos.iter().enumerate().map(|(index, info)| label(index, info)).collect();
        bail!(Adapter, "there is no adapter {name:?}: choose from {}", choices.join("; "));
    }
    Ok(matches)
}

/// Describes an adapter with all the names by which a user can choose it.
pub(crate) fn label(index: usize, info: &wgpu::AdapterInfo) -> String {
    let address = pci_address(info).map(|address| format!(", at {address}"));
    format!("{index}: {}{}", describe(info), address.unwrap_or_default())
}

/// Deals out the `matches` that are as good as the first to the ranks in turn. Only one back end is
/// used, since each lists every card, and only one driver for each card.
fn index_for(infos: &[wgpu::AdapterInfo], mut matches: Vec<usize>, local_rank: usize) -> usize {
    let class = |index: usize| (infos[index].device_type, infos[index].backend);
    let best = class(matches[0]);
    matches.retain(|&index| class(index) == best);
    let mut seen = HashSet::new();
    matches.retain(|&index| pci_address(&infos[index]).is_none_or(|address| seen.insert(address)));
    matches[local_rank % matches.len()]
}

#[cfg(test)]
mod tests {
    use wgpu::Backend::{Dx12, Vulkan};

    use super::*;

    /// Two identical cards, of which the first is listed twice, on two back ends, and two others.
    fn machine() -> [wgpu::AdapterInfo; 7] {
        [
            ("H100", DeviceType::DiscreteGpu, Vulkan, "0000:1b:00.0"),
            ("H100", DeviceType::DiscreteGpu, Vulkan, "0000:1b:00.0"),
            ("H100", DeviceType::DiscreteGpu, Vulkan, "0000:43:00.0"),
            ("H100", DeviceType::DiscreteGpu, Dx12, "0000:1b:00.0"),
            ("H100", DeviceType::DiscreteGpu, Dx12, "0000:1b:00.0"),
            ("Radeon 6600", DeviceType::DiscreteGpu, Vulkan, ""),
            ("llvmpipe", DeviceType::Cpu, Vulkan, ""),
        ]
        .map(|(name, device_type, backend, address)| wgpu::AdapterInfo {
            name: name.to_owned(),
            device_type,
            backend,
            device_pci_bus_id: address.to_owned(),
            ..crate::engine::tests::gpu().info.clone()
        })
    }

    fn choice(name: &str, local_rank: usize) -> Result<usize> {
        Ok(index_for(&machine(), named(&machine(), name)?, local_rank))
    }

    #[test]
    fn ranks_get_different_cards_even_if_those_are_identical_or_listed_twice() {
        let dealt = |name| [0, 1, 2, 3].map(|local_rank| choice(name, local_rank).unwrap());
        assert_eq!(dealt(""), [0, 2, 5, 0]);
        assert_eq!(dealt("h100"), [0, 2, 0, 2]);
        assert_eq!(dealt("dx12"), [3, 4, 3, 4]);
        assert_eq!(dealt("llvm"), [6; 4]);
    }

    #[test]
    fn an_adapter_goes_by_its_index_its_address_or_its_name() {
        let chosen = |name| choice(name, 1).map_err(|error| error.to_string());
        for name in ["2", "0000:43:00.0", "43:00.0", "00000000:43:00.0"] {
            assert_eq!(chosen(name), Ok(2), "{name}");
        }
        assert_eq!((chosen("00000000:1B:00.0"), chosen("6600")), (Ok(0), Ok(5)));
        for name in ["7", "0000:44:00.0"] {
            assert!(chosen(name).unwrap_err().contains("2: H100, vulkan, at 0000:43:00.0;"));
        }
    }
}
