//! `set`, on the command line and as a line of the settings file.

use super::quantity;
use super::words::{Spelling, Words};
use crate::error::Result;
use crate::rdma::key::PoolKey;
use crate::tuning::settings::{Change, Settings};

pub fn parse_set(words: &mut Words) -> Result<Settings> {
    let mut settings = Settings::default();
    add_line(words, 0, &mut settings)?;
    Ok(settings)
}

/// The line may be a whole command, pasted from a shell.
pub fn parse_settings_line(words: &[Vec<u8>], line: u32, settings: &mut Settings) -> Result {
    let mut words = Words::new(words, Spelling { prefixes: false, any_case: true });
    if words.take("frmr rdma").is_some() && words.peek("set").is_none() {
        words.spelling.prefixes = true;
        words.keyword("resource")?;
        words.keyword("set")?;
        words.keyword("frmr_pools")?;
    } else {
        words.take("set");
    }
    add_line(&mut words, line, settings)
}

/// `[dev DEV] { aging DURATION | pinned KEY COUNT }...`
fn add_line(words: &mut Words, line: u32, settings: &mut Settings) -> Result {
    let mut device = None;
    let mut changes = Vec::new();
    while changes.is_empty() || !words.is_empty() {
        match words.keyword("dev aging pinned")? {
            "dev" => words.device_once(&mut device)?,
            "aging" => changes
                .push(Change::Aging { seconds: quantity::aging_period(number(words, "aging")?)? }),
            _ => {
                let key = PoolKey::parse(words.value("pinned")?)?;
                let count =
                    quantity::count("the count", number(words, "pinned KEY")?, 0, u32::MAX.into())?;
                changes.push(Change::Pin { key, count: count as u32 });
            }
        }
    }
    changes.into_iter().try_for_each(|change| settings.add(line, device.as_ref(), change))
}

/// `rdma` allows a plus sign.
fn number<'a>(words: &mut Words<'a>, keyword: &str) -> Result<&'a [u8]> {
    Ok(match words.value(keyword)? {
        [b'+', digits @ ..] if words.spelling.prefixes => digits,
        word => word,
    })
}
