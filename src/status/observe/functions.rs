//! The functions of cards that have no RDMA device here.

use std::cell::LazyCell;

use crate::host::Facts;
use crate::rdma::device::Device;
use crate::rdma::sysfs::{self, FunctionState};
use crate::status::state::BareFunction;

pub fn bare_functions(facts: &dyn Facts, all: &[Device], is_exclusive: bool) -> Vec<BareFunction> {
    let modules = LazyCell::new(|| facts.directory("/sys/module"));
    let bare = |name, family, state| {
        let half = if state == FunctionState::Unbound { "core" } else { "ib" };
        let module = format!("{family}_{half}").into_bytes();
        let has_module = modules.as_ref().map(|modules| modules.contains(&module));
        BareFunction { name, state, family, has_module }
    };

    let mut functions = Vec::new();
    for pending in sysfs::pending_functions(facts, all) {
        let family = if sysfs::is_for_mlx4(facts, pending.function) { "mlx4" } else { "mlx5" };
        functions.push(bare(pending.function.to_string(), family, pending.state));
    }
    for (name, state) in sysfs::pending_sub_functions(facts, all) {
        functions.push(bare(name, "mlx5", state));
    }
    for function in sysfs::pending_mlx4_functions(facts, all) {
        let mut function = bare(function.to_string(), "mlx4", FunctionState::RdmaUnbound);
        // Nothing tells mlx4's failure from a device in another namespace.
        if is_exclusive && function.has_module != Some(false) {
            function.state = FunctionState::RdmaBound;
        }
        functions.push(function);
    }
    functions
}
