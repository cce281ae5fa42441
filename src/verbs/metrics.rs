//! `metrics`. It reads pools, summaries and ports only: dumps of single objects are
//! slow, and have crashed unpatched kernels.

use super::{Context, OutputUse, Verb, runner};
use crate::cli::{Flag, Flags, Options, Spelling};
use crate::error::{Cause, Result};
use crate::output::metrics::{Reading, put_metrics};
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
    parse: |_, _| runner(metrics),
};

fn metrics(context: &mut Context, _: &Options) -> Result {
    let mut readings = Vec::new();
    for device in context.identified_devices(&mut [].into_iter())? {
        let (ports, summary) = (context.kernel.ports(&device), Summary(Vec::new()));
        let keys_created = status::keys_created(context.facts, &device);
        let mut reading =
            Reading { device, ports, keys_created, pools: Vec::new(), summary, complete: false };
        let read = context.kernel.summary(&reading.device, false).and_then(|summary| {
            reading.summary = summary;
            match context.kernel.pools(&reading.device, true) {
                Err(error) if error.cause() == Cause::Unsupported => {}
                pools => reading.pools = pools?,
            }
            Ok(())
        });
        reading.complete = read.is_ok();
        context.carry_on(&reading.device, read)?;
        readings.push(reading);
    }
    put_metrics(&mut context.output.buffer, &readings);
    Ok(())
}
