//! Carries out the commands on selected cells.
//!
//! Cells that were pasted, flipped, rotated, moved or advanced *float*: they lie over whatever else
//! is in their new rectangle, and the next operation on that selection takes them alone. Selecting
//! something else, or any other change to the torus, leaves them where they are.

use std::sync::Arc;

use super::{
    editing::{self, LARGEST_PIECE},
    exports,
    history::SelectionChange,
    state::Session,
};
use crate::{
    Cells, Rect, Result, Rule, Size, Soup,
    app::{
        edit::{Edit, Operation, Selection, Transform, advanced, rect_of},
        status::{Event, Report},
    },
    error::bail,
    identity::{USUAL_LIMIT, examine},
    life::{Area, Blend},
    units::grouped,
};

/// The selected cells, with the edit that takes them off the torus.
struct Piece {
    cells: Arc<Cells>,
    removal: Edit,
}

/// Where a `part` of some cells is, if their top-left one is at `corner`.
fn placed_in(part: Area, [x, y]: [i64; 2]) -> Rect {
    Rect::new(x + i64::from(part.x), y + i64::from(part.y), part.width.into(), part.height.into())
}

pub(super) async fn operate(
    session: &mut Session,
    selection: Selection,
    operation: Operation,
) -> Result<()> {
    // The command may have been given before an earlier one moved the selection.
    let selection = session.selection.filter(|moved| moved.id == selection.id).unwrap_or(selection);
    let fill = |soup| Edit::Fill(selection.rect, soup);
    let clearing = floating(session, selection).map_or(fill(Soup::EMPTY), |piece| piece.removal);
    // These two do not read the cells, so they work on a selection of any size.
    match operation {
        Operation::Clear => return editing::edit(session, vec![clearing], false).await,
        Operation::Fill(soup) => return editing::edit(session, vec![fill(soup)], false).await,
        _ => {}
    }
    let Piece { cells, removal } = piece(session, selection).await?;
    let Rect { x, y, .. } = selection.rect;
    let placed = match operation {
        Operation::Transform(how) => transformed(&cells, [x, y], how, session.universe.size())?,
        Operation::Move([dx, dy]) => Some(Edit::Cells([x + dx, y + dy], cells, Blend::Draw)),
        Operation::Advance => Some(advanced_in_place(&cells, [x, y], session.universe.rule())?),
        Operation::Identify => return identify(session, &cells).await,
        Operation::Copy => return exports::copy(session, &cells),
        Operation::Cut => {
            exports::copy(session, &cells)?;
            return editing::edit(session, vec![clearing], false).await;
        }
        Operation::PickUp => {
            session.channel.emit(Event::PickedUp(cells));
            None
        }
        Operation::Clear | Operation::Fill(_) => None,
    };
    let Some(placed) = placed else { return Ok(()) };
    float(session, selection, Some(removal), placed).await
}

async fn identify(session: &mut Session, cells: &Cells) -> Result<()> {
    if cells.is_empty() {
        bail!(Argument, "the selection is empty, so there is nothing to identify");
    }
    let (size, rule) = (session.universe.size(), session.universe.rule());
    let verdict = examine(cells, size, rule, USUAL_LIMIT, &session.progress).await?;
    session.channel.emit(Event::Report(Report::Identity(verdict)));
    Ok(())
}

/// The cells of `selection`, if the latest change made them float.
fn floating(session: &Session, selection: Selection) -> Option<Piece> {
    let entry = session.history.changes().next()?;
    entry.selection.filter(|change| change.after == selection)?;
    let Edit::Cells(_, cells, _) = entry.change.edits().last()? else { return None };
    let beneath = entry.patches.as_ref()?.last()?;
    Some(Piece { cells: cells.clone(), removal: beneath.clone() })
}

async fn piece(session: &mut Session, selection: Selection) -> Result<Piece> {
    if let Some(piece) = floating(session, selection) {
        return Ok(piece);
    }
    let rect = selection.rect;
    if rect.width * rect.height > LARGEST_PIECE {
        bail!(
            Size,
            "the selection covers more than {} cells, dead ones included: select less, or save it all to a file",
            grouped(LARGEST_PIECE)
        );
    }
    let cells = Arc::new(session.universe.read(rect).await?);
    Ok(Piece { removal: Edit::Cells([rect.x, rect.y], cells.clone(), Blend::Erase), cells })
}

/// The edit that draws `cells`, which were at `corner`, flipped or rotated about their middle.
fn transformed(
    cells: &Cells,
    corner: [i64; 2],
    how: Transform,
    size: Size,
) -> Result<Option<Edit>> {
    let mut rect = rect_of(cells, corner);
    let mut result = how.of(cells)?;
    // On an oblong torus, the cells may have room to rotate where the selection has not.
    if size.check_holds(rect_of(&result, corner), "selection").is_err() {
        let Some(used) = cells.bounds() else { return Ok(None) };
        rect = placed_in(used, corner);
        result = how.of(&cells.crop(used)?)?;
    }
    let shift = (rect.width as i64 - i64::from(result.width())) / 2;
    Ok(Some(Edit::Cells([rect.x + shift, rect.y - shift], Arc::new(result), Blend::Draw)))
}

/// The edit that draws the next generation of `cells`. It grows to hold any that are born outside.
fn advanced_in_place(cells: &Cells, [x, y]: [i64; 2], rule: Rule) -> Result<Edit> {
    let next = advanced(cells, rule)?;
    let old = Area { x: 1, y: 1, ..cells.area() };
    let kept = next.bounds().map_or(old, |used| used.union(old));
    let Rect { x, y, .. } = placed_in(kept, [x - 1, y - 1]);
    Ok(Edit::Cells([x, y], Arc::new(next.crop(kept)?), Blend::Draw))
}

/// Makes the cells of `placed` float as the `selection`. Unless they were pasted, a `removal` first
/// takes them from where they were.
pub(super) async fn float(
    session: &mut Session,
    selection: Selection,
    removal: Option<Edit>,
    placed: Edit,
) -> Result<()> {
    let before = removal.is_some().then_some(selection);
    let after = Selection { rect: placed.rect(), ..selection };
    editing::apply(session, removal.into_iter().chain([placed]).collect(), false, true).await?;
    session.history.set_selection(SelectionChange { before, after });
    session.selection = Some(after);
    session.channel.emit(Event::SelectionMoved(after));
    Ok(())
}
