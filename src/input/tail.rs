//! Reads a file or a pipe as it grows.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    sync::mpsc::{self, Receiver, TryRecvError},
};

use super::{Chunk, Encoding, Found, LINE_LIMIT, Layout, Opened, decode::Stream};

const STEP: usize = 1 << 20;
/// How much of what was read is compared to tell growth from replacement.
const LANDMARK: usize = 256;

#[derive(Default)]
pub struct Tail {
    /// Held open, so that it can be read to its end after a rename or a removal.
    file: Option<File>,
    pipe: Option<Receiver<Vec<u8>>>,
    /// The rest of a compressed file, which is read once and cannot grow.
    archive: Option<Stream>,
    is_sealed: bool,
    position: u64,
    /// The last bytes before `position`.
    landmark: Vec<u8>,
    /// What has been read and not handed on, such as a line that is still being written.
    held: Vec<u8>,
    in_overlong_line: bool,
}

impl Tail {
    /// Reading a pipe blocks, so a thread does it.
    pub fn of_pipe(mut pipe: impl Read + Send + 'static) -> Self {
        let (sender, receiver) = mpsc::sync_channel(64);
        std::thread::spawn(move || {
            let mut buffer = vec![0; 1 << 16];
            while let Ok(count @ 1..) = pipe.read(&mut buffer)
                && sender.send(buffer[..count].to_vec()).is_ok()
            {}
        });
        Self { pipe: Some(receiver), is_sealed: true, ..Self::default() }
    }

    /// Reads a file that is not plain text, as far as it goes now.
    pub fn of_archive(opened: Opened) -> Self {
        Self { archive: Some(Box::new(opened.into_reader())), is_sealed: true, ..Self::default() }
    }

    pub fn open(&mut self, found: &Found) -> io::Result<()> {
        if !self.is_open() && !self.is_sealed && found.size.is_some() {
            self.file = Some(found.open_file()?);
        }
        Ok(())
    }

    /// Frees the descriptor. [`Tail::open`] goes on from the same place.
    pub fn close(&mut self) {
        self.file = None;
    }

    /// False for a closed file, and for a pipe that has ended.
    pub fn is_open(&self) -> bool {
        self.file.is_some() || self.pipe.is_some() || self.archive.is_some()
    }

    pub fn position(&self) -> u64 {
        self.position
    }

    pub fn held(&self) -> &[u8] {
        &self.held
    }

    /// Whether the file no longer holds what was read from it, as after `copytruncate`.
    pub fn was_replaced(&self) -> bool {
        self.file.as_ref().is_some_and(|mut file| {
            let start = SeekFrom::Start(self.position - self.landmark.len() as u64);
            !file.seek(start).is_ok_and(|_| self.meets_landmark(&mut file))
        })
    }

    fn meets_landmark(&self, reader: &mut impl Read) -> bool {
        let mut found = vec![0; self.landmark.len()];
        reader.read_exact(&mut found).is_ok() && found == self.landmark
    }

    /// Goes on in another file that holds all that was read so far. False if it does not.
    pub fn continue_in(&mut self, copy: &Found) -> bool {
        let Some(opened) = Opened::new(copy).ok().filter(|_| self.position > 0) else {
            return false;
        };
        let before = self.position - self.landmark.len() as u64;
        if opened.encoding == Encoding::Plain {
            let holds_it = |mut file: &File| {
                file.seek(SeekFrom::Start(before)).is_ok() && self.meets_landmark(&mut file)
            };
            let Some(file) = copy.open_file().ok().filter(|file| holds_it(file)) else {
                return false;
            };
            (self.file, self.is_sealed) = (Some(file), false);
        } else {
            let before = before.saturating_sub(opened.padding);
            let mut reader = opened.into_reader();
            if io::copy(&mut (&mut reader).take(before), &mut io::sink()).is_err()
                || !self.meets_landmark(&mut reader)
            {
                return false;
            }
            self.archive = Some(Box::new(reader));
            (self.file, self.is_sealed) = (None, true);
        }
        true
    }

    /// Reads on, but not past `end`. False if there was nothing new.
    pub fn fill(&mut self, end: u64) -> io::Result<bool> {
        let before = self.held.len();
        if let Some(mut file) = self.file.as_ref() {
            file.seek(SeekFrom::Start(self.position))?;
            file.take(end.saturating_sub(self.position).min(STEP as u64))
                .read_to_end(&mut self.held)?;
        }
        if let Some(archive) = &mut self.archive
            && archive.take(STEP as u64).read_to_end(&mut self.held).unwrap_or(0) < STEP
        {
            self.archive = None;
        }
        while let Some(pipe) = self.pipe.as_ref().filter(|_| self.held.len() - before < STEP) {
            match pipe.try_recv() {
                Ok(bytes) => self.held.extend(bytes),
                Err(TryRecvError::Empty) => break,
                Err(TryRecvError::Disconnected) => self.pipe = None,
            }
        }
        if self.held.len() == before || self.was_replaced() {
            self.held.truncate(before);
            return Ok(false);
        }
        self.position += (self.held.len() - before) as u64;
        self.landmark
            .extend_from_slice(&self.held[before.max(self.held.len().saturating_sub(LANDMARK))..]);
        self.landmark.drain(..self.landmark.len().saturating_sub(LANDMARK));
        self.held.drain(..self.held.iter().take_while(|&&byte| byte == 0).count());
        Ok(true)
    }

    /// The whole records among what has been read.
    pub fn cut(&mut self, layout: &Layout) -> Option<Chunk> {
        if self.in_overlong_line {
            let end = memchr::memchr(b'\n', &self.held);
            self.held.drain(..end.map_or(self.held.len(), |at| at + 1));
            self.in_overlong_line = end.is_none();
        }
        if let Some(end) = layout.whole_records(&self.held) {
            let rest = self.held.split_off(end);
            return Some(Chunk::owned(std::mem::replace(&mut self.held, rest), false));
        }
        self.in_overlong_line |= self.held.len() > LINE_LIMIT;
        (self.held.len() > LINE_LIMIT).then(|| {
            self.held.clear();
            Chunk::overlong(false)
        })
    }

    /// What was held back, now that nothing more will come.
    pub fn finish(&mut self) -> Chunk {
        Chunk::owned(std::mem::take(&mut self.held), true)
    }

    /// Whether it has been read to an end that nothing can follow.
    pub fn has_ended(&self) -> bool {
        self.is_sealed && !self.is_open()
    }
}
