//! Every screen by name, with the keys that lead to it.

use crossterm::event::KeyCode;
use emberline::client::*;
use emberline::game::*;
use emberline::protocol::{
    Briefing, HaltReason, LobbyStatus, MapPing, Millis, Name, NamedSeat, Refusal, RulesPreset, RunSettings, VoteStatus,
    VoteTopic,
};
use emberline::ui::*;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use unicode_width::UnicodeWidthStr;

use crate::hall_scenes::*;
use crate::run_scenes::*;
use crate::scenes::*;

pub enum Screen {
    Play(PlayerRole, ClientState, &'static str),
    CrewSide(ClientState),
    Menu(&'static str),
}

/// Characters stand for themselves, but for Enter, Esc and the arrows.
pub fn keys(typed: &str) -> impl Iterator<Item = InputEvent> {
    typed.chars().map(|c| {
        let code = match c {
            '\n' => KeyCode::Enter,
            '\t' => KeyCode::Tab,
            '\u{1b}' => KeyCode::Esc,
            '⌫' => KeyCode::Backspace,
            '↑' => KeyCode::Up,
            '↓' => KeyCode::Down,
            '←' => KeyCode::Left,
            '→' => KeyCode::Right,
            other => KeyCode::Char(other),
        };
        InputEvent::Key(KeyInput::new(code, KeyPhase::Press))
    })
}

pub fn theme(settings: &Settings) -> Theme {
    Theme::choose(settings, |_| None)
}

pub fn without_colour() -> Settings {
    Settings { colour: ColourMode::None, ..Settings::default() }
}

pub fn lines(buffer: &Buffer) -> Vec<String> {
    let line = |y| {
        let (mut text, mut x) = (String::new(), 0);
        while let Some(cell) = buffer.cell((x, y)) {
            text += cell.symbol();
            x += cell.symbol().width().max(1) as u16;
        }
        text.trim_end().to_owned()
    };
    (0..buffer.area.height).map(line).collect()
}

impl Screen {
    pub fn draw(&self, settings: &Settings, width: u16, height: u16) -> Buffer {
        self.draw_in(theme(settings), settings, width, height)
    }

    pub fn draw_in(&self, theme: Theme, settings: &Settings, width: u16, height: u16) -> Buffer {
        let area = Rect::new(0, 0, width, height);
        let mut buffer = Buffer::empty(area);
        match self {
            Self::Play(role, state, typed) => {
                let mut play = PlayScreen::new(settings.clone(), theme, *role);
                keys(typed).for_each(|key| drop(play.handle(key, state, NOW)));
                play.draw(&mut buffer, area, state, NOW);
            }
            Self::CrewSide(state) => draw_teammate_pane(&mut buffer, area, theme, state, NOW),
            Self::Menu(typed) => {
                let (mut menu, facts) = (Menu::new(settings.clone(), theme), facts());
                keys(typed).for_each(|key| drop(menu.handle(&key, &facts)));
                menu.draw(&mut buffer, area, &facts, NOW);
            }
        }
        buffer
    }

    pub fn text(&self, width: u16, height: u16) -> String {
        lines(&self.draw(&without_colour(), width, height)).join("\n")
    }
}

pub fn facts() -> MenuData {
    let record = |ended_unix, outcome, details| RunRecord {
        details,
        released: None,
        ended_unix,
        outcome,
        difficulty: Difficulty::Normal,
        class: Class::Scout,
        crew: vec![Name::new("Ana"), Name::new("Bo")],
        duration: Millis(1_184_000),
        maps_reached: 3,
        tally: HeroStats { kills: 212, share: 64, ..HeroStats::default() },
    };
    let relics = vec![Relic::Tinderbox, Relic::PowderKeg, Relic::Bellows, Relic::Canary, Relic::WarDrum];
    let descent = RunDetails {
        mode: Mode::Descent,
        peril: 1.into(),
        seed: Some("7".into()),
        relics: relics.clone(),
        is_training: false,
        weapon: None,
        score: Some(4210),
        route: Vec::new(),
    };
    let met = [EnemyKind::Crawler, EnemyKind::Brute, EnemyKind::Mender].map(CodexEntry::Enemy).into_iter();
    let met = met.chain(relics.into_iter().map(CodexEntry::Relic)).chain([CodexEntry::Site(SiteKind::Shrine)]);
    let codex = Codex { met: met.collect(), peril_won: Some(1.into()) };
    let (name, address) = (Name::new("Bo"), "192.168.1.20".to_owned());
    MenuData {
        seats: vec![MenuSeatEntry {
            name: Name::new("Ana"),
            seat: Some(seat(1)),
            host: address.clone(),
            in_use: false,
        }],
        saved_runs: vec![MenuSavedRunEntry { solo: true, summary: "Map 2 of 3.".to_owned() }],
        lan_games: vec![LanGame { name, address, players: 2, seats: 4, rules: RulesPreset::Coop, compatible: true }],
        records: vec![
            record(100_000, Outcome::CartBroke, RunDetails::default()),
            record(990_000, Outcome::Won, descent),
        ],
        codex,
        now_unix: 1_000_000,
        default_name: "ana".to_owned(),
        settings_path: "~/.config/emberline/settings.toml".to_owned(),
        ..MenuData::default()
    }
}

pub fn voting() -> ClientState {
    fight_with(|seated| {
        let motion = VoteTopic::Hold { seat: seat(2) };
        seated.scene.roster.votes.push(VoteStatus {
            motion,
            yes: vec![seat(3)],
            no: vec![],
            needed: 2,
            closes: TICK_NOW + secs(24),
        });
    })
}

/// Ana chooses the settings, and Di has yet to come from the last run if there is a seat for them.
pub fn choosing(mut state: ClientState) -> ClientState {
    let roster = &mut state.seated.as_mut().unwrap().scene.roster;
    let expected = (roster.members.len() < 8).then(|| NamedSeat { seat: seat(5), name: Name::new("Di") });
    roster.capacity = 8;
    roster.lobby = Some(LobbyStatus {
        settings: RunSettings {
            mode: Mode::Descent,
            difficulty: Difficulty::Normal,
            bots: 1,
            peril: 2.into(),
            cart: Default::default(),
            daily: false,
            private: false,
        },
        fixed: Vec::new(),
        chooses_privacy: true,
        chooser: Some(seat(1)),
        max_bots: 4,
        expected: expected.into_iter().collect(),
    });
    state
}

fn briefed(mut state: ClientState) -> ClientState {
    let briefing = Briefing { class: Class::Sapper, weapon: Class::Sapper.first_weapon(), may_choose_class: true };
    state.seated.as_mut().unwrap().scene.roster.members[0].briefing = Some(briefing);
    state
}

fn last_stand() -> ClientState {
    fight_with(|seated| {
        let scene = &mut seated.scene;
        scene.view.progress.objective = Objective::SlayBoss;
        scene.view.enemies[0].kind = EnemyKind::Boss;
        scene.view.heroes[0].life = Life::Down { dies_at: TIME + 460 };
        scene.view.heroes[0].health = 0;
        scene.view.heroes[2].life = Life::Pinned { by: EntityId(2) };
        scene.roster.pings.push(MapPing { seat: seat(4), pos: Pos::new(14, 16), until: TICK_NOW + secs(2) });
        scene.links.not_saving = true;
    })
}

pub fn screens() -> Vec<(&'static str, Screen)> {
    let guest = |state| Screen::Play(PlayerRole::Guest, state, "");
    let after = |typed| Screen::Play(PlayerRole::Guest, fight(), typed);
    let halted = |halt| guest(fight_with(|seated| seated.scene.roster.halt = Some(halt)));
    let expired = Refusal::Expired { character: Default::default(), ore_kept: 24 };
    let mut waiting = camp();
    waiting.seated.as_mut().unwrap().scene.roster.barrier_ends = Some(TICK_NOW + secs(12));
    vec![
        ("title", Screen::Menu("")),
        ("solo", Screen::Menu("u↓↓→")),
        ("codex", Screen::Menu("c")),
        ("codex_relics", Screen::Menu("c→↑")),
        ("host", Screen::Menu("h\n↑↑↑")),
        ("name", Screen::Menu("j")),
        ("join", Screen::Menu("j\n")),
        ("settings", Screen::Menu("o")),
        ("records", Screen::Menu("b")),
        ("connecting", guest(ClientState { link: LinkState::Connecting { attempts: 3 }, seated: None, ..fight() })),
        ("lobby", guest(in_phase(Phase::Lobby))),
        ("lobby_crowded", guest(crowded(in_phase(Phase::Lobby)))),
        ("lobby_settings", Screen::Play(PlayerRole::Guest, choosing(in_phase(Phase::Lobby)), "↑↑↑")),
        ("lobby_settings_crowded", guest(choosing(crowded(in_phase(Phase::Lobby))))),
        ("briefing", guest(briefed(fight()))),
        ("briefing_crowded", guest(briefed(crowded(fight())))),
        ("gathering", halted(HaltReason::Gathering)),
        ("game", guest(fight())),
        ("game_crowded", guest(crowded(fight()))),
        ("last_stand", guest(last_stand())),
        ("interrupted", guest(cut_off(2, LinkState::Interrupted))),
        ("unheard", guest(unheard())),
        ("reserved", guest(cut_off(9, LinkState::Reserved))),
        ("cancelling", Screen::Play(PlayerRole::Guest, cut_off(9, LinkState::Reserved), "w\u{1b}")),
        ("other_layout", after("ц")),
        ("overdue", guest(cut_off(190, LinkState::Overdue))),
        ("expired", guest(ClientState { link: LinkState::Closed(CloseReason::Refused(expired)), ..fight() })),
        ("recap", guest(with_recap(fight()))),
        ("missed", Screen::Play(PlayerRole::Guest, with_recap(fight()), "b")),
        ("paused", halted(HaltReason::Paused)),
        ("count_in", halted(HaltReason::CountIn { until: TICK_NOW + secs(2) })),
        ("vote", guest(voting())),
        ("votes", after("v")),
        ("calls", after("c")),
        ("chat", after("tbehind you")),
        ("chart", after("m")),
        ("help_symbols", after("?→")),
        ("help_seat", after("?←o")),
        ("quit", after("\u{1b}")),
        ("quit_hosting", Screen::Play(PlayerRole::Host, fight(), "\u{1b}")),
        ("hall", guest(hall())),
        ("hall_crowded", guest(crowded_hall())),
        ("hall_board", Screen::Play(PlayerRole::Guest, hall(), "b↓")),
        ("hall_new_room", Screen::Play(PlayerRole::Guest, hall(), "↓↓da/b\n")),
        ("watching", guest(watched(fight()))),
        ("watching_camp", guest(watched(camp()))),
        ("watching_end", guest(watched(ended(deep_fight(), Outcome::Won)))),
        ("camp", guest(waiting)),
        ("replay", Screen::Play(PlayerRole::Guest, with_replay(fight()), "⌫>> ")),
        ("camp_replay", Screen::Play(PlayerRole::Guest, with_replay(camp()), "⌫>> ")),
        ("camp_recap", guest(with_recap(camp()))),
        ("deep_game", guest(deep_fight())),
        ("pick", guest(with_offer(deep_fight()))),
        ("pick_crowded", guest(crowded(with_offer(deep_fight())))),
        ("relics_crowded", guest(crowded(with_many_relics(deep_fight(), 10)))),
        ("build", Screen::Play(PlayerRole::Guest, deep_fight(), "u")),
        ("help_keys", Screen::Play(PlayerRole::Guest, deep_fight(), "?")),
        ("help_more_keys", Screen::Play(PlayerRole::Guest, deep_fight(), "?→→")),
        ("camp_crowded", guest(crowded(camp()))),
        ("won", guest(ended(deep_fight(), Outcome::Won))),
        ("lost_crowded", guest(ended(crowded(with_many_relics(deep_fight(), 10)), Outcome::CrewFell))),
        ("result_player", Screen::Play(PlayerRole::Guest, ended(deep_fight(), Outcome::CrewFell), "→")),
        ("crew_side", Screen::CrewSide(fight())),
    ]
}
