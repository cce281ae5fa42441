//! What the changes of `dev`, `link`, `system` and `statistic` have in common.

use rustix::io::Errno;

use super::verb::{Command, Parsed};
use crate::cli::{Flag, Flags, Options, Words};
use crate::error::Result;
use crate::machine::Machine;
use crate::output::{Console, Format};
use crate::rdma::ChangeRequest;
use crate::rdma::device::Device;
use crate::rdma::selector::Selector;
use crate::text::Inert;

/// `rdma` ignores -f outside a batch.
pub const OPTIONS: Flags = Flags::LISTING.and(&[Flag::Force]);

/// The longest name of a sub-device, an interface or a type of link.
pub const SHORT_NAME_LENGTH: usize = 15;

pub fn check_options(options: &Options) -> Result {
    options.refuse_capture()?;
    options.allow("a change", Flags::RDMA.and(&[Flag::Force]))
}

/// The name after `keyword`, which the kernel must be able to take as it is.
pub fn name<'a>(
    words: &mut Words<'a>,
    keyword: &'static str,
    most_bytes: usize,
) -> Result<&'a [u8]> {
    let name = words.value(keyword)?;
    if name.len() > most_bytes {
        return Err(usage!(
            "'{}' is too long: the kernel would cut it to {most_bytes} bytes",
            Inert(name)
        ));
    }
    if matches!(name, b"" | b"." | b"..") || name.iter().any(|byte| matches!(byte, b'/' | b'%')) {
        return Err(usage!(
            "'{}' cannot be a name: it must be a valid file name without %",
            Inert(name)
        ));
    }
    Ok(name)
}

pub fn check_is_free(machine: &mut Machine, name: &[u8]) -> Result {
    if machine.kernel.devices()?.iter().any(|device| device.name == name) {
        return Err(failure!(
            "the name '{}' is taken; choose another, or first rename that device with 'frmr dev set'",
            Inert(name)
        ).with_words_of(Errno::EXIST));
    }
    Ok(())
}

struct Delete {
    devices: Selector,
    change: fn(&Device) -> ChangeRequest,
    format: Format,
}

pub fn parse_delete(
    words: &mut Words,
    options: &Options,
    change: fn(&Device) -> ChangeRequest,
) -> Parsed {
    check_options(options)?;
    let devices = words.device(None)?;
    Ok(Box::new(Delete { devices, change, format: options.format() }))
}

impl Command for Delete {
    fn is_change(&self) -> bool {
        true
    }

    fn run(&self, machine: &mut Machine, console: &mut Console) -> Result {
        console.print_empty_list(self.format);
        for device in machine.devices_to_change(&self.devices)? {
            console.note_change(&device, machine.kernel.change((self.change)(&device)))?;
        }
        Ok(())
    }
}
