//! `@TABLE`: a list of transitions, of which the first that matches a neighbourhood decides.
//!
//! Each line is expanded: once for each value of its bound variables, and once for each symmetric image.
//! A transition is then a set of states for each input, and an output. The diagram is built by following
//! which transitions still match after each input.

use std::collections::{BTreeMap, HashMap};

use super::{Line, error_at, words};
use crate::{
    Error, ErrorKind, Result,
    error::bail,
    life::diagram::{
        Diagram, Reading,
        place::{C, E, N, NE, NW, S, SE, SW, W},
    },
};

/// The most transitions after expanding, and the most that are looked at in building the diagram. Each
/// limit is met within about a second.
const MOST_TRANSITIONS: usize = 1 << 21;
const MOST_WORK: usize = 1 << 27;

/// Each neighbourhood's name, its inputs, and its symmetries besides `none` and `permute`. The ring of
/// neighbours follows the centre.
pub(super) const NEIGHBOURHOODS: [(&str, &[u8], &[&str]); 4] = [
    ("vonNeumann", &[C, N, E, S, W], &["rotate4", "rotate4reflect", "reflect_horizontal"]),
    (
        "Moore",
        &[C, N, NE, E, SE, S, SW, W, NW],
        &["rotate4", "rotate4reflect", "reflect_horizontal", "rotate8", "rotate8reflect"],
    ),
    ("hexagonal", &[C, N, E, SE, S, W, NW], &["rotate2", "rotate3", "rotate6", "rotate6reflect"]),
    ("oneDimensional", &[C, W, E], &["reflect"]),
];

fn explodes() -> Error {
    let why = "the table is too large once its variables and symmetries are expanded";
    Error::new(ErrorKind::Rule, why)
}

/// Puts `items` in their next order by the dictionary. Returns false after the last.
fn next_permutation(items: &mut [u32]) -> bool {
    let Some(rise) = items.windows(2).rposition(|pair| pair[0] < pair[1]) else { return false };
    let larger = items.iter().rposition(|&item| item > items[rise]).unwrap_or(rise);
    items.swap(rise, larger);
    items[rise + 1..].reverse();
    true
}

/// The images of a `ring` of neighbours under a `symmetry`, each once.
fn images(mut ring: Vec<u32>, symmetry: &str) -> Vec<Vec<u32>> {
    if symmetry == "permute" {
        ring.sort_unstable();
        let mut images = vec![ring.clone()];
        while next_permutation(&mut ring) {
            images.push(ring.clone());
        }
        return images;
    }
    let turns = symmetry.chars().find_map(|digit| digit.to_digit(10)).unwrap_or(1) as usize;
    let mut mirrored = ring.clone();
    match symmetry {
        "reflect" => mirrored.reverse(),
        _ if symmetry.contains("reflect") => mirrored[1..].reverse(),
        _ => {}
    }
    let mut images = Vec::new();
    for mut image in [ring, mirrored] {
        for _ in 0..turns {
            let step = image.len() / turns;
            image.rotate_left(step);
            images.push(image.clone());
        }
    }
    images.sort_unstable();
    images.dedup();
    images
}

/// The end of a transition, from one of its inputs on. Transitions that end alike share it.
#[derive(Clone, Copy)]
struct Tail {
    /// The states that this input may have, and the rest.
    set: u32,
    rest: u32,
    output: u8,
    matches_all: bool,
}

/// The expanded transitions. Sets and tails are known by their indices, and the first tails are the bare
/// outputs.
struct Transitions {
    sets: Vec<[bool; 256]>,
    set_indices: HashMap<Vec<u8>, u32>,
    tails: Vec<Tail>,
    tail_indices: HashMap<(u32, u32), u32>,
    list: Vec<u32>,
    /// For each level and state, the lowest state that is in the same sets.
    first_like: Vec<Vec<u8>>,
    work: usize,
}

impl Transitions {
    /// The set of all states.
    const ANY: u32 = 0;

    fn new(states: &[u8]) -> Self {
        let bare = |output| Tail { set: Self::ANY, rest: 0, output, matches_all: true };
        let tails = (0..=u8::MAX).map(bare).collect();
        let (sets, set_indices, tail_indices, list, first_like) = Default::default();
        let mut new = Self { sets, set_indices, tails, tail_indices, list, first_like, work: 0 };
        new.set(states);
        new
    }

    fn set(&mut self, members: &[u8]) -> u32 {
        let mut members = members.to_vec();
        members.sort_unstable();
        members.dedup();
        *self.set_indices.entry(members).or_insert_with_key(|members| {
            self.sets.push(std::array::from_fn(|state| members.contains(&(state as u8))));
            self.sets.len() as u32 - 1
        })
    }

    /// Adds a transition for so many `levels`. Those after its `inputs` match any state.
    fn add(&mut self, inputs: &[u32], levels: usize, output: u8) {
        let mut rest = u32::from(output);
        for level in (0..levels).rev() {
            let set = inputs.get(level).copied().unwrap_or(Self::ANY);
            rest = *self.tail_indices.entry((set, rest)).or_insert_with(|| {
                let matches_all = set == Self::ANY && self.tails[rest as usize].matches_all;
                self.tails.push(Tail { set, rest, output, matches_all });
                self.tails.len() as u32 - 1
            });
        }
        self.list.push(rest);
    }

    fn into_diagram(mut self, states: &[u8], inputs: &[u8]) -> Result<Diagram> {
        let mut tails = self.list.clone();
        for _ in inputs {
            let mut sets: Vec<u32> = tails.iter().map(|&it| self.tails[it as usize].set).collect();
            sets.sort_unstable();
            sets.dedup();
            let mut firsts = HashMap::new();
            let first_like = states.iter().map(|&state| {
                let is_in = |&set: &u32| self.sets[set as usize][usize::from(state)];
                *firsts.entry(sets.iter().map(is_in).collect::<Vec<_>>()).or_insert(state)
            });
            self.first_like.push(first_like.collect());
            tails.iter_mut().for_each(|tail| *tail = self.tails[*tail as usize].rest);
        }
        let all = std::mem::take(&mut self.list);
        Diagram::of(self, all, states.len() as u32, inputs)
    }
}

impl Reading for Transitions {
    /// The tails that can still decide, in order.
    type Seen = Vec<u32>;

    fn see(&mut self, seen: &Vec<u32>, _: usize, state: u8) -> Result<Vec<u32>> {
        let mut left = Vec::new();
        for tail in seen.iter().map(|&tail| self.tails[tail as usize]) {
            if self.sets[tail.set as usize][usize::from(state)] {
                left.push(tail.rest);
                if self.tails[tail.rest as usize].matches_all {
                    break;
                }
            }
        }
        self.work += 32 + seen.len() / 4 + 4 * left.len();
        if self.work > MOST_WORK {
            return Err(explodes());
        }
        // Lists that decide alike should be equal. The order of neighbours with one output cannot matter,
        // and those before the last, which matches all, add nothing if they have its output.
        let output = |tail: &u32| self.tails[*tail as usize].output;
        let last = left[left.len() - 1];
        left.truncate(
            left.iter().rposition(|it| output(it) != output(&last)).map_or(0, |at| at + 1),
        );
        left.chunk_by_mut(|a, b| output(a) == output(b)).for_each(<[u32]>::sort_unstable);
        left.dedup();
        left.push(last);
        Ok(left)
    }

    fn result(&self, seen: &Vec<u32>) -> u8 {
        self.tails[seen[0] as usize].output
    }

    fn first_like(&self, level: usize, state: u8) -> u8 {
        self.first_like[level][usize::from(state)]
    }
}

struct Table<'a> {
    states: Vec<u8>,
    /// The places of a line's inputs, and then any others that the diagram must look at.
    places: Vec<u8>,
    inputs: usize,
    symmetry: &'a str,
    variables: HashMap<&'a str, Vec<u8>>,
    transitions: Transitions,
}

/// The value of a line such as `n_states:8`, if it has this `key`.
fn value_of<'a>(line: &'a str, key: &str) -> Option<&'a str> {
    let (found, value) = line.split_once(':')?;
    found.trim().eq_ignore_ascii_case(key).then(|| value.trim())
}

impl<'a> Table<'a> {
    fn new(lines: &[Line<'a>]) -> Result<Self> {
        let setting = |key: &str| {
            let found =
                lines.iter().find_map(|&(number, line)| Some((number, value_of(line, key)?)));
            found.ok_or_else(|| {
                Error::new(ErrorKind::Rule, format!("the @TABLE has no line {key}:"))
            })
        };
        let (number, states) = setting("n_states")?;
        let Ok(states @ 2..=256) = states.parse() else {
            return Err(error_at(number, "n_states is from 2 to 256"));
        };
        let (number, name) = setting("neighborhood")?;
        let Some(&(_, inputs, symmetries)) = NEIGHBOURHOODS.iter().find(|it| it.0 == name) else {
            let names = NEIGHBOURHOODS.map(|it| it.0).join(", ");
            return Err(error_at(number, format!("the neighborhood is one of {names}")));
        };
        let (number, symmetry) = setting("symmetries")?;
        let symmetries = [&["none", "permute"], symmetries].concat();
        if !symmetries.contains(&symmetry) {
            let why = format!("the symmetries of {name} are one of {}", symmetries.join(", "));
            return Err(error_at(number, why));
        }
        let unused = [N, S, NE, SW].into_iter().filter(|place| !inputs.contains(place));
        let levels = if inputs.len() <= 5 { 5 } else { 9 };
        let states: Vec<u8> = (0..=u8::MAX).take(states).collect();
        Ok(Self {
            places: inputs.iter().copied().chain(unused).take(levels).collect(),
            inputs: inputs.len(),
            symmetry,
            variables: HashMap::new(),
            transitions: Transitions::new(&states),
            states,
        })
    }

    /// The states that a variable or a number stands for.
    fn members(&self, token: &str) -> Result<&[u8]> {
        let state = token.parse().ok().and_then(|state: usize| self.states.get(state..=state));
        match self.variables.get(token).map(Vec::as_slice).or(state) {
            Some(members) => Ok(members),
            None => bail!(
                Rule,
                "{token:.40} is neither a variable nor a state from 0 to {}",
                self.states.len() - 1
            ),
        }
    }

    fn read_variable(&mut self, text: &'a str) -> Result<()> {
        let mut tokens = text.split(['=', '{', '}']).flat_map(words);
        let name = tokens.next().unwrap_or_default();
        let mut members = Vec::new();
        for token in tokens {
            let mut more = self.members(token)?.to_vec();
            more.retain(|state| !members.contains(state));
            members.extend(more);
        }
        if members.is_empty() {
            bail!(Rule, "a variable needs a name and some states, as in var a={{0,1}}");
        }
        self.variables.insert(name, members);
        Ok(())
    }

    fn read_transition(&mut self, line: &str) -> Result<()> {
        let mut tokens: Vec<&str> = words(line).collect();
        if let [digits] = tokens[..]
            && self.states.len() <= 10
        {
            tokens = digits.split_inclusive(|_| true).collect();
        }
        let Some(tokens) = tokens.get(..=self.inputs) else {
            bail!(Rule, "a transition has {} inputs and an output", self.inputs);
        };
        // The first name in the order of bytes changes fastest.
        let mut bound = BTreeMap::new();
        let mut sets = Vec::new();
        for (index, &token) in tokens.iter().enumerate() {
            let members = self.members(token)?.to_vec();
            sets.push(self.transitions.set(&members));
            if tokens[..index].contains(&token) || index == self.inputs && members.len() == 1 {
                bound.insert(token, members);
            } else if index == self.inputs {
                bail!(Rule, "the output {token:.40} is a variable that is no input of this line");
            }
        }
        let assignments = bound.values().fold(1usize, |all, it| all.saturating_mul(it.len()));
        if assignments > MOST_TRANSITIONS {
            return Err(explodes());
        }
        for mut assignment in 0..assignments {
            let mut output = 0;
            for (&name, members) in &bound {
                let state = members[assignment % members.len()];
                assignment /= members.len();
                let set = self.transitions.set(&[state]);
                tokens.iter().zip(&mut sets).filter(|it| *it.0 == name).for_each(|it| *it.1 = set);
                output = if tokens[self.inputs] == name { state } else { output };
            }
            for image in images(sets[1..self.inputs].to_vec(), self.symmetry) {
                self.transitions.add(&[&sets[..1], &image].concat(), self.places.len(), output);
            }
            if self.transitions.list.len() > MOST_TRANSITIONS {
                return Err(explodes());
            }
        }
        Ok(())
    }
}

/// Returns the number of states, and the diagram.
pub(super) fn parse(lines: &[Line<'_>]) -> Result<(u32, Diagram)> {
    let mut table = Table::new(lines)?;
    let mut settings = vec!["n_states", "neighborhood", "symmetries"];
    for &(number, line) in lines {
        let read = if line.contains(':') {
            let before = settings.len();
            settings.retain(|key| value_of(line, key).is_none());
            let why = "a @TABLE gives n_states, neighborhood and symmetries, each once";
            (settings.len() < before).then_some(()).ok_or(Error::new(ErrorKind::Rule, why))
        } else if words(line).next().is_some_and(|word| word.eq_ignore_ascii_case("var")) {
            table.read_variable(&line["var".len()..])
        } else {
            table.read_transition(line)
        };
        read.map_err(|error| error.at_line(number))?;
    }
    let Table { states, places, mut transitions, .. } = table;
    // A cell that nothing matches stays as it is.
    for &state in &states {
        let set = transitions.set(&[state]);
        transitions.add(&[set], places.len(), state);
    }
    Ok((states.len() as u32, transitions.into_diagram(&states, &places)?))
}
