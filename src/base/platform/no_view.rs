//! Only Linux can give a command a private view of the file system. Elsewhere there is no such value.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use rustix::io::Errno;

#[derive(Debug)]
pub enum View {}

impl View {
    pub fn new(_folder: PathBuf) -> io::Result<Self> {
        Err(ErrorKind::Unsupported.into())
    }

    pub fn cover(&self, _folder: &Path) -> io::Result<()> {
        match *self {}
    }

    pub fn cover_with(
        &self,
        _folder: &Path,
        _amend: impl FnOnce(&Path) -> io::Result<()>,
    ) -> io::Result<()> {
        match *self {}
    }

    pub fn lay_over<T>(
        &self,
        _original: &Path,
        _place: &Path,
        _amend: impl FnOnce(&Path) -> io::Result<T>,
    ) -> io::Result<T> {
        match *self {}
    }

    pub fn hide(_path: &Path) -> io::Result<()> {
        Err(ErrorKind::Unsupported.into())
    }

    pub(super) fn enter(&self) -> Result<(), Errno> {
        match *self {}
    }
}
