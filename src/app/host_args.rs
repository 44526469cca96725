//! A host's flags and its config file, which have the same names. A flag wins over the file.

use std::fmt::Display;
use std::net::{IpAddr, SocketAddr, ToSocketAddrs};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Deserializer, de};

use super::AppError;
use super::args::{OnOrOff, choice, path_in_file, read_password};
use super::hosting::{ConfigReloader, HostSetup, ListenOn, ReloadedConfig, ResumePolicy};
use super::log::LogFormat;
use super::map_check::find_map;
use super::ssh_guests;
use crate::game::{CaseInsensitiveEnum, Difficulty, MAX_SEATS, Map, Mode, Peril};
use crate::host::{SeedChoice, SshPolicy};
use crate::net::Address;
use crate::protocol::{
    AbsencePolicy, AbsenceRules, DEFAULT_PORT, ExpiryPolicy, Name, RulesPreset, RunSettingKind, Seconds,
};
use crate::store::{self, UserFiles};

const CONFIG_VERSION: u32 = 1;
const GRACE_SECONDS: RangeInclusive<f64> = 1.0..=86_400.0;
const ROOMS: RangeInclusive<u16> = 1..=1_000;
const SOLO_BOTS: u8 = 3;

// What `solo` and `host` share.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct GameArgs {
    /// A new mine each run, or the three fixed maps [default: descent, or campaign with --map]
    #[arg(long, value_parser = choice::<Mode>(), ignore_case = true)]
    pub mode: Option<Mode>,
    /// Play this one map, built in or from a file
    #[arg(long, value_name = "NAME|FILE")]
    pub map: Option<PathBuf>,
    /// [default: normal]
    #[arg(long, value_parser = choice::<Difficulty>(), ignore_case = true)]
    pub difficulty: Option<Difficulty>,
    /// Make the run harder by this many rules, 0 to 6 [default: 0]
    #[arg(long, value_name = "N")]
    pub peril: Option<u8>,
    /// Fill this many seats with bots, which give way to players [default: 3 in solo, else 0]
    #[arg(long, value_name = "N")]
    pub bots: Option<u8>,
    /// The same seed gives the same mine. `daily` is the same for everyone that day, by UTC
    #[arg(long, value_name = "N|daily")]
    pub seed: Option<SeedChoice>,
    /// Keep saved runs in this folder
    #[arg(long, value_name = "DIR")]
    pub saves: Option<PathBuf>,
}

#[derive(Clone, Debug, Default, clap::Args)]
pub struct HostArgs {
    /// Read these options from a TOML file. Flags win over it
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Start afresh, and leave saved runs aside
    #[arg(long)]
    pub new: bool,
    #[command(flatten)]
    pub game: GameArgs,
    /// Seats in a room, 1 to 8 [default: 8]
    #[arg(long, value_name = "N")]
    pub seats: Option<u8>,
    /// Start the run once N players have joined
    #[arg(long, value_name = "N")]
    pub autostart: Option<u8>,

    /// What a drop costs; the next three flags adjust it [default: coop]
    #[arg(long, value_parser = choice::<RulesPreset>(), ignore_case = true, help_heading = "Absence")]
    pub rules: Option<RulesPreset>,
    /// How long a seat is held, in seconds or with a unit, such as 3min
    #[arg(long, value_name = "SECONDS", help_heading = "Absence")]
    pub grace: Option<Seconds>,
    /// What an absent player's character does
    #[arg(long, value_parser = choice::<AbsencePolicy>(), ignore_case = true, help_heading = "Absence")]
    pub absent: Option<AbsencePolicy>,
    /// What becomes of the character at the deadline
    #[arg(long, value_parser = choice::<ExpiryPolicy>(), ignore_case = true, help_heading = "Absence")]
    pub on_expiry: Option<ExpiryPolicy>,

    /// Listen here, on UDP and TCP [default: port 7717 on every address]
    #[arg(long, value_name = "IP:PORT", value_parser = bind_address, help_heading = "Network")]
    pub bind: Option<SocketAddr>,
    /// The name or address to put in invites [default: this machine's address]
    #[arg(long, value_name = "NAME[:PORT]", help_heading = "Network")]
    pub public_address: Option<Address>,
    /// Ask the home router to forward the port, so that friends anywhere can use the invite
    #[arg(long, help_heading = "Network")]
    pub open_port: bool,
    /// The most rooms in play at once [default: 1]
    #[arg(long, value_name = "N", help_heading = "Network")]
    pub rooms: Option<u16>,
    /// The most of those that one address may hold [default: 4]
    #[arg(long, value_name = "N", help_heading = "Network")]
    pub rooms_per_address: Option<u16>,
    /// Let strangers in, with no password or invite
    #[arg(long, help_heading = "Network")]
    pub public: bool,
    /// Admit only those with an invite or the password in this file
    #[arg(long, value_name = "FILE", help_heading = "Network")]
    pub password_file: Option<PathBuf>,
    /// Also let guests play with nothing but ssh, on the same TCP port
    #[arg(long, help_heading = "Network")]
    pub ssh: bool,
    /// Let willing guests keep a copy of the run, and take it over if this host goes [default: on, or off with --headless]
    #[arg(long, value_parser = choice::<OnOrOff>(), ignore_case = true, help_heading = "Network")]
    pub hand_over: Option<OnOrOff>,
    /// Do not announce the game on the local network
    #[arg(long, help_heading = "Network")]
    pub no_announce: bool,

    /// Serve Prometheus metrics at http://IP:PORT/metrics, and /healthz
    #[arg(long, value_name = "IP:PORT", help_heading = "Watching")]
    pub metrics: Option<SocketAddr>,
    /// The form of a headless host's log, on standard error [default: text]
    #[arg(long, value_parser = choice::<LogFormat>(), ignore_case = true, help_heading = "Watching")]
    pub log_format: Option<LogFormat>,
    /// Log each connection too
    #[arg(long, help_heading = "Watching")]
    pub verbose: bool,
    /// For the tour and the benchmark, whose hosts must not outlive them
    #[arg(long, hide = true)]
    pub until_stdin_closes: bool,
    #[arg(skip)]
    pub is_headless: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct HostConfigFile {
    #[serde(rename = "version")]
    _version: u32,
    mode: Option<CaseInsensitiveEnum<Mode>>,
    map: Option<PathBuf>,
    difficulty: Option<CaseInsensitiveEnum<Difficulty>>,
    peril: Option<u8>,
    bots: Option<u8>,
    seed: Option<SeedChoice>,
    saves: Option<PathBuf>,
    seats: Option<u8>,
    autostart: Option<u8>,
    rules: Option<CaseInsensitiveEnum<RulesPreset>>,
    grace: Option<Seconds>,
    absent: Option<CaseInsensitiveEnum<AbsencePolicy>>,
    #[serde(alias = "on-expiry")]
    on_expiry: Option<CaseInsensitiveEnum<ExpiryPolicy>>,
    #[serde(deserialize_with = "some_bind_address")]
    bind: Option<SocketAddr>,
    #[serde(alias = "public-address")]
    public_address: Option<Address>,
    #[serde(alias = "open-port")]
    open_port: bool,
    rooms: Option<u16>,
    #[serde(alias = "rooms-per-address")]
    rooms_per_address: Option<u16>,
    public: bool,
    #[serde(alias = "password-file")]
    password_file: Option<PathBuf>,
    ssh: bool,
    #[serde(alias = "hand-over")]
    hand_over: Option<CaseInsensitiveEnum<OnOrOff>>,
    #[serde(alias = "no-announce")]
    no_announce: bool,
    metrics: Option<SocketAddr>,
    #[serde(alias = "log-format")]
    log_format: Option<CaseInsensitiveEnum<LogFormat>>,
    verbose: bool,
}

fn bind_address(text: &str) -> Result<SocketAddr, &'static str> {
    let text = text.trim();
    let bare = text.trim_matches(['[', ']']).parse::<IpAddr>().map(|ip| (ip, DEFAULT_PORT).into()).ok();
    let found = bare.or_else(|| text.to_socket_addrs().ok()?.min());
    found.ok_or("expected an address of this machine and a port, such as 0.0.0.0:7717 or [::]:7717")
}

fn some_bind_address<'de, D: Deserializer<'de>>(from: D) -> Result<Option<SocketAddr>, D::Error> {
    bind_address(&String::deserialize(from)?).map(Some).map_err(de::Error::custom)
}

fn within<T: PartialOrd + Display>(name: &str, value: T, range: RangeInclusive<T>) -> Result<T, AppError> {
    if range.contains(&value) {
        return Ok(value);
    }
    Err(AppError::bad_input(format!("{name} must be from {} to {}, not {value}", range.start(), range.end())))
}

impl GameArgs {
    /// A run that starts as soon as its one player is in. After its result they get a lobby.
    pub fn solo_setup(&self, home: &UserFiles) -> Result<HostSetup, AppError> {
        let mut setup = self.setup(home, home.solo_saves_dir(), MAX_SEATS, SOLO_BOTS)?;
        (setup.config.autostart, setup.config.autostarts_again) = (Some(1), false);
        setup.resume = ResumePolicy::Nothing;
        Ok(setup)
    }

    /// The settings that these flags name. A server's operator means them for every run.
    fn named_settings(&self) -> Vec<RunSettingKind> {
        let named = [
            (RunSettingKind::Mode, self.mode.is_some() || self.map.is_some()),
            (RunSettingKind::Difficulty, self.difficulty.is_some()),
            (RunSettingKind::Bots, self.bots.is_some()),
            (RunSettingKind::Peril, self.peril.is_some()),
        ];
        named.into_iter().filter_map(|(kind, is_named)| is_named.then_some(kind)).collect()
    }

    fn setup(&self, home: &UserFiles, saves: PathBuf, seats: u8, bots: u8) -> Result<HostSetup, AppError> {
        let bots = within("bots", self.bots.unwrap_or(bots), 0..=seats)?;
        let map = self.map.as_deref().map(find_map).transpose()?;
        let mode = self.mode.unwrap_or(if map.is_some() { Mode::Campaign } else { Mode::Descent });
        let peril = within("peril", self.peril.unwrap_or(0), 0..=Peril::HIGHEST.level())?;
        let mut setup = HostSetup::at_home(home, self.saves.clone().unwrap_or(saves))?;
        let config = &mut setup.config;
        (config.seats, config.bots, config.seed) = (seats, bots, self.seed);
        (config.mode, config.peril, config.maps) = (mode, peril.into(), map.into_iter().collect());
        config.difficulty = self.difficulty.unwrap_or(config.difficulty);
        Ok(setup)
    }
}

/// The saves folder that a config file names. A slip in another key must not lock the operator out of a running host.
pub fn saves_in_config(path: &Path) -> Result<Option<PathBuf>, AppError> {
    #[derive(Default, serde::Deserialize)]
    #[serde(default)]
    struct SavesKey {
        saves: Option<PathBuf>,
    }
    let SavesKey { saves } = store::read_versioned(path, CONFIG_VERSION)?;
    saves.map(|named| path_in_file(path, named)).transpose()
}

impl HostArgs {
    /// Fills in what the flags left open. Paths in the file are relative to its folder.
    pub fn with_config(self) -> Result<Self, AppError> {
        let Some(path) = &self.config else { return Ok(self) };
        let file: HostConfigFile = store::read_versioned(path, CONFIG_VERSION)?;
        let beside = |named: PathBuf| path_in_file(path, named);
        let map =
            |named: PathBuf| if named.to_str().and_then(Map::built_in).is_some() { Ok(named) } else { beside(named) };
        Ok(Self {
            config: None,
            new: self.new,
            until_stdin_closes: self.until_stdin_closes,
            is_headless: self.is_headless,
            game: GameArgs {
                mode: self.game.mode.or(file.mode.map(|word| word.0)),
                peril: self.game.peril.or(file.peril),
                map: self.game.map.or(file.map.map(map).transpose()?),
                difficulty: self.game.difficulty.or(file.difficulty.map(|word| word.0)),
                bots: self.game.bots.or(file.bots),
                seed: self.game.seed.or(file.seed),
                saves: self.game.saves.or(file.saves.map(beside).transpose()?),
            },
            seats: self.seats.or(file.seats),
            autostart: self.autostart.or(file.autostart),
            rules: self.rules.or(file.rules.map(|word| word.0)),
            grace: self.grace.or(file.grace),
            absent: self.absent.or(file.absent.map(|word| word.0)),
            on_expiry: self.on_expiry.or(file.on_expiry.map(|word| word.0)),
            bind: self.bind.or(file.bind),
            public_address: self.public_address.or(file.public_address),
            open_port: self.open_port || file.open_port,
            rooms: self.rooms.or(file.rooms),
            rooms_per_address: self.rooms_per_address.or(file.rooms_per_address),
            public: self.public || file.public,
            password_file: self.password_file.or(file.password_file.map(beside).transpose()?),
            ssh: self.ssh || file.ssh,
            hand_over: self.hand_over.or(file.hand_over.map(|word| word.0)),
            no_announce: self.no_announce || file.no_announce,
            metrics: self.metrics.or(file.metrics),
            log_format: self.log_format.or(file.log_format.map(|word| word.0)),
            verbose: self.verbose || file.verbose,
        })
    }

    /// `name` is whose game it is, for the local network's list.
    pub fn setup(&self, home: &UserFiles, name: Name) -> Result<HostSetup, AppError> {
        let seats = within("seats", self.seats.unwrap_or(MAX_SEATS), 1..=MAX_SEATS)?;
        let autostart = self.autostart.map(|players| within("autostart", players, 1..=seats)).transpose()?;
        let rooms = within("rooms", self.rooms.unwrap_or(1), ROOMS)?;
        let rooms_per_address =
            self.rooms_per_address.map(|rooms| within("rooms_per_address", rooms, ROOMS)).transpose()?;
        if self.public && self.password_file.is_some() {
            return Err(AppError::bad_input(
                "`public` lets everyone in, so the password would do nothing; leave out one of the two",
            ));
        }
        if self.open_port && self.bind.is_some_and(|bind| bind.ip().to_canonical().is_loopback()) {
            return Err(AppError::bad_input(
                "a router cannot forward to a loopback address; leave out `bind` or `open_port`",
            ));
        }
        let password = self.password_file.as_deref().map(read_password).transpose()?;
        let rules = self.rules()?;
        let mut setup = self.game.setup(home, home.saves_dir(), seats, 0)?;
        let config = &mut setup.config;
        (config.rules, config.autostart, config.rooms) = (rules, autostart, rooms.into());
        config.rooms_per_source = rooms_per_address.map_or(config.rooms_per_source, Into::into);
        config.is_public = self.public;
        config.hand_over = self.hand_over.map_or(!self.is_headless, |choice| choice == OnOrOff::On);
        if self.is_headless {
            config.fixed = self.game.named_settings();
        }
        config.ssh = if self.ssh { SshPolicy::On } else { SshPolicy::Off };
        if let Some(password) = &password {
            setup.require_password(password);
        }
        Ok(HostSetup {
            resume: if self.new { ResumePolicy::Nothing } else { ResumePolicy::All },
            listen: self.bind.map_or(ListenOn::Everywhere, ListenOn::At),
            ssh: Some(ssh_guests::start),
            public_address: self.public_address.clone(),
            opens_port: self.open_port,
            announce_as: (!self.no_announce).then_some(name),
            metrics: self.metrics,
            ..setup
        })
    }

    /// For a host that was started from these flags, and with `started` once its file had filled them in.
    pub fn reloader(self, started: Self, home: UserFiles) -> ConfigReloader {
        Arc::new(move || {
            let now = self.clone().with_config()?;
            let changes = [
                ("saves", now.game.saves != started.game.saves),
                ("bind", now.bind != started.bind),
                ("public_address", now.public_address != started.public_address),
                ("open_port", now.open_port != started.open_port),
                ("ssh", now.ssh != started.ssh),
                ("hand_over", now.hand_over != started.hand_over),
                ("no_announce", now.no_announce != started.no_announce),
                ("metrics", now.metrics != started.metrics),
                ("log_format", now.log_format != started.log_format),
                ("verbose", now.verbose != started.verbose),
            ];
            let needs_restart = changes.into_iter().filter_map(|(key, has_changed)| has_changed.then_some(key));
            Ok(ReloadedConfig {
                config: now.setup(&home, Name::new(""))?.config,
                needs_restart: needs_restart.collect(),
            })
        })
    }

    fn rules(&self) -> Result<AbsenceRules, AppError> {
        let usual = AbsenceRules::from(self.rules.unwrap_or_default());
        self.grace.map(|grace| within("grace", grace.0.as_secs_f64(), GRACE_SECONDS)).transpose()?;
        Ok(AbsenceRules {
            grace: self.grace.map_or(usual.grace, |grace| grace.0.into()),
            absent: self.absent.unwrap_or(usual.absent),
            on_expiry: self.on_expiry.unwrap_or(usual.on_expiry),
            ..usual
        })
    }
}
