//! The host in a player's own process: the one that they started, or one that stands by for a guest.

use std::net::IpAddr;

use tokio::sync::broadcast::{self, error::RecvError};

use crate::app::AppError;
use crate::app::hosting::{HostHandle, HostSetup, InProcessHostEndpoint, ListenOn, SshServiceStarter};
use crate::host::LocalNetwork;
use crate::net::discovery::{InterfaceAddress, interface_addresses};
use crate::protocol::{FromOwnHost, Name, Peer, RunId, SUCCESSOR_PORT, ToOwnHost, VoterList};
use crate::store::{SaveDatabase, SaveFolder, UserFiles};
use crate::ui::SuccessorChoice;

/// A guest's standing offer to take runs over.
pub struct SuccessorWish {
    pub choice: SuccessorChoice,
    pub home: UserFiles,
    pub name: Name,
    /// For a run that has guests by ssh.
    pub ssh: SshServiceStarter,
}

#[derive(Default)]
pub(super) struct OwnHost {
    running: Option<(InProcessHostEndpoint, broadcast::Receiver<FromOwnHost>)>,
    /// Only a guest's. A hosting player's host outlives their session.
    pub handle: Option<HostHandle>,
    /// Taken when a host is started for it, so that a failure is not repeated.
    pub wish: Option<SuccessorWish>,
}

impl OwnHost {
    pub fn connect(&mut self, endpoint: InProcessHostEndpoint) {
        let reports = endpoint.from_host.subscribe();
        self.running = Some((endpoint, reports));
    }

    pub fn endpoint(&self) -> Option<&InProcessHostEndpoint> {
        self.running.as_ref().map(|(endpoint, _)| endpoint)
    }

    /// A host that is behind misses the message, and notices the gap at the next.
    pub fn send(&self, message: ToOwnHost) {
        self.endpoint().into_iter().for_each(|endpoint| _ = endpoint.to_host.try_send(message.clone()));
    }

    /// Cancel-safe.
    pub async fn next(&mut self) -> FromOwnHost {
        while let Some((_, reports)) = &mut self.running {
            match reports.recv().await {
                Ok(report) => return report,
                Err(RecvError::Lagged(_)) => {}
                Err(RecvError::Closed) => break,
            }
        }
        std::future::pending().await
    }

    /// Starts a guest's host, if the run's host is at `host_ip` and the player is willing there.
    pub fn stand_by(&mut self, run: RunId, list: &VoterList, host_ip: IpAddr) -> Result<(), AppError> {
        let is_willing = |wish: &mut SuccessorWish| match wish.choice {
            SuccessorChoice::Local => LocalNetwork::new(interface_addresses().iter().map(InterfaceAddress::subnet))
                .contains(Peer::Remote(host_ip)),
            choice => choice == SuccessorChoice::On,
        };
        self.wish.take_if(is_willing).map_or(Ok(()), |wish| self.start(wish, run, list, Some(host_ip)))
    }

    /// Starts it before any host has answered, if it has a copy of the run. That copy may be the only one left.
    pub fn resume(&mut self, run: RunId, list: &VoterList) -> Result<(), AppError> {
        let has_copy = |wish: &mut SuccessorWish| {
            wish.choice != SuccessorChoice::Off
                && SaveDatabase::peek(&wish.home.guest_saves_dir())
                    .is_ok_and(|runs| runs.iter().any(|it| it.run == run))
        };
        self.wish.take_if(has_copy).map_or(Ok(()), |wish| self.start(wish, run, list, None))
    }

    fn start(
        &mut self,
        wish: SuccessorWish,
        run: RunId,
        list: &VoterList,
        host_ip: Option<IpAddr>,
    ) -> Result<(), AppError> {
        let setup = HostSetup::for_guest(&wish.home, run, ListenOn::Nowhere, wish.name.clone(), wish.ssh)?;
        let key = setup.host_key.fingerprint();
        // A second window on a computer adds nothing that would outlive the first.
        if SaveFolder::at(&setup.saves).is_in_use() || host_ip.is_some() && list.host.at.key == key {
            self.wish = Some(wish);
            return Ok(());
        }
        let listed = list.electorate().find(|voter| voter.at.key == key).map(|voter| voter.at.socket);
        let nearby = host_ip.or(listed.map(|socket| socket.ip())).unwrap_or(list.host.at.socket.ip());
        let port = listed.map_or(SUCCESSOR_PORT, |socket| socket.port());
        let listen = ListenOn::AsSuccessor { port, loopback: Some(nearby).filter(IpAddr::is_loopback) };
        let handle = HostHandle::start(HostSetup { listen, ..setup })?;
        self.connect(handle.local_endpoint());
        self.handle = Some(handle);
        Ok(())
    }
}
