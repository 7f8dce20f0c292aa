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
    replay,
    rle::to_rle,
    state::Session,
};
use crate::{
    Cells, EngineKind, Error, ErrorKind, Options, Rect, Result, Rule, Size, Soup, Universe,
    app::{
        edit::{Edit, Operation, Selection, Transform, advanced, rect_of},
        status::{Event, Report, Ride},
    },
    error::bail,
    lab::identify::{USUAL_LIMIT, Verdict, examine},
    life::{Area, Blend},
    units::grouped,
};

/// The selected cells as they show, with the edit that takes them off the torus.
struct Piece {
    cells: Arc<Cells>,
    removal: Edit,
    /// How they meet the cells beneath them. Floating cells keep the way in which they were pasted.
    blend: Blend,
}

/// Cells, after the position of their top-left one.
type Placed = ([i64; 2], Arc<Cells>);

/// A selection of any extent can be copied from a world that has no more cells than this.
const MOST_SCATTERED: u64 = 1 << 22;
/// The view rides with spaceships of up to this period.
const LONGEST_FOLLOWED_PERIOD: u64 = 512;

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
    let emptying = fill(Soup::EMPTY).inverted_as_in(&session.universe);
    let clearing = floating(session, selection).map_or(emptying, |piece| piece.removal);
    // These two do not read the cells, so they work on a selection of any size.
    match operation {
        Operation::Clear => return editing::edit(session, vec![clearing], false).await,
        Operation::Fill(soup) => return editing::edit(session, vec![fill(soup)], false).await,
        Operation::Copy | Operation::Cut if is_too_large(selection.rect) => {
            copy_scattered(session, selection.rect).await?;
            let edits = vec![clearing];
            let is_cut = matches!(operation, Operation::Cut);
            return if is_cut { editing::edit(session, edits, false).await } else { Ok(()) };
        }
        _ => {}
    }
    let Piece { cells, removal, blend } = piece(session, selection).await?;
    let (Rect { x, y, .. }, size) = (selection.rect, session.universe.size());
    let placed = match operation {
        Operation::Transform(how) => transformed(&cells, [x, y], how, size)?,
        Operation::Move([dx, dy]) => Some(([x.saturating_add(dx), y.saturating_add(dy)], cells)),
        Operation::Advance => {
            Some(advanced_in_place(&cells, [x, y], session.universe.rule(), size)?)
        }
        Operation::Follow => return follow(session, selection.rect, &cells).await,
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
    let Some((corner, cells)) = placed else { return Ok(()) };
    float(session, selection, Some(removal), Edit::Cells(corner, cells, blend)).await
}

fn is_too_large(rect: Rect) -> bool {
    rect.cells() > LARGEST_PIECE
}

/// Copies a selection that is too large to read as a whole, by way of a plane that has only its cells.
async fn copy_scattered(session: &mut Session, rect: Rect) -> Result<()> {
    let (size, rule) = (session.universe.size(), session.universe.rule());
    let population = session.universe.population_async().await?;
    if population > MOST_SCATTERED || rule.fills_empty_space() {
        return Err(too_large());
    }
    if size.is_torus() || size.is_plane() {
        size.check_holds(rect, "selection")?;
    }
    let options = Options::new().engine(EngineKind::Cpu).threads(1);
    let mut plane = Universe::new_async(Size::PLANE, rule, &options).await?;
    for (piece, (across, down)) in size.pieces(rect)? {
        let piece = size.rect_of(piece);
        let corner = |offset: u32, side: u64| i64::from(offset) - side as i64 / 2;
        let shift = [corner(across, rect.width) - piece.x, corner(down, rect.height) - piece.y];
        replay::copy_cells(&mut session.universe, piece, &mut plane, shift, &session.progress)
            .await?;
    }
    let population = plane.population_async().await?;
    let text = to_rle(&mut plane, usize::MAX, &session.progress).await?;
    exports::copy_text(session, text.unwrap_or_default(), population)
}

fn too_large() -> Error {
    let most = grouped(LARGEST_PIECE);
    let why = format!("the selection covers more than {most} cells, dead ones included");
    Error::new(ErrorKind::Size, format!("{why}: select less, or save it all to a file"))
}

async fn follow(session: &mut Session, rect: Rect, cells: &Cells) -> Result<()> {
    let (size, rule) = (session.universe.size(), session.universe.rule());
    let verdict = examine(cells, size, rule, LONGEST_FOLLOWED_PERIOD, &session.progress).await;
    let velocity = match verdict {
        Ok(Verdict::Known(found)) => {
            [found.dx, found.dy].map(|cells| cells as f64 / found.period as f64)
        }
        Err(error) if session.progress.is_cancelled() => return Err(error),
        Ok(Verdict::Unsettled { .. }) | Err(_) => [0.0; 2],
    };
    if velocity == [0.0; 2] {
        session.notify("The selection is no spaceship, so the view stays on it");
    }
    let generation = session.universe.generation();
    session.channel.emit(Event::Ride(Ride { rect, generation, velocity }));
    Ok(())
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
    let placed = entry.change.edits().last()?.clone().inverted_as_in(&session.universe);
    let Edit::Cells(_, cells, blend) = placed else { return None };
    let beneath = entry.patches.as_ref()?.last()?;
    Some(Piece { cells, removal: beneath.clone(), blend })
}

async fn piece(session: &mut Session, selection: Selection) -> Result<Piece> {
    if let Some(piece) = floating(session, selection) {
        return Ok(piece);
    }
    let rect = selection.rect;
    if is_too_large(rect) {
        return Err(too_large());
    }
    let cells = Arc::new(session.universe.read_as_drawn(rect).await?);
    let removal = Edit::Cells([rect.x, rect.y], cells.clone(), Blend::Erase);
    Ok(Piece { cells, removal: removal.inverted_as_in(&session.universe), blend: Blend::Draw })
}

/// Gives `cells`, which were at `corner`, flipped or rotated about their middle.
fn transformed(
    cells: &Cells,
    corner: [i64; 2],
    how: Transform,
    size: Size,
) -> Result<Option<Placed>> {
    let mut rect = rect_of(cells, corner);
    let mut result = how.of(cells)?;
    // On an oblong torus, the cells may have room to rotate where the selection has not.
    if size.check_reaches(rect_of(&result, corner), "selection").is_err() {
        let Some(used) = cells.bounds() else { return Ok(None) };
        rect = placed_in(used, corner);
        result = how.of(&cells.crop(used)?)?;
    }
    let shift = (rect.width as i64 - i64::from(result.width())) / 2;
    Ok(Some(([rect.x + shift, rect.y - shift], Arc::new(result))))
}

/// The next generation of `cells`, in a rectangle that has grown to hold any that are born outside.
fn advanced_in_place(cells: &Cells, [x, y]: [i64; 2], rule: Rule, size: Size) -> Result<Placed> {
    let (next, (left, top)) = advanced(cells, rule, size)?;
    let old = Area { x: left, y: top, ..cells.area() };
    let kept = next.bounds().map_or(old, |used| used.union(old));
    let Rect { x, y, .. } = placed_in(kept, [x - i64::from(left), y - i64::from(top)]);
    Ok(([x, y], Arc::new(next.crop(kept)?)))
}

/// Makes the cells of `placed` float as the `selection`. Unless they were pasted, a `removal` first
/// takes them from where they were.
pub(super) async fn float(
    session: &mut Session,
    selection: Selection,
    removal: Option<Edit>,
    placed: Edit,
) -> Result<()> {
    session.universe.size().check_reaches(placed.rect(), "pattern")?;
    let before = removal.is_some().then_some(selection);
    let after = Selection { rect: placed.rect(), ..selection };
    let placed = placed.inverted_as_in(&session.universe);
    editing::apply(session, removal.into_iter().chain([placed]).collect(), false, true).await?;
    session.history.set_selection(SelectionChange { before, after });
    session.selection = Some(after);
    session.channel.emit(Event::SelectionMoved(after));
    Ok(())
}
