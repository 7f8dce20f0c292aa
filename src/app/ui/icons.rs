//! The buttons' symbols, drawn as shapes so that they are sharp at any scale.

use egui::{Color32, Painter, Pos2, Rect, Shape, Stroke, vec2};

#[derive(Clone, Copy)]
pub(super) enum Icon {
    Reset,
    Back,
    Play,
    Pause,
    Step,
    Menu,
    Undo,
    Redo,
    Pencil,
    Select,
    Pan,
    Fit,
    Tick,
    Glider,
    Flip,
    Rotate,
    Cross,
}

impl Icon {
    pub fn paint(self, painter: &Painter, middle: Pos2, colour: Color32) {
        let at = |x: f32, y: f32| middle + vec2(x, y);
        let stroke = Stroke::new(2.0, colour);
        let block = |x: f32, y: f32, width: f32, height: f32| {
            Shape::rect_filled(Rect::from_min_size(at(x, y), vec2(width, height)), 0.5, colour)
        };
        let bar = |left: f32, width: f32| block(left, -6.0, width, 12.0);
        let head = |base: f32, tip: f32, y: f32, half: f32| {
            let side = half * (tip - base).signum();
            let corners = vec![at(base, y - side), at(tip, y), at(base, y + side)];
            Shape::convex_polygon(corners, colour, Stroke::NONE)
        };
        let arrow = |base: f32, tip: f32| head(base, tip, 0.0, 6.0);
        // An arrow that comes round to point left, or to the right if `way` is -1.
        let hook = |way: f32| {
            let bend = (0..=8).map(|step| {
                let (sine, cosine) = (step as f32 * std::f32::consts::PI / 8.0).sin_cos();
                at(way * (2.0 + 5.0 * sine), 2.0 - 5.0 * cosine)
            });
            let path = [at(-3.0 * way, -3.0)].into_iter().chain(bend).chain([at(-4.0 * way, 7.0)]);
            vec![Shape::line(path.collect(), stroke), head(-2.0 * way, -8.0 * way, -3.0, 4.5)]
        };
        // Some shapes, and their copies at each quarter turn.
        type Place<'a> = &'a dyn Fn(f32, f32) -> Pos2;
        let turned = |shapes: &dyn Fn(Place<'_>) -> Vec<Shape>| {
            let turns = [(1.0, 0.0), (0.0, 1.0), (-1.0, 0.0), (0.0, -1.0)];
            let copy =
                |(cos, sin): (f32, f32)| shapes(&|x, y| at(x * cos - y * sin, x * sin + y * cos));
            turns.into_iter().flat_map(copy).collect()
        };
        painter.extend(match self {
            Self::Reset => vec![bar(-8.0, 2.0), arrow(1.0, -6.0), arrow(8.0, 1.0)],
            Self::Back => vec![arrow(2.0, -6.0), bar(4.0, 2.0)],
            Self::Play => vec![arrow(-4.0, 7.0)],
            Self::Pause => vec![bar(-5.0, 3.5), bar(1.5, 3.5)],
            Self::Step => vec![bar(-6.0, 2.0), arrow(-2.0, 6.0)],
            Self::Menu => [-6.0, -1.0, 4.0].map(|y| block(-7.0, y, 14.0, 2.0)).into(),
            Self::Undo => hook(1.0),
            Self::Redo | Self::Rotate => hook(-1.0),
            Self::Pencil => {
                let body = vec![at(-4.5, 1.5), at(4.0, -7.0), at(7.0, -4.0), at(-1.5, 4.5)];
                let tip = vec![at(-5.2, 2.6), at(-2.6, 5.2), at(-7.0, 7.0)];
                [body, tip]
                    .map(|corners| Shape::convex_polygon(corners, colour, Stroke::NONE))
                    .into()
            }
            Self::Select => {
                let corners =
                    [at(-7.0, -6.0), at(7.0, -6.0), at(7.0, 6.0), at(-7.0, 6.0), at(-7.0, -6.0)];
                Shape::dashed_line(&corners, Stroke::new(1.5, colour), 3.0, 2.2)
            }
            Self::Pan => turned(&|at| {
                let head = vec![at(4.5, -3.0), at(8.5, 0.0), at(4.5, 3.0)];
                let shaft = Shape::line(vec![at(0.0, 0.0), at(5.0, 0.0)], Stroke::new(1.5, colour));
                vec![shaft, Shape::convex_polygon(head, colour, Stroke::NONE)]
            }),
            Self::Fit => turned(&|at| {
                vec![Shape::line(
                    vec![at(2.5, -6.5), at(6.5, -6.5), at(6.5, -2.5)],
                    Stroke::new(1.5, colour),
                )]
            }),
            Self::Tick => {
                vec![Shape::line(vec![at(-4.5, 0.0), at(-1.5, 3.5), at(4.5, -4.0)], stroke)]
            }
            Self::Glider => [(-2.0, -7.0), (3.0, -2.0), (-7.0, 3.0), (-2.0, 3.0), (3.0, 3.0)]
                .map(|(x, y)| block(x, y, 4.0, 4.0))
                .into(),
            Self::Flip => vec![arrow(-2.0, -9.0), arrow(2.0, 9.0)],
            Self::Cross => {
                [-5.0, 5.0].map(|y| Shape::line(vec![at(-5.0, y), at(5.0, -y)], stroke)).into()
            }
        });
    }
}
