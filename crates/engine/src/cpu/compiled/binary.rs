//! Binary circuits. @generated: `UPDATE=1 cargo test -p teralife-engine --lib compiled_rules`.

use crate::circuit::Side::*;
use crate::cpu::{halves::{Half, step_rows}, line::Line, registers::Registers};

#[inline(always)]
pub fn generation<H: Half>(rule: usize, lines: &mut [Line], rows: usize, signals: &mut Vec<Line>) {
    match rule {
        // B3/S23
        0 => step_rows::<H, 1, 2>(lines, rows, signals, #[inline(always)] |row| {
            let g0 = row[0].shifted(Near); let g1 = g0 & row[0]; let g2 = g0 ^ row[0];
            let g3 = row[0].shifted(Far); let g4 = g3 & g2; let g5 = g4 | g1;
            let g6 = g3 ^ g2;
            [g5, g6]
        }, #[inline(always)] |cells, [a, b, c, d]| {
            let g0 = b[1] ^ c[1]; let g1 = !g0 & c[1]; let g2 = b[0] ^ c[0];
            let g3 = g2 ^ g1; let g4 = b[0] ^ g3; let g5 = g2 | g4;
            let g6 = !g3 & a[0]; let g7 = g6 ^ g5; let g8 = a[1] ^ g0;
            let g9 = cells[1][0] | g8; let g10 = a[0] ^ g3; let g11 = a[1] | g8;
            let g12 = g11 ^ g10; let g13 = !g12 & g9; let g14 = g13 & g7;
            let g15 = !g3 & d[0]; let g16 = g15 ^ g5; let g17 = d[1] ^ g0;
            let g18 = cells[2][0] | g17; let g19 = d[0] ^ g3; let g20 = d[1] | g17;
            let g21 = g20 ^ g19; let g22 = !g21 & g18; let g23 = g22 & g16;
            [[g14], [g23]]
        }),
        // B36/S23
        1 => step_rows::<H, 1, 2>(lines, rows, signals, #[inline(always)] |row| {
            let g0 = row[0].shifted(Near); let g1 = g0 & row[0]; let g2 = g0 ^ row[0];
            let g3 = row[0].shifted(Far); let g4 = g3 & g2; let g5 = g4 | g1;
            let g6 = g3 ^ g2;
            [g5, g6]
        }, #[inline(always)] |cells, [a, b, c, d]| {
            let g0 = b[1] ^ c[1]; let g1 = a[1] | g0; let g2 = a[0] ^ g1;
            let g3 = !g0 & b[1]; let g4 = b[0] ^ g3; let g5 = c[0] ^ g4;
            let g6 = a[0] ^ g5; let g7 = !g2 & g6; let g8 = b[0] ^ c[0];
            let g9 = g4 | g8; let g10 = g9 ^ g7; let g11 = a[1] ^ g0;
            let g12 = cells[1][0] | g11; let g13 = g1 ^ g12; let g14 = g6 ^ g13;
            let g15 = g14 & g10; let g16 = d[1] | g0; let g17 = d[0] ^ g16;
            let g18 = d[0] ^ g5; let g19 = !g17 & g18; let g20 = g9 ^ g19;
            let g21 = d[1] ^ g0; let g22 = cells[2][0] | g21; let g23 = g16 ^ g22;
            let g24 = g18 ^ g23; let g25 = g24 & g20;
            [[g15], [g25]]
        }),
        // B3678/S34678
        2 => step_rows::<H, 1, 2>(lines, rows, signals, #[inline(always)] |row| {
            let g0 = row[0].shifted(Near); let g1 = g0 & row[0]; let g2 = g0 ^ row[0];
            let g3 = row[0].shifted(Far); let g4 = g3 & g2; let g5 = g4 | g1;
            let g6 = g3 ^ g2;
            [g5, g6]
        }, #[inline(always)] |cells, [a, b, c, d]| {
            let g0 = b[1] ^ c[1]; let g1 = !g0 & b[1]; let g2 = c[0] ^ g1;
            let g3 = b[0] ^ g1; let g4 = g3 | g2; let g5 = c[0] ^ g3;
            let g6 = a[0] ^ g5; let g7 = a[1] | g0; let g8 = a[0] ^ g7;
            let g9 = g8 | g6; let g10 = g9 & g4; let g11 = g8 ^ g10;
            let g12 = a[1] ^ cells[1][0]; let g13 = g0 ^ g12; let g14 = g13 | g11;
            let g15 = g6 ^ g14; let g16 = g7 ^ g15; let g17 = d[0] ^ g5;
            let g18 = d[1] | g0; let g19 = d[0] ^ g18; let g20 = g19 | g17;
            let g21 = g20 & g4; let g22 = g19 ^ g21; let g23 = d[1] ^ cells[2][0];
            let g24 = g0 ^ g23; let g25 = g24 | g22; let g26 = g17 ^ g25;
            let g27 = g18 ^ g26;
            [[g16], [g27]]
        }),
        // Immigration
        3 => step_rows::<H, 2, 5>(lines, rows, signals, #[inline(always)] |row| {
            let g0 = row[1] | row[0]; let g1 = row[1].shifted(Near); let g2 = g1 & row[1];
            let g3 = g1 ^ row[1]; let g4 = row[1].shifted(Far); let g5 = g4 & g3;
            let g6 = g5 | g2; let g7 = g4 ^ g3; let g8 = g0.shifted(Near);
            let g9 = g8 & g0; let g10 = g8 ^ g0; let g11 = g0.shifted(Far);
            let g12 = g11 & g10; let g13 = g12 | g9; let g14 = g11 ^ g10;
            [g0, g6, g7, g13, g14]
        }, #[inline(always)] |cells, [a, b, c, d]| {
            let g0 = b[4] ^ c[4]; let g1 = !g0 & c[4]; let g2 = b[3] ^ c[3];
            let g3 = g2 ^ g1; let g4 = b[3] ^ g3; let g5 = g2 | g4;
            let g6 = !g3 & a[3]; let g7 = g6 ^ g5; let g8 = a[4] ^ g0;
            let g9 = b[0] | g8; let g10 = a[3] ^ g3; let g11 = a[4] | g8;
            let g12 = g11 ^ g10; let g13 = !g12 & g9; let g14 = g13 & g7;
            let g15 = c[1] | b[1]; let g16 = c[2] & b[2]; let g17 = g16 | g15;
            let g18 = a[1] | g17; let g19 = c[2] ^ b[2]; let g20 = a[2] & g19;
            let g21 = g20 | g18; let g22 = !b[0] & g21; let g23 = cells[1][1] | g22;
            let g24 = g14 & g23; let g25 = g24 ^ g14; let g26 = !g3 & d[3];
            let g27 = g26 ^ g5; let g28 = d[4] ^ g0; let g29 = c[0] | g28;
            let g30 = d[3] ^ g3; let g31 = d[4] | g28; let g32 = g31 ^ g30;
            let g33 = !g32 & g29; let g34 = g33 & g27; let g35 = d[1] | g17;
            let g36 = d[2] & g19; let g37 = g36 | g35; let g38 = !c[0] & g37;
            let g39 = cells[2][1] | g38; let g40 = g34 & g39; let g41 = g40 ^ g34;
            [[g25, g24], [g41, g40]]
        }),
        // QuadLife
        4 => step_rows::<H, 3, 7>(lines, rows, signals, #[inline(always)] |row| {
            let g0 = row[1] | row[0]; let g1 = row[2] | g0; let g2 = row[0].shifted(Near);
            let g3 = g2 ^ row[0]; let g4 = row[0].shifted(Far); let g5 = g4 ^ g3;
            let g6 = row[1].shifted(Near); let g7 = g6 ^ row[1]; let g8 = row[1].shifted(Far);
            let g9 = g8 ^ g7; let g10 = g8 ^ row[1]; let g11 = g10 | g7;
            let g12 = g7 ^ g3; let g13 = g4 ^ row[0]; let g14 = g10 ^ g13;
            let g15 = g14 | g12; let g16 = g15 ^ g11; let g17 = g13 | g3;
            let g18 = g15 ^ g17; let g19 = g1.shifted(Near); let g20 = g19 & g1;
            let g21 = g19 ^ g1; let g22 = g1.shifted(Far); let g23 = g22 & g21;
            let g24 = g23 | g20; let g25 = g22 ^ g21;
            [g1, g5, g9, g16, g18, g24, g25]
        }, #[inline(always)] |cells, [a, b, c, d]| {
            let g0 = c[3] ^ b[3]; let g1 = a[3] ^ g0; let g2 = c[2] ^ b[2];
            let g3 = a[2] ^ b[2]; let g4 = g3 | g2; let g5 = c[1] ^ b[1];
            let g6 = g2 ^ g5; let g7 = a[1] ^ b[1]; let g8 = g3 ^ g7;
            let g9 = g8 | g6; let g10 = g9 ^ g4; let g11 = g10 ^ g1;
            let g12 = !b[0] & g11; let g13 = cells[1][0] | g12; let g14 = b[6] ^ c[6];
            let g15 = !g14 & c[6]; let g16 = b[5] ^ c[5]; let g17 = g16 ^ g15;
            let g18 = b[5] ^ g17; let g19 = g16 | g18; let g20 = !g17 & a[5];
            let g21 = g20 ^ g19; let g22 = a[6] ^ g14; let g23 = b[0] | g22;
            let g24 = a[5] ^ g17; let g25 = a[6] | g22; let g26 = g25 ^ g24;
            let g27 = !g26 & g23; let g28 = g27 & g21; let g29 = g28 & g13;
            let g30 = c[4] ^ b[4]; let g31 = a[4] ^ g30; let g32 = g7 | g5;
            let g33 = g9 ^ g32; let g34 = g33 ^ g31; let g35 = !b[0] & g34;
            let g36 = cells[1][1] | g35; let g37 = g28 & g36; let g38 = g37 | g29;
            let g39 = g38 ^ g28; let g40 = d[3] ^ g0; let g41 = d[2] ^ b[2];
            let g42 = g41 | g2; let g43 = d[1] ^ b[1]; let g44 = g41 ^ g43;
            let g45 = g44 | g6; let g46 = g45 ^ g42; let g47 = g46 ^ g40;
            let g48 = !c[0] & g47; let g49 = cells[2][0] | g48; let g50 = !g17 & d[5];
            let g51 = g50 ^ g19; let g52 = d[6] ^ g14; let g53 = c[0] | g52;
            let g54 = d[5] ^ g17; let g55 = d[6] | g52; let g56 = g55 ^ g54;
            let g57 = !g56 & g53; let g58 = g57 & g51; let g59 = g58 & g49;
            let g60 = d[4] ^ g30; let g61 = g43 | g5; let g62 = g45 ^ g61;
            let g63 = g62 ^ g60; let g64 = !c[0] & g63; let g65 = cells[2][1] | g64;
            let g66 = g58 & g65; let g67 = g66 | g59; let g68 = g67 ^ g58;
            [[g29, g37, g39], [g59, g66, g68]]
        }),
        // /2/3
        5 => step_rows::<H, 2, 2>(lines, rows, signals, #[inline(always)] |row| {
            let g0 = row[0].shifted(Near); let g1 = g0 & row[0]; let g2 = g0 ^ row[0];
            let g3 = row[0].shifted(Far); let g4 = g3 & g2; let g5 = g4 | g1;
            let g6 = g3 ^ g2;
            [g5, g6]
        }, #[inline(always)] |cells, [a, b, c, d]| {
            let g0 = b[1] ^ c[1]; let g1 = b[0] ^ c[0]; let g2 = b[1] ^ g1;
            let g3 = !g0 & g2; let g4 = b[0] | g1; let g5 = !g3 & g4;
            let g6 = c[1] | g2; let g7 = a[0] ^ g6; let g8 = !cells[1][0] & g7;
            let g9 = !g5 & g8; let g10 = a[1] ^ g0; let g11 = !g10 & g9;
            let g12 = !cells[1][1] & g11; let g13 = !g12 & cells[1][0]; let g14 = d[0] ^ g6;
            let g15 = !cells[2][0] & g14; let g16 = !g5 & g15; let g17 = d[1] ^ g0;
            let g18 = !g17 & g16; let g19 = !cells[2][1] & g18; let g20 = !g19 & cells[2][0];
            [[g12, g13], [g19, g20]]
        }),
        // 345/2/4
        6 => step_rows::<H, 2, 2>(lines, rows, signals, #[inline(always)] |row| {
            let g0 = !row[1] & row[0]; let g1 = g0.shifted(Near); let g2 = g1 & g0;
            let g3 = g1 ^ g0; let g4 = g0.shifted(Far); let g5 = g4 & g3;
            let g6 = g5 | g2; let g7 = g4 ^ g3;
            [g6, g7]
        }, #[inline(always)] |cells, [a, b, c, d]| {
            let g0 = cells[1][0] | cells[1][1]; let g1 = b[1] ^ c[1]; let g2 = a[1] ^ g1;
            let g3 = !cells[1][1] & cells[1][0]; let g4 = g3 ^ g2; let g5 = g1 & g2;
            let g6 = a[0] ^ g5; let g7 = c[1] | g1; let g8 = c[0] ^ g7;
            let g9 = b[0] ^ g8; let g10 = g9 ^ g6; let g11 = g10 | g4;
            let g12 = g2 ^ g11; let g13 = !a[0] & g9; let g14 = b[0] ^ g7;
            let g15 = g14 | g8; let g16 = g15 ^ g13; let g17 = g3 ^ g16;
            let g18 = !g17 & g12; let g19 = !cells[1][1] & g18; let g20 = !g19 & g0;
            let g21 = !cells[1][0] & g20; let g22 = g19 | g21; let g23 = cells[1][0] ^ cells[1][1];
            let g24 = g20 & g23; let g25 = cells[2][0] | cells[2][1]; let g26 = d[1] ^ g1;
            let g27 = !cells[2][1] & cells[2][0]; let g28 = g27 ^ g26; let g29 = g1 & g26;
            let g30 = d[0] ^ g29; let g31 = g9 ^ g30; let g32 = g31 | g28;
            let g33 = g26 ^ g32; let g34 = !d[0] & g9; let g35 = g15 ^ g34;
            let g36 = g27 ^ g35; let g37 = !g36 & g33; let g38 = !cells[2][1] & g37;
            let g39 = !g38 & g25; let g40 = !cells[2][0] & g39; let g41 = g38 | g40;
            let g42 = cells[2][0] ^ cells[2][1]; let g43 = g39 & g42;
            [[g22, g24], [g41, g43]]
        }),
        // B3/S2-i34q
        7 => step_rows::<H, 1, 4>(lines, rows, signals, #[inline(always)] |row| {
            let g0 = row[0].shifted(West); let g1 = row[0].shifted(East); let g2 = row[0].shifted(Near);
            let g3 = g2 & row[0]; let g4 = g2 ^ row[0]; let g5 = row[0].shifted(Far);
            let g6 = g5 & g4; let g7 = g6 | g3; let g8 = g5 ^ g4;
            [g0, g1, g7, g8]
        }, #[inline(always)] |cells, [a, b, c, d]| {
            let g0 = a[3] & c[3]; let g1 = c[2] ^ g0; let g2 = b[2] ^ g1;
            let g3 = a[2] ^ g2; let g4 = b[3] ^ g3; let g5 = !g4 & cells[1][0];
            let g6 = a[1] | g0; let g7 = b[1] ^ g6; let g8 = cells[2][0] ^ g7;
            let g9 = a[1] ^ c[0]; let g10 = a[0] ^ c[1]; let g11 = g10 | g9;
            let g12 = g11 | g8; let g13 = a[3] ^ b[3]; let g14 = c[3] ^ g13;
            let g15 = g14 & g12; let g16 = !g15 & g5; let g17 = g3 & g14;
            let g18 = b[3] & b[2]; let g19 = !g18 & g17; let g20 = g19 ^ g16;
            let g21 = a[2] & c[2]; let g22 = !g21 & g20; let g23 = b[3] & d[3];
            let g24 = d[2] ^ g23; let g25 = c[2] ^ g24; let g26 = b[2] ^ g25;
            let g27 = c[3] ^ g26; let g28 = !g27 & cells[2][0]; let g29 = b[1] | g23;
            let g30 = c[1] ^ g29; let g31 = cells[3][0] ^ g30; let g32 = b[1] ^ d[0];
            let g33 = b[0] ^ d[1]; let g34 = g33 | g32; let g35 = g34 | g31;
            let g36 = b[3] ^ c[3]; let g37 = d[3] ^ g36; let g38 = g37 & g35;
            let g39 = !g38 & g28; let g40 = g26 & g37; let g41 = c[3] & c[2];
            let g42 = !g41 & g40; let g43 = g42 ^ g39; let g44 = b[2] & d[2];
            let g45 = !g44 & g43;
            [[g22], [g45]]
        }),
        // WireWorld
        8 => step_rows::<H, 2, 2>(lines, rows, signals, #[inline(always)] |row| {
            let g0 = !row[1] & row[0]; let g1 = g0.shifted(Near); let g2 = g1 & g0;
            let g3 = g1 ^ g0; let g4 = g0.shifted(Far); let g5 = g4 & g3;
            let g6 = g5 | g2; let g7 = g4 ^ g3;
            [g6, g7]
        }, #[inline(always)] |cells, [a, b, c, d]| {
            let g0 = b[1] ^ c[1]; let g1 = !g0 & c[1]; let g2 = c[0] ^ g1;
            let g3 = c[0] | g2; let g4 = b[0] ^ g2; let g5 = !g4 & g3;
            let g6 = a[1] | g0; let g7 = a[0] | g4; let g8 = g7 ^ g6;
            let g9 = !g5 & g8; let g10 = a[0] & g4; let g11 = !g10 & g9;
            let g12 = !cells[1][1] & cells[1][0]; let g13 = !g12 & g11; let g14 = !g13 & cells[1][0];
            let g15 = !cells[1][0] & cells[1][1]; let g16 = g15 | g14; let g17 = d[1] | g0;
            let g18 = d[0] | g4; let g19 = g18 ^ g17; let g20 = !g5 & g19;
            let g21 = d[0] & g4; let g22 = !g21 & g20; let g23 = !cells[2][1] & cells[2][0];
            let g24 = !g23 & g22; let g25 = !g24 & cells[2][0]; let g26 = !cells[2][0] & cells[2][1];
            let g27 = g26 | g25;
            [[cells[1][1], g16], [cells[2][1], g27]]
        }),
        // LifeHistory
        9 => step_rows::<H, 3, 3>(lines, rows, signals, #[inline(always)] |row| {
            let g0 = row[2] & row[1]; let g1 = g0.shifted(West); let g2 = g1 | g0;
            let g3 = g0.shifted(East); let g4 = g3 | g2; let g5 = row[0].shifted(Near);
            let g6 = g5 & row[0]; let g7 = g5 ^ row[0]; let g8 = row[0].shifted(Far);
            let g9 = g8 & g7; let g10 = g9 | g6; let g11 = g8 ^ g7;
            [g4, g10, g11]
        }, #[inline(always)] |cells, [a, b, c, d]| {
            let g0 = b[2] ^ c[2]; let g1 = !g0 & c[2]; let g2 = b[1] ^ c[1];
            let g3 = g2 ^ g1; let g4 = b[1] ^ g3; let g5 = g2 | g4;
            let g6 = !g3 & a[1]; let g7 = g6 ^ g5; let g8 = a[2] ^ g0;
            let g9 = cells[1][0] | g8; let g10 = a[1] ^ g3; let g11 = a[2] | g8;
            let g12 = g11 ^ g10; let g13 = !g12 & g9; let g14 = g13 & g7;
            let g15 = a[0] | b[0]; let g16 = c[0] | g15; let g17 = g16 & cells[1][0];
            let g18 = cells[1][2] & cells[1][1]; let g19 = g18 | g17; let g20 = !g19 & g14;
            let g21 = cells[1][1] & cells[1][0]; let g22 = cells[1][2] | g21; let g23 = cells[1][2] & cells[1][0];
            let g24 = !g23 & g22; let g25 = g20 & g24; let g26 = cells[1][1] | cells[1][0];
            let g27 = !g22 & g26; let g28 = g18 | g27; let g29 = !g20 & g28;
            let g30 = g29 | g25; let g31 = !g20 & g22; let g32 = g20 & g23;
            let g33 = g32 | g31; let g34 = !g3 & d[1]; let g35 = g34 ^ g5;
            let g36 = d[2] ^ g0; let g37 = cells[2][0] | g36; let g38 = d[1] ^ g3;
            let g39 = d[2] | g36; let g40 = g39 ^ g38; let g41 = !g40 & g37;
            let g42 = g41 & g35; let g43 = b[0] | c[0]; let g44 = d[0] | g43;
            let g45 = g44 & cells[2][0]; let g46 = cells[2][2] & cells[2][1]; let g47 = g46 | g45;
            let g48 = !g47 & g42; let g49 = cells[2][1] & cells[2][0]; let g50 = cells[2][2] | g49;
            let g51 = cells[2][2] & cells[2][0]; let g52 = !g51 & g50; let g53 = g48 & g52;
            let g54 = cells[2][1] | cells[2][0]; let g55 = !g50 & g54; let g56 = g46 | g55;
            let g57 = !g48 & g56; let g58 = g57 | g53; let g59 = !g48 & g50;
            let g60 = g48 & g51; let g61 = g60 | g59;
            [[g20, g30, g33], [g48, g58, g61]]
        }),
        _ => unreachable!("an index into RULES"),
    }
}

#[inline(always)]
pub fn life<V: crate::bitwise::Bits>(cells: [[V; 1]; 4], [a, b, c, d]: [[V; 2]; 4]) -> [[V; 1]; 2] {
            let g0 = b[1] ^ c[1]; let g1 = !g0 & c[1]; let g2 = b[0] ^ c[0];
            let g3 = g2 ^ g1; let g4 = b[0] ^ g3; let g5 = g2 | g4;
            let g6 = !g3 & a[0]; let g7 = g6 ^ g5; let g8 = a[1] ^ g0;
            let g9 = cells[1][0] | g8; let g10 = a[0] ^ g3; let g11 = a[1] | g8;
            let g12 = g11 ^ g10; let g13 = !g12 & g9; let g14 = g13 & g7;
            let g15 = !g3 & d[0]; let g16 = g15 ^ g5; let g17 = d[1] ^ g0;
            let g18 = cells[2][0] | g17; let g19 = d[0] ^ g3; let g20 = d[1] | g17;
            let g21 = g20 ^ g19; let g22 = !g21 & g18; let g23 = g22 & g16;
            [[g14], [g23]]
}
