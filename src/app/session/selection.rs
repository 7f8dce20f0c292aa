//! Carries out the commands on selected cells.
//!
//! Cells that were flipped or rotated *float*: they lie over whatever else is in their new
//! rectangle, and the next operation on that selection takes them alone. Selecting something else,
//! or any other change to the torus, leaves them where they are.

use std::sync::Arc;

use super::{Session, commands::LARGEST_PIECE, history::Change};
use crate::{
    Cells, Result, Soup,
    app::{
        edit::{Edit, Operation, Selection, Turn},
        status::Event,
    },
    error::bail,
    lab::{USUAL_LIMIT, examine},
    life::Blend,
    units::grouped,
};

/// The selection before and after a flip or a rotation.
#[derive(Clone, Copy)]
pub(super) struct Turned {
    before: Selection,
    after: Selection,
}

/// Selected cells, with the edit that takes them off the torus.
struct Piece {
    cells: Arc<Cells>,
    lift: Edit,
}

impl Session {
    pub(super) async fn operate(
        &mut self,
        selection: Selection,
        operation: Operation,
    ) -> Result<()> {
        // The order may have been given before an earlier one moved the selection.
        let selection =
            self.selection.filter(|moved| moved.serial == selection.serial).unwrap_or(selection);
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
            Operation::Turn(turn) => self.turn_cells(selection, turn).await,
        }
    }

    async fn identify(&mut self, selection: Selection) -> Result<()> {
        let cells = self.piece(selection).await?.cells;
        if cells.is_empty() {
            bail!(Argument, "the selection is empty, so there is nothing to identify");
        }
        let verdict = examine(&cells, self.universe.rule(), USUAL_LIMIT, &self.progress).await?;
        self.events.push(Event::Identified(verdict));
        Ok(())
    }

    /// The cells of `selection`, if the latest change was to turn them.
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
                "the selection has more than {} cells: select less, or save the torus to a file",
                grouped(LARGEST_PIECE)
            );
        }
        let cells = Arc::new(self.universe.read(rect).await?);
        Ok(Piece { lift: Edit::Cells([rect.x, rect.y], cells.clone(), Blend::Erase), cells })
    }

    async fn turn_cells(&mut self, before: Selection, turn: Turn) -> Result<()> {
        let piece = self.piece(before).await?;
        let turned = turn.of(&piece.cells)?;
        let shift = (before.rect.width as i64 - i64::from(turned.width())) / 2;
        let corner = [before.rect.x + shift, before.rect.y - shift];
        let placed = Edit::Cells(corner, Arc::new(turned), Blend::Draw);
        let after = Selection { rect: placed.rect(), ..before };
        self.apply(vec![piece.lift, placed], false, true).await?;
        self.history.entries[self.history.at].turned = Some(Turned { before, after });
        self.select(after);
        Ok(())
    }

    fn select(&mut self, selection: Selection) {
        self.selection = Some(selection);
        self.events.push(Event::Select(selection));
    }

    /// Puts the selection back where it was, if coming from the entry `left` undid or redid a turn.
    pub(super) fn restore_selection(&mut self, left: usize) {
        let history = &self.history;
        let Some(present) = history.causes(history.at).next() else { return };
        let mut left = history.causes(left);
        let undone = left.next().and_then(|entry| entry.turned);
        let is_its_parent = left.next().is_some_and(|parent| parent.serial == present.serial);
        drop(left);
        match (undone, present.turned) {
            (Some(undone), _) if is_its_parent => self.select(undone.before),
            (_, Some(redone)) => self.select(redone.after),
            _ => {}
        }
    }
}
