//! An entry's bytes: a line that names the format and the version, a checksum, and the value in postcard.

use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// Raise the first number when the type of any entry changes.
const HEADER: &[u8] = concat!("regress store 6 ", env!("CARGO_PKG_VERSION"), "\n").as_bytes();

type Checksum = [u8; 8];

/// The content of the file `name`.
pub fn encode(name: &str, value: &impl Serialize) -> Option<Vec<u8>> {
    let start = [HEADER, &Checksum::default()].concat();
    let mut bytes = postcard::to_extend(value, start).ok()?;
    let (sum, body) = bytes[HEADER.len()..].split_first_chunk_mut()?;
    *sum = checksum(name, body);
    Some(bytes)
}

/// `None` unless this version wrote exactly these `bytes` to the file `name`.
pub fn decode<T: DeserializeOwned>(name: &str, bytes: &[u8]) -> Option<T> {
    let (sum, body) = bytes.strip_prefix(HEADER)?.split_first_chunk()?;
    (*sum == checksum(name, body)).then(|| decode_body(body))?
}

pub fn decode_body<T: DeserializeOwned>(body: &[u8]) -> Option<T> {
    let (value, rest) = postcard::take_from_bytes(body).ok()?;
    rest.is_empty().then_some(value)
}

fn checksum(name: &str, body: &[u8]) -> Checksum {
    xxh3_64_with_seed(body, xxh3_64(name.as_bytes())).to_le_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_cut_or_changed_byte_is_noticed() {
        let bytes = encode("a", &["one", "two"].as_slice()).unwrap();
        let read = |bytes: &[u8]| decode::<Vec<String>>("a", bytes);
        assert_eq!(read(&bytes).unwrap(), ["one", "two"]);
        for at in 0..bytes.len() {
            assert_eq!(read(&bytes[..at]), None);
            let mut changed = bytes.clone();
            changed[at] ^= 1;
            assert_eq!(read(&changed), None);
        }
    }
}
