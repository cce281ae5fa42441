mod newer_kernels;
mod old_kernels;
mod renames;
mod selector;
mod silent_card;
