//! Settings on the kernel's command line.

use super::Settings;
use super::parse::parse_line;
use crate::cli::script::{FIRST_PARAMETER, Place};
use crate::error::Result;
use crate::gather::Gather;
use crate::text::{Inert, cut, parts};

/// Each takes the text of a [`crate::host::Fact::Cmdline`].
pub fn is_off(parameters: &[u8]) -> bool {
    parts(parameters, b'\n').any(|parameter| cut(parameter, b'=').0 == b"frmr.off")
}

/// Adds each `frmr.set=WORD,WORD,...` as a further line.
pub fn add(parameters: &[u8], settings: &mut Settings) -> Result {
    for (line, parameter) in (FIRST_PARAMETER..).zip(parts(parameters, b'\n')) {
        let parsed = match cut(parameter, b'=') {
            (b"" | b"frmr.off", _) => Ok(()),
            (b"frmr.set", Some(words)) => {
                parse_line(&parts(words, b',').map(<[u8]>::to_vec).gather(), line, settings)
            }
            _ => Err(usage!("'{}' is neither frmr.set=WORD,... nor frmr.off", Inert(parameter))),
        };
        parsed.map_err(|error| error.at(&Place { file: b"", line }))?;
    }
    Ok(())
}
