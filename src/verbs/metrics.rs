//! `metrics`. It reads pools, summaries and ports only: dumps of single objects are
//! slow, and have crashed unpatched kernels.

use super::{Context, OutputUse, Verb};
use crate::cli::{Flag, Flags, Options, Spelling};
use crate::error::Result;
use crate::rdma::selector::Selector;
use crate::status::metrics::put_metrics;
use crate::status::{self, Survey};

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
    let mut surveys = Vec::new();
    for device in &devices {
        let mut survey = Survey::new(device);
        survey.ports = context.kernel.ports(device);
        survey.counters[0] = status::keys_created(context.facts, device);
        let read = survey.read(&mut context.kernel);
        surveys.push(survey);
        context.carry_on(device, read)?;
    }
    put_metrics(&mut context.output.buffer, &surveys);
    Ok(())
}
