//! The fields of a JScop file. Keys may come in any order, and unknown ones are ignored.

use super::{Cause, Mistake};
use serde::{Deserialize, Serialize};

pub const MAX_FILE_BYTES: usize = 4 << 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(expecting = "an object with \"context\" and \"statements\"")]
pub struct Document {
    #[serde(default)]
    pub arrays: Vec<ArrayEntry>,
    pub context: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub location: Option<String>,
    #[serde(default)]
    pub name: String,
    pub statements: Vec<StatementEntry>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(expecting = "an object with \"name\", \"sizes\" and \"type\"")]
pub struct ArrayEntry {
    pub name: String,
    pub sizes: Option<Vec<Size>>,
    #[serde(rename = "type")]
    pub element: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a size, such as \"100\" or \"n + 1\"")]
pub enum Size {
    Text(String),
    Number(i64),
}

impl Size {
    pub fn text(&self) -> String {
        match self {
            Size::Text(text) => text.trim().to_owned(),
            Size::Number(number) => number.to_string(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(expecting = "an object with \"name\", \"schedule\" and \"accesses\"")]
pub struct StatementEntry {
    pub accesses: Vec<AccessEntry>,
    pub domain: Option<String>,
    pub name: String,
    pub schedule: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(expecting = "an object with \"kind\" and \"relation\"")]
pub struct AccessEntry {
    pub kind: AccessKind,
    pub relation: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum AccessKind {
    Read,
    Write,
}

impl AccessKind {
    pub fn of(op: &crate::model::Op) -> Self {
        if op.is_store() { Self::Write } else { Self::Read }
    }
}

impl Document {
    pub fn parse(bytes: &[u8]) -> Result<Self, Mistake> {
        if bytes.len() > MAX_FILE_BYTES {
            let cause = format!("the file is larger than {} MiB, the limit", MAX_FILE_BYTES >> 20);
            return Err(Mistake { place: format!("byte {MAX_FILE_BYTES}"), cause });
        }
        let text = std::str::from_utf8(bytes).map_err(|error| Mistake {
            place: format!("byte {}", error.valid_up_to()),
            cause: "this is not UTF-8; save the file in that encoding".into(),
        })?;
        serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| {
            let place = format!("line {} column {}", error.line(), error.column());
            let cause = error.to_string().trim_end_matches(&format!(" at {place}")).to_owned();
            Cause(cause).at(place)
        })
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("strings and lists always have a JSON form") + "\n"
    }
}
