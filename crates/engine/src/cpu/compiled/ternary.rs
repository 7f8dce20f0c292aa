//! Ternary circuits. @generated: `UPDATE=1 cargo test -p teralife-engine --lib compiled_rules`.

use crate::circuit::Side::*;
use crate::cpu::{avx512::{Avx512, gate, step_rows}, line::Line, registers::Registers};

#[inline(always)]
pub fn generation(rule: usize, lines: &mut [Line], rows: usize) {
    match rule {
        // B3/S23
        0 => step_rows::<1, 2>(lines, rows, #[inline(always)] |row| {
            let g0 = row[0].shifted(Near); let g1 = row[0].shifted(Far); let g2 = gate::<0x96>(row[0], g0, g1);
            let g3 = gate::<0xe8>(row[0], g0, g1);
            [g2, g3]
        }, #[inline(always)] |cells, [a, b, c, d]| {
            let g0 = gate::<0x69>(c[0], b[0], a[0]); let g1 = gate::<0x4d>(c[1], c[0], b[1]); let g2 = gate::<0x81>(g1, c[0], b[0]);
            let g3 = gate::<0xe2>(g0, g2, g1); let g4 = gate::<0xe8>(c[1], c[0], b[1]); let g5 = gate::<0x9e>(g3, g4, a[1]);
            let g6 = gate::<0x0b>(g5, g0, cells[1][0]); let g7 = gate::<0x69>(c[0], b[0], d[0]); let g8 = gate::<0xe2>(g7, g2, g1);
            let g9 = gate::<0x9e>(g8, g4, d[1]); let g10 = gate::<0x0b>(g9, g7, cells[2][0]);
            [[g6], [g10]]
        }),
        // B36/S23
        1 => step_rows::<1, 2>(lines, rows, #[inline(always)] |row| {
            let g0 = row[0].shifted(Near); let g1 = row[0].shifted(Far); let g2 = gate::<0x96>(row[0], g0, g1);
            let g3 = gate::<0xe8>(row[0], g0, g1);
            [g2, g3]
        }, #[inline(always)] |cells, [a, b, c, d]| {
            let g0 = gate::<0x66>(b[0], c[0], b[0]); let g1 = gate::<0x59>(g0, c[0], b[1]); let g2 = gate::<0x6f>(g1, c[1], b[1]);
            let g3 = gate::<0xc9>(g0, a[1], a[0]); let g4 = gate::<0x24>(g0, cells[1][0], a[0]); let g5 = gate::<0x4b>(g2, g3, g4);
            let g6 = gate::<0x96>(g4, g1, c[1]); let g7 = gate::<0x09>(g5, g6, a[1]); let g8 = gate::<0xc9>(g0, d[1], d[0]);
            let g9 = gate::<0x24>(g0, cells[2][0], d[0]); let g10 = gate::<0x4b>(g2, g8, g9); let g11 = gate::<0x96>(g9, g1, c[1]);
            let g12 = gate::<0x09>(g10, g11, d[1]);
            [[g7], [g12]]
        }),
        // B3678/S34678
        2 => step_rows::<1, 2>(lines, rows, #[inline(always)] |row| {
            let g0 = row[0].shifted(Near); let g1 = row[0].shifted(Far); let g2 = gate::<0x96>(row[0], g0, g1);
            let g3 = gate::<0xe8>(row[0], g0, g1);
            [g2, g3]
        }, #[inline(always)] |cells, [a, b, c, d]| {
            let g0 = gate::<0x69>(c[1], b[1], a[1]); let g1 = gate::<0x4d>(c[0], b[0], a[0]); let g2 = gate::<0x2b>(g0, g1, b[0]);
            let g3 = gate::<0x69>(g0, g1, a[0]); let g4 = gate::<0x69>(g3, cells[1][0], c[0]); let g5 = gate::<0xe8>(c[1], b[1], a[1]);
            let g6 = gate::<0xe8>(g2, g4, g5); let g7 = gate::<0x69>(c[1], b[1], d[1]); let g8 = gate::<0x4d>(c[0], b[0], d[0]);
            let g9 = gate::<0x2b>(g7, g8, b[0]); let g10 = gate::<0x69>(g7, g8, d[0]); let g11 = gate::<0x69>(g10, cells[2][0], c[0]);
            let g12 = gate::<0xe8>(c[1], b[1], d[1]); let g13 = gate::<0xe8>(g9, g11, g12);
            [[g6], [g13]]
        }),
        // Immigration
        3 => step_rows::<2, 5>(lines, rows, #[inline(always)] |row| {
            let g0 = gate::<0xfc>(row[0], row[1], row[1]); let g1 = row[1].shifted(Near); let g2 = row[1].shifted(Far);
            let g3 = gate::<0x96>(row[1], g1, g2); let g4 = gate::<0xe8>(row[1], g1, g2); let g5 = g0.shifted(Near);
            let g6 = g0.shifted(Far); let g7 = gate::<0x96>(g0, g5, g6); let g8 = gate::<0xe8>(g0, g5, g6);
            [g0, g3, g4, g7, g8]
        }, #[inline(always)] |cells, [a, b, c, d]| {
            let g0 = gate::<0x69>(c[3], b[3], a[3]); let g1 = gate::<0x4d>(c[4], c[3], b[4]); let g2 = gate::<0x81>(g1, c[3], b[3]);
            let g3 = gate::<0xe2>(g0, g2, g1); let g4 = gate::<0xe8>(c[4], c[3], b[4]); let g5 = gate::<0x9e>(g3, g4, a[4]);
            let g6 = gate::<0x0b>(g5, g0, b[0]); let g7 = gate::<0xc0>(b[1], c[1], c[1]); let g8 = gate::<0xfe>(b[2], c[2], g7);
            let g9 = gate::<0x60>(a[1], b[1], c[1]); let g10 = gate::<0xfe>(a[2], g8, g9); let g11 = gate::<0xf2>(cells[1][1], b[0], g10);
            let g12 = gate::<0xc0>(g11, g6, g6); let g13 = gate::<0x3c>(g6, g12, g12); let g14 = gate::<0x69>(c[3], b[3], d[3]);
            let g15 = gate::<0xe2>(g14, g2, g1); let g16 = gate::<0x9e>(g15, g4, d[4]); let g17 = gate::<0x0b>(g16, g14, c[0]);
            let g18 = gate::<0x28>(b[1], c[1], d[1]); let g19 = gate::<0xfe>(d[2], g8, g18); let g20 = gate::<0xf2>(cells[2][1], c[0], g19);
            let g21 = gate::<0xc0>(g20, g17, g17); let g22 = gate::<0x3c>(g17, g21, g21);
            [[g13, g12], [g22, g21]]
        }),
        // QuadLife
        4 => step_rows::<3, 8>(lines, rows, #[inline(always)] |row| {
            let g0 = gate::<0xfe>(row[0], row[1], row[2]); let g1 = row[0].shifted(Near); let g2 = row[0].shifted(Far);
            let g3 = gate::<0x96>(row[0], g1, g2); let g4 = row[1].shifted(Near); let g5 = row[1].shifted(Far);
            let g6 = gate::<0x96>(row[1], g4, g5); let g7 = gate::<0x3c>(g3, g6, g6); let g8 = gate::<0x7e>(row[1], g4, g5);
            let g9 = gate::<0x96>(g7, row[0], row[1]); let g10 = gate::<0x96>(g7, g1, g4); let g11 = gate::<0x1e>(g8, g9, g10);
            let g12 = gate::<0x7e>(row[0], g1, g2); let g13 = gate::<0x56>(g9, g10, g12); let g14 = g0.shifted(Near);
            let g15 = g0.shifted(Far); let g16 = gate::<0x96>(g0, g14, g15); let g17 = gate::<0xe8>(g0, g14, g15);
            [g0, g3, g6, g7, g11, g13, g16, g17]
        }, #[inline(always)] |cells, [a, b, c, d]| {
            let g0 = gate::<0x3c>(b[4], c[4], c[4]); let g1 = gate::<0x7e>(b[2], c[2], a[2]); let g2 = gate::<0x96>(g0, a[4], g1);
            let g3 = gate::<0x7e>(b[3], c[3], a[3]); let g4 = gate::<0x06>(b[0], g2, g3); let g5 = gate::<0x69>(c[6], b[6], a[6]);
            let g6 = gate::<0x4d>(c[7], c[6], b[7]); let g7 = gate::<0x81>(g6, c[6], b[6]); let g8 = gate::<0xe2>(g5, g7, g6);
            let g9 = gate::<0xe8>(c[7], c[6], b[7]); let g10 = gate::<0x9e>(g8, g9, a[7]); let g11 = gate::<0x0b>(g10, g5, b[0]);
            let g12 = gate::<0xa8>(cells[1][0], g4, g11); let g13 = gate::<0x3c>(b[5], c[5], c[5]); let g14 = gate::<0x7e>(b[1], c[1], a[1]);
            let g15 = gate::<0x96>(g13, a[5], g14); let g16 = gate::<0x06>(b[0], g3, g15); let g17 = gate::<0xc8>(cells[1][1], g11, g16);
            let g18 = gate::<0x1e>(g11, g12, g17); let g19 = gate::<0x7e>(b[2], c[2], d[2]); let g20 = gate::<0x96>(g0, d[4], g19);
            let g21 = gate::<0x7e>(b[3], c[3], d[3]); let g22 = gate::<0x06>(c[0], g20, g21); let g23 = gate::<0x69>(c[6], b[6], d[6]);
            let g24 = gate::<0xe2>(g23, g7, g6); let g25 = gate::<0x9e>(g24, g9, d[7]); let g26 = gate::<0x0b>(g25, g23, c[0]);
            let g27 = gate::<0xa8>(cells[2][0], g22, g26); let g28 = gate::<0x7e>(b[1], c[1], d[1]); let g29 = gate::<0x96>(g13, d[5], g28);
            let g30 = gate::<0x06>(c[0], g21, g29); let g31 = gate::<0xc8>(cells[2][1], g26, g30); let g32 = gate::<0x1e>(g26, g27, g31);
            [[g12, g17, g18], [g27, g31, g32]]
        }),
        // /2/3
        5 => step_rows::<2, 2>(lines, rows, #[inline(always)] |row| {
            let g0 = row[0].shifted(Near); let g1 = row[0].shifted(Far); let g2 = gate::<0x96>(row[0], g0, g1);
            let g3 = gate::<0xe8>(row[0], g0, g1);
            [g2, g3]
        }, #[inline(always)] |cells, [a, b, c, d]| {
            let g0 = gate::<0xde>(c[1], c[0], b[0]); let g1 = gate::<0x16>(g0, b[1], a[1]); let g2 = gate::<0xe9>(c[1], c[0], b[0]);
            let g3 = gate::<0x16>(g2, c[1], a[0]); let g4 = gate::<0x40>(g1, g3, cells[1][0]); let g5 = gate::<0x30>(g4, cells[1][1], cells[1][1]);
            let g6 = gate::<0x30>(cells[1][0], g5, g5); let g7 = gate::<0x16>(g0, b[1], d[1]); let g8 = gate::<0x16>(g2, c[1], d[0]);
            let g9 = gate::<0x40>(g7, g8, cells[2][0]); let g10 = gate::<0x30>(g9, cells[2][1], cells[2][1]); let g11 = gate::<0x30>(cells[2][0], g10, g10);
            [[g5, g6], [g10, g11]]
        }),
        // 345/2/4
        6 => step_rows::<2, 2>(lines, rows, #[inline(always)] |row| {
            let g0 = gate::<0x30>(row[0], row[1], row[1]); let g1 = g0.shifted(Near); let g2 = g0.shifted(Far);
            let g3 = gate::<0x96>(g0, g1, g2); let g4 = gate::<0xe8>(g0, g1, g2);
            [g3, g4]
        }, #[inline(always)] |cells, [a, b, c, d]| {
            let g0 = gate::<0x99>(b[0], c[0], b[0]); let g1 = gate::<0xa5>(c[1], b[1], b[1]); let g2 = gate::<0x93>(g0, g1, b[0]);
            let g3 = gate::<0x8b>(g2, g1, b[1]); let g4 = gate::<0x8e>(g3, g0, a[1]); let g5 = gate::<0x18>(g4, g2, a[0]);
            let g6 = gate::<0x96>(g5, g3, a[1]); let g7 = gate::<0x06>(g3, g0, a[0]); let g8 = gate::<0x30>(cells[1][0], cells[1][1], cells[1][1]);
            let g9 = gate::<0xa4>(g6, g7, g8); let g10 = gate::<0xdc>(cells[1][0], cells[1][1], g9); let g11 = gate::<0x30>(g10, cells[1][0], cells[1][0]);
            let g12 = gate::<0xae>(cells[1][1], g9, g11); let g13 = gate::<0x28>(cells[1][0], cells[1][1], g10); let g14 = gate::<0x8e>(g3, g0, d[1]);
            let g15 = gate::<0x18>(g14, g2, d[0]); let g16 = gate::<0x96>(g15, g3, d[1]); let g17 = gate::<0x06>(g3, g0, d[0]);
            let g18 = gate::<0x30>(cells[2][0], cells[2][1], cells[2][1]); let g19 = gate::<0xa4>(g16, g17, g18); let g20 = gate::<0xdc>(cells[2][0], cells[2][1], g19);
            let g21 = gate::<0x30>(g20, cells[2][0], cells[2][0]); let g22 = gate::<0xae>(cells[2][1], g19, g21); let g23 = gate::<0x28>(cells[2][0], cells[2][1], g20);
            [[g12, g13], [g22, g23]]
        }),
        // B3/S2-i34q
        7 => step_rows::<1, 4>(lines, rows, #[inline(always)] |row| {
            let g0 = row[0].shifted(West); let g1 = row[0].shifted(East); let g2 = row[0].shifted(Near);
            let g3 = row[0].shifted(Far); let g4 = gate::<0x96>(row[0], g2, g3); let g5 = gate::<0xe8>(row[0], g2, g3);
            [g0, g1, g4, g5]
        }, #[inline(always)] |cells, [a, b, c, d]| {
            let g0 = gate::<0x99>(a[2], b[1], a[2]); let g1 = gate::<0x7e>(g0, c[1], a[0]); let g2 = gate::<0x17>(c[2], b[3], a[2]);
            let g3 = gate::<0x96>(g2, c[3], a[3]); let g4 = gate::<0x68>(g3, cells[2][0], cells[0][0]); let g5 = gate::<0x7d>(g4, g3, cells[1][0]);
            let g6 = gate::<0x13>(g1, g5, g4); let g7 = gate::<0x70>(g6, b[2], b[1]); let g8 = gate::<0x69>(g0, c[2], b[0]);
            let g9 = gate::<0x72>(g7, g3, g8); let g10 = gate::<0x70>(g9, c[3], a[3]); let g11 = gate::<0x99>(b[2], c[1], b[2]);
            let g12 = gate::<0x7e>(g11, d[1], b[0]); let g13 = gate::<0x17>(d[2], c[3], b[2]); let g14 = gate::<0x96>(g13, d[3], b[3]);
            let g15 = gate::<0x68>(g14, cells[3][0], cells[1][0]); let g16 = gate::<0x7d>(g15, g14, cells[2][0]); let g17 = gate::<0x13>(g12, g16, g15);
            let g18 = gate::<0x70>(g17, c[2], c[1]); let g19 = gate::<0x69>(g11, d[2], c[0]); let g20 = gate::<0x72>(g18, g14, g19);
            let g21 = gate::<0x70>(g20, d[3], b[3]);
            [[g10], [g21]]
        }),
        // WireWorld
        8 => step_rows::<2, 2>(lines, rows, #[inline(always)] |row| {
            let g0 = gate::<0x30>(row[0], row[1], row[1]); let g1 = g0.shifted(Near); let g2 = g0.shifted(Far);
            let g3 = gate::<0x96>(g0, g1, g2); let g4 = gate::<0xe8>(g0, g1, g2);
            [g3, g4]
        }, #[inline(always)] |cells, [a, b, c, d]| {
            let g0 = gate::<0xe8>(c[1], c[0], b[1]); let g1 = gate::<0xbe>(c[0], b[0], a[0]); let g2 = gate::<0x47>(c[1], c[0], b[0]);
            let g3 = gate::<0xe1>(g2, b[1], b[1]); let g4 = gate::<0x16>(g1, g3, a[1]); let g5 = gate::<0x30>(cells[1][0], cells[1][1], cells[1][1]);
            let g6 = gate::<0x04>(g0, g4, g5); let g7 = gate::<0x5c>(cells[1][0], cells[1][1], g6); let g8 = gate::<0xbe>(c[0], b[0], d[0]);
            let g9 = gate::<0x16>(g8, g3, d[1]); let g10 = gate::<0x30>(cells[2][0], cells[2][1], cells[2][1]); let g11 = gate::<0x04>(g0, g9, g10);
            let g12 = gate::<0x5c>(cells[2][0], cells[2][1], g11);
            [[cells[1][1], g7], [cells[2][1], g12]]
        }),
        // LifeHistory
        9 => step_rows::<3, 3>(lines, rows, #[inline(always)] |row| {
            let g0 = gate::<0xc0>(row[1], row[2], row[2]); let g1 = g0.shifted(West); let g2 = g0.shifted(East);
            let g3 = gate::<0xfe>(g0, g1, g2); let g4 = row[0].shifted(Near); let g5 = row[0].shifted(Far);
            let g6 = gate::<0x96>(row[0], g4, g5); let g7 = gate::<0xe8>(row[0], g4, g5);
            [g3, g6, g7]
        }, #[inline(always)] |cells, [a, b, c, d]| {
            let g0 = gate::<0x69>(c[1], b[1], a[1]); let g1 = gate::<0x4d>(c[2], c[1], b[2]); let g2 = gate::<0x81>(g1, c[1], b[1]);
            let g3 = gate::<0xe2>(g0, g2, g1); let g4 = gate::<0xe8>(c[2], c[1], b[2]); let g5 = gate::<0x9e>(g3, g4, a[2]);
            let g6 = gate::<0x0b>(g5, g0, cells[1][0]); let g7 = gate::<0xfe>(a[0], b[0], c[0]); let g8 = gate::<0xc0>(cells[1][1], cells[1][2], cells[1][2]);
            let g9 = gate::<0xea>(cells[1][0], g7, g8); let g10 = gate::<0x30>(g6, g9, g9); let g11 = gate::<0xea>(cells[1][0], cells[1][1], cells[1][2]);
            let g12 = gate::<0x2a>(cells[1][0], cells[1][2], g11); let g13 = gate::<0x54>(cells[1][0], cells[1][1], g11); let g14 = gate::<0x32>(g8, g10, g13);
            let g15 = gate::<0xea>(g10, g12, g14); let g16 = gate::<0x80>(cells[1][0], cells[1][2], g10); let g17 = gate::<0xae>(g10, g11, g16);
            let g18 = gate::<0x69>(c[1], b[1], d[1]); let g19 = gate::<0xe2>(g18, g2, g1); let g20 = gate::<0x9e>(g19, g4, d[2]);
            let g21 = gate::<0x0b>(g20, g18, cells[2][0]); let g22 = gate::<0xfe>(b[0], c[0], d[0]); let g23 = gate::<0xc0>(cells[2][1], cells[2][2], cells[2][2]);
            let g24 = gate::<0xea>(cells[2][0], g22, g23); let g25 = gate::<0x30>(g21, g24, g24); let g26 = gate::<0xea>(cells[2][0], cells[2][1], cells[2][2]);
            let g27 = gate::<0x2a>(cells[2][0], cells[2][2], g26); let g28 = gate::<0x54>(cells[2][0], cells[2][1], g26); let g29 = gate::<0x32>(g23, g25, g28);
            let g30 = gate::<0xea>(g25, g27, g29); let g31 = gate::<0x80>(cells[2][0], cells[2][2], g25); let g32 = gate::<0xae>(g25, g26, g31);
            [[g10, g15, g17], [g25, g30, g32]]
        }),
        _ => unreachable!("an index into RULES"),
    }
}

#[inline(always)]
pub fn life(cells: [[Avx512; 1]; 4], [a, b, c, d]: [[Avx512; 2]; 4]) -> [[Avx512; 1]; 2] {
            let g0 = gate::<0x69>(c[0], b[0], a[0]); let g1 = gate::<0x4d>(c[1], c[0], b[1]); let g2 = gate::<0x81>(g1, c[0], b[0]);
            let g3 = gate::<0xe2>(g0, g2, g1); let g4 = gate::<0xe8>(c[1], c[0], b[1]); let g5 = gate::<0x9e>(g3, g4, a[1]);
            let g6 = gate::<0x0b>(g5, g0, cells[1][0]); let g7 = gate::<0x69>(c[0], b[0], d[0]); let g8 = gate::<0xe2>(g7, g2, g1);
            let g9 = gate::<0x9e>(g8, g4, d[1]); let g10 = gate::<0x0b>(g9, g7, cells[2][0]);
            [[g6], [g10]]
}
