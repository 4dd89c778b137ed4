//! Text for the many programs that use the system's code page, not Unicode.

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::os::windows::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::ptr::{null, null_mut};

use windows_sys::Win32::Globalization::{
    CP_ACP, CP_UTF8, MultiByteToWideChar, WC_NO_BEST_FIT_CHARS, WideCharToMultiByte,
};
use windows_sys::Win32::Storage::FileSystem::GetShortPathNameW;
use windows_sys::Win32::System::Console::{GetConsoleOutputCP, SetConsoleOutputCP};

/// The text in UTF-16, ending in a zero.
pub(super) fn wide(text: impl AsRef<OsStr>) -> Vec<u16> {
    text.as_ref().encode_wide().chain([0]).collect()
}

/// An argument that GCC or Java can take: an absolute path that the code page cannot spell gets its
/// folders' short names, where the disk has them.
pub(super) fn spellable(word: &OsStr) -> Cow<'_, OsStr> {
    let path = Path::new(word);
    if word.is_ascii() || !path.is_absolute() || can_spell(word) {
        return word.into();
    }
    let shortened = path.ancestors().find(|folder| folder.is_dir()).and_then(|folder| {
        let mut short = short_name(folder)?;
        short.extend(path.strip_prefix(folder).ok()?);
        Some(short.into_os_string())
    });
    shortened.map_or(word.into(), Cow::Owned)
}

fn can_spell(text: &OsStr) -> bool {
    let (text, mut is_lossy) = (wide(text), 0);
    // SAFETY: the text ends in a zero, and no output is asked for. With UTF-8 this fails, and leaves the flag.
    unsafe {
        WideCharToMultiByte(CP_ACP, WC_NO_BEST_FIT_CHARS, text.as_ptr(), -1, null_mut(), 0, null(), &mut is_lossy)
    };
    is_lossy == 0
}

fn short_name(folder: &Path) -> Option<PathBuf> {
    let (folder, mut short) = (wide(folder), [0; 1024]);
    // SAFETY: the name ends in a zero, and the length is the buffer's.
    let length = unsafe { GetShortPathNameW(folder.as_ptr(), short.as_mut_ptr(), short.len() as u32) };
    short.get(..length as usize).filter(|short| !short.is_empty()).map(|short| OsString::from_wide(short).into())
}

/// The path that `path_bytes` or a tool's output spells.
pub(crate) fn path_from_bytes(bytes: &[u8]) -> PathBuf {
    str::from_utf8(bytes).map(PathBuf::from).unwrap_or_else(|_| {
        let (mut wide, room) = (vec![0; bytes.len()], bytes.len().try_into().unwrap_or(0));
        // SAFETY: both buffers hold `room` items.
        let length = unsafe { MultiByteToWideChar(CP_ACP, 0, bytes.as_ptr(), room, wide.as_mut_ptr(), room) };
        String::from_utf16_lossy(&wide[..length as usize]).into()
    })
}

/// Has the console show our bytes as UTF-8, and then gives it back its code page.
pub(crate) fn with_utf8_console<T>(work: impl FnOnce() -> T) -> T {
    // SAFETY: neither has preconditions, and without a console both just fail.
    let set = |page| unsafe { (GetConsoleOutputCP(), SetConsoleOutputCP(page)).0 };
    let before = set(CP_UTF8);
    let value = work();
    set(before);
    value
}
