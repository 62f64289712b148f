//! A file that exists only inside another: in an archive, or as one log of a paste.

use std::{
    fmt,
    io::{self, Cursor, Read},
    sync::Arc,
};

use super::decode::Stream;

/// Its bytes are held in memory. A compressed tar can be read only from its start, and a file is
/// opened several times in a scan. They are compressed again, which makes a log a tenth the size.
#[derive(Clone)]
pub struct Member {
    packed: Arc<[u8]>,
    pub(super) size: u64,
    /// For a log in a paste, the number that each of its lines has in the paste.
    pub line_numbers: Option<Arc<[u32]>>,
}

impl Member {
    /// Keeps what `reader` gives until it ends or fails, or until `room` bytes of memory are taken.
    /// Says which, with `FileTooLarge` for the last.
    pub(super) fn read(reader: &mut dyn Read, room: usize) -> io::Result<(Self, io::Result<()>)> {
        const STEP: u64 = 1 << 20;
        let (mut packer, mut size) = (zstd::Encoder::new(Vec::new(), 1)?, 0);
        let mut block = Vec::new();
        let outcome = loop {
            block.clear();
            let read = reader.take(STEP).read_to_end(&mut block);
            io::Write::write_all(&mut packer, &block)?;
            size += block.len() as u64;
            match read {
                Ok(0) => break Ok(()),
                Ok(_) if packer.get_ref().len() < room => {}
                Ok(_) => break Err(io::ErrorKind::FileTooLarge.into()),
                Err(error) => break Err(error),
            }
        };
        Ok((Self { packed: packer.finish()?.into(), size, line_numbers: None }, outcome))
    }

    pub(super) fn memory(&self) -> usize {
        self.packed.len()
    }

    pub(super) fn open(&self) -> io::Result<Stream> {
        Ok(Box::new(zstd::Decoder::with_buffer(Cursor::new(self.packed.clone()))?))
    }
}

impl fmt::Debug for Member {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Member({} bytes)", self.size)
    }
}
