//! Media types, and the file extensions that stand for them.

use std::str::FromStr;

const UNKNOWN: (&str, &str) = ("application/octet-stream", "bin");

/// Part of the contract: another entry would move files that are already stored.
const EXTENSIONS: [(&str, &str); 9] = [
    ("image/avif", "avif"),
    ("image/bmp", "bmp"),
    ("image/gif", "gif"),
    ("image/jpeg", "jpg"),
    ("image/png", "png"),
    ("image/svg+xml", "svg"),
    ("image/tiff", "tif"),
    ("image/webp", "webp"),
    UNKNOWN,
];

/// A media type in lower case and without parameters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mime(String);

impl Mime {
    /// Such as `image/png`.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The extension of a stored file: `bin` for all but pictures.
    pub fn extension(&self) -> &'static str {
        EXTENSIONS.iter().find(|(mime, _)| *mime == self.0).unwrap_or(&UNKNOWN).1
    }

    /// What the end of a file's name says about its type.
    pub fn of_file(name: &str) -> Self {
        let extension = name.rsplit('.').next().unwrap_or_default().to_ascii_lowercase();
        let extension = match extension.as_str() {
            "jpeg" => "jpg",
            "tiff" => "tif",
            other => other,
        };
        Self(EXTENSIONS.iter().find(|(_, known)| *known == extension).unwrap_or(&UNKNOWN).0.into())
    }
}

impl Default for Mime {
    fn default() -> Self {
        Self(UNKNOWN.0.into())
    }
}

impl FromStr for Mime {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_name = |name: &str| {
            (1..128).contains(&name.len())
                && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"!#$&^_.+-".contains(&byte))
        };
        let essence = text.split(';').next().unwrap_or_default().trim();
        match essence.split_once('/') {
            Some((kind, subtype)) if is_name(kind) && is_name(subtype) => {
                Ok(Self(essence.to_ascii_lowercase()))
            }
            _ => Err("a media type has the form image/png"),
        }
    }
}
