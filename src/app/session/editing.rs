//! Carries out the commands that draw, paste, resize or change the rule. A command that fails leaves
//! the world as it was.

use std::sync::Arc;

use super::{
    autosave::Reason, confirmation::LARGEST_PATCH, history::Change, keyframes, replay,
    state::Session,
};
use crate::{
    ErrorKind, Pattern, Rect, Result, Rule, Size,
    app::{
        commands::{Command, Task},
        edit::{Edit, Stroke},
        status::{CameraTarget, Event, Question},
    },
    error::bail,
    format::Source,
    life::Blend,
    units::cells,
};

/// The most cells that a paste, a copy or a rotation may span.
pub(super) const LARGEST_PIECE: u64 = 1 << 28;

pub(super) async fn edit(session: &mut Session, edits: Vec<Edit>, joined: bool) -> Result<()> {
    let cells = edits.iter().map(Edit::cells).fold(0, u64::saturating_add);
    apply(session, edits, joined, cells <= LARGEST_PATCH).await
}

/// Makes and records `edits`, with what they overwrite if it `keeps_patches`.
pub(super) async fn apply(
    session: &mut Session,
    edits: Vec<Edit>,
    joined: bool,
    keeps_patches: bool,
) -> Result<()> {
    let size = session.universe.size();
    edits.iter().try_for_each(|edit| session.universe.check_edit(edit.rect(), "pattern"))?;
    let mut reads = Vec::new();
    for edit in &edits {
        reads.extend(keeps_patches.then(|| (edit.rect(), session.universe.read(edit.rect()))));
        edit.apply(&mut session.universe)?;
    }
    // A worker tells only later that it had no memory for an edit.
    if size.is_endless() {
        session.universe.finished().await?;
    }
    session.history.push(Change::Edit(edits), session.universe.generation(), joined);
    session.autosave.due = Some(Reason::Edited);
    session.publish();
    let mut patches = Vec::new();
    for (rect, cells) in reads {
        patches.push(Edit::Cells([rect.x, rect.y], Arc::new(cells.await?), Blend::Replace));
    }
    if keeps_patches {
        session.history.set_patches(patches);
    }
    keyframes::add_if_worthwhile(session).await
}

pub(super) async fn stroke(session: &mut Session, stroke: Stroke) -> Result<()> {
    let (size, rule) = (session.universe.size(), session.universe.rule());
    let stroke = Stroke { state: stroke.state.clamp(1, (rule.states() - 1) as u8), ..stroke };
    if stroke.starts {
        let first = session.universe.read(Rect::new(stroke.from[0], stroke.from[1], 1, 1)).await?;
        session.is_erasing = first.get(0, 0) == stroke.state;
    }
    let joined = !stroke.starts && session.is_stroke_open;
    let mut edits = stroke.edits(session.is_erasing, size, rule.bit_planes())?;
    // Each edit waits for the device once, which may take longer than the pointer does to move.
    let goes_on = |task: &Task| matches!(task.commands(), [Command::Stroke(next)] if !next.starts);
    while let Some(task) = session.channel.take_task_if(goes_on)
        && let [Command::Stroke(next)] = task.commands()
    {
        let next = Stroke { state: stroke.state, ..*next };
        edits.extend(next.edits(session.is_erasing, size, rule.bit_planes())?);
    }
    edit(session, edits, joined).await?;
    session.is_stroke_open = true;
    Ok(())
}

/// Changes the size or the rule. If it `centres` the cells, they go to the middle of the new torus.
pub(super) async fn convert(
    session: &mut Session,
    (new_size, new_rule): (Option<Size>, Option<Rule>),
    centres: bool,
    confirmed: bool,
) -> Result<()> {
    let (old, from) = (session.universe.size(), session.universe.rule());
    let (size, rule) = (new_size.unwrap_or(old), new_rule.unwrap_or(from));
    let mut shift = [0; 2];
    rule.remember();
    if (size, rule) == (old, from) {
        return Ok(());
    } else if session.universe.suits(size, rule) {
        session.set_rule(rule)?;
    } else {
        let is_inverted = |size| from.has_live_background(size, session.universe.generation());
        if is_inverted(old) != is_inverted(size) {
            let why = "empty space is alive, and an endless world keeps only the cells that differ from it";
            bail!(Rule, "{why}: copy the cells, and paste them into a new world");
        }
        let counts = session.universe.count().await?;
        let bounds = if old.is_endless() { session.universe.bounds_async().await? } else { None };
        if let Some(Rect { x, y, width, height }) = bounds.filter(|_| centres) {
            shift = [-(x + (width / 2) as i64), -(y + (height / 2) as i64)];
        }
        let progress = session.progress.clone();
        let mut converted = replay::converted(session, (size, rule, shift), &progress).await?;
        let kept = (0..=255).zip(&counts).filter(|(state, _)| rule.adopt(from, *state) != 0);
        let kept: u128 = kept.map(|(_, count)| count).sum();
        let outside = kept.saturating_sub(converted.population_u128_async().await?);
        let cropped = (outside > 0)
            .then(|| format!("{} outside {} will be lost", cells(outside), size.name()));
        let losses: Vec<_> = rule.loss(from, &counts).into_iter().chain(cropped).collect();
        if !losses.is_empty() && !confirmed {
            let label = if size == old { "Change the rule" } else { "Resize anyway" };
            let mut answers = vec![(label.to_owned(), vec![Command::Convert(new_size, new_rule)])];
            if outside > 0
                && bounds.is_some_and(|rect| size.check_holds(rect.centred(), "pattern").is_ok())
            {
                let centre = vec![Command::Centre(size, new_rule)];
                answers.insert(0, ("Centre the cells, and keep them".to_owned(), centre));
            }
            let text = format!("{}.", losses.join(". "));
            session.channel.emit(Event::Ask(Question { text, answers }));
            return Ok(());
        }
        session.replace_universe(converted);
        if let Some(bounds) = bounds.filter(|_| centres) {
            session.channel.emit(Event::MoveCamera(CameraTarget::Fit(bounds.moved(shift))));
        }
    }
    session.history.push(Change::Convert(size, rule, shift), session.universe.generation(), false);
    session.autosave.due = Some(Reason::Edited);
    Ok(())
}

/// Changes to the `rule` of a file that the user has opened or pasted, which patterns can then name too.
pub(super) async fn take_rule(session: &mut Session, rule: Rule) -> Result<()> {
    session.notify(format!("Read the rule {rule}"));
    convert(session, (None, Some(rule)), false, false).await
}

pub(super) async fn paste(session: &mut Session, source: Source) -> Result<()> {
    if let Some(rule) = source.as_rule()? {
        return take_rule(session, rule).await;
    }
    let rule = session.universe.rule();
    let error = match Pattern::read_for_paste(source.clone(), rule, &session.progress).await {
        Ok(piece) => return preview(session, piece, true).await,
        Err(error) if error.kind() == ErrorKind::Rule => error,
        Err(error) => return Err(error),
    };
    let piece = Pattern::read(source, Some(rule), &session.progress).await;
    let Ok(piece) = piece else { return Err(error) };
    let button = (format!("Paste it under {}", rule.label()), Command::Preview(Box::new(piece)));
    session.channel.emit(Event::Error(error.to_string(), Some(button)));
    Ok(())
}

/// Hands a pattern to the controls to be placed. It first asks the user if the pattern does not fit,
/// or if it has another rule and `checks_rule` is set.
pub(super) async fn preview(
    session: &mut Session,
    pattern: Pattern,
    checks_rule: bool,
) -> Result<()> {
    let (size, rule) = (session.universe.size(), session.universe.rule());
    let Some(Rect { width, height, .. }) = pattern.bounds() else {
        bail!(Format, "that pattern has no cells")
    };
    let preview = Command::Preview(Box::new(pattern.clone()));
    let differs = |&other: &Rule| {
        other.without_chance() != rule.without_chance()
            && !(other == Rule::LIFE && rule.colours() > 1)
    };
    let extent = format!("The pattern is {width} by {height} cells");
    if width.saturating_mul(height) > LARGEST_PIECE {
        let text = format!("{extent}, too large to place by hand.");
        session.confirm(text, "Open it instead", Command::Open(pattern.source().clone()));
    } else if checks_rule && let Some(other) = pattern.rule().filter(differs) {
        let loss = other.loss(rule, &session.universe.count().await?);
        let loss = loss.map(|loss| format!(" {loss}.")).unwrap_or_default();
        let (theirs, ours) = (other.label(), rule.label());
        let text =
            format!("The pattern is for the rule {theirs}, and this world runs {ours}.{loss}");
        let switch = vec![Command::Convert(None, Some(other)), preview.clone()];
        let answers =
            vec![(format!("Switch to {theirs}"), switch), (format!("Keep {ours}"), vec![preview])];
        session.channel.emit(Event::Ask(Question { text, answers }));
    } else if let Err(error) = size.check_holds(Rect::new(0, 0, width, height).centred(), "pattern")
    {
        if size.is_endless() {
            return Err(error);
        }
        let doubled = |side: u64, least: u32| (2 * side).max(least.into());
        let grown = Size::from_sides(doubled(width, size.width()), doubled(height, size.height()))?;
        let longer = grown.width().max(grown.height());
        let grown =
            grown.on(size.surface()).or_else(|_| Size::of(longer, longer).on(size.surface()))?;
        let text = format!(
            "{extent}, and does not fit this {}.",
            size.name().trim_start_matches("a ").trim_start_matches("the ")
        );
        let grow = vec![Command::Convert(Some(grown), None), preview];
        let answers = vec![(format!("Grow to {grown}"), grow)];
        session.channel.emit(Event::Ask(Question { text, answers }));
    } else {
        let cells = pattern.cells(rule, &session.progress).await?;
        session.channel.emit(Event::Warn(pattern.conversion_warnings(rule)));
        session.channel.emit(Event::Preview(cells));
    }
    Ok(())
}
