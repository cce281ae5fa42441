//! The help for one command or one object.

use super::command::{Action, Command, action};
use crate::IS_FULL;
use crate::cli::{Options, Tool};
use crate::error::Result;
use crate::listing::device_fields::OBJECTS;
use crate::listing::field::Object;
use crate::listing::grammar::objects;

pub fn print(help: String) -> Result<Action> {
    action(move |_, console| {
        console.abandon_output();
        console.print(&help);
        Ok(())
    })
}

/// For a command that has a `help` of its own, as those of `rdma` do.
pub fn print_help(command: &Command, options: &Options) -> Result<Action> {
    print(of_command(command, options))
}

pub fn of_command(command: &Command, options: &Options) -> String {
    let Command { name, purpose, usage, .. } = command;
    let mut text = format!("frmr {name}: {purpose}\n\nUsage: frmr {name} {usage}");
    if IS_FULL {
        if *name == "show" {
            text.extend(objects().map(|object| item(object.name, object.help)));
        }
        for object in OBJECTS.iter().filter(|object| object.name.starts_with(name)) {
            text += &format!("\nThe fields of '{}':\n{}", object.name, fields(object));
        }
    }
    text += &examples(command.examples);
    let is_rdmas = options.dialect.program == Tool::Rdma && command.tool == Tool::Rdma;
    if IS_FULL && is_rdmas { text.replace("frmr ", "rdma ") } else { text }
}

pub fn of_object(object: &Object) -> String {
    let Object { name, help, .. } = object;
    let device = if object.on_port() { "link DEV[/PORT]" } else { "dev DEV" };
    let synopsis = format!("frmr show {name}: {help}\n\nUsage: frmr show {name} [{device}]");
    if object.fields.is_empty() {
        return format!("{synopsis}\n");
    }
    format!(
        "{synopsis} [FIELD VALUE]...\n\n\
         VALUE is a list of numbers and ranges (1,5-7) or of words. The fields:\n{}",
        fields(object)
    )
}

pub fn item(name: &str, help: &str) -> String {
    format!("  {name:10} {help}\n")
}

fn fields(object: &Object) -> String {
    object.fields.iter().map(|field| format!("  {:20} {}\n", field.name, field.help)).collect()
}

pub fn examples(examples: &[(&str, &str)]) -> String {
    let lines = examples.iter().map(|(line, purpose)| format!("  {line:38} {purpose}\n"));
    format!("\nExamples:\n{}", String::from_iter(lines))
}
