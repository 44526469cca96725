//! Maps UDP and TCP to one outside port, since an invite has only one.

use std::net::SocketAddrV4;
use std::num::NonZeroU16;

use super::router::{MappingRequest, Router};
use crate::protocol::{MappingError, PortMapping, Transport, is_public_ipv4};

/// Other computers in the house may be hosting too.
const PORTS_TRIED: u16 = 4;

/// It leaves nothing mapped unless it succeeds, or the router falls silent.
pub(super) async fn map(
    router: &impl Router,
    inside_port: NonZeroU16,
    wanted: u16,
) -> Result<PortMapping, MappingError> {
    for port in (0..PORTS_TRIED).filter_map(|step| wanted.checked_add(step)) {
        match map_at(router, inside_port, port).await {
            Err(MappingError::PortTaken) => {}
            made => return made.map(|outside| PortMapping { outside, by: router.protocol() }),
        }
    }
    Err(MappingError::PortTaken)
}

pub(super) async fn unmap(router: &impl Router, inside_port: NonZeroU16, outside_port: u16) {
    let unmap = |transport| router.unmap(MappingRequest { transport, inside_port, outside_port });
    tokio::join!(unmap(Transport::Quic), unmap(Transport::Tcp));
}

async fn map_at(router: &impl Router, inside_port: NonZeroU16, port: u16) -> Result<SocketAddrV4, MappingError> {
    let request = |transport, outside_port| MappingRequest { transport, inside_port, outside_port };
    let udp = router.map(request(Transport::Quic, port)).await?;
    let tcp = match *udp.ip() {
        ip if is_public_ipv4(ip) => router.map(request(Transport::Tcp, udp.port())).await,
        ip => Err(MappingError::NotPublic(Some(ip).filter(|ip| !ip.is_unspecified()))),
    };
    match tcp {
        Ok(tcp) if tcp == udp => return Ok(udp),
        // Guests may be playing through the half that stands.
        Err(MappingError::NoAnswer) => return Err(MappingError::NoAnswer),
        Ok(tcp) => router.unmap(request(Transport::Tcp, tcp.port())).await,
        Err(_) => {}
    }
    router.unmap(request(Transport::Quic, udp.port())).await;
    tcp.and(Err(MappingError::PortTaken))
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;
    use std::collections::BTreeSet;
    use std::net::Ipv4Addr;

    use futures_util::FutureExt;

    use super::*;
    use crate::protocol::MappingProtocol;

    /// Another computer has TCP 7717. By UPnP that is an error, and otherwise the router gives the next port.
    struct BusyRouter {
        protocol: MappingProtocol,
        ip: Ipv4Addr,
        mapped: RefCell<BTreeSet<(bool, u16)>>,
    }

    impl Router for BusyRouter {
        fn protocol(&self) -> MappingProtocol {
            self.protocol
        }

        async fn map(&self, request: MappingRequest) -> Result<SocketAddrV4, MappingError> {
            let is_tcp = request.transport == Transport::Tcp;
            let port = match (is_tcp, request.outside_port) {
                (true, 7717) if self.protocol == MappingProtocol::Upnp => return Err(MappingError::PortTaken),
                (true, 7717) => 7718,
                (_, port) => port,
            };
            self.mapped.borrow_mut().insert((is_tcp, port));
            Ok(SocketAddrV4::new(self.ip, port))
        }

        async fn unmap(&self, request: MappingRequest) {
            assert!(self.mapped.borrow_mut().remove(&(request.transport == Transport::Tcp, request.outside_port)));
        }
    }

    fn ask(protocol: MappingProtocol, ip: Ipv4Addr) -> (Result<u16, MappingError>, Vec<(bool, u16)>) {
        let router = BusyRouter { protocol, ip, mapped: RefCell::default() };
        let made = map(&router, NonZeroU16::new(7717).unwrap(), 7717).now_or_never().unwrap();
        (made.map(|mapping| mapping.outside.port()), router.mapped.take().into_iter().collect())
    }

    #[test]
    fn both_transports_move_to_the_next_port_when_one_is_taken() {
        for protocol in [MappingProtocol::Upnp, MappingProtocol::Pcp] {
            assert_eq!(ask(protocol, Ipv4Addr::new(203, 0, 113, 5)), (Ok(7718), vec![(false, 7718), (true, 7718)]));
        }
    }

    #[test]
    fn a_router_behind_another_is_left_with_nothing_mapped() {
        let ip = Ipv4Addr::new(100, 70, 0, 9);
        assert_eq!(ask(MappingProtocol::NatPmp, ip), (Err(MappingError::NotPublic(Some(ip))), vec![]));
    }
}
