//! The words of `set`, on the command line and as a line of the settings file.

use super::{Change, Setting, Settings};
use crate::cli::script::{Line, Lines, Place};
use crate::cli::{Spelling, Words, quantity};
use crate::error::Result;
use crate::rdma::key::PoolKey;
use crate::room;

/// What checking and binding the settings takes, once all of them have been read.
const BYTES_FOR_A_SETTING: usize = 1024;

pub fn parse_set(words: &mut Words, settings: &mut Settings) -> Result {
    add_line(words, 0, 0, settings)?;
    room::ensure(settings.list.len(), BYTES_FOR_A_SETTING)
}

/// Adds a whole file to `settings`, and shows each line and its settings to `visit`.
pub fn parse_file(
    lines: &mut Lines,
    settings: &mut Settings,
    visit: &mut dyn FnMut(&Line, &[Setting]),
) -> Result {
    let file = lines.path;
    let mut line = Line::default();
    while lines.read(&mut line)? {
        let earlier = settings.list.len();
        if !line.words.is_empty() {
            let parsed = parse_line(&line.words, line.number, settings);
            parsed.map_err(|error| error.at(&Place { file, line: line.number }))?;
        }
        room::ensure_growth(line.number as usize, 256)?;
        visit(&line, settings.list.get(earlier..).unwrap_or_default());
    }
    room::ensure(settings.list.len(), BYTES_FOR_A_SETTING)
}

/// The line may be a whole command, pasted from a shell.
pub fn parse_line(all: &[Vec<u8>], line: u32, settings: &mut Settings) -> Result {
    let mut words = Words::new(all, Spelling { prefixes: false, any_case: true });
    if words.take("frmr rdma").is_some() && words.peek("set").is_none() {
        words.spelling.prefixes = true;
        words.require("resource")?;
        words.require("set")?;
        words.require("frmr_pools")?;
    } else {
        words.take("set");
    }
    let taken = all.len() - words.rest().len();
    add_line(&mut words, line, taken, settings)
}

/// `[dev DEV] { aging DURATION | pinned KEY COUNT }...`
fn add_line(words: &mut Words, line: u32, taken: usize, settings: &mut Settings) -> Result {
    let length = taken + words.rest().len();
    let mut device = None;
    let first = settings.list.len();
    while settings.list.len() == first || !words.is_empty() {
        let word = length - words.rest().len();
        let change = match words.keyword("dev aging pinned")? {
            "dev" => {
                words.device_once(&mut device)?;
                continue;
            }
            "aging" => Change::Aging { seconds: quantity::aging_period(number(words, "aging")?)? },
            _ => {
                let key = PoolKey::parse(words.value("pinned")?)?;
                let count =
                    quantity::count("the count", number(words, "pinned KEY")?, 0, u32::MAX.into())?;
                Change::Pin { key, count: count as u32 }
            }
        };
        settings.list.push(Setting { line, target: 0, change, word });
        room::ensure_growth(settings.list.len(), 4 * size_of::<Setting>())?;
    }
    settings.aim(first, line, device)
}

/// `rdma` allows a plus sign.
fn number<'a>(words: &mut Words<'a>, keyword: &'static str) -> Result<&'a [u8]> {
    Ok(match words.value(keyword)? {
        [b'+', digits @ ..] if words.spelling.prefixes => digits,
        word => word,
    })
}
