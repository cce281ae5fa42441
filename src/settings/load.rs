//! The settings of a machine: those of its file, and then those of the kernel's command line.

use super::meaning::Settings;
use super::parse::parse_line;
use super::statement::{Origin, Statement};
use crate::error::Result;
use crate::host::Facts;
use crate::text::{Inert, cut, parts};

pub const DEFAULT_FILE: &str = "/etc/rdma/frmr.conf";
pub const LIMIT_MIB: u64 = 1;

pub enum Loaded {
    Settings(Settings),
    /// There is no file, and no parameter sets anything.
    Nothing,
    /// The boot is to get no settings, for this reason.
    Off(&'static str),
}

/// What the running kernel says about the settings.
#[derive(Default)]
pub struct Boot {
    /// `None` if they could not be read.
    pub parameters: Option<Vec<Vec<u8>>>,
    /// It has taken over to save a crashed kernel's memory, and has about 192 MB of its own.
    pub is_crash_kernel: bool,
}

impl Boot {
    pub fn read(facts: &dyn Facts) -> Self {
        Self {
            parameters: facts.kernel_parameters(),
            is_crash_kernel: facts.exists("/proc/vmcore"),
        }
    }
}

/// `read_file` gives the text of the file at `path`, if there is one. It is not called after
/// `frmr.off`, which is the way out of a bad file.
pub fn load(
    path: &[u8],
    read_file: impl FnOnce() -> Result<Option<Vec<u8>>>,
    boot: &Boot,
) -> Result<Loaded> {
    let parameters = boot.parameters.as_deref().unwrap_or_default();
    if parameters.iter().any(|parameter| cut(parameter, b'=').0 == b"frmr.off") {
        return Ok(Loaded::Off("frmr.off is on the kernel's command line"));
    }
    if boot.is_crash_kernel {
        return Ok(Loaded::Off("this is a crash kernel, which has little memory"));
    }
    let mut settings = match read_file()? {
        None if parameters.is_empty() => return Ok(Loaded::Nothing),
        text => Settings::parse(path, &text.unwrap_or_default())?,
    };
    for (number, parameter) in (1..).zip(parameters) {
        settings.add(&parse_parameter(parameter, Origin::Parameter(number))?)?;
    }
    Ok(Loaded::Settings(settings))
}

/// `frmr.set=WORD,WORD,...`
fn parse_parameter(parameter: &[u8], origin: Origin) -> Result<Statement> {
    let Some(words) = parameter.strip_prefix(b"frmr.set=") else {
        let error = format!("'{}' is neither frmr.set=WORD,... nor frmr.off", Inert(parameter));
        return Err(usage!("{}", origin.label(b"", error)));
    };
    parse_line(&Vec::from_iter(parts(words, b',').map(<[u8]>::to_vec)), b"", origin)
}
