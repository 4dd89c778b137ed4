//! The hash behind cache keys and fingerprints.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use sha2::{Digest as _, Sha256};

/// A hash of a sequence of byte strings.
#[derive(Clone, Default)]
pub(crate) struct Digest(Sha256);

impl Digest {
    pub fn add(&mut self, bytes: impl AsRef<[u8]>) -> &mut Self {
        self.0.update(bytes.as_ref());
        self.0.update((bytes.as_ref().len() as u64).to_le_bytes());
        self
    }

    pub fn add_file(&mut self, path: &Path) -> io::Result<&mut Self> {
        let (mut file, mut length) = (BufReader::with_capacity(64 << 10, File::open(path)?), 0);
        while let chunk @ [_, ..] = file.fill_buf()? {
            self.0.update(chunk);
            let count = chunk.len();
            length += count as u64;
            file.consume(count);
        }
        self.0.update(length.to_le_bytes());
        Ok(self)
    }

    pub fn hex(&self) -> String {
        self.0.clone().finalize()[..16].iter().map(|byte| format!("{byte:02x}")).collect()
    }
}
