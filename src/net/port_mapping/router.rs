//! One request to a home router, in any of its three protocols.

use std::net::{IpAddr, Ipv4Addr, SocketAddrV4};
use std::num::NonZeroU16;
use std::sync::Arc;
use std::time::Duration;

use crab_nat::{InternetProtocol, PortMappingOptions, TimeoutConfig, natpmp, pcp};
use igd_next::{AddPortError, Gateway, PortMappingProtocol, RequestError, SearchOptions};
use tokio::sync::oneshot;
use tokio::time::timeout;

use crate::protocol::{MAPPING_LASTS, MappingError, MappingProtocol, Transport};

/// A router is one hop away, so three tries take under a second.
const RETRIES: TimeoutConfig = TimeoutConfig {
    initial_timeout: Duration::from_millis(250),
    max_retries: 2,
    max_retry_timeout: Some(Duration::from_millis(250)),
};
/// For a search or a request by UPnP, whose library would wait 10 s.
const UPNP_ANSWERS_WITHIN: Duration = Duration::from_secs(2);

/// This machine's way out to the internet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DefaultRoute {
    pub own: Ipv4Addr,
    pub router: Ipv4Addr,
}

impl DefaultRoute {
    /// It blocks, though only to ask the system.
    pub fn find() -> Option<Self> {
        let interface = netdev::get_default_interface().ok()?;
        let router = *interface.gateway?.ipv4.first()?;
        let own = interface.ipv4.iter().find(|subnet| subnet.contains(&router))?.addr();
        Some(Self { own, router })
    }
}

/// What is asked of a router.
#[derive(Clone, Copy)]
pub(super) struct MappingRequest {
    pub transport: Transport,
    pub inside_port: NonZeroU16,
    pub outside_port: u16,
}

pub(super) trait Router {
    fn protocol(&self) -> MappingProtocol;
    /// Returns the outside address, whose port may not be the one that was asked for.
    async fn map(&self, request: MappingRequest) -> Result<SocketAddrV4, MappingError>;
    async fn unmap(&self, request: MappingRequest);
}

pub(super) enum HomeRouter {
    /// A router changes a mapping only for whoever shows the nonce that made it.
    Pcp(DefaultRoute, pcp::Nonce),
    NatPmp(DefaultRoute),
    Upnp(DefaultRoute, Arc<Gateway>),
}

impl HomeRouter {
    pub async fn find(protocol: MappingProtocol, route: DefaultRoute, nonce: pcp::Nonce) -> Result<Self, MappingError> {
        match protocol {
            MappingProtocol::Pcp => Ok(Self::Pcp(route, nonce)),
            MappingProtocol::NatPmp => Ok(Self::NatPmp(route)),
            MappingProtocol::Upnp => {
                let mut search = SearchOptions::default();
                (search.bind_addr, search.timeout) = ((route.own, 0).into(), Some(UPNP_ANSWERS_WITHIN));
                let found = on_thread(|| igd_next::search_gateway(search).ok()).await?;
                Ok(Self::Upnp(route, found.ok_or(MappingError::NoAnswer)?.into()))
            }
        }
    }
}

impl Router for HomeRouter {
    fn protocol(&self) -> MappingProtocol {
        match self {
            Self::Pcp(..) => MappingProtocol::Pcp,
            Self::NatPmp(_) => MappingProtocol::NatPmp,
            Self::Upnp(..) => MappingProtocol::Upnp,
        }
    }

    async fn map(&self, request: MappingRequest) -> Result<SocketAddrV4, MappingError> {
        let MappingRequest { transport, inside_port, outside_port } = request;
        let (protocol, seconds) = (nat_protocol(transport), MAPPING_LASTS.as_secs() as u32);
        let options = PortMappingOptions {
            external_port: NonZeroU16::new(outside_port),
            lifetime_seconds: Some(seconds),
            timeout_config: Some(RETRIES),
        };
        let (ip, port) = match self {
            Self::Pcp(DefaultRoute { own, router }, nonce) => {
                let base = pcp::BaseMapRequest::new((*router).into(), (*own).into(), protocol, inside_port);
                let made = pcp::port_mapping(base, Some(*nonce), None, options).await.map_err(pcp_error)?;
                let crab_nat::PortMappingType::Pcp { external_ip, .. } = made.mapping_type() else {
                    return Err(MappingError::NoAnswer);
                };
                (external_ip, made.external_port().get())
            }
            Self::NatPmp(route) => {
                let router = route.router.into();
                let ip = natpmp::external_address(router, Some(RETRIES)).await.map_err(nat_pmp_error)?;
                let made = natpmp::port_mapping(router, protocol, inside_port, options).await.map_err(nat_pmp_error)?;
                (ip.into(), made.external_port().get())
            }
            Self::Upnp(route, gateway) => {
                let (gateway, inside) = (gateway.clone(), (route.own, inside_port.get()).into());
                let ask = move || {
                    let ip = gateway.get_external_ip().map_err(upnp_address_error)?;
                    let add =
                        |lease| gateway.add_port(upnp_protocol(transport), outside_port, inside, lease, "Emberline");
                    match add(seconds) {
                        Err(AddPortError::OnlyPermanentLeasesSupported) => add(0),
                        added => added,
                    }
                    .map_err(upnp_error)
                    .map(|()| ip)
                };
                (on_thread(ask).await??, outside_port)
            }
        };
        let IpAddr::V4(ip) = ip.to_canonical() else { return Err(MappingError::NotPublic(None)) };
        Ok(SocketAddrV4::new(ip, port))
    }

    async fn unmap(&self, MappingRequest { transport, inside_port, outside_port }: MappingRequest) {
        let protocol = nat_protocol(transport);
        match self {
            Self::Pcp(DefaultRoute { own, router }, nonce) => {
                let range = pcp::DropMappingRange::Single { internal_port: inside_port, protocol };
                _ = pcp::try_drop_mapping((*router).into(), (*own).into(), *nonce, range, Some(RETRIES)).await;
            }
            Self::NatPmp(route) => {
                _ = natpmp::try_drop_mapping(route.router.into(), protocol, Some(inside_port), Some(RETRIES)).await;
            }
            Self::Upnp(_, gateway) => {
                let gateway = gateway.clone();
                _ = on_thread(move || gateway.remove_port(upnp_protocol(transport), outside_port).is_ok()).await;
            }
        }
    }
}

/// A thread of tokio's blocking pool would keep the program from ending while a router is silent.
pub(super) async fn on_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T, MappingError> {
    let (done, outcome) = oneshot::channel();
    _ = std::thread::Builder::new().name("router".into()).spawn(move || _ = done.send(work()));
    timeout(UPNP_ANSWERS_WITHIN, outcome).await.ok().and_then(Result::ok).ok_or(MappingError::NoAnswer)
}

fn nat_protocol(transport: Transport) -> InternetProtocol {
    if transport == Transport::Tcp { InternetProtocol::Tcp } else { InternetProtocol::Udp }
}

fn upnp_protocol(transport: Transport) -> PortMappingProtocol {
    if transport == Transport::Tcp { PortMappingProtocol::TCP } else { PortMappingProtocol::UDP }
}

fn pcp_error(failure: pcp::Failure) -> MappingError {
    use pcp::Failure::*;
    match failure {
        Socket(_) | Timeout | Nonce | InvalidResponse(_) | UnsupportedVersion(_) => MappingError::NoAnswer,
        NetworkFailure(_) => MappingError::NotPublic(None),
        _ => MappingError::Refused,
    }
}

fn nat_pmp_error(failure: natpmp::Failure) -> MappingError {
    use natpmp::Failure::*;
    match failure {
        NotAuthorized | OutOfResources => MappingError::Refused,
        NetworkFailure => MappingError::NotPublic(None),
        _ => MappingError::NoAnswer,
    }
}

fn upnp_address_error(error: igd_next::GetExternalIpError) -> MappingError {
    match error {
        igd_next::GetExternalIpError::ActionNotAuthorized => MappingError::Refused,
        // A router with no public address gives an error or an empty one.
        igd_next::GetExternalIpError::RequestError(RequestError::ErrorCode(..) | RequestError::InvalidResponse(_)) => {
            MappingError::NotPublic(None)
        }
        _ => MappingError::NoAnswer,
    }
}

fn upnp_error(error: AddPortError) -> MappingError {
    match error {
        AddPortError::PortInUse => MappingError::PortTaken,
        AddPortError::RequestError(RequestError::AttoHttpError(_) | RequestError::IoError(_)) => MappingError::NoAnswer,
        _ => MappingError::Refused,
    }
}
