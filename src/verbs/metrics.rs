//! `metrics`. It reads pools, summaries and ports only: dumps of single objects are
//! slow, and have crashed unpatched kernels.

use super::{Context, OutputUse, Verb};
use crate::cli::{Flag, Flags, Options, Spelling};
use crate::error::{Cause, Result};
use crate::output::metrics::{Reading, put_metrics};
use crate::rdma::Kernel;
use crate::rdma::selector::Selector;
use crate::rdma::summary::Summary;
use crate::status;

pub static VERB: Verb = Verb {
    name: "metrics",
    spelling: Spelling::WHOLE,
    purpose: "print Prometheus metrics",
    usage: "[--from FILE] [--output FILE]\n\nThe output suits node_exporter's textfile collector.\n",
    options: Flags::of(&[Flag::From, Flag::Output]),
    output: OutputUse::Replace,
    has_results: false,
    parse: |_, options, context| {
        let Some(context) = context else { return Ok(()) };
        metrics(context, options)
    },
};

fn metrics(context: &mut Context, _: &Options) -> Result {
    let devices = context.devices_for(&Selector::all())?;
    let mut readings = Vec::new();
    for device in &devices {
        let (ports, summary) = (context.kernel.ports(device), Summary(Vec::new()));
        let keys_created = status::keys_created(context.facts, device);
        let mut reading =
            Reading { device, ports, keys_created, pools: Vec::new(), summary, complete: false };
        let read = read(&mut context.kernel, &mut reading);
        reading.complete = read.is_ok();
        context.carry_on(device, read)?;
        readings.push(reading);
    }
    put_metrics(&mut context.output.buffer, &readings);
    Ok(())
}

fn read(kernel: &mut Kernel, reading: &mut Reading) -> Result {
    reading.summary = kernel.summary(reading.device, false)?;
    match kernel.pools(reading.device, true) {
        Ok(pools) => reading.pools = pools,
        Err(error) if error.cause() == Cause::Unsupported => {}
        Err(error) => return Err(error),
    }
    Ok(())
}
