//! The rules that are built in and need a [`Definition`].

use super::{
    Family, Neighbours, Rule, marks,
    rule_file::Definition,
    von_neumann::{self, Author},
};
use crate::Result;

/// Gives a `definition` the name and the colour of each state.
fn with_appearance(
    mut definition: Definition,
    states: impl IntoIterator<Item = (String, [u8; 3])>,
) -> Definition {
    for (state, (name, colour)) in (0..).zip(states) {
        definition.names.insert(state, name);
        definition.colours.insert(state, colour);
    }
    definition
}

/// Brian Silverman's WireWorld: a wire takes an electron's head if one or two are beside it.
pub(super) fn wire_world() -> Result<Rule> {
    const NAME: &str = "WireWorld";
    let states = [
        ("empty", [14, 17, 23]),
        ("head", [240, 250, 255]),
        ("tail", [70, 150, 255]),
        ("wire", [190, 110, 35]),
    ];
    let make = || {
        let named = Definition { name: NAME.to_owned(), states: 4, ..Definition::default() };
        Ok(with_appearance(named, states.map(|(name, colour)| (name.to_owned(), colour))))
    };
    let table = Rule::from_masks(0b110, 0, Neighbours::Moore);
    Ok(table.in_family(Family::WireWorld).defined_by(Definition::of(NAME, make)?))
}

pub(super) fn after_von_neumann(name: &str, author: Author) -> Result<Rule> {
    let make = || {
        let (states, diagram) = (author.states(), Some(author.diagram()?));
        let named = Definition { name: name.to_owned(), states, diagram, ..Definition::default() };
        Ok(with_appearance(named, (0..states as u8).map(von_neumann::appearance)))
    };
    Definition::of(name, make).map(Rule::of_diagram)
}

/// The Super rule with this `base`.
pub(super) fn with_super(base: Rule) -> Result<Rule> {
    let rule = base.in_family(Family::Super);
    let name = rule.to_string();
    let make = || {
        let (states, diagram) = (rule.states(), Some(marks::super_diagram(base)?));
        Ok(Definition { name: name.clone(), states, diagram, ..Definition::default() })
    };
    Ok(rule.defined_by(Definition::of(&name, make)?))
}
