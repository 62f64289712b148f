//! Memory maps that survive the file being truncated. All of mcplog's `unsafe` is here.
//!
//! logrotate's `copytruncate` empties a log in place, and touching a mapped page past the new end
//! raises SIGBUS. No check beforehand closes that race, so a handler lays zero pages over the lost
//! part. The reader then sees NUL padding, which it skips anyway, and the map remembers the cut.
//! Windows refuses to truncate a mapped file, and needs none of this.
#![allow(unsafe_code)]

use std::{cell::Cell, fs::File, io, marker::PhantomData, ops::Deref};

use memmap2::{Mmap, MmapOptions};

thread_local! {
    // Constant and without destructors, so a signal handler may touch them.
    static MAPPED: Cell<(usize, usize)> = const { Cell::new((0, 0)) };
    static TRUNCATED: Cell<bool> = const { Cell::new(false) };
}

/// A part of a file. Only the newest one of each thread is guarded, so hold one at a time.
pub struct Mapped {
    map: Mmap,
    stays_on_its_thread: PhantomData<*const ()>,
}

impl Mapped {
    pub fn new(file: &File, offset: u64, length: usize) -> io::Result<Self> {
        #[cfg(unix)]
        guard::install();
        // SAFETY: another process may change these bytes while they are borrowed. Logs are only
        // appended to, which leaves the mapped part alone, or truncated, which turns it to zeros.
        // Every index into them is checked, so at worst the line being read counts as damaged.
        let map = unsafe { MmapOptions::new().offset(offset).len(length).map(file)? };
        MAPPED.set((map.as_ptr() as usize, map.as_ptr() as usize + map.len()));
        TRUNCATED.set(false);
        Ok(Self { map, stays_on_its_thread: PhantomData })
    }

    pub fn was_truncated(&self) -> bool {
        TRUNCATED.get()
    }
}

impl Deref for Mapped {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.map
    }
}

impl Drop for Mapped {
    fn drop(&mut self) {
        MAPPED.set((0, 0));
    }
}

/// Asks for the memory at `address` to be fetched, as it will be read soon.
#[inline(always)]
pub fn prefetch(address: *const u8) {
    // SAFETY: it is only a hint, which reads nothing and cannot fault, and every x86-64 has SSE.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

#[cfg(unix)]
mod guard {
    use std::{ffi::c_void, sync::OnceLock};

    use super::{MAPPED, TRUNCATED};

    static PAGE_SIZE: OnceLock<usize> = OnceLock::new();

    pub fn install() {
        // SAFETY: all zeros is a valid `sigaction`, and the handler has the signature that
        // SA_SIGINFO calls for.
        PAGE_SIZE.get_or_init(|| unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            action.sa_sigaction = on_bus_error as *const () as usize;
            action.sa_flags = libc::SA_SIGINFO;
            libc::sigaction(libc::SIGBUS, &action, std::ptr::null_mut());
            libc::sysconf(libc::_SC_PAGESIZE) as usize
        });
    }

    extern "C" fn on_bus_error(_: i32, info: *mut libc::siginfo_t, _: *mut c_void) {
        let (start, end) = MAPPED.get();
        // SAFETY: the kernel passes a valid `info`. The pages replaced lie within a map that this
        // thread owns and will unmap, and `mmap` and `signal` are bare system calls.
        unsafe {
            let address = (*info).si_addr() as usize;
            if let Some(page_size) = PAGE_SIZE.get().filter(|_| (start..end).contains(&address)) {
                let page = address - address % page_size;
                let flags = libc::MAP_FIXED | libc::MAP_PRIVATE | libc::MAP_ANON;
                if libc::mmap(page as *mut c_void, end - page, libc::PROT_READ, flags, -1, 0)
                    != libc::MAP_FAILED
                {
                    return TRUNCATED.set(true);
                }
            }
            // Not ours: the access is tried again, and ends the process as it would have.
            libc::signal(libc::SIGBUS, libc::SIG_DFL);
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn a_file_truncated_under_its_map_reads_as_zeros() {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(&[b'x'; 1 << 20]).unwrap();
        let map = Mapped::new(&file, 10, 1 << 19).unwrap();
        file.set_len(100).unwrap();
        assert_eq!(map.iter().filter(|&&byte| byte == b'x').count(), 90);
        assert!(map.was_truncated());
    }
}
