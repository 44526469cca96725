//! The menu's loop, and what each choice sets going.

use std::time::Duration;

use super::LocalUser;
use super::menu_sources::MenuDataLoader;
use super::play::PlayExitTarget;
use super::play_session::PlaySession;
use crate::app::AppError;
use crate::app::host_args::{GameArgs, HostArgs};
use crate::app::hosting::{HostSetup, ListenOn, ResumePolicy};
use crate::app::platform::Clock;
use crate::app::session::{SessionDestination, SessionSetup, TicketChoice};
use crate::app::terminal::{Terminal, TerminalInput};
use crate::client::{CloseReason, JoinMode};
use crate::game::{Map, Mode};
use crate::host::{SeedChoice, SshPolicy};
use crate::net::Address;
use crate::protocol::{Password, Refusal, SUCCESSOR_PORT};
use crate::ui::{self, GameChoices, JoinRequest, Menu, MenuChoice, MenuGame};

/// The pace of the title's fire animation, which is often enough for the list of games too.
const REDRAW_EVERY: Duration = Duration::from_millis(125);

pub(super) async fn run(mut menu: Menu, terminal: &mut Terminal, user: &mut LocalUser) -> Result<(), AppError> {
    let mut sources = MenuDataLoader::gather(user);
    if !sources.troubles.is_empty() {
        menu.notify(sources.troubles.join("\n"));
    }
    let mut saved = user.settings.clone();
    while let Some(choice) = choose(&mut menu, terminal, &mut sources).await {
        let typed = if let MenuChoice::Join(request) = &choice { Some(request.address.clone()) } else { None };
        let play_session = match choice {
            MenuChoice::Quit => break,
            MenuChoice::Settings(settings) => {
                match user.home.save_settings(&saved, &settings) {
                    Ok(()) => saved = settings.clone(),
                    Err(error) => menu.notify(error.to_string()),
                }
                (user.theme, user.settings) = (user.theme.following(&settings), settings);
                continue;
            }
            MenuChoice::Tour => match super::tour::run(terminal, user).await {
                Ok(PlayExitTarget::Screen | PlayExitTarget::Descent) => continue,
                Ok(PlayExitTarget::Program(_)) => break,
                Err(failure) => Err(failure),
            },
            MenuChoice::Return(place) => return_to(place, &sources, user),
            MenuChoice::PickUp(place) => pick_up(place, &sources, user),
            MenuChoice::Solo(choices) => solo(game_args(choices), user),
            MenuChoice::Training => train(&sources, user),
            MenuChoice::Host(form) => host(form, user),
            MenuChoice::Join(request) => join(request, user),
        };
        let played = match play_session {
            Ok(play_session) => {
                sources.look_nearby(false);
                play_session.play(terminal, user).await
            }
            Err(failure) => Err(failure),
        };
        let left_run = played.as_ref().ok().filter(|left| left.was_seated).and_then(|left| left.run);
        match played {
            Err(failure) => menu.notify(failure.to_string()),
            Ok(left) if left.exit != PlayExitTarget::Screen => return left.conclude(user),
            Ok(left) if left.was_seated => menu.open_title(),
            Ok(left) => {
                if let (CloseReason::Refused(Refusal::PasswordNeeded | Refusal::WrongPassword), Some(typed)) =
                    (&left.ending, typed)
                {
                    menu.ask_password(&typed);
                }
                if left.ending.is_failure() {
                    menu.notify(left.ending.sentence());
                }
            }
        }
        sources = MenuDataLoader::gather(user);
        if let Some(place) = sources.runs.iter().position(|&(run, _)| Some(run) == left_run) {
            menu.point_at_saved_run(place);
        } else if left_run.is_some() && left_run == sources.training {
            menu.point_at_training();
        }
    }
    Ok(())
}

/// `None` when the process is told to end.
async fn choose(menu: &mut Menu, terminal: &mut Terminal, sources: &mut MenuDataLoader) -> Option<MenuChoice> {
    let clock = Clock::start();
    terminal.allow_suspend(true);
    loop {
        sources.look_nearby(menu.wants_lan_games());
        if terminal.has_true_colour() {
            menu.allow_true_colour();
        }
        terminal.draw(|buffer| menu.draw(buffer, buffer.area, &sources.facts, clock.now()));
        let redraw = (menu.is_animating() || menu.wants_lan_games()).then(|| clock.now() + REDRAW_EVERY);
        tokio::select! {
            () = clock.until(redraw) => {}
            input = terminal.next() => {
                let TerminalInput::Event(event) = input else { return None };
                if let Some(choice) = menu.handle(&event, &sources.facts) {
                    return Some(choice);
                }
            }
        }
    }
}

fn game_args(GameChoices { game, difficulty, peril, bots }: GameChoices) -> GameArgs {
    GameArgs {
        mode: Some(if game == MenuGame::Campaign { Mode::Campaign } else { Mode::Descent }),
        seed: (game == MenuGame::Daily).then_some(SeedChoice::Daily),
        difficulty: Some(difficulty),
        peril: Some(peril.level()),
        bots: Some(bots),
        ..GameArgs::default()
    }
}

fn train(sources: &MenuDataLoader, user: &LocalUser) -> Result<PlaySession, AppError> {
    let game = GameArgs { mode: Some(Mode::Descent), bots: Some(0), ..GameArgs::default() };
    let mut setup = game.solo_setup(&user.home)?;
    setup.config.maps = Map::training();
    let resume = sources.training.map_or(ResumePolicy::Nothing, ResumePolicy::Only);
    PlaySession::host(HostSetup { resume, ..setup }, user)
}

fn solo(game: GameArgs, user: &LocalUser) -> Result<PlaySession, AppError> {
    PlaySession::host(game.solo_setup(&user.home)?, user)
}

fn host(form: ui::HostChoices, user: &LocalUser) -> Result<PlaySession, AppError> {
    let game = game_args(form.game);
    let options = HostArgs {
        new: true,
        game,
        seats: Some(form.seats),
        rules: Some(form.rules),
        ssh: form.ssh,
        open_port: form.open_port,
        ..HostArgs::default()
    };
    let mut setup = options.setup(&user.home, user.name())?;
    if let Some(password) = &form.password {
        setup.require_password(&Password::new(password));
    }
    PlaySession::host(setup, user)
}

fn pick_up(place: usize, sources: &MenuDataLoader, user: &LocalUser) -> Result<PlaySession, AppError> {
    let (run, folder) = &sources.runs[place];
    let setup = match sources.facts.saved_runs[place].solo {
        // Where its players' tickets look for it.
        _ if *folder == user.home.guest_saves_dir() => {
            let listen = ListenOn::AsSuccessor { port: SUCCESSOR_PORT, loopback: None };
            HostSetup::for_guest(&user.home, *run, listen, user.name(), crate::app::ssh_guests::start)?
        }
        true => GameArgs::default().solo_setup(&user.home)?,
        false => {
            let mut setup = HostArgs::default().setup(&user.home, user.name())?;
            setup.config.ssh = SshPolicy::AsBefore;
            setup
        }
    };
    PlaySession::host(HostSetup { resume: ResumePolicy::Only(*run), ..setup }, user)
}

fn return_to(place: usize, sources: &MenuDataLoader, user: &LocalUser) -> Result<PlaySession, AppError> {
    let (listed, address) = &sources.tickets[place];
    PlaySession::join(
        SessionSetup {
            destination: SessionDestination::Remote(address.clone()),
            options: user.options(),
            ticket: TicketChoice::This(user.home.tickets().take_over(listed)?.into()),
            home: Some(user.home.clone()),
        },
        user,
    )
}

fn join(JoinRequest { address, password, recovery }: JoinRequest, user: &LocalUser) -> Result<PlaySession, AppError> {
    let address: Address = address.parse().map_err(AppError::bad_input)?;
    let mut session_setup = user.flags.session_setup(address, user.home.clone(), user.name(), user.settings.class)?;
    session_setup.options.password = password.as_deref().map(Password::new).or(session_setup.options.password);
    if let Some(code) = recovery {
        (session_setup.options.start, session_setup.ticket) = (JoinMode::Recover(code), TicketChoice::None);
    }
    PlaySession::join(session_setup, user)
}
