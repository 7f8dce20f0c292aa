//! What a link shows, on the screen that shared it and on others.

use super::*;
use crate::Rect;

on_each_rig!(a_link_with_a_generation_looks_where_the_pattern_then_is);

fn follow(user: &mut User, link: &str) {
    user.app.command(Command::Link(link.to_owned()));
    user.settle();
}

fn visible(user: &User) -> Rect {
    user.app.controls.view.projection().visible()
}

fn sees_every_cell(user: &mut User) -> bool {
    let (view, cells) = (visible(user), user.live());
    assert!(!cells.is_empty());
    cells.iter().all(|&(x, y)| view.intersection(Rect::new(x, y, 1, 1)).is_some())
}

fn share(user: &mut User) -> String {
    user.act(Action::Share);
    user.settle();
    let Some(Request::Copy { text, .. }) = user.requests.pop() else { panic!("no link") };
    text
}

fn a_link_with_a_generation_looks_where_the_pattern_then_is(rig: Rig) {
    let mut user = rig.user(empty(8, 8));
    for world in ["?pattern=glider", "?pattern=glider&size=400"] {
        follow(&mut user, &format!("{world}&generation=400"));
        assert!(user.generation() == 400 && sees_every_cell(&mut user), "{world}");
    }
    follow(&mut user, "?pattern=glider&generation=400&zoom=30");
    assert!(sees_every_cell(&mut user) && user.app.controls.view.camera.zoom == 30.0);
}

#[test]
fn a_link_with_a_generation_keeps_a_named_place_and_all_of_a_small_torus() {
    let mut user = Rig::Cpu.user(empty(8, 8));
    follow(&mut user, "?pattern=glider&generation=400&x=5&y=-7");
    assert_eq!(user.app.controls.view.camera.centre, [5.0, -7.0]);
    follow(&mut user, "?pattern=glider&size=90&generation=100");
    let torus = user.status().size.rect();
    assert_eq!(visible(&user).intersection(torus), Some(torus));
}

#[test]
fn a_desktops_link_shows_as_much_on_a_phone_and_the_same_on_a_desktop() {
    let on_screen = |pixels| User::new(empty(8, 8), Setting { pixels, ..Rig::Cpu.setting() });
    let (mut desktop, mut phone) = (on_screen([1280, 800]), on_screen([390, 780]));
    for zoom in [0.25, 4.5, 14.0] {
        follow(&mut desktop, &format!("?pattern=gosper-glider-gun&x=1.5&y=-2&zoom={zoom}"));
        let (link, shared) = (share(&mut desktop), visible(&desktop));
        follow(&mut phone, &link);
        assert!(sees_every_cell(&mut phone), "{link}");
        assert!(visible(&phone).width.abs_diff(shared.width) <= shared.width / 20, "{link}");

        desktop.look([500.0; 2], 2.0);
        follow(&mut desktop, &link);
        let camera = desktop.app.controls.view.camera;
        assert!(camera.centre == [1.5, -2.0] && (camera.zoom / zoom - 1.0).abs() < 1e-4, "{link}");
    }
}

#[test]
fn a_shared_soup_has_the_density_that_was_typed() {
    let mut user = Rig::Cpu.user(empty(8, 8));
    follow(&mut user, "?size=30&soup=0.37&seed=7");
    let link = share(&mut user);
    assert!(link.contains("&soup=0.37&seed=7&"), "{link}");
}

#[test]
fn a_link_with_a_wrong_zoom_says_so_and_shows_its_pattern() {
    let mut user = Rig::Cpu.user(empty(8, 8));
    for link in ["?pattern=acorn&zoom=big", "?zoom=big#rle=bo$3bo$2o2b3o!"] {
        follow(&mut user, link);
        assert!(user.notice().contains("zoom is not a number"), "{}", user.notice());
        assert!(user.live().len() == 7 && sees_every_cell(&mut user), "{link}");
    }
}
