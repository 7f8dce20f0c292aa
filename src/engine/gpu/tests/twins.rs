//! Each struct of parameters lies in memory as its twin in WGSL does.

use super::super::{Name, Shader, forms::every_shader, jobs::*};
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

pub(crate) fn shader(name: Name) -> Shader {
    let mut shaders = every_shader(Rule::LIFE, false).into_iter().map(|(_, shader)| shader);
    shaders.find(|shader| shader.name == name).unwrap()
}

macro_rules! assert_twins {
    ($shader:ident, $type:ident { $($field:ident),+ }) => {{
        use $crate::engine::gpu::{Name, tests::twins};
        let (members, size) = twins::members(&twins::shader(Name::$shader), stringify!($type));
        let fields = [$((stringify!($field).to_owned(), std::mem::offset_of!($type, $field))),+];
        assert_eq!(members, fields);
        assert_eq!(size.next_multiple_of(16), size_of::<$type>().next_multiple_of(16));
    }};
}
pub(crate) use assert_twins;

#[test]
fn the_engines_parameters_lie_as_in_wgsl() {
    assert_twins!(Stamp, Submission { stamp, dispatch_width });
    assert_twins!(Read, Band { width, columns, origin, top, rows, halo, span, groups });
    assert_twins!(Read, Piece { band, left, top, width, height });
    assert_twins!(Soup, Edit { piece, soup, first_cell, blend, colours, first_row });
    assert_twins!(Halo, Neighbours { band, above, below });
    assert_twins!(Trial, Round { threshold, first, count, tori_stepped, colours });
    assert_twins!(Wake, TileRect { first, columns, across, down });
    assert_twins!(
        Plan,
        Pass {
            band,
            strips,
            strips_above,
            all_strips,
            generations,
            part,
            parts,
            skipping,
            wake,
            number,
            turn,
            first_tally,
            one,
            minus_two
        }
    );
}
