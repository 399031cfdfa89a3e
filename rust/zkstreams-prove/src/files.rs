//! Inputs that are mapped, and outputs that appear whole or not at all. Every error names its file.

use std::error::Error;
use std::fmt::Display;
use std::fs::{self, File, Metadata, OpenOptions, Permissions};
use std::io::Write;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{self, Path, PathBuf};

use memmap2::Mmap;
use tempfile::NamedTempFile;

pub type Outcome<T> = Result<T, Box<dyn Error + Send + Sync>>;

pub fn about<T>(path: &Path, result: Result<T, impl Display>) -> Outcome<T> {
    result.map_err(|error| format!("{}: {error}", path.display()).into())
}

pub fn map(path: &Path) -> Outcome<Mmap> {
    if !about(path, fs::metadata(path))?.is_file() {
        return about(path, Err("it is not an ordinary file"));
    }
    let file = about(path, File::open(path))?;
    // SAFETY: this program never writes its inputs, and the manual says that nothing else may while it runs.
    about(path, unsafe { Mmap::map(&file) })
}

/// The file that an output's path leads to, which need not exist. A device or a pipe, such as `/dev/stdout`, gives none.
pub fn file_to_replace(path: &Path) -> Outcome<Option<PathBuf>> {
    match fs::metadata(path) {
        Ok(found) if found.is_dir() => about(path, Err("it is a folder")),
        Ok(found) if !found.is_file() || is_open_already(&found) => Ok(None),
        Ok(_) => about(path, path.canonicalize()).map(Some),
        Err(_) => {
            let absolute = about(path, path::absolute(path))?;
            let folder = absolute.parent().and_then(|folder| folder.canonicalize().ok());
            let file = folder.zip(absolute.file_name()).map(|(folder, name)| folder.join(name));
            about(path, file.ok_or("its folder does not exist")).map(Some)
        }
    }
}

/// Whether the shell has opened it for this process, as in `/dev/stderr 2>>log`. Replacing it would lose what it holds.
fn is_open_already(file: &Metadata) -> bool {
    let descriptors = fs::read_dir("/proc/self/fd").into_iter().flatten().flatten();
    let mut open = descriptors.filter_map(|descriptor| fs::metadata(descriptor.path()).ok());
    open.any(|own| (own.dev(), own.ino()) == (file.dev(), file.ino()))
}

/// Text that is ready to appear under a path.
pub struct Output<'a> {
    path: &'a Path,
    text: &'a str,
    /// A draft, which is deleted if it is dropped, and the file that it replaces.
    replacement: Option<(NamedTempFile, PathBuf)>,
}

impl<'a> Output<'a> {
    pub fn prepare(path: &'a Path, text: &'a str) -> Outcome<Self> {
        let Some(file) = file_to_replace(path)? else { return Ok(Self { path, text, replacement: None }) };
        let folder = file.parent().unwrap_or(&file);
        // As for any new file; the umask still applies.
        let draft = tempfile::Builder::new().permissions(Permissions::from_mode(0o666)).tempfile_in(folder);
        let mut draft = about(path, draft.map_err(|error| error.kind()))?;
        about(path, draft.as_file_mut().write_all(text.as_bytes()))?;
        Ok(Self { path, text, replacement: Some((draft, file)) })
    }

    pub fn publish(self) -> Outcome<()> {
        let outcome = match self.replacement {
            Some((draft, file)) => draft.persist(file).map(drop).map_err(|refused| refused.error),
            None => {
                OpenOptions::new().append(true).open(self.path).and_then(|mut out| out.write_all(self.text.as_bytes()))
            }
        };
        about(self.path, outcome)
    }
}
