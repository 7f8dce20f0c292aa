//! NumPy's files. The Python package's tests compare with NumPy itself, in every type.

use super::{GLIDER, gzipped, live, written};
use crate::{
    Format, Pattern, Rule, Size, Soup, Universe,
    engine::tests::{all_cells, on_reference},
    format::Source,
};

fn npy(descr: &str, is_fortran: bool, shape: &str, data: &[u8]) -> Vec<u8> {
    let order = if is_fortran { "True" } else { "False" };
    let text = format!("{{'descr': {descr}, 'fortran_order': {order}, 'shape': {shape}, }}\n");
    [b"\x93NUMPY\x01\0", &(text.len() as u16).to_le_bytes()[..], text.as_bytes(), data].concat()
}

fn refusal(bytes: Vec<u8>) -> String {
    Pattern::from_bytes(bytes).unwrap_err().to_string()
}

#[test]
fn both_orders_give_the_same_cells() {
    let by_rows = npy("'|u1'", false, "(3, 3)", &[0, 1, 0, 0, 0, 1, 1, 1, 1]);
    let by_columns = [0f32, 0., 1., 1., 0., 1., 0., 1., 1.].map(f32::to_be_bytes).concat();
    for bytes in [gzipped(&by_rows), by_rows, npy("'>f4'", true, "(3, 3)", &by_columns)] {
        assert_eq!(Pattern::from_bytes(&bytes[..]).unwrap().size(), Some(Size::of(3, 3)));
        assert_eq!(live(bytes), GLIDER);
    }
}

#[test]
fn a_torus_comes_back_whole_and_the_plane_as_its_bounds() {
    let rule: Rule = "QuadLife".parse().unwrap();
    let mut torus = Universe::new(Size::of(67, 300), rule, &on_reference()).unwrap();
    let mut plane = Universe::new(Size::PLANE, rule, &Default::default()).unwrap();
    torus.fill(Soup::half_full(3)).unwrap();
    plane.fill_patch(torus.size(), Soup::half_full(3)).unwrap();
    let bytes = written(&mut torus, Format::Npy);
    let pattern = Pattern::from_bytes(&bytes[..]).unwrap();
    assert_eq!((pattern.rule(), pattern.size()), (Some(rule), Some(torus.size())));
    assert_eq!(pattern.to_cells(rule).unwrap(), all_cells(&mut torus));

    let array = &bytes[..128 + 67 * 300];
    assert!(written(&mut plane, Format::Npy).starts_with(array));
    assert!(refusal(array.to_vec()).contains("give the rule"));
    let pattern = Pattern::from_bytes_under(array, rule).unwrap();
    assert_eq!(pattern.to_cells(rule).unwrap(), all_cells(&mut torus));
    for cut in [array.len() + 1, array.len() + 40, bytes.len() - 1] {
        assert!(refusal(bytes[..cut].to_vec()).contains("cut short"));
    }

    plane.set_cell(3000, 2000, 1).unwrap();
    let pattern = Source::bytes(written(&mut plane, Format::Npy), None);
    let cells = Pattern::read_now(pattern, Some(rule)).unwrap().to_cells(rule).unwrap();
    let bounds = plane.bounds().unwrap().unwrap();
    assert!(cells == plane.region(bounds).unwrap());
    plane.set_cell(90_000, 90_000, 1).unwrap();
    assert!(plane.write(Format::Npy, Vec::new()).unwrap_err().to_string().contains(".rle"));
}

#[test]
fn a_file_that_is_cut_short_or_damaged_is_refused() {
    let whole = npy("'<i2'", false, "(1, 2)", &[1, 0, 1, 0]);
    for length in 6..whole.len() {
        assert!(refusal(whole[..length].to_vec()).contains("the array"), "{length}");
    }
    let nested = format!("{}{}", "(".repeat(900), ")".repeat(900));
    let huge = "(4294967296, 4294967296)";
    for (shape, cause) in [(&nested[..], "header"), (huge, "each side"), ("(1, 2", "damaged")] {
        let why = refusal(npy("'|u1'", false, shape, &[0; 2]));
        assert!(why.contains(cause), "{why}");
    }
    assert!(refusal(b"\x93NUMPY\x02\0\xFF\xFF\xFF\xFF{".to_vec()).contains("header"));
    assert!(refusal(npy("'<f16'", false, "(1, 1)", &[0; 16])).contains("long doubles"));
    assert!(refusal(whole.repeat(2)).contains("one array"));
}
