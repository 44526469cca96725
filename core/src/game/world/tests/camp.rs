use Class::*;

use super::*;

fn at_camp() -> World {
    let mut world = started(WorldSetup::new(Mode::Descent, 3, Difficulty::Normal), &[Warden, Scout, Sapper]);
    world.set_leader(Some(seat(1)));
    world.set(StagedWorldChange::SetCartHealth { health: 300 });
    world.set(StagedWorldChange::JumpToCamp);
    world
}

fn camp(world: &World) -> &CampState {
    world.view.mine.camp.as_ref().unwrap()
}

#[test]
fn the_most_votes_choose_the_gallery_and_the_leader_breaks_a_tie() {
    for (votes, winner) in
        [(&[][..], 0), (&[(2, 0), (1, 1)], 1), (&[(1, 1), (2, 0), (3, 0)], 0), (&[(2, 0), (2, 1), (3, 9)], 1)]
    {
        let mut world = at_camp();
        votes.iter().for_each(|&(number, choice)| world.press(number, Action::VoteGallery(choice)));
        let chosen = camp(&world).galleries[winner];
        world.leave_camp();
        assert!(world.view.mine.gallery == chosen && world.view.mine.camp.is_none() && world.is_sound(), "{votes:?}");
    }
}

#[test]
fn the_purse_pays_once_for_what_is_for_sale() {
    let mut world = at_camp();
    let (fitting, offer) = (camp(&world).stock[0], world.me(1).build.offer.unwrap());
    let unstocked = Fitting::iter().find(|fitting| !camp(&world).stock.contains(fitting)).unwrap();
    world.view.mine.purse = fitting.row().price + REPAIR_PRICE + REROLL_PRICE;
    let (fit, unfit) = (Purchase::Fitting(fitting), Purchase::Fitting(unstocked));
    for purchase in [unfit, fit, fit, Purchase::Repair, Purchase::Repair, Purchase::Reroll, Purchase::Reroll] {
        world.press(1, Action::Buy(purchase));
    }
    assert_eq!(
        (world.view.mine.purse, &world.view.mine.fittings[..], world.view.cart.health),
        (0, &[fitting][..], 600)
    );
    assert!(world.me(1).build.offer.unwrap().iter().all(|relic| !offer.contains(relic)));
}

#[test]
fn a_fork_goes_to_the_most_votes() {
    let text = "version = 1\nname = 'Fork'\ngrid = '''\n.=====..\n.=...=..\nSJ=====E'''";
    let mut world = begin(vec![Map::parse(text).unwrap()], &[Warden, Scout, Sapper]);
    world.set(StagedWorldChange::Calm);
    world.wait_for(5, |world| world.view.cart.leaves_at.is_some());
    let mut is_long_after = |number| {
        world.press(number, Action::Interact);
        world.view.takes_long_way()
    };
    assert_eq!([1, 2, 3].map(&mut is_long_after), [true, true, false]);
    assert_eq!(world.fork_votes(), [(seat(1), true), (seat(2), false), (seat(3), false)]);
}

#[test]
fn bots_leave_the_vote_and_the_purse_to_a_player_who_is_away() {
    for (control, bots_choose) in [(Control::Autopilot, false), (Control::Bot, true)] {
        let mut world = at_camp();
        (2..=3).for_each(|number| world.set_control(seat(number), Control::Bot));
        world.set_control(seat(1), control);
        let purse = world.view.mine.purse;
        world.wait(20);
        assert_eq!([!camp(&world).votes.is_empty(), world.view.mine.purse < purse], [bots_choose; 2]);
    }
}
