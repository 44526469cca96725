//! The wall clock, and this start of the machine.

use crate::host::BootId;

/// It may be wrong, so it only dates things: nothing is deleted by it.
pub fn unix_now() -> u64 {
    std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs()
}

/// When this machine started.
pub(super) fn booted_unix() -> u64 {
    unix_now().saturating_sub(sysinfo::System::uptime().unwrap_or_default())
}

/// `None` on Windows, which has no such id.
pub fn boot_id() -> Option<BootId> {
    let id = if cfg!(target_os = "macos") {
        String::from_utf8(
            std::process::Command::new("/usr/sbin/sysctl").args(["-n", "kern.bootsessionuuid"]).output().ok()?.stdout,
        )
        .ok()
    } else {
        std::fs::read_to_string("/proc/sys/kernel/random/boot_id").ok()
    };
    id.map(|id| BootId(id.trim().to_owned())).filter(|id| !id.0.is_empty())
}
