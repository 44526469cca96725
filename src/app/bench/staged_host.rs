//! A host on a thread of the benchmark's process, since nothing outside a host's process may change its worlds.

use std::net::{Ipv4Addr, SocketAddr};
use std::ops::ControlFlow;

use tempfile::TempDir;
use tokio::sync::{mpsc, oneshot};

use super::crowd::StagedEnemyCrowd;
use super::players::PLAYERS_A_ROOM;
use super::straight_map::straight_map;
use crate::app::AppError;
use crate::app::hosting::{HostHandle, HostSetup, ListenOn};
use crate::app::rig::temporary_home;
use crate::game::{Map, World};
use crate::host::{HashCost, HostStopMode};
use crate::protocol::RoomName;
use crate::store::UserFiles;

/// Worlds to put in their rooms, and who to tell whether all the rooms were there.
type WorldSwap = (Vec<(RoomName, World)>, oneshot::Sender<bool>);

/// Each of its runs starts once four players have joined.
pub struct BenchCrowdHost {
    pub addr: SocketAddr,
    swaps: mpsc::Sender<WorldSwap>,
    handle: HostHandle,
    home: TempDir,
}

impl BenchCrowdHost {
    /// One room, on a map with no enemies but the crowd.
    pub fn with_crowd(crowd: Option<StagedEnemyCrowd>) -> Result<Self, AppError> {
        Self::start(1, vec![Map::parse(&straight_map(1, 0)).map_err(AppError::failed)?], crowd)
    }

    pub fn with_rooms(rooms: usize, maps: Vec<Map>) -> Result<Self, AppError> {
        Self::start(rooms, maps, None)
    }

    fn start(rooms: usize, maps: Vec<Map>, mut crowd: Option<StagedEnemyCrowd>) -> Result<Self, AppError> {
        let home = temporary_home()?;
        let files = UserFiles::at(home.path());
        let mut setup = HostSetup::at_home(&files, files.saves_dir())?;
        (setup.config.rooms, setup.config.maps, setup.config.autostart) = (rooms, maps, Some(PLAYERS_A_ROOM as u8));
        // This host's CPU is never measured, and 400 recovery codes at full cost would take ten seconds.
        setup.config.hash_cost = HashCost::TRIVIAL;
        setup.listen = ListenOn::At((Ipv4Addr::LOCALHOST, 0).into());
        let (swaps, mut requested) = mpsc::channel::<WorldSwap>(1);
        let handle = HostHandle::start_with(setup, async move |mut server| {
            let (mut staged_at, room) = (None, RoomName::default());
            loop {
                tokio::select! {
                    Some((worlds, done)) = requested.recv() => {
                        let mut swap = |(room, world)| server.host_mut().stage(&room, |old| *old = world).is_some();
                        _ = done.send(worlds.into_iter().all(&mut swap));
                    }
                    step = server.step() => if let ControlFlow::Break(shutdown) = step {
                        return server.shut_down(shutdown).await;
                    },
                }
                // Once after each step of the world.
                let host = server.host_mut();
                if let Some(crowd) = crowd.as_mut().filter(|_| host.world(&room).map(World::now) != staged_at) {
                    host.stage(&room, |world| crowd.stage(world));
                    staged_at = host.world(&room).map(World::now);
                }
            }
        })?;
        let addr = handle.local_addr().ok_or(AppError::failed("the host is not listening"))?;
        Ok(Self { addr, swaps, handle, home })
    }

    /// Puts each world in its room.
    pub async fn swap_worlds(&self, worlds: Vec<(RoomName, World)>) -> Result<(), AppError> {
        let (done, answer) = oneshot::channel();
        _ = self.swaps.send((worlds, done)).await;
        if answer.await != Ok(true) {
            return Err(AppError::failed("a room closed before its run was moved ahead"));
        }
        Ok(())
    }

    /// The same, and then it stops as for a restart. Returns the home, with the host's key and its save.
    pub async fn stop_with_worlds(self, worlds: Vec<(RoomName, World)>) -> Result<TempDir, AppError> {
        self.swap_worlds(worlds).await?;
        self.handle.stop(HostStopMode::Restart)?;
        Ok(self.home)
    }
}
