//! Each struct of parameters lies in memory as its twin in WGSL does.

use super::super::{Shader, ShaderId, params::*, variants::every_shader};
use crate::Rule;

/// The members of the struct `name` in a shader, with their offsets, and its size, by naga.
pub(crate) fn members(shader: &Shader, name: &str) -> (Vec<(String, usize)>, usize) {
    let module = naga::front::wgsl::parse_str(&shader.source()).unwrap();
    let (_, found) = module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some(name)).unwrap();
    let naga::TypeInner::Struct { members, span } = &found.inner else { panic!("not a struct") };
    let member =
        |member: &naga::StructMember| (member.name.clone().unwrap(), member.offset as usize);
    (members.iter().map(member).collect(), *span as usize)
}

pub(crate) fn shader(name: ShaderId) -> Shader {
    let rules = [Rule::LIFE, "Bosco".parse().unwrap()].into_iter();
    let mut shaders = rules.flat_map(|rule| every_shader(rule, false)).map(|(_, shader)| shader);
    shaders.find(|shader| shader.name == name).unwrap()
}

macro_rules! assert_twins {
    ($shader:ident, $type:ident { $($field:ident),+ }) => {{
        use $crate::engine::gpu::{ShaderId, tests::twins};
        let (members, size) = twins::members(&twins::shader(ShaderId::$shader), stringify!($type));
        let fields = [$((stringify!($field).to_owned(), std::mem::offset_of!($type, $field))),+];
        assert_eq!(members, fields);
        assert_eq!(size.next_multiple_of(16), size_of::<$type>().next_multiple_of(16));
    }};
}
pub(crate) use assert_twins;

#[test]
fn the_engines_parameters_lie_as_in_wgsl() {
    assert_twins!(Fence, Submission { fence, dispatch_width });
    assert_twins!(Read, Band { width, columns, origin, top, rows, halo, span, groups });
    assert_twins!(Read, BandRect { band, left, top, width, height });
    assert_twins!(Soup, Edit { rect, soup, first_cell, blend, states, first_row });
    assert_twins!(Halo, Neighbours { band, above, below });
    assert_twins!(
        EnsembleCompare,
        EnsembleParams { threshold, first, count, tori_stepped, states }
    );
    assert_twins!(
        RangeSums,
        Slab {
            band,
            top,
            height,
            world_height,
            radius,
            words,
            border,
            strip_rows,
            first_step,
            end_step,
            taps_end,
            births_end,
            survivals_end,
            first_total
        }
    );
    assert_twins!(Chance, Draws { band, stays, flips, first_word, first_row, first_total });
    assert_twins!(MarkChanged, TileRect { first, columns, across, down });
    assert_twins!(
        ListTiles,
        Pass {
            band,
            strips,
            strips_above,
            all_strips,
            generations,
            part,
            parts,
            skipping,
            wake_threshold,
            number,
            args_index,
            first_tally,
            one,
            minus_two,
            height
        }
    );
}
