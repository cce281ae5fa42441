//! The settings: parsing, loading, binding them to devices, and editing their file.

mod bind;
pub mod comments;
pub mod edit;
mod load;
mod meaning;
pub mod parse;
mod statement;

pub use bind::Binding;
pub use load::{Boot, DEFAULT_FILE, LIMIT_MIB, Loaded, load};
pub use meaning::{Aging, DeviceSettings, PinRequest, Settings, Target, TargetId};
pub use statement::{Change, Origin};
