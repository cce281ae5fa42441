mod changes;
mod looks;
