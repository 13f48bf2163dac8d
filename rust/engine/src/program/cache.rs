//! The compile cache: binaries and the answers to probes, kept on disk.
//!
//! An entry is one file, named for its key: a checksum of key and contents, and then the contents. Whatever goes wrong
//! here is a miss, never a failure.

use std::fs::{self, DirBuilder, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::SystemTime;
use std::{env, fmt};

use ferrule_drivers::settings;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// Raise it when an entry's contents, or what they mean, change between two builds of one version.
const FORMAT: u32 = 2;
const EXTENSION: &str = "ferrule";
const DEFAULT_MIB: u64 = 256;

static CACHE: LazyLock<Option<Cache>> = LazyLock::new(Cache::of_settings);

/// A digest of all that an entry depends on.
#[derive(Clone, Copy, Deserialize, PartialEq, Serialize)]
pub struct Key([u8; 32]);

struct Cache {
    folder: PathBuf,
    capacity: u64,
}

impl Key {
    /// Returns `None` if the cache is off, without asking what the key is of.
    pub fn new<T: Serialize>(of: impl FnOnce() -> Option<T>) -> Option<Self> {
        CACHE.as_ref()?;
        Some(Self([0; 32]).and(&(FORMAT, env!("CARGO_PKG_VERSION"), of()?)))
    }

    /// Derives the key of an entry that depends on all that this one does, and on `more`.
    pub fn and(self, more: &impl Serialize) -> Self {
        Self(self.digest(&postcard::to_stdvec(more).expect("writing to a vector does not fail")))
    }

    pub fn read<T: DeserializeOwned>(self) -> Option<T> {
        postcard::from_bytes(&CACHE.as_ref()?.read(self)?).ok()
    }

    pub fn write(self, value: &impl Serialize) {
        if let (Some(cache), Ok(bytes)) = (&*CACHE, postcard::to_stdvec(value))
            && let Err(error) = cache.write(self, &bytes)
        {
            log::debug!("Nothing is cached in {}: {error}", cache.folder.display());
        }
    }

    fn digest(self, bytes: &[u8]) -> [u8; 32] {
        Sha256::new().chain_update(self.0).chain_update(bytes).finalize().into()
    }
}

impl fmt::Display for Key {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(formatter, "{byte:02x}"))
    }
}

impl Cache {
    fn of_settings() -> Option<Self> {
        let stated = settings::get("ferrule.cache.size");
        let mib = stated.map_or(DEFAULT_MIB, |text| {
            text.parse().unwrap_or_else(|_| {
                log::warn!("ferrule.cache.size is a number of MiB, not {text:?}. The cache keeps {DEFAULT_MIB}.");
                DEFAULT_MIB
            })
        });
        let folder = settings::get("ferrule.cache.dir").map(PathBuf::from).or_else(usual_folder)?;
        (mib > 0).then_some(Self { folder, capacity: mib.saturating_mul(1 << 20) })
    }

    fn file(&self, key: Key) -> PathBuf {
        self.folder.join(format!("{key}.{EXTENSION}"))
    }

    fn read(&self, key: Key) -> Option<Vec<u8>> {
        check_private(&self.folder).ok()?;
        let mut bytes = fs::read(self.file(key)).ok()?;
        let contents = bytes.split_off(bytes.len().min(size_of::<Key>()));
        // The time of its last use decides which entry goes first.
        let _ = File::options().write(true).open(self.file(key)).and_then(|file| file.set_modified(SystemTime::now()));
        (bytes == key.digest(&contents)).then_some(contents)
    }

    /// Readers see the old file or the new one. A crash may leave it cut short, which the checksum shows.
    fn write(&self, key: Key, contents: &[u8]) -> io::Result<()> {
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&self.folder)?;
        check_private(&self.folder)?;
        let mut file = tempfile::Builder::new().suffix(&format!(".{EXTENSION}")).tempfile_in(&self.folder)?;
        file.write_all(&key.digest(contents))?;
        file.write_all(contents)?;
        file.persist(self.file(key))?;
        self.trim()
    }

    /// Touches only files with our own extension, since the folder may be one that the user has other things in.
    fn trim(&self) -> io::Result<()> {
        let ours = fs::read_dir(&self.folder)?.flatten().filter(|it| it.path().extension() == Some(EXTENSION.as_ref()));
        let described = |entry: fs::DirEntry| {
            let about = entry.metadata().ok()?;
            Some((about.modified().ok()?, about.len(), entry.path()))
        };
        let mut entries: Vec<_> = ours.filter_map(described).collect();
        entries.sort();
        let mut total: u64 = entries.iter().map(|(_, size, _)| size).sum();
        for (_, size, file) in entries {
            if total <= self.capacity {
                break;
            }
            // Another process may have removed it.
            let _ = fs::remove_file(file);
            total -= size;
        }
        Ok(())
    }
}

fn usual_folder() -> Option<PathBuf> {
    let variable = |name| env::var_os(name).map(PathBuf::from).filter(|folder| folder.is_absolute());
    let caches = if cfg!(windows) {
        variable("LOCALAPPDATA")?
    } else if cfg!(target_os = "macos") {
        env::home_dir()?.join("Library/Caches")
    } else {
        variable("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache")))?
    };
    caches.is_absolute().then(|| caches.join("ferrule"))
}

/// An entry is code that will run, so nobody else may be able to put one there.
fn check_private(folder: &Path) -> io::Result<()> {
    let about = fs::metadata(folder)?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        // SAFETY: it only reads the process's user id.
        if about.uid() != unsafe { libc::geteuid() } || about.mode() & 0o022 != 0 {
            static ONCE: std::sync::Once = std::sync::Once::new();
            ONCE.call_once(|| {
                log::warn!("Other users can write to {}, so it is not used as a cache.", folder.display())
            });
            return Err(io::ErrorKind::PermissionDenied.into());
        }
    }
    if about.is_dir() { Ok(()) } else { Err(io::ErrorKind::NotADirectory.into()) }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    fn cache(parent: &tempfile::TempDir, capacity: u64) -> Cache {
        Cache { folder: parent.path().join("a/cache"), capacity }
    }

    fn key(number: u8) -> Key {
        Key([number; 32])
    }

    #[test]
    fn an_entry_that_is_cut_short_changed_or_misplaced_is_a_miss() {
        let parent = tempfile::tempdir().unwrap();
        let cache = cache(&parent, 1000);
        cache.write(key(1), b"contents").unwrap();
        assert_eq!(cache.read(key(1)).unwrap(), b"contents");
        let whole = fs::read(cache.file(key(1))).unwrap();
        for at in 0..whole.len() {
            let mut changed = whole.clone();
            changed[at] ^= 1;
            for damaged in [&whole[..at], &changed] {
                fs::write(cache.file(key(1)), damaged).unwrap();
                assert_eq!(cache.read(key(1)), None);
            }
        }
        fs::write(cache.file(key(2)), whole).unwrap();
        assert_eq!(cache.read(key(2)), None);
    }

    #[test]
    fn the_entry_unused_for_longest_goes_first_and_other_files_stay() {
        let parent = tempfile::tempdir().unwrap();
        let cache = cache(&parent, 300);
        for number in [1, 2] {
            cache.write(key(number), &[0; 100]).unwrap();
            let file = File::options().write(true).open(cache.file(key(number))).unwrap();
            file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(number.into())).unwrap();
        }
        fs::write(cache.folder.join("notes.txt"), [0; 1000]).unwrap();
        cache.read(key(1)).unwrap();
        cache.write(key(3), &[0; 100]).unwrap();
        assert_eq!([1, 2, 3].map(|number| cache.read(key(number)).is_some()), [true, false, true]);
        assert!(cache.folder.join("notes.txt").exists());
    }

    #[cfg(unix)]
    #[test]
    fn the_folder_is_private_and_a_shared_one_is_not_used() {
        use std::os::unix::fs::PermissionsExt;
        let parent = tempfile::tempdir().unwrap();
        let cache = cache(&parent, 1000);
        cache.write(key(1), b"code").unwrap();
        for path in [cache.folder.clone(), cache.file(key(1))] {
            assert_eq!(fs::metadata(path).unwrap().permissions().mode() & 0o077, 0);
        }
        fs::set_permissions(&cache.folder, fs::Permissions::from_mode(0o777)).unwrap();
        assert!(cache.read(key(1)).is_none() && cache.write(key(2), b"code").is_err());
    }

    #[test]
    fn a_fuzzed_entry_is_a_miss_or_unchanged() {
        let parent = tempfile::tempdir().unwrap();
        let cache = cache(&parent, 1000);
        cache.write(key(1), b"what the compiler answered").unwrap();
        crate::model::fuzz::bytes(&[fs::read(cache.file(key(1))).unwrap()], |entry| {
            fs::write(cache.file(key(1)), entry).unwrap();
            assert!(cache.read(key(1)).is_none_or(|contents| contents == b"what the compiler answered"));
        });
    }
}
