//! Writing a file so that a failure leaves the old one as it was.

use std::{
    fs::{self, File, Metadata},
    io::{self, Write},
    path::{Path, PathBuf},
};

use same_file::Handle;

/// Writes a new file beside the one at `path`, and renames it once it is whole. A device, a pipe or
/// this process's own output cannot be replaced, and is written directly.
pub(super) fn write(path: &Path, contents: &[u8]) -> io::Result<()> {
    let old = match fs::metadata(path) {
        Ok(old) if !old.is_file() => return fs::write(path, contents),
        Ok(old) => {
            // A rename would replace even a read-only file, so the file is opened for writing first.
            let file = Handle::from_file(File::options().write(true).open(path)?)?;
            if let Some(mut output) = own_output(&file) {
                return output.as_file_mut().write_all(contents);
            }
            Some(old)
        }
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => None,
        Err(cause) => return Err(cause),
    };
    let target = follow_links(path);
    let folder = target.parent().unwrap_or(Path::new(""));
    let mut new = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    if let Some(old) = old {
        copy_access(&old, new.as_file())?;
    }
    new.as_file_mut().write_all(contents)?;
    new.as_file().sync_all()?;
    new.persist(target)?;
    Ok(())
}

/// Standard output or standard error, if one of them goes to `file`.
fn own_output(file: &Handle) -> Option<Handle> {
    [Handle::stdout(), Handle::stderr()].into_iter().flatten().find(|output| output == file)
}

/// The file that a chain of symbolic links ends at, which need not exist.
fn follow_links(path: &Path) -> PathBuf {
    let mut path = path.to_owned();
    while let Ok(target) = fs::read_link(&path) {
        path.pop();
        path.push(target);
    }
    path
}

/// Gives the new file the owner, the group and the permissions of the old one.
fn copy_access(old: &Metadata, new: &File) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only some users may give a file away. For the others it becomes their own.
        _ = fchown(new, None, Some(old.gid()));
        _ = fchown(new, Some(old.uid()), None);
    }
    new.set_permissions(old.permissions())
}
