//! Every shader fits WebGPU's default limits, and naga turns it into HLSL and MSL that can compile,
//! and into SPIR-V that is sound.

use std::collections::HashSet;

use naga::{
    back::{hlsl, msl, spv},
    valid::{Capabilities, ValidationFlags, Validator},
};

use super::super::variants::{Variant, every_shader};
use crate::Rule;

/// What is wrong with a shader for Direct3D, Metal or a browser.
fn fault(source: &str) -> Result<(), String> {
    let module =
        naga::front::wgsl::parse_str(source).map_err(|error| error.emit_to_string(source))?;
    let mut validator = Validator::new(ValidationFlags::all(), Capabilities::empty());
    let info = validator.validate(&module).map_err(|error| error.emit_to_string(source))?;

    let shared = module
        .global_variables
        .iter()
        .filter(|(_, global)| global.space == naga::AddressSpace::WorkGroup);
    let size = |ty: naga::Handle<naga::Type>| {
        module.types[ty].inner.size(module.to_ctx()).next_multiple_of(16)
    };
    let shared_bytes: u32 = shared.map(|(_, global)| size(global.ty)).sum();
    let invocations: u32 = module.entry_points[0].workgroup_size.iter().product();
    if shared_bytes > 16_384 || invocations > 256 {
        return Err(format!("{invocations} invocations share {shared_bytes} bytes"));
    }
    if source.contains("@builtin(num_workgroups)") {
        return Err("num_workgroups is wrong on Direct3D".to_owned());
    }

    let options = msl::Options { lang_version: (2, 0), ..Default::default() };
    let (_, written) = msl::write_string(&module, &info, &options, &Default::default())
        .map_err(|error| error.to_string())?;
    let mut text = String::new();
    let reflection = hlsl::Writer::new(&mut text, &Default::default(), &Default::default())
        .write(&module, &info, None)
        .map_err(|error| error.to_string())?;
    if written.entry_point_names.iter().any(Result::is_err)
        || reflection.entry_point_names.iter().any(Result::is_err)
    {
        return Err("an entry point was not written".to_owned());
    }
    // naga writes a helper function once for each type, even where two types are one in HLSL.
    let mut defined = HashSet::new();
    let mut definitions =
        text.lines().filter(|line| line.ends_with(") {") && !line.starts_with(' '));
    match definitions.find(|line| !defined.insert(*line)) {
        Some(line) => Err(format!("the HLSL has this twice: {line}")),
        None => Ok(()),
    }
}

#[test]
fn every_shader_suits_direct3d_metal_and_the_default_limits() {
    // The second ignores its neighbours, and the third has the most counts beside its rows.
    for rule in
        ["B3/S23", "B/S", "Immigration", "12/2/256H", "Bosco", "R200,C5,S,B1,NN", "R9,C0,S,B1,NB"]
    {
        for (name, shader) in every_shader(rule.parse().unwrap(), false) {
            assert_eq!(fault(&shader.source()), Ok(()), "{name} under {rule}");
        }
    }
}

#[test]
fn the_check_notices_what_would_fail_there() {
    let main = "@compute @workgroup_size(1) fn main";
    for (source, cause) in [
        (format!("var<workgroup> a: array<u32, 4097>; {main}() {{ a[0] = 1u; }}"), "bytes"),
        (format!("{main}(@builtin(num_workgroups) n: vec3<u32>) {{}}"), "Direct3D"),
        (
            format!(
                "alias A = array<u32, 1>; alias B = array<u32, 1>; {main}() {{ var x = 1u; let a = A(x); let b = B(x); }}"
            ),
            "twice",
        ),
    ] {
        assert!(fault(&source).is_err_and(|fault| fault.contains(cause)), "{source}");
    }
}

/// The opcodes of the SPIR-V instructions that take a pointer into the buffer of present cells.
fn accesses_to_cells(source: &str) -> HashSet<u32> {
    const ACCESS_CHAIN: u32 = 65;
    const DECORATE: u32 = 71;
    /// The decoration `Binding`, and the buffer's.
    const BINDING: [u32; 2] = [33, 6];
    let module = naga::front::wgsl::parse_str(source).unwrap();
    let mut validator = Validator::new(ValidationFlags::all(), Capabilities::empty());
    let info = validator.validate(&module).unwrap();
    let words = spv::write_vec(&module, &info, &Default::default(), None).unwrap();

    let (mut pointers, mut opcodes) = (HashSet::new(), HashSet::new());
    let mut rest = &words[5..];
    while let Some(first) = rest.first() {
        let (instruction, later) = rest.split_at((first >> 16) as usize);
        match (first & 0xFFFF, &instruction[1..]) {
            (DECORATE, [target, decoration @ ..]) if decoration == BINDING => {
                pointers.insert(*target);
            }
            (ACCESS_CHAIN, [_, result, base, ..]) if pointers.contains(base) => {
                pointers.insert(*result);
            }
            (opcode @ (LOAD | ATOMIC_LOAD), [_, _, pointer, ..])
            | (opcode @ (STORE | ATOMIC_STORE), [pointer, ..])
                if pointers.contains(pointer) =>
            {
                opcodes.insert(opcode);
            }
            _ => {}
        }
        rest = later;
    }
    opcodes
}

const LOAD: u32 = 61;
const STORE: u32 = 62;
const ATOMIC_LOAD: u32 = 227;
const ATOMIC_STORE: u32 = 228;

/// Plain stores of one invocation need not reach another on Vulkan, even across a barrier.
#[test]
fn a_resident_torus_is_reached_only_by_atomics_in_spirv() {
    for kernel in ["wide-ternary", "stack8-binary"] {
        let usual = Variant::usual(kernel.parse().unwrap());
        let accesses = |variant: Variant| accesses_to_cells(&variant.shader(Rule::LIFE).source());
        assert_eq!(accesses(usual), [LOAD].into());
        assert_eq!(
            accesses(Variant { is_resident: true, ..usual }),
            [ATOMIC_LOAD, ATOMIC_STORE].into()
        );
    }
}
