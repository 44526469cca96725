//! The menu's loop, and what each choice sets going.

use std::time::Duration;

use super::User;
use super::offers::Offers;
use super::outing::Outing;
use super::play::Exit;
use crate::app::Failure;
use crate::app::hosting::{GameOptions, HostOptions, HostPlan, Resume};
use crate::app::platform::Clock;
use crate::app::session::{Destination, TicketChoice, Visit};
use crate::app::terminal::{Input, Terminal};
use crate::client::{Ending, Start};
use crate::net::Address;
use crate::protocol::{Password, Refusal};
use crate::ui::{self, JoinRequest, Menu, MenuChoice};

/// The fire's flicker, which is often enough for the list of games too.
const REDRAW_EVERY: Duration = Duration::from_millis(125);

pub(super) async fn run(mut menu: Menu, terminal: &mut Terminal, user: &mut User) -> Result<(), Failure> {
    let mut offers = Offers::gather(user);
    if !offers.troubles.is_empty() {
        menu.notify(offers.troubles.join("\n"));
    }
    while let Some(choice) = choose(&mut menu, terminal, &mut offers).await {
        let typed = if let MenuChoice::Join(request) = &choice { Some(request.address.clone()) } else { None };
        let outing = match choice {
            MenuChoice::Quit => break,
            MenuChoice::Settings(settings) => {
                (user.theme, user.settings) = (user.theme.following(&settings), settings);
                user.home.save_settings(&user.settings).unwrap_or_else(|error| menu.notify(error.to_string()));
                continue;
            }
            MenuChoice::Tour => match super::tour::run(terminal, user).await {
                Ok(Exit::Screen) => continue,
                Ok(Exit::Program(_)) => break,
                Err(failure) => Err(failure),
            },
            MenuChoice::Return(place) => return_to(place, &offers, user),
            MenuChoice::PickUp(place) => pick_up(place, &offers, user),
            MenuChoice::Solo(difficulty) => {
                solo(GameOptions { difficulty: Some(difficulty), ..GameOptions::default() }, user)
            }
            MenuChoice::Training => {
                solo(GameOptions { map: Some("training".into()), bots: Some(0), ..GameOptions::default() }, user)
            }
            MenuChoice::Host(form) => host(form, user),
            MenuChoice::Join(request) => join(request, user),
        };
        let played = match outing {
            Ok(outing) => {
                offers.look_nearby(false);
                outing.play(terminal, user).await
            }
            Err(failure) => Err(failure),
        };
        match played {
            Err(failure) => menu.notify(failure.to_string()),
            Ok(left) if left.exit != Exit::Screen => return left.conclude(user),
            Ok(left) if left.was_seated => menu.open_title(),
            Ok(left) => {
                if let (Ending::Refused(Refusal::PasswordNeeded | Refusal::WrongPassword), Some(typed)) =
                    (&left.ending, typed)
                {
                    menu.ask_password(&typed);
                }
                if left.ending.is_failure() {
                    menu.notify(left.ending.sentence());
                }
            }
        }
        offers = Offers::gather(user);
    }
    Ok(())
}

/// `None` when the process is told to end.
async fn choose(menu: &mut Menu, terminal: &mut Terminal, offers: &mut Offers) -> Option<MenuChoice> {
    let clock = Clock::start();
    loop {
        offers.look_nearby(menu.wants_lan_games());
        terminal.draw(|buffer| menu.draw(buffer, buffer.area, &offers.facts, clock.now()));
        let redraw = (menu.is_animating() || menu.wants_lan_games()).then(|| clock.now() + REDRAW_EVERY);
        tokio::select! {
            () = clock.until(redraw) => {}
            input = terminal.next() => {
                let Input::Event(event) = input else { return None };
                if let Some(choice) = menu.handle(&event, &offers.facts) {
                    return Some(choice);
                }
            }
        }
    }
}

fn solo(game: GameOptions, user: &User) -> Result<Outing, Failure> {
    Outing::host(game.solo_plan(&user.home)?, user)
}

fn host(form: ui::HostOptions, user: &User) -> Result<Outing, Failure> {
    let game = GameOptions { difficulty: Some(form.difficulty), bots: Some(form.bots), ..GameOptions::default() };
    let options =
        HostOptions { new: true, game, seats: Some(form.seats), rules: Some(form.rules), ..HostOptions::default() };
    let mut plan = options.plan(&user.home, user.name())?;
    if let Some(password) = &form.password {
        plan.require_password(&Password::new(password));
    }
    Outing::host(plan, user)
}

fn pick_up(place: usize, offers: &Offers, user: &User) -> Result<Outing, Failure> {
    let plan = match offers.facts.saved_runs[place].solo {
        true => GameOptions::default().solo_plan(&user.home)?,
        false => HostOptions::default().plan(&user.home, user.name())?,
    };
    Outing::host(HostPlan { resume: Resume::Only(offers.runs[place]), ..plan }, user)
}

fn return_to(place: usize, offers: &Offers, user: &User) -> Result<Outing, Failure> {
    let (listed, address) = &offers.tickets[place];
    Outing::join(Visit {
        destination: Destination::Remote(address.clone()),
        options: user.options(),
        ticket: TicketChoice::This(user.home.tickets().take_over(listed)?.into()),
        home: Some(user.home.clone()),
    })
}

fn join(JoinRequest { address, password, recovery }: JoinRequest, user: &User) -> Result<Outing, Failure> {
    let address: Address = address.parse().map_err(Failure::bad_input)?;
    let mut visit = user.flags.visit(address, user.home.clone(), user.name(), user.settings.class)?;
    visit.options.password = password.as_deref().map(Password::new).or(visit.options.password);
    if let Some(code) = recovery {
        (visit.options.start, visit.ticket) = (Start::Recover(code), TicketChoice::None);
    }
    Outing::join(visit)
}
