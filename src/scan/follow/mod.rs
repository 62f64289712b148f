//! Watches logs while they are being written, rotated and joined by new ones.

mod readers;

use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use indexmap::IndexMap;

use super::Scope;
use crate::{
    input::{self, Encoding, Found, Identity, Opened, rotation_stem},
    model::{Needs, Set},
};
use readers::{Each, Followed, OPENING, Readers, Reading};

/// Files that have changed lately are looked at this often.
pub const POLL: Duration = Duration::from_millis(200);
/// Folders are listed so rarely that doing so takes at most one part in this many of the time.
const IDLE_RATIO: u32 = 200;
const MOST_OPEN_FILES: usize = 64;

pub struct Follower {
    /// Standard input has no identity.
    files: IndexMap<Option<Identity>, Followed>,
    /// The name and first bytes of files that were emptied, whose copies must not be read again.
    emptied: Vec<(String, Vec<u8>)>,
    next_listing: Instant,
    readers: Readers,
}

impl Follower {
    /// Reads what is there already, since pairing and line numbers depend on it.
    pub fn start(scope: &Scope, needs: Needs, each: Each) -> Result<Self> {
        let files = input::find(&scope.roots(), scope.confined);
        if let Some((found, error)) = files
            .iter()
            .filter(|found| found.named)
            .find_map(|found| Some((found, found.error.as_ref()?)))
        {
            bail!(
                "cannot follow {}: {error}\nName the folder instead, and files are picked up as they appear.",
                found.label
            );
        } else if scope.roots().is_empty() {
            bail!("there are no logs to follow. `mcplog sources` shows where mcplog looked.");
        }
        let readers = Readers::new(scope, needs);
        let mut follower = Self {
            files: IndexMap::new(),
            emptied: Vec::new(),
            next_listing: Instant::now(),
            readers,
        };
        follower.take_listing(files, true, each);
        Ok(follower)
    }

    /// What could not be read since this was last asked.
    pub fn take_problems(&mut self) -> Vec<String> {
        std::mem::take(&mut self.readers.problems)
    }

    /// Makes the next poll list the folders, however lately that was done.
    pub fn expect_new_files(&mut self) {
        self.next_listing = Instant::now();
    }

    /// Reads whatever is new. False once there is nothing left that could grow.
    pub fn poll(&mut self, each: Each) -> bool {
        let replaced = self.files.values().any(|file| file.tail.was_replaced());
        if replaced || Instant::now() >= self.next_listing {
            let started = Instant::now();
            let files = input::find(&self.readers.scope.roots(), self.readers.scope.confined);
            self.next_listing = started + started.elapsed() * IDLE_RATIO;
            self.take_listing(files, false, each);
        } else {
            self.read_all(&Set::default(), each);
        }
        let pipes = self.files.values().filter(|file| file.found.size.is_none()).count();
        let only_pipes = pipes > 0 && pipes == self.readers.scope.paths.len();
        if !only_pipes || self.files.values().any(|file| file.tail.is_open()) {
            return true;
        }
        self.files.drain(..).for_each(|(_, file)| self.readers.retire(file, each));
        self.readers.finish(each);
        false
    }

    fn take_listing(&mut self, mut listing: Vec<Found>, old: bool, each: Each) {
        listing.retain(|found| found.passed_over.is_none() && found.error.is_none());
        let (mut present, mut changed, mut arrivals) = (Set::default(), Set::default(), Vec::new());
        for found in &listing {
            present.insert(found.identity.to_owned());
            let Some(file) = self.files.get_mut(&found.identity) else {
                arrivals.push(found.clone());
                continue;
            };
            if (file.found.size, file.found.modified) != (found.size, found.modified)
                && !matches!(file.reading, Reading::Never)
            {
                changed.insert(found.identity.to_owned());
                file.tail.open(&found.path).ok();
            }
            if let Reading::Under(source, _) = &mut file.reading {
                source.origin.path.clone_from(&found.label);
            }
            // A new file can be given the number of one that was removed.
            let was_another = matches!(file.reading, Reading::Never)
                && (found.size < file.found.size
                    || file.name() != rotation_stem(&found.file_name()));
            file.found = found.clone();
            if file.tail.was_replaced() || was_another {
                self.empty(found, &listing, each);
                arrivals.push(found.clone());
            }
        }
        for found in arrivals {
            changed.insert(found.identity.to_owned());
            let mut file = Followed::new(found, old);
            if !self.is_new_text(&file, old) {
                file.reading = Reading::Never;
            }
            self.files.insert(file.found.identity.to_owned(), file);
        }
        self.read_all(&changed, each);

        // A writer may go on with a file that was moved away, until it is told to reopen.
        const GRACE: Duration = Duration::from_secs(30);
        let is_gone = |file: &mut Followed| !file.tail.is_open() || file.changed.elapsed() > GRACE;
        for (_, file) in
            self.files.extract_if(.., |identity, file| !present.contains(identity) && is_gone(file))
        {
            self.readers.retire(file, each);
        }
    }

    /// After `copytruncate`: takes the last lines from the copy, and forgets the file.
    fn empty(&mut self, found: &Found, listing: &[Found], each: Each) {
        let Some(mut file) = self.files.shift_remove(&found.identity) else { return };
        let name = file.name();
        let copies = listing.iter().filter(|copy| {
            copy.identity != found.identity && rotation_stem(&copy.file_name()) == name
        });
        if matches!(file.reading, Reading::Under(..)) {
            let is_alike = |copy: &mut Opened| copy.head(OPENING).0.starts_with(&file.opening);
            let alike: Vec<_> = copies
                .filter_map(|copy| Opened::new(copy).ok())
                .filter_map(|mut copy| is_alike(&mut copy).then_some(copy))
                .collect();
            alike.into_iter().any(|copy| file.tail.catch_up_from(copy));
            self.emptied.push((name, std::mem::take(&mut file.opening)));
        }
        self.readers.retire(file, each);
    }

    /// False for an archive, and for a copy of what has been read under another name.
    fn is_new_text(&mut self, file: &Followed, old: bool) -> bool {
        let mut note = |problem: &dyn std::fmt::Display| {
            self.readers.problems.push(format!("{}: {problem}", file.found.label))
        };
        let Some(opened) = file.found.size.map(|_| Opened::new(&file.found)) else { return true };
        let Ok(mut opened) = opened.inspect_err(|error| note(error)) else { return false };
        if opened.encoding == Encoding::Utf16 {
            note(&"it is UTF-16, which can be read but not followed");
        }
        let (name, is_plain) = (file.name(), opened.encoding == Encoding::Plain);
        let head = opened.head(OPENING).0;
        let is_rotated = *file.found.file_name() != name;
        let followed =
            self.files.values().filter(|other| other.name() == name).map(|other| &other.opening);
        let mut known = self
            .emptied
            .iter()
            .filter(|(other, _)| *other == name)
            .map(|(_, opening)| opening)
            .chain(followed);
        is_plain
            && (old
                || !is_rotated
                || !known.any(|opening| {
                    !opening.is_empty() && (head.starts_with(opening) || opening.starts_with(head))
                }))
    }

    /// Reads the files that are open or have `changed`. All are identified first, so that twins are known.
    fn read_all(&mut self, changed: &Set<Option<Identity>>, each: Each) {
        let is_due = |file: &Followed| {
            file.tail.is_open()
                || changed.contains(&file.found.identity)
                || matches!(file.reading, Reading::Awaiting(..))
        };
        let mut due: Vec<_> = self
            .files
            .values_mut()
            .filter(|file| is_due(file) && !matches!(file.reading, Reading::Never))
            .collect();
        let crowded = due.len() > MOST_OPEN_FILES;
        let with_file = |file: &mut Followed, work: &mut dyn FnMut(&mut Followed)| {
            if file.found.size.is_some() {
                file.tail.open(&file.found.path).ok();
            }
            work(file);
            if crowded && !file.unsettled {
                file.tail.close();
            }
        };
        due.iter_mut().for_each(|file| with_file(file, &mut |file| self.readers.identify(file)));
        due.sort_by_key(|file| file.rank());
        for file in due {
            self.readers.admit(file);
            with_file(file, &mut |file| self.readers.read(file, each));
        }
    }
}
