//! The verbs that do something with RDMA, in the order of the help.

use super::verb::Verb;
use super::{
    apply, capture, dev, flush, link, measure, metrics, monitor, resource, save, set, show, small,
    statistic, status, suggest, system, watch,
};
use crate::IS_FULL;

pub const VERBS: &[&Verb] = if IS_FULL { FULL } else { SMALL };

const SMALL: &[&Verb] = &[&small::SHOW, &set::VERB, &apply::VERB];

const FULL: &[&Verb] = &[
    &status::VERB,
    &show::VERB,
    &set::VERB,
    &watch::VERB,
    &metrics::VERB,
    &capture::VERB,
    &measure::VERB,
    &suggest::VERB,
    &save::VERB,
    &apply::VERB,
    &flush::VERB,
    &dev::VERB,
    &link::VERB,
    &resource::VERB,
    &system::VERB,
    &statistic::VERB,
    &monitor::VERB,
];
