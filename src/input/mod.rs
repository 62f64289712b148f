//! From paths to lines: finding files, undoing compression, encoding and wrappers. It knows no format.

mod chunks;
mod controls;
mod database;
mod decode;
mod known;
mod layout;
mod line;
mod mapped;
mod tail;
mod walk;
mod wrapper;

pub use chunks::{Chunk, Chunks, LINE_LIMIT, SHRANK};
pub use decode::{Encoding, Opened, read_text};
pub use known::{Place, default_places, recorder_folder, state_folder};
pub use layout::Layout;
pub(crate) use line::holds;
pub use line::{Label, Line};
pub use tail::Tail;
pub use walk::{Found, Identity, find, label, map_all, rotation_stem};
