//! The messages that change devices, links and the core's settings.

use std::os::fd::{AsRawFd, BorrowedFd};

use rustix::io::Errno;

use super::device::Device;
use super::kernel::{ChangeRequest, Kernel};
use super::uapi::{DEV_TYPE_SMI, attr, command};
use crate::error::Result;
use crate::netlink::{Builder, flag};
use crate::text::Inert;

const NO_SUB_DEVICES: (Errno, &str) = (
    Errno::INVAL,
    "this kernel is older than Linux 6.11 and has no sub-devices, or the driver refused",
);

/// The kernel keeps one setting of a message and drops the others, so each has its own.
pub fn set_moderation(device: &Device, is_on: bool) -> ChangeRequest {
    let mut request = for_device(command::SET, device);
    request.u8(attr::DEV_DIM, is_on.into());
    ChangeRequest { request, hints: &[] }
}

/// With both, the name is the one that the device has in the new namespace.
pub fn move_or_rename(
    kernel: &mut Kernel,
    device: &Device,
    namespace: Option<BorrowedFd>,
    name: Option<&[u8]>,
) -> Result {
    kernel.change(placement(device, namespace, name))?;
    // Given both, a kernel before 7.3 only renames, and reports success.
    if let (Some(_), Some(name)) = (namespace, name)
        && kernel.has_device(device.index, name)?
        && let Err(error) = kernel.change(placement(device, namespace, None))
    {
        return Err(match kernel.change(placement(device, None, Some(&device.name))) {
            Ok(()) => error,
            Err(_) => error.at(format_args!("renamed to '{}', but not moved", Inert(name))),
        });
    }
    Ok(())
}

fn placement(device: &Device, namespace: Option<BorrowedFd>, name: Option<&[u8]>) -> ChangeRequest {
    let mut request = for_device(command::SET, device);
    if let Some(namespace) = namespace {
        request.u32(attr::NET_NS_FD, namespace.as_raw_fd() as u32);
    }
    if let Some(name) = name {
        request.string(attr::DEV_NAME, name);
    }
    let hints = &[
        (Errno::EXIST, "that name is taken in its network namespace; choose another"),
        (
            Errno::OPNOTSUPP,
            "it can move only in exclusive mode, and only if its driver supports that; see \
             'frmr system'",
        ),
        (Errno::INVAL, "the kernel cannot use that name, or that file is not a network namespace"),
    ];
    ChangeRequest { request, hints }
}

pub fn add_sub_device(parent: &Device, name: &[u8]) -> ChangeRequest {
    let mut request = for_device(command::NEWDEV, parent);
    request.string(attr::DEV_NAME, name);
    request.u8(attr::DEV_TYPE, DEV_TYPE_SMI);
    let hints = &[
        (Errno::OPNOTSUPP, "only a multi-plane InfiniBand card can have an SMI device"),
        (Errno::EXIST, "it has an SMI device already; 'frmr dev' lists it"),
        NO_SUB_DEVICES,
    ];
    ChangeRequest { request, hints }
}

pub fn delete_sub_device(device: &Device) -> ChangeRequest {
    let hints = &[
        (
            Errno::OPNOTSUPP,
            "only a device from 'dev add' can be deleted; for software RoCE use 'frmr link delete'",
        ),
        NO_SUB_DEVICES,
    ];
    ChangeRequest { request: for_device(command::DELDEV, device), hints }
}

pub fn add_link(name: &[u8], kind: &[u8], interface: &[u8]) -> ChangeRequest {
    let mut request = acknowledged(command::NEWLINK);
    request.string(attr::DEV_NAME, name);
    request.string(attr::LINK_TYPE, kind);
    request.string(attr::NDEV_NAME, interface);
    let hints = &[
        (Errno::NODEV, "there is no such network interface; 'ip link' lists them"),
        (Errno::EXIST, "the interface has such a device already, or the name is taken"),
        (
            Errno::INVAL,
            "the driver for this type is missing, or cannot use this interface; the types are rxe \
             (module rdma_rxe) and siw",
        ),
    ];
    ChangeRequest { request, hints }
}

pub fn delete_link(device: &Device) -> ChangeRequest {
    let hints = &[(
        Errno::INVAL,
        "only a device from 'link add' can be deleted; a card's device goes when its driver is unloaded",
    )];
    ChangeRequest { request: for_device(command::DELLINK, device), hints }
}

#[derive(Clone, Copy)]
pub enum SystemSetting {
    SharedNamespaces(bool),
    PrivilegedQkey(bool),
}

pub fn set_system(setting: SystemSetting) -> ChangeRequest {
    let mut request = acknowledged(command::SYS_SET);
    match setting {
        SystemSetting::SharedNamespaces(is_on) => request.u8(attr::NETNS_MODE, is_on.into()),
        SystemSetting::PrivilegedQkey(is_on) => {
            request.u8(attr::PRIVILEGED_QKEY_MODE, is_on.into())
        }
    }
    let hints = &[
        (
            Errno::BUSY,
            "the mode cannot change while other network namespaces exist. End them, also those of \
             services with PrivateNetwork=, or boot with ib_core.netns_mode=0 for exclusive or 1 \
             for shared",
        ),
        (Errno::INVAL, "this kernel lacks the setting"),
    ];
    ChangeRequest { request, hints }
}

pub(super) fn acknowledged(command: u16) -> Builder {
    Builder::new(command, flag::REQUEST | flag::ACK)
}

pub(super) fn for_device(command: u16, device: &Device) -> Builder {
    let mut request = acknowledged(command);
    request.u32(attr::DEV_INDEX, device.index);
    request
}
