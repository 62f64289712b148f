//! From paths to lines: finding files, undoing archives, compression, encoding, pasting and
//! wrappers. It knows no format.

mod archive;
mod chunks;
mod controls;
mod database;
mod decode;
mod excerpts;
mod journal;
mod known;
mod layout;
mod line;
mod loss;
mod mapped;
mod margin;
mod member;
mod names;
mod paste;
mod tail;
mod walk;
mod wrapper;

pub use archive::{Unpacker, is_archive};
pub use chunks::{Chunk, Chunks, LINE_LIMIT, SHRANK};
pub use decode::{Encoding, Opened, read_text};
pub use known::{Place, default_places, recorder_folder, state_folder, with_companions};
pub use layout::Layout;
pub(crate) use line::holds;
pub use line::{Label, Line};
pub use loss::{Loss, Lost};
pub use member::Member;
pub use names::rotation_stem;
pub use paste::{Kind, PASTE_TOO_LONG, Paste};
pub use tail::Tail;
pub use walk::{Found, Identity, find, label, map_all};
