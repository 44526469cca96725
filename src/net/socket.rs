//! Binding one port for both UDP and TCP, and the options that the game's sockets need.

use std::io::{self, ErrorKind};
use std::net::{SocketAddr, UdpSocket};

use socket2::{Domain, SockRef, Socket, Type};
use tokio::net::{TcpListener, TcpStream};

/// Room for every client's packets to arrive at once. The system may grant less.
const UDP_RECEIVE_BUFFER: usize = 4 << 20;
/// All QUIC links share it, and the kernel charges it for the packets that wait for a machine that has left the local
/// network. If it filled, nobody could be sent anything. The system may grant less.
const UDP_SEND_BUFFER: usize = 4 << 20;
const LEAST_UDP_BUFFER: usize = 64 << 10;
/// Small, because whatever the kernel holds through an outage arrives stale.
const TCP_SEND_BUFFER: usize = 16 << 10;
const TCP_BACKLOG: i32 = 1024;
/// A port that the system picks for TCP may be taken for UDP.
const FREE_PORT_TRIES: usize = 16;

#[derive(Debug, thiserror::Error)]
pub enum BindError {
    #[error("port {} is already in use, perhaps by another host; stop that one, or pick another port with --bind", .0.port())]
    Busy(SocketAddr),
    #[error("{} is not an address of this machine; give one that is to --bind, or 0.0.0.0 for all", .0.ip())]
    NotLocal(SocketAddr),
    #[error("this user may not listen on port {}; pick one above 1023 with --bind", .0.port())]
    Denied(SocketAddr),
    #[error("cannot listen on {0}: {1}; try another address with --bind")]
    Other(SocketAddr, io::Error),
}

impl BindError {
    pub(super) fn new(addr: SocketAddr, error: io::Error) -> Self {
        match error.kind() {
            ErrorKind::AddrInUse => Self::Busy(addr),
            ErrorKind::AddrNotAvailable => Self::NotLocal(addr),
            ErrorKind::PermissionDenied => Self::Denied(addr),
            _ => Self::Other(addr, error),
        }
    }
}

pub fn bind_both(addr: SocketAddr) -> io::Result<(UdpSocket, TcpListener)> {
    let tries = if addr.port() == 0 { FREE_PORT_TRIES } else { 1 };
    (1..tries).fold(try_bind_both(addr), |bound, _| bound.or_else(|_| try_bind_both(addr)))
}

fn try_bind_both(addr: SocketAddr) -> io::Result<(UdpSocket, TcpListener)> {
    let tcp = dual_stack(addr, Type::STREAM)?;
    // On Unix this lets a restarted host bind at once. On Windows it would let two hosts share the port.
    tcp.set_reuse_address(cfg!(unix))?;
    tcp.bind(&addr.into())?;
    tcp.listen(TCP_BACKLOG)?;
    let tcp = TcpListener::from_std(tcp.into())?;
    let udp = dual_stack(addr, Type::DGRAM)?;
    ask_for_buffer(UDP_RECEIVE_BUFFER, |size| udp.set_recv_buffer_size(size))?;
    ask_for_buffer(UDP_SEND_BUFFER, |size| udp.set_send_buffer_size(size))?;
    udp.bind(&tcp.local_addr()?.into())?;
    Ok((udp.into(), tcp))
}

/// Linux trims a size that is above its limit, but macOS refuses it. So this halves the size until it is taken.
fn ask_for_buffer(wanted: usize, mut set: impl FnMut(usize) -> io::Result<()>) -> io::Result<()> {
    match set(wanted) {
        Err(_) if wanted > LEAST_UDP_BUFFER => ask_for_buffer(wanted / 2, set),
        result => result,
    }
}

fn dual_stack(addr: SocketAddr, kind: Type) -> io::Result<Socket> {
    let socket = Socket::new(Domain::for_address(addr), kind, None)?;
    socket.set_nonblocking(true)?;
    if addr.is_ipv6() {
        socket.set_only_v6(false)?;
    }
    Ok(socket)
}

/// The next connection. Accepting fails when descriptors run out, which passes.
pub async fn accept(listener: &TcpListener) -> (TcpStream, SocketAddr) {
    loop {
        match listener.accept().await {
            Ok(accepted) => return accepted,
            Err(_) => tokio::time::sleep(std::time::Duration::from_millis(50)).await,
        }
    }
}

pub fn tune(stream: &TcpStream) -> io::Result<()> {
    stream.set_nodelay(true)?;
    #[cfg(target_os = "linux")]
    if let Err(error) = super::tcp_backoff::limit(stream) {
        tracing::debug!(%error, "TCP keeps its usual back-off");
    }
    SockRef::from(stream).set_send_buffer_size(TCP_SEND_BUFFER)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What a system grants if it refuses any size above `limit`.
    fn granted(limit: usize) -> Option<usize> {
        let mut granted = None;
        let result = ask_for_buffer(4 << 20, |size| {
            granted = (size <= limit).then_some(size);
            granted.map(drop).ok_or(ErrorKind::OutOfMemory.into())
        });
        assert_eq!(result.is_ok(), granted.is_some());
        granted
    }

    #[test]
    fn a_buffer_that_is_refused_is_asked_for_smaller() {
        assert_eq!(granted(8 << 20), Some(4 << 20));
        // macOS grants eight ninths of `kern.ipc.maxsockbuf`.
        assert_eq!(granted((4 << 20) * 8 / 9), Some(2 << 20));
        assert_eq!(granted(64 << 10), Some(64 << 10));
        assert_eq!(granted(0), None);
    }
}
