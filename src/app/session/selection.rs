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
    Cells, Rect, Result, Soup,
    app::{
        edit::{Edit, Operation, Selection, Transform, advanced},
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
    let selection =
        session.editing.selection.filter(|moved| moved.id == selection.id).unwrap_or(selection);
    let removal = match floating(session, selection) {
        Some(piece) => piece.removal,
        None => Edit::Fill(selection.rect, Soup::EMPTY),
    };
    if matches!(operation, Operation::Copy | Operation::Cut) {
        let piece = piece(session, selection).await?;
        exports::copy(session, &piece.cells)?;
    }
    match operation {
        Operation::Copy => Ok(()),
        Operation::Identify => identify(session, selection).await,
        Operation::Cut | Operation::Clear => editing::edit(session, vec![removal], false).await,
        Operation::Fill(soup) => {
            editing::edit(session, vec![Edit::Fill(selection.rect, soup)], false).await
        }
        Operation::Transform(transform) => transform_cells(session, selection, transform).await,
        Operation::PickUp => {
            let cells = piece(session, selection).await?.cells;
            session.channel.emit(Event::PickedUp(cells));
            Ok(())
        }
        Operation::Move([across, down]) => {
            let Piece { cells, removal } = piece(session, selection).await?;
            let corner = [selection.rect.x + across, selection.rect.y + down];
            float(session, selection, removal, corner, cells).await
        }
        Operation::Advance => advance_cells(session, selection).await,
    }
}

async fn identify(session: &mut Session, selection: Selection) -> Result<()> {
    let cells = piece(session, selection).await?.cells;
    if cells.is_empty() {
        bail!(Argument, "the selection is empty, so there is nothing to identify");
    }
    let (size, rule) = (session.universe.size(), session.universe.rule());
    let verdict = examine(&cells, size, rule, USUAL_LIMIT, &session.progress).await?;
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

async fn transform_cells(
    session: &mut Session,
    before: Selection,
    transform: Transform,
) -> Result<()> {
    let Piece { cells, removal } = piece(session, before).await?;
    let mut rect = before.rect;
    let mut transformed = transform.of(&cells)?;
    // On an oblong torus, the cells may have room to turn where the selection has not.
    let rotated =
        Rect { width: transformed.width().into(), height: transformed.height().into(), ..rect };
    if session.universe.size().check_holds(rotated, "selection").is_err() {
        let Some(used) = cells.bounds() else { return Ok(()) };
        rect = placed_in(used, [rect.x, rect.y]);
        transformed = transform.of(&cells.crop(used)?)?;
    }
    let shift = (rect.width as i64 - i64::from(transformed.width())) / 2;
    float(session, before, removal, [rect.x + shift, rect.y - shift], Arc::new(transformed)).await
}

/// The selection grows to hold any cell that is born outside it.
async fn advance_cells(session: &mut Session, before: Selection) -> Result<()> {
    let Piece { cells, removal } = piece(session, before).await?;
    let next = advanced(&cells, session.universe.rule())?;
    let old = Area { x: 1, y: 1, ..cells.area() };
    let kept = next.bounds().map_or(old, |used| used.union(old));
    let Rect { x, y, .. } = placed_in(kept, [before.rect.x - 1, before.rect.y - 1]);
    float(session, before, removal, [x, y], Arc::new(next.crop(kept)?)).await
}

/// Removes the selected cells by `removal`, and lays `cells` down as the selection instead.
async fn float(
    session: &mut Session,
    before: Selection,
    removal: Edit,
    corner: [i64; 2],
    cells: Arc<Cells>,
) -> Result<()> {
    let placed = Edit::Cells(corner, cells, Blend::Draw);
    let after = Selection { rect: placed.rect(), ..before };
    apply_floating(session, vec![removal, placed], SelectionChange { before: Some(before), after })
        .await?;
    session.channel.emit(Event::SelectionMoved(after));
    Ok(())
}

/// Lays pasted `cells` down as the `selection`.
pub(super) async fn place(
    session: &mut Session,
    selection: Selection,
    cells: Arc<Cells>,
) -> Result<()> {
    let placed = Edit::Cells([selection.rect.x, selection.rect.y], cells, Blend::Draw);
    apply_floating(session, vec![placed], SelectionChange { before: None, after: selection }).await
}

/// Makes `edits`, and has the cells of the last one float.
async fn apply_floating(
    session: &mut Session,
    edits: Vec<Edit>,
    change: SelectionChange,
) -> Result<()> {
    editing::apply(session, edits, false, true).await?;
    session.history.set_selection(change);
    session.editing.selection = Some(change.after);
    Ok(())
}
