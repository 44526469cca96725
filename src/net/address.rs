//! Addresses and invites, as people type and paste them.

use std::fmt;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV4, SocketAddrV6};
use std::str::FromStr;

use data_encoding::BASE32_NOPAD;
use serde::{Deserialize, Serialize};

use crate::protocol::{BadRoomName, DEFAULT_PORT, Fingerprint, RoomName, RoomSecret, Secret};

const SCHEME: &str = "emberline";
const MAX_ADDRESS_BYTES: usize = 512;

/// Where a game is. `Display` gives the whole invite, secret included: log [`Address::endpoint`] instead.
#[derive(Clone, Debug, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Address {
    /// A name in lower case, or an IP address without brackets.
    pub host: String,
    pub port: u16,
    /// False when the text gave no port, so that `port` is the default. Equality ignores it.
    pub has_explicit_port: bool,
    /// Where the host is on its own network, when `host` is its router.
    pub inside: Option<SocketAddrV4>,
    pub room: Option<RoomName>,
    pub fingerprint: Option<Fingerprint>,
    /// Written out only beside a fingerprint, so that it never goes to an unchecked host.
    pub secret: Option<RoomSecret>,
}

/// None of these repeats the text, which may hold a secret.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum AddressError {
    #[error("the address is empty; give a name, an IP address or an invite")]
    Empty,
    #[error("the address is longer than {MAX_ADDRESS_BYTES} bytes; paste only the invite")]
    TooLong,
    #[error("an invite starts with {SCHEME}://; ask the host for theirs, or give just name:port")]
    Scheme,
    #[error("the host is neither a name (letters, digits, - and .) nor an IP address; check it for a slip")]
    Host,
    #[error("the port, after the colon, must be a number from 1 to 65535; leave it out for {DEFAULT_PORT}")]
    Port,
    #[error("the room, after the slash, is wrong: {0}")]
    Room(#[from] BadRoomName),
    #[error("the invite's key, after the #, is cut short or mistyped; copy the whole invite again")]
    Key,
}

impl Address {
    /// `host:port`, which holds no secret.
    pub fn endpoint(&self) -> String {
        let Self { host, port, .. } = self;
        if host.contains(':') { format!("[{host}]:{port}") } else { format!("{host}:{port}") }
    }

    /// Whether this is `earlier` as its host gives it after the router's address has changed.
    pub fn replaces(&self, earlier: &Self) -> bool {
        self.inside.is_some() && self.inside == earlier.inside && self.endpoint() != earlier.endpoint()
    }

    /// `fe80::1` for `fe80::1%eth0`.
    pub fn host_without_zone(&self) -> &str {
        split(&self.host, '%').0
    }

    /// Where to dial a link-local IPv6 address that does not say which interface it is on: on every one of
    /// `own_interfaces`. The zone in an invite is not believed, since it was written on another machine.
    pub fn link_local_targets<I>(&self, own_interfaces: impl FnOnce() -> I) -> Option<Vec<SocketAddr>>
    where
        I: IntoIterator<Item = u32>,
    {
        let ip = self.host_without_zone().parse().ok().filter(Ipv6Addr::is_unicast_link_local)?;
        let is_zone_known = self.host.contains('%') && self.fingerprint.is_none();
        let on_interface = |index| SocketAddrV6::new(ip, self.port, 0, index).into();
        (!is_zone_known).then(|| own_interfaces().into_iter().map(on_interface).collect())
    }
}

impl PartialEq for Address {
    fn eq(&self, other: &Self) -> bool {
        let Self { host, port, has_explicit_port: _, inside, room, fingerprint, secret } = self;
        (host, port, inside, room, fingerprint, secret)
            == (&other.host, &other.port, &other.inside, &other.room, &other.fingerprint, &other.secret)
    }
}

impl From<SocketAddr> for Address {
    fn from(socket: SocketAddr) -> Self {
        let host = match socket {
            SocketAddr::V6(v6) if v6.scope_id() != 0 => format!("{}%{}", v6.ip(), v6.scope_id()),
            _ => socket.ip().to_canonical().to_string(),
        };
        Self {
            host,
            port: socket.port(),
            has_explicit_port: true,
            inside: None,
            room: None,
            fingerprint: None,
            secret: None,
        }
    }
}

impl FromStr for Address {
    type Err = AddressError;

    fn from_str(text: &str) -> Result<Self, AddressError> {
        if text.len() > MAX_ADDRESS_BYTES {
            return Err(AddressError::TooLong);
        }
        let wrapping = |c: char| c.is_whitespace() || "\"'`<>│|“”‘’\u{feff}\u{200b}".contains(c);
        let text = text.trim_start_matches(wrapping).trim_end_matches(|c| wrapping(c) || c == '.' || c == ',');
        let text = match text.split_once("://") {
            Some((scheme, rest)) if scheme.trim().eq_ignore_ascii_case(SCHEME) => rest,
            Some(_) => return Err(AddressError::Scheme),
            None if text.is_empty() => return Err(AddressError::Empty),
            None => text,
        };
        let (text, key) = split(text, '#');
        let (endpoint, room) = split(text, '/');
        let (endpoint, inside) = split(endpoint, ',');
        let (host, port) = parse_endpoint(endpoint)?;
        let inside = inside.map(|inside| parse_inside(inside, port.unwrap_or(DEFAULT_PORT))).transpose()?;
        let room = room.map(|room| room.trim_end_matches('/')).filter(|room| !room.is_empty());
        let key = key.map(|key| parse_key(key).ok_or(AddressError::Key)).transpose()?;
        Ok(Self {
            host,
            port: port.unwrap_or(DEFAULT_PORT),
            has_explicit_port: port.is_some(),
            inside,
            room: room.map(str::parse).transpose()?,
            fingerprint: key.map(|(fingerprint, _)| fingerprint),
            secret: key.and_then(|(_, secret)| secret),
        })
    }
}

fn split(text: &str, mark: char) -> (&str, Option<&str>) {
    text.split_once(mark).map_or((text.trim(), None), |(before, after)| (before.trim(), Some(after.trim())))
}

fn parse_endpoint(text: &str) -> Result<(String, Option<u16>), AddressError> {
    let (host, port) = if let Some(bracketed) = text.strip_prefix('[') {
        let (inside, after) = split(bracketed, ']');
        let port = match after.ok_or(AddressError::Host)? {
            "" => None,
            after => Some(after.strip_prefix(':').ok_or(AddressError::Port)?.trim()),
        };
        (parse_ipv6(inside), port)
    } else if text.matches(':').count() > 1 {
        (parse_ipv6(text), None)
    } else {
        let (name, port) = split(text, ':');
        (parse_name(name), port)
    };
    let host = host.ok_or(AddressError::Host)?;
    let port = port.map(|port| port.parse().ok().filter(|&port| port != 0).ok_or(AddressError::Port));
    Ok((host, port.transpose()?))
}

fn parse_inside(text: &str, outside_port: u16) -> Result<SocketAddrV4, AddressError> {
    let (ip, port) = parse_endpoint(text)?;
    Ok(SocketAddrV4::new(ip.parse().map_err(|_| AddressError::Host)?, port.unwrap_or(outside_port)))
}

fn parse_ipv6(text: &str) -> Option<String> {
    let (ip, zone) = split(text, '%');
    let ip: Ipv6Addr = ip.parse().ok()?;
    match zone {
        Some(zone) => zone.split('.').all(is_label).then(|| format!("{ip}%{zone}")),
        None => Some(ip.to_string()),
    }
}

fn parse_name(text: &str) -> Option<String> {
    let name = text.strip_suffix('.').unwrap_or(text);
    // The system's resolver would read a typo such as 192.168.1 as some other address.
    let numeric = name.chars().all(|c| c.is_ascii_digit() || c == '.');
    let valid = if numeric { name.parse::<Ipv4Addr>().is_ok() } else { name.split('.').all(is_label) };
    valid.then(|| name.to_ascii_lowercase())
}

fn is_label(text: &str) -> bool {
    (1..=63).contains(&text.len()) && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_')
}

fn parse_key(text: &str) -> Option<(Fingerprint, Option<RoomSecret>)> {
    // A long invite is often copied from two lines of a terminal, with a dialog's border between them.
    let text = text.split(|c: char| c.is_whitespace() || "│|".contains(c)).collect::<String>().to_ascii_uppercase();
    let (fingerprint, secret) = text.split_at_checked(Fingerprint::LETTERS)?;
    let secret = match secret {
        "" => None,
        secret => Some(Secret(BASE32_NOPAD.decode(secret.as_bytes()).ok()?.try_into().ok()?)),
    };
    Some((fingerprint.parse().ok()?, secret))
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.room.is_some() || self.fingerprint.is_some() {
            write!(f, "{SCHEME}://")?;
        }
        f.write_str(&self.endpoint())?;
        match self.inside {
            Some(inside) if inside.port() == self.port => write!(f, ",{}", inside.ip())?,
            Some(inside) => write!(f, ",{inside}")?,
            None => {}
        }
        if let Some(room) = &self.room {
            write!(f, "/{room}")?;
        }
        if let Some(fingerprint) = self.fingerprint {
            let secret = self.secret.map(|secret| BASE32_NOPAD.encode(&secret.0)).unwrap_or_default();
            write!(f, "#{fingerprint}{}", secret.to_ascii_lowercase())?;
        }
        Ok(())
    }
}

impl TryFrom<String> for Address {
    type Error = AddressError;

    fn try_from(text: String) -> Result<Self, AddressError> {
        text.parse()
    }
}

impl From<Address> for String {
    fn from(address: Address) -> Self {
        address.to_string()
    }
}
