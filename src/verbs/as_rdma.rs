//! What the changes of `dev`, `link`, `system` and `statistic` have in common.

use rustix::io::Errno;

use super::Context;
use crate::cli::{Flag, Flags, Options, Words};
use crate::error::Result;
use crate::rdma::uapi::attr;
use crate::rdma::{Hints, request};
use crate::text::Inert;

/// `rdma` ignores -f outside a batch.
pub const OPTIONS: Flags = Flags::LISTING.and(&[Flag::Force]);

/// The longest name of a sub-device, an interface or a type of link.
pub const SHORT_NAME_LENGTH: usize = 15;

pub const NAME_IS_TAKEN: (Errno, &str) =
    (Errno::EXIST, "that name is taken in its network namespace; choose another");

pub fn check_options(options: &Options) -> Result {
    options.refuse_capture()?;
    options.allow("a change", const { Flags::RDMA.and(&[Flag::Force]) })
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

pub fn check_is_free(context: &mut Context, name: &[u8]) -> Result {
    if context.kernel.devices()?.iter().any(|device| *device.name == *name) {
        return Err(failure!(
            "the name '{}' is taken; choose another, or first rename that device with 'frmr dev set'",
            Inert(name)
        ));
    }
    Ok(())
}

pub fn parse_delete(
    words: &mut Words,
    options: &Options,
    context: Option<&mut Context>,
    command: u16,
    hints: Hints,
) -> Result {
    check_options(options)?;
    let word = words.value("dev")?;
    let Some(context) = context else { return Ok(()) };
    context.put_empty_list(options);
    for device in &context.targets_called(word)? {
        context.change(device, request(command, &[(attr::DEV_INDEX, device.index)]), hints)?;
    }
    Ok(())
}
