//! Random rule tables, for tests.

use super::table::NEIGHBOURHOODS;
use crate::life::Random;

/// The text of a rule file with free and bound variables, the same for the same seed. Any 22 seeds in a row
/// have every neighbourhood with each of its symmetries. Empty space stays empty.
pub fn random_table(seed: u64) -> String {
    let kinds = NEIGHBOURHOODS.iter().flat_map(|&(name, inputs, symmetries)| {
        ["none", "permute"]
            .iter()
            .chain(symmetries)
            .map(move |symmetry| (name, inputs.len(), symmetry))
    });
    let kinds: Vec<_> = kinds.collect();
    let (name, inputs, symmetry) = kinds[(seed % kinds.len() as u64) as usize];
    let mut random = Random::new(seed);
    let states = [2, 3, 4, 5, 9, 40, 256][random.below(if inputs > 5 { 5 } else { 7 }) as usize];
    let mut text = format!("@RULE Random{seed}\n@TABLE\nn_states:{states}\n");
    text += &format!("neighborhood:{name}\nsymmetries:{symmetry}\n");
    let all = Vec::from_iter((0..states).map(|state| state.to_string())).join(",");
    text.extend((0..inputs).map(|place| format!("var any{place}={{{all}}}\n")));
    for name in ["p", "q"] {
        let first = random.below(states);
        let second = (first + 1 + random.below(states - 1)) % states;
        text += &format!("var {name}={{{first},{second}}}\n");
    }
    text += &format!("{}0\n", "0,".repeat(inputs));
    for _ in 0..8 {
        let mut tokens = Vec::from_iter((0..inputs).map(|place| format!("any{place}")));
        for _ in 0..3 {
            let choices = [random.below(states).to_string(), "0".into(), "p".into(), "q".into()];
            tokens[random.below(inputs as u32) as usize] =
                choices[random.below(4) as usize].clone();
        }
        // An output that is a variable binds it. Where the set is large, that would make Golly slow.
        let copied = tokens[random.below(inputs as u32) as usize].clone();
        let is_copied = (copied.len() == 1 || states < 5) && random.below(2) == 0;
        tokens.push(if is_copied { copied } else { random.below(states).to_string() });
        text += &(tokens.join(",") + "\n");
    }
    text
}
