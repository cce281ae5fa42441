//! Who may use a file that takes another's place.

use std::fs::File;

use rustix::buffer::spare_capacity;
use rustix::fs::{self, Gid, Mode, Stat, Uid, XattrFlags};
use rustix::io::Errno;
use rustix::process;

const ACL: &str = "system.posix_acl_access";
/// The kernel's limit for any extended attribute.
const MAX_ACL_SIZE: usize = 64 * 1024;

/// Gives `new` the group, the ACL and the mode of the file at `path`.
///
/// Without its group or its ACL, the old mode would speak of other people. Then only the owner may
/// write, and the group may read only if everyone could.
pub fn copy(path: &[u8], old: &Stat, new: &File) {
    let kept =
        fs::fchown(new, None, Some(Gid::from_raw(old.st_gid))).and_then(|()| copy_acl(path, new));
    let mode = match kept {
        Ok(()) => old.st_mode & 0o777,
        Err(_) if old.st_mode & 0o004 != 0 => old.st_mode & 0o744,
        Err(_) => old.st_mode & 0o700,
    };
    set_mode(new, mode);
}

/// Only root can give a file away. Anyone else stays its owner.
pub fn copy_owner(old: &Stat, new: &File) {
    let _ = fs::fchown(new, Some(Uid::from_raw(old.st_uid)), None);
}

/// For a file that replaces none.
pub fn follow_umask(new: &File) {
    let umask = process::umask(Mode::empty());
    process::umask(umask);
    set_mode(new, 0o666 & !umask.as_raw_mode());
}

fn copy_acl(path: &[u8], new: &File) -> Result<(), Errno> {
    let mut acl = Vec::with_capacity(MAX_ACL_SIZE);
    match fs::getxattr(path, ACL, spare_capacity(&mut acl)) {
        Ok(_) => fs::fsetxattr(new, ACL, &acl, XattrFlags::empty()),
        // The new file may have inherited one from its directory.
        Err(Errno::NODATA | Errno::NOTSUP) => match fs::fremovexattr(new, ACL) {
            Err(Errno::NODATA | Errno::NOTSUP) => Ok(()),
            removed => removed,
        },
        Err(errno) => Err(errno),
    }
}

fn set_mode(file: &File, mode: u32) {
    // Some file systems keep no modes.
    let _ = fs::fchmod(file, Mode::from_raw_mode(mode));
}
