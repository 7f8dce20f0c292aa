//! The transport buttons' symbols, drawn as shapes so that they are sharp at any scale.

use egui::{Color32, Painter, Rect, Shape, Stroke, vec2};

#[derive(Clone, Copy)]
pub(super) enum Icon {
    Reset,
    Back,
    Play,
    Pause,
    Step,
}

impl Icon {
    pub fn paint(self, painter: &Painter, within: Rect, colour: Color32) {
        let at = |x: f32, y: f32| within.center() + vec2(x, y);
        let bar = |left: f32, width: f32| {
            Shape::rect_filled(
                Rect::from_min_max(at(left, -6.0), at(left + width, 6.0)),
                0.5,
                colour,
            )
        };
        let arrow = |base: f32, tip: f32| {
            let side = 6.0 * (tip - base).signum();
            Shape::convex_polygon(
                vec![at(base, -side), at(tip, 0.0), at(base, side)],
                colour,
                Stroke::NONE,
            )
        };
        painter.extend(match self {
            Self::Reset => vec![bar(-8.0, 2.0), arrow(1.0, -6.0), arrow(8.0, 1.0)],
            Self::Back => vec![arrow(2.0, -6.0), bar(4.0, 2.0)],
            Self::Play => vec![arrow(-4.0, 7.0)],
            Self::Pause => vec![bar(-5.0, 3.5), bar(1.5, 3.5)],
            Self::Step => vec![bar(-6.0, 2.0), arrow(-2.0, 6.0)],
        });
    }
}
