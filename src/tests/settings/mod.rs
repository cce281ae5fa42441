mod cmdline;
mod comments;
mod file;
mod parameters;
mod validate;
