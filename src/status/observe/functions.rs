//! The functions of cards that have no RDMA device here.

use std::cell::LazyCell;

use crate::host::Facts;
use crate::rdma::device::Device;
use crate::rdma::functions::{self, Child, FunctionState, MLX4, MLX5, Modules, PendingFunction};
use crate::status::state::BareFunction;

pub fn bare_functions(facts: &dyn Facts, all: &[Device], is_exclusive: bool) -> Vec<BareFunction> {
    let loaded = LazyCell::new(|| facts.directory("/sys/module"));
    let bare = |name, state, modules: Modules| {
        let module = if state == FunctionState::Unbound { modules.core } else { modules.rdma };
        let has_module = loaded.as_ref().map(|all| all.iter().any(|it| it == module.as_bytes()));
        BareFunction { name, state, modules, has_module, is_optional: false }
    };

    let mut functions = Vec::new();
    for PendingFunction { function, state, modules } in functions::pending(facts, all) {
        let mut function = bare(function.to_string(), state, modules);
        // Nothing tells mlx4's failure from a device in another namespace.
        let is_unclear = modules == MLX4 && state == FunctionState::RdmaUnbound;
        if is_unclear && is_exclusive && function.has_module != Some(false) {
            function.state = FunctionState::RdmaBound;
        }
        if state != FunctionState::Stopped || !functions::is_mlx5_loading(facts) {
            functions.push(function);
        }
    }
    let children = functions::children(facts, all);
    let is_bound = |child: &Child| child.state == FunctionState::RdmaBound;
    for child @ Child { name, state, module } in &children {
        let function = bare(name.clone(), *state, Modules { core: module, rdma: module });
        if *module == MLX5.rdma {
            functions.push(function);
        } else if !is_bound(child) {
            let is_optional = !children.iter().any(|it| it.module == *module && is_bound(it));
            functions.push(BareFunction { is_optional, ..function });
        }
    }
    functions
}
