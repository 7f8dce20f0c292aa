//! Carries out the commands on selected cells.
//!
//! Cells that were pasted, flipped, rotated, moved or advanced *float*: they lie over whatever else
//! is in their new rectangle, and the next operation on that selection takes them alone. Selecting
//! something else, or any other change to the torus, leaves them where they are.

use std::sync::Arc;

use super::{Session, commands::LARGEST_PIECE, history::Change};
use crate::{
    Cells, Rect, Result, Soup,
    app::{
        edit::{Edit, Operation, Selection, Transform, advanced},
        status::Event,
    },
    error::bail,
    identity::{USUAL_LIMIT, examine},
    life::{Area, Blend},
    units::grouped,
};

/// The selection before and after its cells came to float.
#[derive(Clone, Copy)]
pub(super) struct Turned {
    /// `None` if they were pasted.
    before: Option<Selection>,
    after: Selection,
}

/// Selected cells, with the edit that takes them off the torus.
struct Piece {
    cells: Arc<Cells>,
    lift: Edit,
}

/// Where a `part` of some cells is, if their top-left one is at `corner`.
fn placed_in(part: Area, [x, y]: [i64; 2]) -> Rect {
    Rect::new(x + i64::from(part.x), y + i64::from(part.y), part.width.into(), part.height.into())
}

impl Session {
    pub(super) async fn operate(
        &mut self,
        selection: Selection,
        operation: Operation,
    ) -> Result<()> {
        // The order may have been given before an earlier one moved the selection.
        let selection =
            self.selection.filter(|moved| moved.id == selection.id).unwrap_or(selection);
        let removal = match self.floating(selection) {
            Some(piece) => piece.lift,
            None => Edit::Fill(selection.rect, Soup::EMPTY),
        };
        if matches!(operation, Operation::Copy | Operation::Cut) {
            let piece = self.piece(selection).await?;
            self.copy(&piece.cells)?;
        }
        match operation {
            Operation::Copy => Ok(()),
            Operation::Identify => self.identify(selection).await,
            Operation::Cut | Operation::Clear => self.edit(vec![removal], false).await,
            Operation::Fill(soup) => self.edit(vec![Edit::Fill(selection.rect, soup)], false).await,
            Operation::Transform(turn) => self.turn_cells(selection, turn).await,
            Operation::PickUp => {
                let cells = self.piece(selection).await?.cells;
                self.events.push(Event::PickedUp(cells));
                Ok(())
            }
            Operation::Move([across, down]) => {
                let Piece { cells, lift } = self.piece(selection).await?;
                let corner = [selection.rect.x + across, selection.rect.y + down];
                self.float(selection, lift, corner, cells).await
            }
            Operation::Advance => self.advance_cells(selection).await,
        }
    }

    async fn identify(&mut self, selection: Selection) -> Result<()> {
        let cells = self.piece(selection).await?.cells;
        if cells.is_empty() {
            bail!(Argument, "the selection is empty, so there is nothing to identify");
        }
        let (size, rule) = (self.universe.size(), self.universe.rule());
        let verdict = examine(&cells, size, rule, USUAL_LIMIT, &self.progress).await?;
        self.events.push(Event::Identified(verdict));
        Ok(())
    }

    /// The cells of `selection`, if the latest change made them float.
    fn floating(&self, selection: Selection) -> Option<Piece> {
        let entry = self.history.causes(self.history.at).next()?;
        entry.turned.filter(|turned| turned.after == selection)?;
        let Change::Edit(edits) = &entry.change else { return None };
        let Edit::Cells(_, cells, _) = edits.last()? else { return None };
        let beneath = entry.undo.as_ref()?.last()?;
        Some(Piece { cells: cells.clone(), lift: beneath.clone() })
    }

    async fn piece(&mut self, selection: Selection) -> Result<Piece> {
        if let Some(piece) = self.floating(selection) {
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
        let cells = Arc::new(self.universe.read(rect).await?);
        Ok(Piece { lift: Edit::Cells([rect.x, rect.y], cells.clone(), Blend::Erase), cells })
    }

    async fn turn_cells(&mut self, before: Selection, turn: Transform) -> Result<()> {
        let Piece { cells, lift } = self.piece(before).await?;
        let mut rect = before.rect;
        let mut turned = turn.of(&cells)?;
        // On an oblong torus, the cells may have room to turn where the selection has not.
        let lying = Rect { width: turned.width().into(), height: turned.height().into(), ..rect };
        if self.universe.size().check_holds(lying, "selection").is_err() {
            let Some(used) = cells.bounds() else { return Ok(()) };
            rect = placed_in(used, [rect.x, rect.y]);
            turned = turn.of(&cells.crop(used)?)?;
        }
        let shift = (rect.width as i64 - i64::from(turned.width())) / 2;
        self.float(before, lift, [rect.x + shift, rect.y - shift], Arc::new(turned)).await
    }

    /// The selection grows to hold any cell that is born outside it.
    async fn advance_cells(&mut self, before: Selection) -> Result<()> {
        let Piece { cells, lift } = self.piece(before).await?;
        let next = advanced(&cells, self.universe.rule())?;
        let old = Area { x: 1, y: 1, ..cells.area() };
        let kept = next.bounds().map_or(old, |used| used.union(old));
        let Rect { x, y, .. } = placed_in(kept, [before.rect.x - 1, before.rect.y - 1]);
        self.float(before, lift, [x, y], Arc::new(next.crop(kept)?)).await
    }

    /// Takes the selected cells off by `lift`, and lays `cells` down as the selection instead.
    async fn float(
        &mut self,
        before: Selection,
        lift: Edit,
        corner: [i64; 2],
        cells: Arc<Cells>,
    ) -> Result<()> {
        let placed = Edit::Cells(corner, cells, Blend::Draw);
        let after = Selection { rect: placed.rect(), ..before };
        self.lay_down(vec![lift, placed], Turned { before: Some(before), after }).await?;
        self.events.push(Event::SelectionMoved(after));
        Ok(())
    }

    /// Lays pasted `cells` down as the `selection`.
    pub(super) async fn place(&mut self, selection: Selection, cells: Arc<Cells>) -> Result<()> {
        let placed = Edit::Cells([selection.rect.x, selection.rect.y], cells, Blend::Draw);
        self.lay_down(vec![placed], Turned { before: None, after: selection }).await
    }

    /// Makes `edits`, and has the cells of the last one float.
    async fn lay_down(&mut self, edits: Vec<Edit>, turned: Turned) -> Result<()> {
        self.apply(edits, false, true).await?;
        self.history.entries[self.history.at].turned = Some(turned);
        self.selection = Some(turned.after);
        Ok(())
    }

    /// Has the selection follow its cells, if coming from the entry `left` undid or redid their
    /// move. Undoing anything else leaves it as the user made it.
    pub(super) fn restore_selection(&mut self, left: usize) {
        // What the change that made the state `later` did, if it was made from the state `earlier`.
        let turned_between = |earlier: usize, later: usize| {
            let mut causes = self.history.causes(later);
            let (change, parent) = (causes.next()?, causes.next()?);
            change.turned.filter(|_| {
                self.history.causes(earlier).next().is_some_and(|start| start.id == parent.id)
            })
        };
        let undone = turned_between(self.history.at, left).map(|turned| turned.before);
        let redone = turned_between(left, self.history.at).map(|turned| Some(turned.after));
        if let Some(selection) = undone.or(redone) {
            self.selection = selection;
            self.events.push(Event::Select(selection));
        }
    }
}
