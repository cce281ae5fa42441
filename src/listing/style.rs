//! What the options ask of a listing's output.

use super::field::{Field, Shown};
use super::syntax::Syntax;
use crate::cli::{Dialect, Flag, Options, Tool};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Text,
    /// Text with driver details on the line of their row.
    OneLine,
    Json,
    PrettyJson,
    Table,
}

#[derive(Clone, Copy)]
pub struct Style {
    pub form: Form,
    /// How many times `-d` was given.
    pub details: u8,
    pub raw: bool,
    pub dialect: Dialect,
}

impl Style {
    pub fn new(options: &Options) -> Self {
        let form = match (options.has(Flag::Json), options.has(Flag::Pretty)) {
            (true, true) => Form::PrettyJson,
            (true, false) => Form::Json,
            _ if options.has(Flag::Table) => Form::Table,
            _ if options.has(Flag::OneLine) => Form::OneLine,
            _ => Form::Text,
        };
        Self { form, details: options.details, raw: false, dialect: options.dialect }
    }

    pub fn driver_details(&self) -> bool {
        self.details >= 2
    }

    pub fn syntax(&self) -> Syntax {
        match self.form {
            Form::Json => Syntax::Json,
            Form::PrettyJson => Syntax::PrettyJson,
            Form::Text | Form::OneLine | Form::Table => Syntax::Text,
        }
    }

    pub fn is_json(&self) -> bool {
        matches!(self.form, Form::Json | Form::PrettyJson)
    }

    pub fn shows(&self, field: &Field) -> bool {
        match field.shown {
            Shown::Always => true,
            Shown::WithDetails => self.details >= 1,
            Shown::InJson => self.details >= 1 || self.is_json(),
            Shown::NotForRdma => self.dialect.command == Tool::Frmr,
            Shown::Never => false,
        }
    }
}
