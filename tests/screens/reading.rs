//! One look tells friend, foe and danger.

use emberline::client::{ClientState, SeatView};
use emberline::game::*;
use emberline::ui::{ColourMode, PlayerRole, Settings};
use ratatui::buffer::{Buffer, Cell};
use ratatui::layout::Rect;
use ratatui::style::Color;
use strum::IntoEnumIterator;

use crate::catalogue::*;
use crate::map_scenes::*;
use crate::mine::Watcher;
use crate::run_scenes::changed;
use crate::scenes::*;

const SMALL: Rect = Rect::new(0, 0, 80, 24);
/// Where the mine is on that screen.
const MINE: Rect = Rect::new(0, 3, 80, 15);

fn frame(state: ClientState) -> Buffer {
    Watcher::new(state).frame_of(SMALL, 0)
}

fn cell_of(frame: &Buffer, glyphs: &str) -> Cell {
    let shows =
        |x, y| (x..).zip(glyphs.chars()).all(|(x, c)| frame.cell((x, y)).is_some_and(|it| it.symbol().starts_with(c)));
    let at = MINE.positions().find(|at| shows(at.x, at.y));
    frame[at.unwrap_or_else(|| panic!("no {glyphs} in\n{}", lines(frame).join("\n")))].clone()
}

fn rgb(colour: Color) -> [f64; 3] {
    let Color::Rgb(r, g, b) = colour else { panic!("{colour:?} is not RGB") };
    [r, g, b].map(f64::from)
}

fn is_red(colour: Color) -> bool {
    let [r, g, b] = rgb(colour);
    r > 1.4 * g && r > 1.4 * b
}

fn with_crawler(change: impl FnOnce(&mut Enemy)) -> ClientState {
    let mut crawler = Enemy::new(EntityId(1), EnemyKind::Crawler, Pos::new(27, 11), 100);
    change(&mut crawler);
    quiet_mine(|seated| seated.scene.view.enemies.push(crawler))
}

#[test]
fn no_status_changes_an_enemys_colour() {
    let plain = cell_of(&frame(with_crawler(|_| {})), "><").fg;
    assert!(is_red(plain));
    for status in EnemyStatus::iter().filter(|&status| status != EnemyStatus::Burrowed) {
        let state = with_crawler(|crawler| crawler.statuses = [status].into_iter().collect());
        assert_eq!(cell_of(&frame(state), "><").fg, plain, "{status}");
    }
}

#[test]
fn a_hit_shows_and_leaves_each_side_its_colour() {
    let mut ana = Watcher::new(with_crawler(|_| {}));
    let before = ana.frame_of(SMALL, 0);
    ana.next_tick(|seated| {
        seated.scene.view.enemies[0].health_percent -= 30;
        seated.scene.view.heroes[2].health -= 10;
    });
    let hit = ana.frame_of(SMALL, 50);
    let (foe, friend) = (cell_of(&hit, "><"), cell_of(&hit, "@3"));
    assert!(foe != cell_of(&before, "><") && friend != cell_of(&before, "@3"));
    let is_blue = |colour| rgb(colour)[2] > 1.4 * rgb(colour)[0];
    assert!((is_red(foe.fg) || is_red(foe.bg)) && (is_blue(friend.fg) || is_blue(friend.bg)), "{foe:?} {friend:?}");
}

/// Machado, Oliveira and Fernandes (2009), at full severity: protanopia, deuteranopia and tritanopia.
const COLOUR_BLINDNESS: [[[f64; 3]; 3]; 3] = [
    [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
];

#[test]
fn you_the_crew_foes_and_marked_floor_differ_to_the_colour_blind() {
    let frame = frame(fight());
    let brightest = |glyphs| {
        let cell = cell_of(&frame, glyphs);
        [rgb(cell.fg), rgb(cell.bg)].into_iter().max_by_key(|colour| colour.iter().sum::<f64>() as u32).unwrap()
    };
    let colours = ["@1", "@3", "><", "╱╱"].map(|glyphs| (glyphs, brightest(glyphs)));
    for matrix in COLOUR_BLINDNESS {
        let seen = |colour: [f64; 3]| {
            let linear = colour.map(|channel| (channel / 255.0).powf(2.2));
            matrix.map(|row| row.iter().zip(linear).map(|(a, b)| a * b).sum::<f64>().clamp(0.0, 1.0).powf(1.0 / 2.2))
        };
        for (place, &(one, first)) in colours.iter().enumerate() {
            for &(other, second) in &colours[place + 1..] {
                let apart: f64 = seen(first).iter().zip(seen(second)).map(|(a, b)| (a - b).powi(2)).sum();
                // Strike and You are the nearest, and one of them is striped.
                assert!(apart.sqrt() > 0.15, "{one} and {other} are {:.2} apart", apart.sqrt());
            }
        }
    }
}

#[test]
fn nothing_covers_the_player_the_cart_or_a_fallen_teammate() {
    let pile = |seated: &mut SeatView| {
        let view = view_of(seated);
        let centre = view.cart.pos;
        view.heroes[2].life = Life::Down { dies_at: TIME + 200 };
        (view.heroes[1].pos, view.heroes[2].pos, view.heroes[3].pos) = (centre, centre.toward(Dir::S), centre);
        let ring = Dir::ALL.map(|dir| centre.toward(dir)).into_iter().chain([centre]);
        let kinds = EnemyKind::iter().filter(|kind| kind.is_boss()).take(1).chain([EnemyKind::Brute; 8]);
        let burning = |((pos, kind), id)| Enemy {
            statuses: [EnemyStatus::Burning].into_iter().collect(),
            ..Enemy::new(EntityId(id), kind, pos, 50)
        };
        view.enemies = ring.zip(kinds).zip(1..).map(burning).collect();
        view.flashes = vec![flash_at(40, FlashLook::Blast, centre, 3)];
        seated.predicted = centre.toward(Dir::W);
    };
    let far = frame(quiet_mine(pile));
    ["@1", "+3", "▙▟"].into_iter().for_each(|glyphs| drop(cell_of(&far, glyphs)));

    // From near they are pictures, so a pile must leave the middle of the cart as it is without it.
    let middle = |state: ClientState| {
        let mut ana = Watcher::new(state);
        let ((x, y), frame) = (ana.find("@1", 0).unwrap(), ana.frame_of(Rect::new(0, 0, 160, 48), 0));
        (x + 5..x + 9).map(|x| frame[(x, y + 1)].clone()).collect::<Vec<_>>()
    };
    assert_eq!(middle(quiet_mine(pile)), middle(changed(quiet_mine(pile), |seated| view_of(seated).enemies.clear())));
    assert!(Watcher::new(quiet_mine(pile)).find("+3", 0).is_some());
}

#[test]
fn at_most_three_labels_float_and_none_in_the_fight() {
    let all_away = |enemies: bool| {
        changed(crowded(quiet_mine(|_| {})), |seated| {
            for (hero, x) in seated.scene.view.heroes.iter_mut().skip(1).zip((8..).step_by(4)) {
                (hero.control, hero.pos) = (Control::Autopilot, Pos::new(x, 8));
                let beside = Enemy::new(EntityId(x as u32), EnemyKind::Crawler, Pos::new(x, 7), 100);
                seated.scene.view.enemies.extend(enemies.then_some(beside));
            }
        })
    };
    let labels = |enemies| Watcher::without_colour(all_away(enemies)).small_map(0).matches("auto").count();
    assert_eq!(labels(false), 3);
    let fighting = Watcher::without_colour(all_away(true)).small_map(0);
    let rows: Vec<_> = fighting.lines().collect();
    let enemies = rows.iter().position(|row| row.contains("><")).unwrap();
    assert!(rows[enemies.saturating_sub(2)..=enemies + 2].iter().all(|row| !row.contains("auto")), "{fighting}");
}

#[test]
fn the_mine_has_three_fifths_of_a_small_screen() {
    let mut ana = crate::controls::Player::guest(quiet_mine(|_| {}));
    ana.sees();
    let is_mine = |at: &ratatui::layout::Position| !ana.right_clicks(at.x, at.y).is_empty();
    let cells = SMALL.positions().filter(is_mine).count();
    assert!(cells * 100 >= 60 * 80 * 24, "{cells} cells");
}

#[test]
fn firelight_is_neither_olive_nor_mustard_in_256_colours() {
    let settings = Settings { colour: ColourMode::Indexed, ..Settings::default() };
    let frame = Screen::Play(PlayerRole::Guest, quiet_mine(|_| {}), "").draw(&settings, 160, 48);
    let count = |wanted: &[u8]| {
        frame.content.iter().filter(|it| matches!(it.bg, Color::Indexed(n) if wanted.contains(&n))).count()
    };
    // A few such cells are flame or ore.
    let (muddy, grey) = (count(&[58, 94, 100, 136, 142]), count(&[235, 236, 237, 238]));
    assert!(muddy < 10 && grey > 100, "{muddy} muddy and {grey} grey cells");
}
