//! What the changes of `dev`, `link`, `system` and `statistic` have in common.

use rustix::io::Errno;

use super::command::{Action, change};
use crate::cli::{Flag, Flags, Options, Words};
use crate::error::Result;
use crate::machine::Machine;
use crate::output::Format;
use crate::rdma::ChangeRequest;
use crate::rdma::device::Device;
use crate::text::Inert;

/// `rdma` ignores -f outside a batch.
pub const OPTIONS: Flags = Flags::LISTING.and(&[Flag::Force]);

/// The longest name of a sub-device, an interface or a type of link.
pub const SHORT_NAME_LENGTH: usize = 15;

/// Gives the format that they ask for.
pub fn check_options(options: &Options) -> Result<Format> {
    options.refuse_capture()?;
    options.allow("a change", Flags::RDMA.and(&[Flag::Force])).map(|()| options.format())
}

/// The name after `keyword`, which the kernel must be able to take as it is.
pub fn name(words: &mut Words, keyword: &'static str, most_bytes: usize) -> Result<Vec<u8>> {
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
    Ok(name.to_vec())
}

pub fn check_is_free(machine: &mut Machine, name: &[u8]) -> Result {
    if machine.kernel.devices(false)?.iter().any(|device| device.name == name) {
        return Err(failure!(
            "the name '{}' is taken; choose another, or first rename that device with 'frmr dev set'",
            Inert(name)
        ).with_words_of(Errno::EXIST));
    }
    Ok(())
}

pub fn parse_delete(
    words: &mut Words,
    options: &Options,
    request: fn(&Device) -> ChangeRequest,
) -> Result<Action> {
    let (format, selector) = (check_options(options)?, words.device(None)?);
    change(move |machine, console| {
        console.print_empty_list(format);
        for device in machine.devices_to_change(&selector)? {
            console.note_change(&device, machine.kernel.change(request(&device)))?;
        }
        Ok(())
    })
}
