//! `flush`.

use super::command::{Action, Command, change_if};
use crate::cli::{Flag, Flags, Options, Words};
use crate::error::Result;
use crate::host::map_in_parallel;
use crate::pools::flush::Flush;
use crate::pools::render::tell;
use crate::pools::report::{Report, RunMode};
use crate::rdma::key::PoolKey;
use crate::rdma::selector::Selector;

/// The listings and the report of a device with some hundred pools.
const BYTES_FOR_A_DEVICE: usize = 64 * 1024;

pub static COMMAND: Command = Command {
    name: "flush",
    purpose: "free the idle handles above each pin now",
    usage: "[[dev] DEV] [key KEY] [--dry-run] [--unpin]\n\n\
        Pins and the aging period stay as they are. With --unpin the pins go too,\n\
        and so every idle handle is freed.\n",
    examples: &[("frmr flush --dry-run", "see what would be freed")],
    options: Flags::RESULTS.and(&[Flag::DryRun, Flag::Unpin, Flag::From]),
    has_results: true,
    parse,
    ..Command::DEFAULT
};

fn parse(words: &mut Words, options: &Options) -> Result<Action> {
    let (mut devices, mut key) = (None, None);
    while !words.is_empty() {
        match words.keyword_or_device(&["dev", "key"], &mut devices)? {
            "dev" => {}
            _ if key.is_some() => return Err(usage!("'key' is given twice")),
            _ => key = Some(PoolKey::parse(words.value("key")?)?),
        }
    }
    words.check_is_named(devices.as_ref())?;
    let (mode, format) = (RunMode::of(options)?, options.results_format());
    let flush = Flush { key, unpins: options.has(Flag::Unpin) };
    change_if(mode == RunMode::Live, move |machine, console| {
        let devices = machine.devices_to_change(&devices.unwrap_or_else(Selector::all))?;
        let reports: Vec<Report> = if mode == RunMode::Live {
            let bytes = devices.len() * BYTES_FOR_A_DEVICE;
            map_in_parallel(machine.host, devices, bytes, |device, host| {
                flush.execute(host, &device)
            })
        } else {
            devices.iter().map(|device| flush.preview(&mut machine.kernel, device)).collect()
        };
        let is_blank = |report: &Report| report.events.is_empty() && report.error.is_none();
        if let Some(key) = key.filter(|_| reports.iter().all(is_blank)) {
            return Err(failure!("there is no pool {key}; 'frmr show' lists them"));
        }
        tell::flush(console, &reports, mode, format);
        Ok(())
    })
}
